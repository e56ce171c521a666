//! The file's cameras and `KHR_lights_punctual` lights.

use std::f32::consts::FRAC_PI_4;

use glam::{DAffine3, DVec3, Vec3};
use serde_json::Value;

use super::document::{Document, Fields, item};
use super::nodes::Placed;
use super::rig::Prop;
use crate::error::Result;
use crate::import::{At, Imported, invalid};
use crate::scene::{Camera, Light, LightKind, Projection};

const LIGHTS: &str = "KHR_lights_punctual";

pub(super) fn add_lights(
    document: &Document,
    placed: &[Placed],
    imported: &mut Imported,
) -> Result<Vec<(usize, Prop)>> {
    let mut props = Vec::new();
    let definitions: Vec<Value> = document.extensions[LIGHTS].field_or("lights", Vec::new())?;
    for placed in placed {
        if let Some(index) = placed.node.extensions[LIGHTS].field("light")? {
            let light = light(item(&definitions, "light", index)?, placed);
            let added = light.and_then(|light| imported.scene.add_light(light));
            props.push((placed.index, Prop::Light(added.at(format_args!("lights[{index}]"))?)));
        }
    }
    Ok(props)
}

fn light(definition: &Value, placed: &Placed) -> Result<Light> {
    let (kind, size) = match definition.field_or("type", "")? {
        "point" => (LightKind::Point, "radius"),
        "directional" => (LightKind::Directional, "angle"),
        "spot" => {
            let inner_angle = definition["spot"].field_or("innerConeAngle", 0.0)?;
            let outer_angle = definition["spot"].field_or("outerConeAngle", FRAC_PI_4)?;
            (LightKind::Spot { inner_angle, outer_angle }, "radius")
        }
        other => return Err(invalid(format!("'{other}' is not a type of light"))),
    };
    Ok(Light {
        name: placed.node.name.clone().or(definition.field("name")?).unwrap_or_default(),
        kind,
        intensity: Vec3::from(definition.field_or("color", [1.0; 3])?)
            * definition.field_or("intensity", 1f32)?,
        position: placed.transform.translation,
        direction: shining(&placed.transform),
        // Extras are anyone's to use, so a value of another type is not an error.
        radius: definition["extras"][size].as_f64().unwrap_or(0.0) as f32,
    })
}

pub(super) fn shining(transform: &DAffine3) -> Vec3 {
    -transform.matrix3.z_axis.normalize_or(DVec3::Z).as_vec3()
}

/// In the order of the file's `cameras`. One that cannot be used costs only itself.
pub(super) fn add_cameras(
    document: &Document,
    placed: &[Placed],
    imported: &mut Imported,
) -> Result<Vec<(usize, Prop)>> {
    let mut props = Vec::new();
    let mut holders: Vec<_> =
        placed.iter().filter_map(|placed| Some((placed.node.camera?, placed))).collect();
    holders.sort_by_key(|(index, _)| *index);
    for (index, placed) in holders {
        let camera = camera(item(&document.cameras, "camera", index)?, placed);
        match camera.and_then(|camera| imported.scene.add_camera(camera)) {
            Ok(()) => props.push((placed.index, Prop::Camera(imported.scene.cameras().len() - 1))),
            Err(error) => imported.warn(format!("cameras[{index}] was left out: {error}")),
        }
    }
    Ok(props)
}

fn camera(definition: &Value, placed: &Placed) -> Result<Camera> {
    let projection = match definition.field_or("type", "")? {
        "orthographic" => Projection::Orthographic {
            height: 2.0 * definition["orthographic"].field_or("ymag", 0f32)?.abs(),
        },
        _ => Projection::Perspective { fov: definition["perspective"].field_or("yfov", 0.0)? },
    };
    let posed =
        Camera::posed(&placed.transform).ok_or_else(|| invalid("its node has no orientation"))?;
    let name = placed.node.name.clone().or(definition.field("name")?).unwrap_or_default();
    Ok(Camera { name, projection, ..posed })
}
