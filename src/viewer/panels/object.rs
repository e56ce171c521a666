//! Edits an instance's transform and visibility, and the material of one of its parts.

use egui::Ui;
use glam::{DAffine3, DQuat, DVec3, EulerRot};

use super::{material, visibility};
use crate::viewer::document::Document;
use crate::viewer::history::Change;
use crate::viewer::selection::Selection;
use crate::viewer::widgets::*;
use crate::{InstanceId, MaterialId};

pub fn panel(
    ui: &mut Ui,
    document: &mut Document,
    id: InstanceId,
    picked: Option<MaterialId>,
) -> crate::Result<()> {
    let mut instance = document.edited().scene.instance(id).clone();
    title(ui, &name_or(&instance.name, "Object", id.index()));
    let mut materials = document.edited().scene.rendered_materials(id);
    let change = Change::Contents(Selection::Instance(id, None));
    let is_moved = edit(ui, &mut instance.transform, document.navigator.scene_size());
    let mut is_visible = !document.edited().scene.is_instance_hidden(id);
    if checkbox(ui, "Visible", &mut is_visible) {
        document.change(change, |edited| edited.scene.set_instance_hidden(id, !is_visible))?;
    }
    if is_moved | visibility::fields(ui, &mut instance.visibility, true) {
        document.change(change, |edited| edited.scene.set_instance(id, instance))?;
    }
    material::own_material(ui, document, id)?;

    materials.sort();
    materials.dedup();
    let Some(mut shown) = picked.or(materials.first().copied()) else { return Ok(()) };
    let scene = &document.edited().scene;
    let named: Vec<_> = materials
        .iter()
        .map(|&id| (id, name_or(&scene.material(id).name, "Material", id.index())))
        .collect();
    ui.separator();
    if choice(ui, "Material", &mut shown, &named) {
        document.selection = Some(Selection::Instance(id, Some(shown)));
    }
    material::fields(ui, document, shown)
}

fn edit(ui: &mut Ui, transform: &mut DAffine3, scene_size: f64) -> bool {
    // The same matrix has many sets of angles, so the displayed ones are kept until it changes.
    let id = ui.scope_id().with("angles");
    let kept = ui
        .data(|data| data.get_temp::<(_, DVec3, DVec3)>(id))
        .filter(|kept| transform.matrix3 == kept.0);
    let (_, mut degrees, mut scale) = kept.unwrap_or_else(|| {
        let (scale, rotation, _) = transform.to_scale_rotation_translation();
        let angles = DVec3::from(rotation.to_euler(EulerRot::XYZEx)).map(f64::to_degrees);
        (transform.matrix3, if angles.is_finite() { angles } else { DVec3::ZERO }, scale)
    });
    let is_moved = vector(ui, "Position", &mut transform.translation, scene_size / 1000.0, "");
    let speed = scale.abs().max_element().max(1e-6) / 200.0;
    let is_reshaped =
        vector(ui, "Rotation", &mut degrees, 0.5, "°") | vector(ui, "Scale", &mut scale, speed, "");
    if is_reshaped {
        let [x, y, z] = degrees.to_array().map(f64::to_radians);
        let rotation = DQuat::from_euler(EulerRot::XYZEx, x, y, z);
        *transform =
            DAffine3::from_scale_rotation_translation(scale, rotation, transform.translation);
        ui.data_mut(|data| data.insert_temp(id, (transform.matrix3, degrees, scale)));
    }
    is_moved || is_reshaped
}
