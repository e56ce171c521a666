//! Renames, hides, deletes and duplicates items, and gives them materials.

use std::collections::{BTreeMap, HashSet};

use super::Item;
use crate::document::SceneDocument;
use crate::error::{Error, Result, require};
use crate::scene::{Geometry, Instance, InstanceId, Light, Material, MaterialId};
use crate::scene_file::PlacedModel;

impl SceneDocument {
    /// A model's cameras are its file's, and a section plane has no name.
    pub(crate) fn can_rename(&self, item: Item) -> bool {
        match item {
            Item::Camera(index) => self.is_own_camera(index),
            other => !matches!(other, Item::Section(_)),
        }
    }

    pub(crate) fn rename(&mut self, item: Item, name: &str) -> Result<()> {
        let (name, scene) = (name.trim().to_owned(), &mut self.scene);
        require!(!name.is_empty(), "a name cannot be empty");
        match item {
            Item::Model(model) => self.models[model].name = Some(name),
            Item::Node(model, node) => {
                self.models[model].node_edits.entry(node).or_default().name = Some(name)
            }
            Item::Object(id) => {
                scene.set_instance(id, Instance { name, ..scene.instance(id).clone() })?
            }
            Item::Light(id) => scene.set_light(id, Light { name, ..scene.light(id).clone() })?,
            Item::Material(id) => {
                scene.set_material(id, Material { name, ..scene.material(id).clone() })?
            }
            Item::Camera(index) => {
                // `--camera` finds it by its name.
                let mut others =
                    scene.cameras().iter().enumerate().filter(|(other, _)| *other != index);
                require!(
                    others.all(|(_, other)| other.name.to_lowercase() != name.to_lowercase()),
                    "another camera is called '{name}'"
                );
                scene.cameras_mut()[index].name = name
            }
            Item::Section(_) => {}
        }
        Ok(())
    }

    /// `wanted`, with a number after it if the list already shows that name at its top level.
    pub(crate) fn unused_name(&self, wanted: &str) -> String {
        numbered(wanted, &self.top_names())
    }

    pub(super) fn top_names(&self) -> HashSet<String> {
        let cameras = (0..self.scene.cameras().len()).map(Item::Camera);
        let all = self.top_objects().chain(self.top_lights()).chain(cameras);
        all.map(|item| self.name_of(item)).collect()
    }

    /// Never the item's own name, however deep in a tree that is.
    fn name_for_copy(&self, item: Item) -> String {
        let name = self.name_of(item);
        self.unused_name(&numbered(&name, &HashSet::from([name.clone()])))
    }

    pub(crate) fn unused_material_name(&self, wanted: &str) -> String {
        numbered(
            wanted,
            &self.scene.materials().map(|(_, material)| material.name.clone()).collect(),
        )
    }

    pub(crate) fn set_hidden(&mut self, items: &[Item], hidden: bool) -> Result<()> {
        items.iter().try_for_each(|&item| {
            let (objects, lights) =
                (Vec::from_iter(self.objects_in(item)), Vec::from_iter(self.lights_in(item)));
            objects.into_iter().try_for_each(|id| self.scene.set_instance_hidden(id, hidden))?;
            lights.into_iter().try_for_each(|id| self.scene.set_light_hidden(id, hidden))
        })
    }

    /// A material stays for as long as the scene is open, and a model's camera goes with its model.
    pub(crate) fn can_delete(&self, item: Item) -> bool {
        match item {
            Item::Camera(index) => self.is_own_camera(index),
            other => !matches!(other, Item::Material(_)),
        }
    }

    pub(crate) fn delete(&mut self, items: &[Item]) -> Result<()> {
        let mut cameras = Vec::new();
        // Backwards, since deleting a section plane renumbers those after it.
        for item in self.outermost(items).into_iter().rev() {
            let (objects, lights) =
                (Vec::from_iter(self.objects_in(item)), Vec::from_iter(self.lights_in(item)));
            objects.into_iter().try_for_each(|id| self.scene.remove_instance(id))?;
            lights.into_iter().try_for_each(|id| self.scene.remove_light(id))?;
            match item {
                Item::Camera(index) if self.is_own_camera(index) => cameras.push(index),
                Item::Section(index) => {
                    self.render.clip.iter_mut().for_each(|planes| _ = planes.remove(index));
                    self.render.clip.take_if(|planes| planes.is_empty());
                }
                _ => {}
            }
        }
        for index in 0..self.models.len() {
            if !self.has(Item::Model(index)) {
                cameras.extend(self.models[index].cameras());
                self.models[index].first_camera = None;
            }
        }
        cameras.sort_unstable();
        for &index in cameras.iter().rev() {
            self.scene.cameras_mut().remove(index);
            let later = self.models.iter_mut().filter_map(|model| model.first_camera.as_mut());
            later.filter(|first| **first > index).for_each(|first| *first -= 1);
        }
        Ok(())
    }

    /// Returns the copies, which stand where the originals do and share their materials.
    pub(crate) fn duplicate(&mut self, items: &[Item]) -> Result<Vec<Item>> {
        let (mut copies, mut parts) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for item in self.outermost(items) {
            let name = self.name_for_copy(item);
            let is_light =
                self.objects_in(item).next().is_none() && self.lights_in(item).count() == 1;
            match (item, self.ancestors(item).last().unwrap_or(item)) {
                _ if is_light => {
                    let light = self.lights_in(item).map(|id| self.scene.light(id).clone()).next();
                    copies.extend(
                        light
                            .map(|light| self.scene.add_light(Light { name, ..light }))
                            .transpose()?
                            .map(Item::Light),
                    );
                }
                (_, Item::Model(model)) => parts.entry(model).or_default().push(item),
                (Item::Object(id), _) => copies.push(Item::Object(self.copy_shape(id, name)?)),
                (Item::Camera(index), _) => {
                    copies.push(self.add_camera(self.scene.cameras()[index].clone(), &name)?)
                }
                (Item::Section(index), _) => {
                    copies.push(self.add_section(self.section_planes()[index])?)
                }
                (Item::Material(id), _) => copies.push(Item::Material(self.copy_material(id)?)),
                _ => {}
            }
        }
        for (model, items) in parts {
            copies.push(self.copy_parts(model, &items)?);
        }
        Ok(copies)
    }

    fn copy_shape(&mut self, id: InstanceId, name: String) -> Result<InstanceId> {
        let (mut instance, material) =
            (self.scene.instance(id).clone(), self.scene.rendered_materials(id)[0]);
        if let Geometry::Shape(_, own) = &mut instance.geometry {
            *own = material;
        }
        self.scene.add_instance(Instance { name, ..instance })
    }

    pub(crate) fn copy_material(&mut self, id: MaterialId) -> Result<MaterialId> {
        let (material, name) = (self.scene.material(id).clone(), self.name_of(Item::Material(id)));
        if material
            .textures
            .values()
            .any(|texture| !self.bitmap_files.contains_key(&texture.bitmap))
        {
            return Err(Error::Invalid(format!(
                "'{name}' cannot be duplicated, since its textures are inside a model; add that model again"
            )));
        }
        self.scene.add_material(Material { name: self.unused_material_name(&name), ..material })
    }

    /// Places the model again with only these items, so that the copy is animated as the original is.
    fn copy_parts(&mut self, model: usize, items: &[Item]) -> Result<Item> {
        let original = self.models[model].clone();
        let name = self.name_for_copy(if let [only] = items { *only } else { Item::Model(model) });
        let objects: HashSet<_> = items.iter().flat_map(|&item| self.objects_in(item)).collect();
        let lights: HashSet<_> = items.iter().flat_map(|&item| self.lights_in(item)).collect();
        let (scene, PlacedModel { entry, contents, transform, node_edits, .. }) =
            (&mut self.scene, original.clone());
        let copy = PlacedModel::place(scene, entry, contents, transform, false)?;
        for (from, to) in (0..copy.instances().len())
            .map(|index| (original.instance(index), copy.instance(index)))
        {
            if !objects.contains(&from) {
                scene.remove_instance(to)?;
                continue;
            }
            scene.set_instance(to, scene.instance(from).clone())?;
            scene.set_material_overrides(to, &Vec::from(scene.material_overrides(from)))?;
            scene.set_instance_hidden(to, scene.is_instance_hidden(from))?;
        }
        for (from, to) in
            (0..copy.lights().len()).map(|index| (original.light(index), copy.light(index)))
        {
            if !lights.contains(&from) {
                scene.remove_light(to)?;
                continue;
            }
            scene.set_light(to, scene.light(from).clone())?;
            scene.set_light_hidden(to, scene.is_light_hidden(from))?;
        }
        self.models.push(PlacedModel { name: Some(name), node_edits, ..copy });
        Ok(Item::Model(self.models.len() - 1))
    }

    /// The objects that a material goes on: an item's own, or if it has none, all below it.
    pub(crate) fn surfaces_of(&self, items: &[Item]) -> Vec<InstanceId> {
        items.iter().flat_map(|&item| self.objects_in(self.meaning(item))).collect()
    }

    /// Puts a material on those parts of the objects that have `replaced`, or with none on all.
    pub(crate) fn assign(
        &mut self,
        objects: &[InstanceId],
        replaced: Option<MaterialId>,
        material: MaterialId,
    ) -> Result<()> {
        objects.iter().try_for_each(|&id| {
            let parts = self.scene.rendered_materials(id).into_iter();
            let parts = parts.map(|own| {
                Some(if replaced.is_none_or(|replaced| replaced == own) { material } else { own })
            });
            self.scene.set_material_overrides(id, &Vec::from_iter(parts))
        })
    }
}

/// "Lamp 2" is followed by "Lamp 3", and not by "Lamp 2 2".
pub(super) fn numbered(wanted: &str, taken: &HashSet<String>) -> String {
    let stem = wanted
        .rsplit_once(' ')
        .filter(|(_, number)| number.parse::<u32>().is_ok())
        .map_or(wanted, |(stem, _)| stem);
    let mut names =
        [wanted.to_owned()].into_iter().chain((2..).map(|number| format!("{stem} {number}")));
    names.find(|name| !taken.contains(name)).unwrap_or_default()
}
