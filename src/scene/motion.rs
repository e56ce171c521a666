//! The edits of an animation, which leave whatever else users have changed.

use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::{Camera, Instance, InstanceId, Light, LightId, Scene, known};
use crate::error::Result;

impl Scene {
    pub(crate) fn move_instance(&mut self, id: InstanceId, transform: DAffine3) -> Result<()> {
        known("instance", id.index(), &self.instances)?;
        self.set_instance(id, Instance { transform, ..self.instances[id.index()].clone() })
    }

    pub(crate) fn move_light(
        &mut self,
        id: LightId,
        position: DVec3,
        direction: Vec3,
    ) -> Result<()> {
        known("light", id.index(), &self.lights)?;
        self.set_light(id, Light { position, direction, ..self.lights[id.index()].clone() })
    }

    pub(crate) fn move_camera(
        &mut self,
        index: usize,
        position: DVec3,
        orientation: DQuat,
    ) -> Result<()> {
        known("camera", index, &self.cameras)?;
        let moved = Camera { position, orientation, ..self.cameras[index].clone() };
        moved.validate().map(|()| self.cameras[index] = moved)
    }
}
