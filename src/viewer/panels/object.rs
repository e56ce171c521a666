//! Edits where an item stands, and what its objects look like.

use egui::Ui;
use glam::{DAffine3, DQuat, DVec3, EulerRot};

use super::material_uses::Uses;
use super::{material, visibility};
use crate::document::Item;
use crate::viewer::actions::Action;
use crate::viewer::document::Document;
use crate::viewer::history::Change;
use crate::viewer::widgets::*;
use crate::{Geometry, Instance, InstanceId, Scene};

/// A larger selection is not searched for its materials in every frame.
const MOST_LISTED: usize = 2000;

pub fn transform_rows(ui: &mut Ui, document: &mut Document, item: Item) -> crate::Result<()> {
    let mut transform = document.edited().transform_of(item);
    if !edit(ui, &mut transform, document.navigator.scene_size()) {
        return Ok(());
    }
    document.change(Change::Contents(item), |edited| edited.set_transform(item, transform))
}

/// For all the objects of these items at once.
pub fn surface_rows(
    ui: &mut Ui,
    document: &mut Document,
    items: &[Item],
) -> crate::Result<Option<Action>> {
    let objects = document.edited().surfaces_of(items);
    let Some(&first) = objects.first() else { return Ok(None) };
    let mut shown = document.edited().scene.instance(first).visibility;
    if visibility::fields(ui, &mut shown, true) {
        document.change(Change::Contents(items[0]), |edited| {
            let scene = &mut edited.scene;
            objects.iter().try_for_each(|&id| {
                scene.set_instance(id, Instance { visibility: shown, ..scene.instance(id).clone() })
            })
        })?;
    }
    ui.separator();
    material_rows(ui, document, &objects)
}

fn material_rows(
    ui: &mut Ui,
    document: &mut Document,
    objects: &[InstanceId],
) -> crate::Result<Option<Action>> {
    let edited = document.edited();
    let used = objects.iter().take(MOST_LISTED).flat_map(|&id| edited.scene.rendered_materials(id));
    let used = std::collections::BTreeSet::from_iter(used);
    let picked = document.selection.material.filter(|id| used.contains(id));
    let Some(mut shown) = picked.or(used.first().copied()) else { return Ok(None) };
    let named = Vec::from_iter(used.iter().map(|&id| (id, edited.name_of(Item::Material(id)))));
    choice(ui, "Material", &mut shown, &named);

    let whole = if used.len() > 1 { "To every part" } else { "Choose" };
    // Presets are surfaces, which a volume does not have.
    let has_presets = !Uses::of(ui, &edited.scene, shown).is_only_volumes();
    let mut assigned =
        material::assign_menu(ui, "Assign", whole, edited, has_presets || used.len() > 1)
            .map(|material| (None, material));
    if used.len() > 1 {
        let replacement =
            material::assign_menu(ui, "", "In place of this one", edited, has_presets);
        assigned = assigned.or(replacement.map(|material| (Some(shown), material)));
    }
    if !edited.scene.material(shown).textures.is_empty() && !has_uvs(&edited.scene, objects[0]) {
        ui.weak("This mesh has no texture coordinates, so a texture shows as one colour.");
    }
    if let Some((replaced, material)) = assigned {
        shown = document.change(Change::Command, |edited| {
            let id = material.add_to(edited, shown)?;
            edited.assign(objects, replaced, id).map(|()| id)
        })?;
    }
    document.selection.material = Some(shown);
    material::fields(ui, document, shown)
}

fn has_uvs(scene: &Scene, id: InstanceId) -> bool {
    let Geometry::Mesh(mesh) = scene.instance(id).geometry else { return true };
    scene.mesh(mesh).parts().iter().any(|part| !part.uvs[0].is_empty())
}

fn edit(ui: &mut Ui, transform: &mut DAffine3, scene_size: f64) -> bool {
    // The same matrix has many sets of angles, so the displayed ones are kept until it changes.
    let id = ui.scope_id().with("angles");
    let kept = ui
        .data(|data| data.get_temp::<(_, DVec3, DVec3)>(id))
        .filter(|kept| transform.matrix3.abs_diff_eq(kept.0, 1e-9 * kept.2.abs().max_element()));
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
