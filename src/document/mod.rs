//! A scene that is ready to be shown, edited and saved: with its camera, sky and options.

#[cfg(feature = "viewer")]
mod editing;
#[cfg(test)]
mod light_tests;
#[cfg(feature = "viewer")]
mod pack;
mod save;
#[cfg(all(test, feature = "viewer"))]
pub(crate) mod test_files;
#[cfg(test)]
mod tests;
#[cfg(all(test, feature = "viewer"))]
mod volume_tests;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use glam::{DAffine3, Vec3};

#[cfg(feature = "viewer")]
pub(crate) use editing::Item;

use crate::error::Result;
use crate::import::{self, Imported};
use crate::lighting::{Sky, SkySource};
use crate::options::{OptionGroup, RenderOptions};
use crate::scene::{BitmapId, Camera, EnvironmentMap, Scene};
use crate::scene_file::entries::ModelEntry;
use crate::scene_file::{DEMO, ModelContents, Origin, PlacedModel};

/// An imported scene as it stands after edits. Objects and lights may be changed, hidden or
/// removed, and materials changed. Shapes, materials, lights and cameras may be added.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneDocument {
    /// The contents, without the ground that `render` may ask for.
    pub scene: Scene,
    /// The view.
    pub camera: Camera,
    /// The environment.
    pub sky: Sky,
    /// How to render it. The camera and lighting options have become part of the fields above, and
    /// are unset here.
    pub render: RenderOptions,
    /// In the order of their instances. One that is deleted stays here, with nothing left of it.
    pub(crate) models: Vec<PlacedModel>,
    /// The path of each bitmap that is a file of its own.
    pub(crate) bitmap_files: BTreeMap<BitmapId, String>,
}

impl Imported {
    /// A copy to edit, lit and with a camera as its options ask. Without a camera of its own, it is
    /// framed for this width over height.
    pub fn edit(&self, aspect: f32) -> Result<SceneDocument> {
        let options = &self.render;
        let is_camera_set = options.given().any(|option| option.group() == OptionGroup::Camera);
        let camera = match self.scene.cameras() {
            [first, ..] if !is_camera_set => first.clone(),
            _ => options.camera_for(&*options.remains_of(&self.scene)?, aspect)?,
        };
        let (models, bitmap_files) = match &self.origin {
            Origin::SceneFile(contents) => (contents.models.clone(), contents.bitmap_files.clone()),
            Origin::Demo => (vec![self.as_only_model(DEMO)], BTreeMap::new()),
            Origin::Model => {
                let file_name = self.name.rsplit(['/', '\\']).next().unwrap_or_default();
                (vec![self.as_only_model(file_name)], BTreeMap::new())
            }
        };
        let read_map = |path: &Path| import::load_environment(path).map(Arc::new);
        let document = self.document_for(camera, |camera| self.sky(camera), read_map)?;
        Ok(SceneDocument { models, bitmap_files, ..document })
    }

    fn as_only_model(&self, file: &str) -> PlacedModel {
        let contents =
            self.contents_in(&self.scene, self.scene.clone(), 0, 0..self.scene.materials().len());
        PlacedModel {
            entry: ModelEntry::of_file(file).into(),
            contents: contents.into(),
            name: None,
            transform: DAffine3::IDENTITY,
            first_instance: 0,
            first_light: 0,
            first_camera: Some(0),
            node_edits: BTreeMap::new(),
        }
    }

    /// For a model whose meshes and materials are in `scene`.
    fn contents_in(
        &self,
        scene: &Scene,
        unplaced: Scene,
        first_mesh: usize,
        materials: Range<usize>,
    ) -> ModelContents {
        let given_materials = ModelContents::materials_in(scene, materials.clone());
        ModelContents {
            unplaced,
            nodes: self.nodes.clone(),
            animation: self.animation.clone(),
            first_mesh,
            materials,
            material_names: given_materials.iter().map(|material| material.name.clone()).collect(),
            given_materials,
            has_environment: self.scene.environment().radiance != Vec3::ZERO,
        }
    }

    /// One that can be rendered, but not saved. It has `own_sky` unless the options choose another.
    pub(crate) fn document_for(
        &self,
        camera: Camera,
        own_sky: impl FnOnce(&Camera) -> Sky,
        read_map: impl FnOnce(&Path) -> Result<Arc<EnvironmentMap>>,
    ) -> Result<SceneDocument> {
        let scene = self.scene.clone();
        let mut sky = self.render.sky_over(|| own_sky(&camera), &scene, &camera, read_map)?;
        self.render.load_background()?;
        if self.render.names_view() && self.origin.sky().is_some() && self.render.env.is_none() {
            // A scene file's studio was placed for another camera.
            sky.rotation += sky.rotation - sky.rotation_for(&camera);
        }
        let render = self.render.only(|option| !option.group().is_applied_once());
        let (models, bitmap_files) = Default::default();
        let mut document = SceneDocument { scene, camera, sky, render, models, bitmap_files };
        document.scene.set_environment(document.sky.environment())?;
        self.render.adjust_lights(&mut document.scene)?;
        Ok(document)
    }

    /// The sky that a scene file chooses; else a staged scene's own; else the studio.
    pub fn sky(&self, camera: &Camera) -> Sky {
        match self.origin.sky() {
            Some(chosen) => chosen.clone(),
            None if self.scene.is_staged() => self.own_sky(),
            None => Sky::default_for(&self.scene, camera),
        }
    }

    /// The sky that came with the model.
    pub fn own_sky(&self) -> Sky {
        let own = self.origin.own_environment().unwrap_or(self.scene.environment());
        Sky::new(SkySource::Model, own.clone())
    }
}

impl SceneDocument {
    /// The frame's size, unless a window may choose it.
    #[cfg(feature = "viewer")]
    pub(crate) fn fixed_size(&self) -> Option<[u32; 2]> {
        self.render.fixed_size().or(self.camera.usual_size())
    }

    /// The index of the model that has this instance or light. The models' ranges follow each other.
    fn model_with(&self, index: usize, range: fn(&PlacedModel) -> Range<usize>) -> Option<usize> {
        let model = self.models.partition_point(|placed| range(placed).end <= index);
        self.models.get(model).filter(|placed| range(placed).contains(&index)).map(|_| model)
    }

    /// Whether the camera with this index is the scene file's, rather than a model's.
    pub(crate) fn is_own_camera(&self, index: usize) -> bool {
        !self.models.iter().any(|model| model.cameras().contains(&index))
    }

    /// The scene with the section and the ground that the options ask for.
    pub(crate) fn scene_to_render(&self) -> Result<Scene> {
        let mut scene = self.scene.clone();
        self.render.cut(&mut scene)?;
        self.render.add_ground(&mut scene, self.sky.source())?;
        Ok(scene)
    }
}
