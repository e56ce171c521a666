//! Adds models, textures, cameras and section planes.

use std::sync::Arc;

use glam::{Affine2, DAffine3, Vec3};

use super::Item;
use super::items::numbered;
use crate::document::SceneDocument;
use crate::error::Result;
use crate::import::Imported;
use crate::scene::{Bitmap, BitmapPool, Camera, MaterialId, SectionPlane, Texture, TextureSlot};
use crate::scene_file::entries::ModelEntry;
use crate::scene_file::values::Name;
use crate::scene_file::{ModelContents, PlacedModel};
use crate::{OptionGroup, RenderOptions};

impl SceneDocument {
    /// What a model that is to be added must be read with, to be as it will be in the saved file.
    pub(crate) fn options_for_added_model(&self) -> RenderOptions {
        let for_all = self.render.only(|option| option.group() == OptionGroup::File);
        RenderOptions { scene: None, variant: None, animation: None, at: None, ..for_all }
    }

    /// Places the model from the file at `path`, in its own coordinates.
    pub(crate) fn add_model(&mut self, path: &str, mut model: Imported) -> Result<Item> {
        self.keep_choices_to_present_models();
        // Before it is placed, since its one object may have the file's name too.
        let taken = self.top_names();
        let (first_mesh, first_material) =
            (self.scene.meshes().len(), self.scene.materials().len());
        let (scene, has_environment) =
            (&mut self.scene, model.scene.environment().radiance != Vec3::ZERO);
        let mut prototype = scene.take_meshes(std::mem::take(&mut model.scene), first_mesh);
        let unplaced = scene.absorb(&mut prototype, None, &mut BitmapPool::default());
        let contents =
            model.contents_in(scene, unplaced, first_mesh, first_material..scene.materials().len());
        let contents = ModelContents { has_environment, ..contents };
        let entry = ModelEntry::of_file(path).into();
        let placed = PlacedModel::place(scene, entry, contents.into(), DAffine3::IDENTITY, true)?;
        let (item, stem) = (Item::Model(self.models.len()), placed.file_stem().to_owned());
        let name = Some(numbered(&stem, &taken)).filter(|name| *name != stem);
        self.models.push(PlacedModel { name, ..placed });
        self.pose()?;
        Ok(item)
    }

    /// The scene, the variant and the clip are names in one file, and would be errors for another.
    fn keep_choices_to_present_models(&mut self) {
        self.render.at = self.render.moment().filter(|_| self.render.names_moment());
        let RenderOptions { scene, variant, animation, .. } = &mut self.render;
        let chosen = [scene, variant, animation].map(|name| name.take().map(Name::Text));
        for model in self.models.iter_mut().filter(|_| chosen.iter().any(Option::is_some)) {
            let ModelEntry { scene, variant, animation, .. } = Arc::make_mut(&mut model.entry);
            for (own, chosen) in [scene, variant, animation].into_iter().zip(&chosen) {
                *own = own.take().or(chosen.clone());
            }
        }
    }

    /// It repeats as often as the material's other textures from files do, since a scene file gives them one scale.
    pub(crate) fn set_texture(
        &mut self,
        id: MaterialId,
        slot: TextureSlot,
        path: &str,
        bitmap: Bitmap,
    ) -> Result<()> {
        let mut material = self.scene.material(id).clone();
        let from_file =
            material.textures.values().find(|other| self.bitmap_files.contains_key(&other.bitmap));
        let transform = from_file.map_or(Affine2::IDENTITY, |other| other.transform);
        let known = self
            .bitmap_files
            .iter()
            .find(|&(&known, file)| file == path && *self.scene.bitmap(known) == bitmap);
        let bitmap =
            known.map(|(&known, _)| known).unwrap_or_else(|| self.scene.add_bitmap(bitmap));
        self.bitmap_files.insert(bitmap, path.into());
        material.set_texture(slot, Texture { transform, ..Texture::new(bitmap) });
        self.scene.set_material(id, material)
    }

    /// It stands still, as every camera of a scene file does.
    pub(crate) fn add_camera(&mut self, camera: Camera, name: &str) -> Result<Item> {
        self.scene.add_camera(Camera { name: name.into(), motion: Vec::new(), ..camera })?;
        Ok(Item::Camera(self.scene.cameras().len() - 1))
    }

    pub(crate) fn add_section(&mut self, plane: SectionPlane) -> Result<Item> {
        self.render.clip.get_or_insert_default().push(plane);
        self.render.validate()?;
        Ok(Item::Section(self.section_planes().len() - 1))
    }
}
