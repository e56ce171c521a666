//! Edits a point, spot or directional light.

use egui::Ui;
use glam::Vec3;

use crate::viewer::document::Document;
use crate::viewer::history::Change;
use crate::viewer::selection::Selection;
use crate::viewer::widgets::*;
use crate::{LightId, LightKind};

pub fn panel(ui: &mut Ui, document: &mut Document, id: LightId) -> crate::Result<()> {
    let (before, size) = (document.edited().scene.light(id), document.navigator.scene_size());
    let mut light = before.clone();
    title(ui, &name_or(&light.name, "Light", id.index()));
    let is_sun = light.kind == LightKind::Directional;
    radiance(
        ui,
        "Colour",
        &mut light.intensity,
        if is_sun { 1e3 } else { 1e2 * (size * size) as f32 },
    );
    if is_sun {
        angle(ui, "Softness", &mut light.radius, 0.0..=30.0);
    } else {
        log_slider(ui, "Radius", &mut light.radius, 0.0..=size as f32 / 4.0);
        vector(ui, "Position", &mut light.position, size / 1000.0, "");
    }
    if light.kind != LightKind::Point {
        let from = -light.direction.normalize();
        let (mut elevation, mut azimuth) = (from.y.clamp(-1.0, 1.0).asin(), from.x.atan2(from.z));
        if angle(ui, "Elevation", &mut elevation, -89.9..=89.9)
            | angle(ui, "Azimuth", &mut azimuth, -180.0..=180.0)
        {
            light.direction = Vec3::NEG_Z.rotate_x(-elevation).rotate_y(azimuth);
        }
    }
    if let LightKind::Spot { inner_angle, outer_angle } = &mut light.kind
        && angle(ui, "Cone", outer_angle, 1.0..=90.0)
            | angle(ui, "Bright core", inner_angle, 0.0..=90.0)
    {
        *inner_angle = inner_angle.min(*outer_angle);
    }
    if light == *before {
        return Ok(());
    }
    document
        .change(Change::Contents(Selection::Light(id)), |edited| edited.scene.set_light(id, light))
}
