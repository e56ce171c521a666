//! The edits of an animation, which leave whatever else users have changed. Whatever they have
//! removed is skipped.

use glam::{DAffine3, DQuat, DVec3, Vec3};

use super::{Camera, Instance, InstanceId, Light, LightId, Mesh, MeshId, Scene, known};
use crate::error::Result;

impl Scene {
    pub(crate) fn reshape_mesh(&mut self, index: usize, mut shape: Mesh) -> Result<()> {
        if self.meshes.is_removed(index) {
            return Ok(());
        }
        let parts = self.try_mesh(MeshId(index as u32))?.parts();
        shape.materials_mut().zip(parts).for_each(|(material, part)| *material = part.material);
        self.set_mesh(MeshId(index as u32), shape)
    }

    pub(crate) fn move_instance(&mut self, index: usize, transform: DAffine3) -> Result<()> {
        if self.instances.is_removed(index) {
            return Ok(());
        }
        let id = InstanceId(index as u32);
        self.set_instance(id, Instance { transform, ..self.try_instance(id)?.clone() })
    }

    pub(crate) fn move_light(
        &mut self,
        index: usize,
        position: DVec3,
        direction: Vec3,
    ) -> Result<()> {
        if self.lights.is_removed(index) {
            return Ok(());
        }
        let id = LightId(index as u32);
        self.set_light(id, Light { position, direction, ..self.try_light(id)?.clone() })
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
