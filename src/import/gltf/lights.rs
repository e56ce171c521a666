//! The file's `KHR_lights_punctual` lights.

use std::f32::consts::FRAC_PI_4;

use glam::Vec3;
use serde_json::Value;

use super::document::{Document, Fields, Node, item};
use super::nodes::FlatNode;
use crate::animation::{Attachment, light_direction};
use crate::error::Result;
use crate::import::{At, Imported, invalid};
use crate::scene::{Light, LightKind};

pub(super) const LIGHTS: &str = "KHR_lights_punctual";
/// A spot light's default.
pub(super) const OUTER_ANGLE: f32 = FRAC_PI_4;

/// The index of the node's light in the file.
pub(super) fn of(node: &Node) -> Result<Option<usize>> {
    node.extensions[LIGHTS].field("light")
}

pub(super) fn add(
    document: &Document,
    nodes: &[FlatNode],
    imported: &mut Imported,
) -> Result<Vec<(usize, Attachment)>> {
    let mut attachments = Vec::new();
    let definitions: Vec<Value> = document.extensions[LIGHTS].field_or("lights", Vec::new())?;
    for flat in nodes {
        if let Some(index) = of(flat.node)? {
            let light = light(item(&definitions, "light", index)?, flat);
            let added = light.and_then(|light| imported.scene.add_light(light));
            let id = added.at(format_args!("lights[{index}]"))?;
            imported.scene.set_light_hidden(id, flat.is_hidden)?;
            attachments.push((flat.index, Attachment::Light(id)));
        }
    }
    Ok(attachments)
}

fn light(definition: &Value, flat: &FlatNode) -> Result<Light> {
    let (kind, size) = match definition.field_or("type", "")? {
        "point" => (LightKind::Point, "radius"),
        "directional" => (LightKind::Directional, "angle"),
        "spot" => {
            let inner_angle = definition["spot"].field_or("innerConeAngle", 0.0)?;
            let outer_angle = definition["spot"].field_or("outerConeAngle", OUTER_ANGLE)?;
            (LightKind::Spot { inner_angle, outer_angle }, "radius")
        }
        other => return Err(invalid(format!("'{other}' is not a type of light"))),
    };
    Ok(Light {
        name: flat.node.name.clone().or(definition.field("name")?).unwrap_or_default(),
        kind,
        intensity: Vec3::from(definition.field_or("color", [1.0; 3])?)
            * definition.field_or("intensity", 1f32)?,
        direction: light_direction(&flat.transform),
        // Any application may write `extras`, so a value of another type is not an error.
        radius: definition["extras"][size].as_f64().unwrap_or(0.0) as f32,
        ..Light::point(flat.transform.translation, Vec3::ONE)
    })
}
