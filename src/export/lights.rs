//! Lights, as `KHR_lights_punctual`.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DVec3, Vec3};
use serde_json::{Value, json};

use super::container::{Container, named};
use super::transforms::add_node;
use crate::scene::{Light, LightKind, Scene, facing};

const LIGHTS: &str = "KHR_lights_punctual";

/// Returns their nodes.
pub(super) fn add(file: &mut Container, scene: &Scene) -> Vec<usize> {
    let (mut definitions, mut nodes) = (Vec::new(), Vec::new());
    for light in scene.shining_lights() {
        let Some(definition) = definition(&light) else { continue };
        let node = json!({ "extensions": { LIGHTS: { "light": definitions.len() } } });
        let rotation = facing(light.direction.as_dvec3(), DVec3::Y).unwrap_or_default();
        let transform = DAffine3::from_rotation_translation(rotation, light.position);
        nodes.push(add_node(file, &light.name, node, transform));
        definitions.push(named(&light.name, definition));
    }
    if !definitions.is_empty() {
        file.json["extensions"][LIGHTS]["lights"] = definitions.into();
    }
    nodes
}

/// None for a softbox.
fn definition(light: &Light) -> Option<Value> {
    let (mut json, size) = match light.kind {
        LightKind::Point => (json!({ "type": "point" }), "radius"),
        LightKind::Directional => (json!({ "type": "directional" }), "angle"),
        LightKind::Spot { inner_angle, outer_angle } => {
            // glTF wants the inner cone strictly inside the outer.
            let outer = f64::from(outer_angle).clamp(1e-4, FRAC_PI_2);
            let inner = f64::from(inner_angle).min(outer - 1e-5);
            let spot = json!({ "innerConeAngle": inner, "outerConeAngle": outer });
            (json!({ "type": "spot", "spot": spot }), "radius")
        }
        LightKind::Rectangle { .. } | LightKind::Disc { .. } => return None,
    };
    let intensity = light.intensity.max_element();
    let colour = if intensity > 0.0 { light.intensity / intensity } else { Vec3::ONE };
    (json["color"], json["intensity"]) = (json!(colour.to_array()), intensity.into());
    if light.radius > 0.0 {
        json["extras"][size] = light.radius.into();
    }
    Some(json)
}
