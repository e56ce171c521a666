//! Edits a light.

use egui::Ui;
use glam::{DVec3, Vec3};

use super::visibility;
use crate::document::Item;
use crate::viewer::actions::Action;
use crate::viewer::document::Document;
use crate::viewer::history::Change;
use crate::viewer::widgets::*;
use crate::{Light, LightId, LightKind};

pub fn panel(ui: &mut Ui, document: &mut Document, id: LightId) -> crate::Result<Option<Action>> {
    let (before, size) = (document.edited().scene.light(id), document.navigator.scene_size());
    let mut light = before.clone();
    let is_from_a_point = light.kind.is_from_a_point();
    let strongest = if is_from_a_point { 1e2 * (size * size) as f32 } else { 1e3 };
    radiance(ui, "Colour", &mut light.intensity, strongest);
    if let Some(sides) = light.kind.size_mut() {
        let range = 1e-4 * size as f32..=4.0 * size as f32;
        log_slider(ui, "Width", &mut sides.x, range.clone());
        log_slider(ui, "Height", &mut sides.y, range);
    } else if is_from_a_point {
        log_slider(ui, "Radius", &mut light.radius, 0.0..=size as f32 / 4.0);
    } else {
        angle(ui, "Softness", &mut light.radius, 0.0..=30.0);
    }
    if light.kind != LightKind::Directional {
        vector(ui, "Position", &mut light.position, size / 1000.0, "");
    }
    if light.kind != LightKind::Point || light.profile.is_some() {
        aim(ui, &mut light, document.navigator.pivot(&document.edited().camera));
    }
    if let LightKind::Spot { inner_angle, outer_angle } = &mut light.kind
        && angle(ui, "Cone", outer_angle, 1.0..=90.0)
            | angle(ui, "Bright core", inner_angle, 0.0..=90.0)
    {
        *inner_angle = inner_angle.min(*outer_angle);
    }
    let wants_profile = is_from_a_point && profile(ui, &mut light);
    visibility::fields(ui, &mut light.visibility, !is_from_a_point);
    if light != *before {
        let change = Change::Contents(Item::Light(id));
        document.change(change, |edited| edited.scene.set_light(id, light))?;
    }
    Ok(wants_profile.then_some(Action::OpenLightProfile))
}

/// `pivot` is the point that the camera orbits.
fn aim(ui: &mut Ui, light: &mut Light, pivot: DVec3) {
    let from = -light.direction.normalize();
    let (mut elevation, mut azimuth) = (from.y.clamp(-1.0, 1.0).asin(), from.x.atan2(from.z));
    if angle(ui, "Elevation", &mut elevation, -89.9..=89.9)
        | angle(ui, "Azimuth", &mut azimuth, -180.0..=180.0)
    {
        light.direction = Vec3::NEG_Z.rotate_x(-elevation).rotate_y(azimuth);
    }
    if light.is_softbox() || light.profile.is_some() {
        angle(ui, "Roll", &mut light.roll, -180.0..=180.0);
    }
    if light.kind != LightKind::Directional
        && row(ui, "", |ui| ui.button("Aim at the view's centre")).clicked()
    {
        light.direction = (pivot - light.position).as_vec3().normalize_or(light.direction);
    }
}

/// Returns whether the user asks to open one.
fn profile(ui: &mut Ui, light: &mut Light) -> bool {
    let Some(profile) = light.profile.clone() else {
        return row(ui, "", |ui| ui.button("Open an IES profile…")).clicked();
    };
    let path = profile.file.as_deref().unwrap_or_default();
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let wants_another =
        row(ui, "Profile", |ui| ui.add(egui::Button::new(name).truncate())).clicked();
    row(ui, "At strength 1", |ui| {
        ui.label(format!("{:.0} lm, {:.0} cd", profile.flux(), profile.peak()))
    });
    if row(ui, "", |ui| ui.button("Remove the profile")).clicked() {
        (light.intensity, light.profile) = (light.intensity * profile.peak(), None);
    }
    wants_another
}
