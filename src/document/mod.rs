//! A scene that is ready to be shown, edited and saved: with its camera, sky and options.

#[cfg(test)]
mod light_tests;
mod save;
#[cfg(test)]
mod tests;

use crate::error::Result;
use crate::import::{self, Imported};
use crate::lighting::{Sky, SkySource};
use crate::options::{OptionGroup, RenderOptions};
use crate::scene::{Camera, Scene};

/// An imported scene as it stands after edits. Materials, transforms and lights may be changed,
/// and shapes, their materials and lights added.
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
        self.document_for(camera)
    }

    pub(crate) fn document_for(&self, camera: Camera) -> Result<SceneDocument> {
        let (scene, sky) = (self.scene.clone(), || self.sky(&camera));
        let mut sky =
            self.render.sky_over(sky, &scene, &camera, |path| import::load_environment(path))?;
        self.render.load_background()?;
        if self.render.names_view() && self.origin.sky().is_some() && self.render.env.is_none() {
            // A scene file's studio was placed for another camera.
            sky.rotation += sky.rotation - sky.rotation_for(&camera);
        }
        let render = self.render.only(|option| !option.group().is_applied_once());
        let mut document = SceneDocument { scene, camera, sky, render };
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

    /// The scene with the section and the ground that the options ask for.
    pub(crate) fn scene_to_render(&self) -> Result<Scene> {
        let mut scene = self.scene.clone();
        self.render.cut(&mut scene)?;
        self.render.add_ground(&mut scene, self.sky.source())?;
        Ok(scene)
    }
}
