//! The edits of an animation, which leave whatever else users have changed.

use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::{Camera, Instance, InstanceId, Light, LightId, Mesh, MeshId, Scene, known};
use crate::error::Result;

impl Scene {
    pub(crate) fn reshape_mesh(&mut self, index: usize, mut shape: Mesh) -> Result<()> {
        known("mesh", index, &self.meshes)?;
        let parts = self.meshes[index].parts();
        shape.materials_mut().zip(parts).for_each(|(material, part)| *material = part.material);
        self.set_mesh(MeshId(index as u32), shape)
    }

    pub(crate) fn move_instance(&mut self, index: usize, transform: DAffine3) -> Result<()> {
        known("instance", index, &self.instances)?;
        let moved = Instance { transform, ..self.instances[index].clone() };
        self.set_instance(InstanceId(index as u32), moved)
    }

    pub(crate) fn move_light(
        &mut self,
        index: usize,
        position: DVec3,
        direction: Vec3,
    ) -> Result<()> {
        known("light", index, &self.lights)?;
        let moved = Light { position, direction, ..self.lights[index].clone() };
        self.set_light(LightId(index as u32), moved)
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
