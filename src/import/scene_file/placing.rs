//! Places each `[[model]]` entry, with its changes to nodes, objects and lights.

use std::collections::HashSet;

use toml::Spanned;

use super::models::Appearance;
use super::names::matching;
use super::{Builder, Built};
use crate::scene::{Instance, InstanceId, Visibility};
use crate::scene_file::entries::{ModelEntry, ObjectEntry, Posed};
use crate::scene_file::visibility::Hideable;
use crate::scene_file::{NodeEdit, PlacedModel, WithSpan};

impl Builder<'_> {
    pub(super) fn place_models(&mut self) -> Built<Vec<PlacedModel>> {
        let entries = self.file.model.iter().enumerate();
        entries
            .map(|(index, entry)| self.place(entry, &self.models.appearance(index).clone()))
            .collect()
    }

    fn place(
        &mut self,
        entry: &Spanned<ModelEntry>,
        appearance: &Appearance,
    ) -> Built<PlacedModel> {
        let (model, scene) = (entry.get_ref(), &mut self.imported.scene);
        let (unplaced, contents) = (appearance.entry.clone(), appearance.contents.clone());
        let (transform, has_cameras) =
            (model.transform().span_of(entry)?, model.cameras != Some(false));
        let mut placed =
            PlacedModel::place(scene, unplaced, contents, transform, has_cameras).span_of(entry)?;
        placed.name.clone_from(&model.name);

        for (index, change) in matching(&model.nodes, || appearance.node_names())? {
            let origin = placed.contents.nodes[index].transform.translation;
            let offset = change.get_ref().offset(origin).span_of(change)?;
            placed
                .node_edits
                .insert(index, NodeEdit { name: change.get_ref().name.clone(), offset });
        }
        if !placed.node_edits.is_empty() {
            placed.reset(scene).span_of(entry)?;
        }
        let (visibility, ids) =
            (model.visibility(Visibility::ALL), placed.instances().map(|id| InstanceId(id as u32)));
        for id in ids.clone().filter(|_| visibility != Visibility::ALL) {
            let instance = Instance { visibility, ..scene.instance(id).clone() };
            scene.set_instance(id, instance).span_of(entry)?;
        }
        if let Some(only) = &model.only {
            let mut kept = HashSet::new();
            for key in only {
                let named = appearance.object_names().named_by(key.get_ref(), key.span())?;
                kept.extend(named.into_iter().map(|index| placed.instance(index)));
            }
            ids.filter(|id| !kept.contains(id))
                .try_for_each(|id| scene.remove_instance(id))
                .span_of(entry)?;
        }

        for (index, change) in matching(&model.objects, || appearance.object_names())? {
            self.change_object(&placed, appearance, index, change)?;
        }
        for (index, change) in matching(&model.lights, || appearance.light_names())? {
            self.change_light(placed.light(index), change)?;
        }
        Ok(placed)
    }

    fn change_object(
        &mut self,
        placed: &PlacedModel,
        appearance: &Appearance,
        index: usize,
        change: &Spanned<ObjectEntry>,
    ) -> Built<()> {
        let (id, object) = (placed.instance(index), change.get_ref());
        let Ok(mut instance) = self.imported.scene.try_instance(id).cloned() else { return Ok(()) };
        if object.has_pose() {
            instance.transform = placed.transform * object.transform().span_of(change)?;
        }
        instance.visibility = object.visibility(instance.visibility);
        instance.name = object.name.clone().unwrap_or(instance.name);

        let whole = object.material.as_ref().map(|name| self.material_named(name)).transpose()?;
        let own = self.imported.scene.rendered_materials(id);
        let mut materials: Vec<_> = own.iter().map(|&own| whole.unwrap_or(own)).collect();
        for (key, name) in &object.materials {
            let (replaced, by) =
                (appearance.materials(key, name.span())?, self.material_named(name)?);
            let parts = materials.iter_mut().zip(&own).filter(|(_, own)| replaced.contains(own));
            parts.for_each(|(material, _)| *material = by);
        }

        let scene = &mut self.imported.scene;
        scene.set_instance(id, instance).span_of(change)?;
        if materials != own {
            let overrides: Vec<_> = materials.into_iter().map(Some).collect();
            scene.set_material_overrides(id, &overrides).span_of(change)?;
        }
        if let Some(is_visible) = object.visible {
            scene.set_instance_hidden(id, !is_visible).span_of(change)?;
        }
        if object.removed == Some(true) {
            scene.remove_instance(id).span_of(change)
        } else {
            Ok(())
        }
    }
}
