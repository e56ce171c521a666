//! Poses the models, and gives the view the motion of the camera that it looks through.

use super::Item;
use crate::document::SceneDocument;
use crate::document::save::SAVED_VIEW;
use crate::error::Result;
use crate::scene::Camera;
use crate::scene_file::PlacedModel;

impl SceneDocument {
    /// The time of the last keyframe, if any model that is left moves.
    pub(crate) fn duration(&self) -> Option<f64> {
        let models = self.models.iter().enumerate();
        let moving = models.filter_map(|(index, model)| {
            model.contents.animation.as_ref().filter(|_| self.has(Item::Model(index)))
        });
        moving.map(|animation| animation.duration()).reduce(f64::max)
    }

    /// Poses the models at the options' time and with their shutter, if those have one.
    pub(crate) fn pose(&mut self) -> Result<()> {
        self.pose_blurred(self.render.shutter_time())
    }

    /// As [`SceneDocument::pose`], with another shutter. 0 is many times quicker.
    pub(crate) fn pose_blurred(&mut self, shutter: f64) -> Result<()> {
        let Some(seconds) = self.render.moment() else { return Ok(()) };
        let Some(animation) = PlacedModel::animation(&self.models) else { return Ok(()) };
        animation.pose_blurred(&mut self.scene, seconds, shutter)
    }

    /// The index of the scene's camera that the view stands in.
    pub(crate) fn followed_camera(&self) -> Option<usize> {
        self.scene.cameras().iter().position(|own| own.has_pose_of(&self.camera))
    }

    /// The view moves only while it stands in a camera that does, whatever motion it was given.
    pub(crate) fn camera_to_render(&self) -> Camera {
        let motion = self.followed_camera().map(|index| &self.scene.cameras()[index].motion);
        Camera { motion: motion.cloned().unwrap_or_default(), ..self.camera.clone() }
    }

    /// The index that a model's camera has in the saved file, where the view and the file's own
    /// cameras come first.
    pub(crate) fn index_when_saved(&self, camera: usize) -> usize {
        let is_before = |&(index, other): &(usize, &Camera)| match self.is_own_camera(index) {
            true => other.name != SAVED_VIEW,
            false => index < camera,
        };
        1 + self.scene.cameras().iter().enumerate().filter(is_before).count()
    }
}
