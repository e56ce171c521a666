//! Hiding and removing instances, meshes and lights.

use glam::{DAffine3, Vec3};

use super::{Geometry, Instance, InstanceId, Light, LightId, MeshId, Scene, stamp};
use crate::error::Result;

impl Scene {
    /// Removes an instance. Its mesh stays, for other instances to place.
    pub fn remove_instance(&mut self, id: InstanceId) -> Result<()> {
        self.instances.remove(id.0)?;
        self.material_overrides.remove(&id);
        self.revisions.instances = stamp();
        Ok(())
    }

    /// Removes a mesh, and every instance that places it. A renderer or ray caster lets go of the
    /// mesh when it next gets the scene.
    pub fn remove_mesh(&mut self, id: MeshId) -> Result<()> {
        self.meshes.remove(id.0)?;
        self.revisions.meshes = stamp();
        let users = self.instances().filter(|(_, user)| user.geometry == Geometry::Mesh(id));
        let users: Vec<_> = users.map(|(user, _)| user).collect();
        users.into_iter().try_for_each(|user| self.remove_instance(user))
    }

    /// Removes a light.
    pub fn remove_light(&mut self, id: LightId) -> Result<()> {
        self.lights.remove(id.0)?;
        self.revisions.lights = stamp();
        Ok(())
    }

    /// Hides an instance, or shows it again. Its mesh stays on the device, so both are quick.
    pub fn set_instance_hidden(&mut self, id: InstanceId, hidden: bool) -> Result<()> {
        if self.instances.set_hidden(id.0, hidden)? {
            self.revisions.instances = stamp();
        }
        Ok(())
    }

    /// Hides a mesh wherever it is placed, or shows it again. It leaves the device, but a renderer
    /// keeps its BVH.
    pub fn set_mesh_hidden(&mut self, id: MeshId, hidden: bool) -> Result<()> {
        if self.meshes.set_hidden(id.0, hidden)? {
            [self.revisions.meshes, self.revisions.instances] = [stamp(); 2];
        }
        Ok(())
    }

    /// Turns a light off, or on again.
    pub fn set_light_hidden(&mut self, id: LightId, hidden: bool) -> Result<()> {
        if self.lights.set_hidden(id.0, hidden)? {
            self.revisions.lights = stamp();
        }
        Ok(())
    }

    /// Whether the instance itself is hidden, whatever its mesh is.
    pub fn is_instance_hidden(&self, id: InstanceId) -> bool {
        self.instances.is_hidden(id.0)
    }

    /// Whether the mesh is hidden.
    pub fn is_mesh_hidden(&self, id: MeshId) -> bool {
        self.meshes.is_hidden(id.0)
    }

    /// Whether the light is turned off.
    pub fn is_light_hidden(&self, id: LightId) -> bool {
        self.lights.is_hidden(id.0)
    }

    /// The instances that rays can meet: neither they nor their meshes are hidden.
    pub fn visible_instances(&self) -> impl Iterator<Item = (InstanceId, &Instance)> {
        self.instances().filter(|&(id, _)| self.visible_instance(id).is_some())
    }

    /// Those of them that the camera sees.
    pub(crate) fn seen_instances(&self) -> impl Iterator<Item = (InstanceId, &Instance)> {
        self.visible_instances().filter(|(_, instance)| instance.visibility.camera)
    }

    pub(crate) fn visible_instance(&self, id: InstanceId) -> Option<&Instance> {
        let instance = self.instances.get(id.0).filter(|_| !self.is_instance_hidden(id))?;
        let has_hidden_mesh =
            matches!(instance.geometry, Geometry::Mesh(mesh) if self.is_mesh_hidden(mesh));
        (!has_hidden_mesh).then_some(instance)
    }

    pub(crate) fn visible_lights(&self) -> impl Iterator<Item = &Light> {
        self.lights().filter(|&(id, _)| !self.is_light_hidden(id)).map(|(_, light)| light)
    }

    /// The visible lights as they are rendered, with the scene's light strength.
    pub(crate) fn shining_lights(&self) -> impl Iterator<Item = Light> {
        let scaled = |light: &Light| Light {
            intensity: (light.intensity * self.light_strength).min(Vec3::MAX),
            ..light.clone()
        };
        self.visible_lights().map(scaled)
    }

    /// False for one that was removed, or is from a larger scene.
    #[cfg(feature = "import-core")]
    pub(crate) fn has_instance(&self, id: InstanceId) -> bool {
        self.instances.get(id.0).is_some()
    }

    #[cfg(feature = "import-core")]
    pub(crate) fn has_light(&self, id: LightId) -> bool {
        self.lights.get(id.0).is_some()
    }

    /// One more than the highest number that an instance has had.
    pub(crate) fn instance_numbers(&self) -> usize {
        self.instances.end()
    }

    /// By instance number. A removed instance has the identity.
    pub(crate) fn instance_transforms(&self) -> impl Iterator<Item = DAffine3> {
        let found = (0..self.instances.end() as u32).map(|index| self.instances.get(index));
        found.map(|instance| instance.map_or(DAffine3::IDENTITY, |instance| instance.transform))
    }
}
