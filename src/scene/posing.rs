//! The edits of an animation, which leave whatever else users have changed. Whatever they have
//! removed is skipped.

use glam::DAffine3;

use super::{
    Camera, Instance, InstanceId, Light, LightId, Material, MaterialId, Mesh, MeshId, Scene, known,
};
use crate::error::Result;

impl Scene {
    pub(crate) fn reshape_mesh(&mut self, index: usize, mut shape: Mesh) -> Result<()> {
        if self.meshes.is_removed(index) {
            return Ok(());
        }
        let before = self.try_mesh(MeshId(index as u32))?;
        for (part, before) in shape.parts_mut().iter_mut().zip(before.parts()) {
            part.material = before.material;
            if before.colours.is_empty() {
                part.colours = Vec::new();
            }
            // An option may have set them.
            if part.is_cloud() && part.radii.len() == before.radii.len() {
                part.radii.clone_from(&before.radii);
            }
        }
        if shape.point_count() > 0 {
            shape = Mesh::new(shape.parts().into())?;
        }
        let smoothed = before.smoothing.and_then(|degrees| shape.smoothed(degrees));
        shape.smoothing = before.smoothing;
        self.set_mesh(MeshId(index as u32), smoothed.unwrap_or(shape))
    }

    pub(crate) fn move_instance(&mut self, index: usize, transform: DAffine3) -> Result<()> {
        if self.instances.is_removed(index) {
            return Ok(());
        }
        let id = InstanceId(index as u32);
        let motion = Vec::new();
        self.set_instance(id, Instance { transform, motion, ..self.try_instance(id)?.clone() })
    }

    pub(crate) fn hide_instance(&mut self, index: usize, hidden: bool) -> Result<()> {
        if self.instances.is_removed(index) {
            return Ok(());
        }
        self.set_instance_hidden(InstanceId(index as u32), hidden)
    }

    pub(crate) fn hide_light(&mut self, index: usize, hidden: bool) -> Result<()> {
        if self.lights.is_removed(index) {
            return Ok(());
        }
        self.set_light_hidden(LightId(index as u32), hidden)
    }

    pub(crate) fn edit_light(&mut self, index: usize, edit: impl FnOnce(&mut Light)) -> Result<()> {
        if self.lights.is_removed(index) {
            return Ok(());
        }
        let id = LightId(index as u32);
        edited(self.try_light(id)?, edit).map_or(Ok(()), |light| self.set_light(id, light))
    }

    pub(crate) fn edit_material(
        &mut self,
        index: usize,
        edit: impl FnOnce(&mut Material),
    ) -> Result<()> {
        known("material", index, &self.materials)?;
        let changed = edited(&self.materials[index], edit);
        changed.map_or(Ok(()), |material| self.set_material(MaterialId(index as u32), material))
    }

    pub(crate) fn edit_camera(
        &mut self,
        index: usize,
        edit: impl FnOnce(&mut Camera),
    ) -> Result<()> {
        known("camera", index, &self.cameras)?;
        let changed = edited(&self.cameras[index], edit);
        changed.map_or(Ok(()), |camera| camera.validate().map(|()| self.cameras[index] = camera))
    }
}

/// None if the edit changes nothing, so that a renderer has nothing to redo.
fn edited<T: Clone + PartialEq>(item: &T, edit: impl FnOnce(&mut T)) -> Option<T> {
    let mut copy = item.clone();
    edit(&mut copy);
    (copy != *item).then_some(copy)
}
