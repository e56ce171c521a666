//! Makes each `[[model]]` entry from how the model differs from its file.

use std::collections::{BTreeMap, BTreeSet};

use glam::DAffine3;

use super::keys::Keys;
use super::materials::{self, MaterialNames};
use crate::document::SceneDocument;
use crate::error::{Error, Result};
use crate::lighting::SkySource;
use crate::scene::{InstanceId, Light, LightId, MaterialId, Scene, Visibility};
use crate::scene_file::PlacedModel;
use crate::scene_file::entries::*;
use crate::scene_file::light::LightEntry;
use crate::scene_file::values::unspanned;
use crate::scene_file::visibility::Hideable;

/// A model that was deleted is left out, unless its sky or one of its materials is still in use.
pub(super) fn worth_saving(document: &SceneDocument) -> Vec<&PlacedModel> {
    let SceneDocument { scene, models, sky, .. } = document;
    let is_left = |model: &PlacedModel| {
        model.instances().any(|index| scene.has_instance(InstanceId(index as u32)))
            || model.lights().any(|index| scene.has_light(LightId(index as u32)))
            || !model.cameras().is_empty()
    };
    let mut needed: BTreeSet<_> = scene
        .instances()
        .flat_map(|(id, _)| scene.rendered_materials(id))
        .map(MaterialId::index)
        .collect();
    let mut take_needed = |model: &PlacedModel| {
        model.contents.materials.clone().filter(|index| needed.remove(index)).count() > 0
    };
    models.iter().filter(|model| is_left(model)).for_each(|model| _ = take_needed(model));
    let of_sky = models
        .iter()
        .position(|model| model.contents.has_environment)
        .filter(|_| *sky.source() == SkySource::Model);
    let kept = models
        .iter()
        .enumerate()
        .filter(|&(index, model)| is_left(model) || take_needed(model) || of_sky == Some(index));
    kept.map(|(_, model)| model).collect()
}

/// `before` is the scene without changes to materials, objects and lights.
pub(super) fn entry(
    model: &PlacedModel,
    before: &Scene,
    document: &SceneDocument,
    names: &MaterialNames,
) -> Result<ModelEntry> {
    let has_lost_cameras =
        model.first_camera.is_none() && !model.contents.unplaced.cameras().is_empty();
    let mut entry = ModelEntry {
        name: model.name.clone(),
        cameras: has_lost_cameras.then_some(false),
        materials: materials::of_model(model, before, document)?,
        nodes: nodes(model),
        lights: lights(model, before, &document.scene)?,
        ..(*model.entry).clone()
    };
    if model.transform != DAffine3::IDENTITY {
        entry.set_transform(model.transform);
    }
    record_objects(&mut entry, model, before, &document.scene, names)?;
    Ok(entry)
}

fn nodes(model: &PlacedModel) -> Named<NodeEntry> {
    if model.node_edits.is_empty() {
        return Named::new();
    }
    let nodes = &model.contents.nodes;
    let changes = model.node_edits.iter().map(|(&index, edit)| {
        let mut entry = NodeEntry::default();
        entry.name.clone_from(&edit.name);
        if edit.offset != DAffine3::IDENTITY {
            entry.set_offset(edit.offset, nodes[index].transform.translation);
        }
        (index, entry)
    });
    Keys::new(nodes.iter().map(|node| &node.name)).table(changes.collect())
}

fn record_objects(
    entry: &mut ModelEntry,
    model: &PlacedModel,
    before: &Scene,
    after: &Scene,
    names: &MaterialNames,
) -> Result<()> {
    let unplaced = &model.contents.unplaced;
    let (kept, removed): (Vec<_>, Vec<_>) = (0..unplaced.instance_numbers())
        .partition(|&index| after.has_instance(model.instance(index)));
    let mut visibilities =
        kept.iter().map(|&index| after.instance(model.instance(index)).visibility);
    let common = visibilities.next().filter(|&first| visibilities.all(|other| other == first));
    let common = common.filter(|&common| common != Visibility::ALL);
    entry.record_visibility(Visibility::ALL, common.unwrap_or_default());

    let mut changes = BTreeMap::new();
    for &index in &kept {
        let id = model.instance(index);
        let (was, now, mut change) =
            (before.instance(id), after.instance(id), ObjectEntry::default());
        let is_moved = !is_near(was.transform, now.transform);
        if is_moved {
            change.set_transform(model.transform.inverse() * now.transform);
        }
        let visibility = common.unwrap_or(was.visibility);
        change.record_visibility(visibility, now.visibility);
        change.name = (was.name != now.name).then(|| now.name.clone());
        let is_hidden = after.is_instance_hidden(id);
        change.visible = (is_hidden != before.is_instance_hidden(id)).then_some(!is_hidden);
        let is_repainted = record_materials(&mut change, model, index, after, names)?;
        if is_moved
            || is_repainted
            || visibility != now.visibility
            || change.name.is_some()
            || change.visible.is_some()
        {
            changes.insert(index, change);
        }
    }
    if changes.is_empty() && removed.is_empty() {
        return Ok(());
    }
    let keys = Keys::new(unplaced.instances().map(|(_, instance)| &instance.name));
    if kept.len() < removed.len() {
        entry.only = Some(kept.into_iter().map(|index| unspanned(keys.of(index))).collect());
    } else {
        changes.extend(
            removed
                .into_iter()
                .map(|index| (index, ObjectEntry { removed: Some(true), ..Default::default() })),
        );
    }
    entry.objects = keys.table(changes);
    Ok(())
}

/// Returns whether the object has other materials than the model gives it.
fn record_materials(
    change: &mut ObjectEntry,
    model: &PlacedModel,
    index: usize,
    scene: &Scene,
    names: &MaterialNames,
) -> Result<bool> {
    let (id, contents) = (model.instance(index), &model.contents);
    let own_id = InstanceId(index as u32);
    let mut own = scene.materials_of(contents.unplaced.try_instance(own_id)?);
    for (material, given) in own.iter_mut().zip(contents.unplaced.material_overrides(own_id)) {
        *material = given.unwrap_or(*material);
    }
    let now = scene.rendered_materials(id);
    if now == own {
        return Ok(false);
    }
    let lost = || {
        Error::Invalid(
            "a scene file cannot hold different materials on an object's parts that shared one"
                .into(),
        )
    };
    if now.iter().all(|&material| material == now[0]) {
        change.material = Some(names.of(now[0]).ok_or_else(lost)?);
        return Ok(true);
    }
    let (keys, mut replacements) = (Keys::new(contents.material_names.iter()), BTreeMap::new());
    for (&own, &now) in own.iter().zip(&now) {
        if *replacements.entry(own).or_insert(now) != now
            || !contents.materials.contains(&own.index())
        {
            return Err(lost());
        }
        if own != now {
            change.materials.insert(
                keys.of(own.index() - contents.materials.start),
                names.of(now).ok_or_else(lost)?,
            );
        }
    }
    Ok(true)
}

fn lights(model: &PlacedModel, before: &Scene, after: &Scene) -> Result<Named<LightEntry>> {
    let (unplaced, mut changes) = (&model.contents.unplaced, BTreeMap::new());
    for (index, id) in (0..unplaced.light_numbers()).map(|index| (index, model.light(index))) {
        let Ok(light) = after.try_light(id) else {
            changes.entry(index).or_insert_with(LightEntry::default).removed = Some(true);
            continue;
        };
        if !is_alike(before.light(id), light) {
            changes.insert(index, LightEntry::of(light)?);
        }
        if before.is_light_hidden(id) != after.is_light_hidden(id) {
            changes.entry(index).or_default().visible = Some(!after.is_light_hidden(id));
        }
    }
    Ok(Keys::new(unplaced.lights().map(|(_, light)| &light.name)).table(changes))
}

/// Moving a model step by step rounds otherwise than placing it at once, which is no change.
fn is_near(one: DAffine3, other: DAffine3) -> bool {
    let size =
        one.matrix3.to_cols_array().into_iter().fold(0.0, |most, value| value.abs().max(most));
    one.matrix3.abs_diff_eq(other.matrix3, 1e-11 * size)
        && one.translation.abs_diff_eq(other.translation, 1e-11 * (size + one.translation.length()))
}

fn is_alike(one: &Light, other: &Light) -> bool {
    let near = |one: glam::Vec3, other| one.abs_diff_eq(other, 1e-5 * one.length());
    let Light { position, direction, intensity, radius, .. } = *one;
    is_near(DAffine3::from_translation(position), DAffine3::from_translation(other.position))
        && near(direction, other.direction)
        && near(intensity, other.intensity)
        && (radius - other.radius).abs() <= 1e-5 * radius
        && *one == Light { position, direction, intensity, radius, ..other.clone() }
}
