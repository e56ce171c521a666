//! A scene, with what it takes to edit it by plain numbers.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayfront::{
    BitmapId, Geometry, Instance, InstanceId, JobBuilder, LightId, Material, MaterialId, Mesh,
    Scene,
};

use super::arrays::{Rows, transform_of};
use super::errors::{Result, invalid};
use super::material::MaterialFields;

#[derive(Clone)]
pub struct Contents {
    pub builder: JobBuilder,
    instances: BTreeMap<usize, InstanceId>,
    /// The bitmaps that are from no file. Each is used again once no material shows it, so a loop that
    /// changes textures does not fill the memory.
    own_bitmaps: BTreeSet<BitmapId>,
}

pub fn placed(geometry: Geometry, transform: Rows, name: String) -> Instance {
    let mut instance = Instance::new(geometry, transform_of(transform));
    instance.name = name;
    instance
}

impl Contents {
    pub fn new(builder: JobBuilder) -> Self {
        let instances =
            builder.imported().scene.instances().map(|(id, _)| (id.index(), id)).collect();
        Self { builder, instances, own_bitmaps: BTreeSet::new() }
    }

    pub fn scene(&self) -> &Scene {
        &self.builder.imported().scene
    }

    pub fn scene_mut(&mut self) -> &mut Scene {
        self.builder.scene_mut()
    }

    pub fn instance_id(&self, index: usize) -> Result<InstanceId> {
        let missing = || invalid(format!("object {index} is not in this scene, or was removed"));
        self.instances.get(&index).copied().ok_or_else(missing)
    }

    pub fn instance(&self, index: usize) -> Result<&Instance> {
        Ok(self.scene().try_instance(self.instance_id(index)?)?)
    }

    /// None for a shape.
    pub fn mesh(&self, index: usize) -> Result<Option<&Mesh>> {
        let Geometry::Mesh(id) = self.instance(index)?.geometry else { return Ok(None) };
        Ok(Some(self.scene().try_mesh(id)?))
    }

    pub fn material_id(&self, index: usize) -> Result<MaterialId> {
        let found = self.scene().materials().nth(index).map(|(id, _)| id);
        found.ok_or_else(|| invalid(format!("material {index} is not in this scene")))
    }

    pub fn light_id(&self, index: usize) -> Result<LightId> {
        let found = self.scene().lights().map(|(id, _)| id).find(|id| id.index() == index);
        found.ok_or_else(|| invalid(format!("light {index} is not in this scene, or was removed")))
    }

    pub fn add_instance(&mut self, instance: Instance) -> Result<InstanceId> {
        let id = self.scene_mut().add_instance(instance)?;
        self.instances.insert(id.index(), id);
        Ok(id)
    }

    /// Places it once, and returns that object's index.
    pub fn add_mesh(&mut self, mesh: Mesh, transform: Rows, name: String) -> Result<usize> {
        let mesh = self.scene_mut().add_mesh(mesh)?;
        let added = self.add_instance(placed(Geometry::Mesh(mesh), transform, name));
        if added.is_err() {
            self.scene_mut().remove_mesh(mesh)?;
        }
        Ok(added?.index())
    }

    /// Replaces the mesh that an object places.
    pub fn edit_mesh(
        &mut self,
        index: usize,
        edit: impl FnOnce(&Mesh) -> Result<Mesh>,
    ) -> Result<()> {
        let Geometry::Mesh(id) = self.instance(index)?.geometry else {
            return Err(invalid("a sphere, a box or a plane has no vertices"));
        };
        let mesh = edit(self.scene().mesh(id))?;
        Ok(self.scene_mut().set_mesh(id, mesh)?)
    }

    pub fn edit_instance(&mut self, index: usize, edit: impl FnOnce(&mut Instance)) -> Result<()> {
        let (id, mut instance) = (self.instance_id(index)?, self.instance(index)?.clone());
        edit(&mut instance);
        Ok(self.scene_mut().set_instance(id, instance)?)
    }

    /// Its mesh goes too, unless another instance places it or an animation may change it.
    pub fn remove_instance(&mut self, index: usize) -> Result<()> {
        let (id, geometry) = (self.instance_id(index)?, self.instance(index)?.geometry);
        self.scene_mut().remove_instance(id)?;
        self.instances.remove(&index);
        if let Geometry::Mesh(mesh) = geometry
            && self.builder.imported().animation.is_none()
            && self.scene().instances().all(|(_, other)| other.geometry != geometry)
        {
            self.scene_mut().remove_mesh(mesh)?;
        }
        Ok(())
    }

    /// The material, with its bitmaps added to the scene.
    pub fn material_for(&mut self, fields: &MaterialFields) -> Result<Material> {
        let mut ids: Vec<BitmapId> = Vec::new();
        for bitmap in fields.bitmaps() {
            let scene = self.scene();
            let known = scene.bitmaps().find(|(_, own)| std::ptr::eq(*own, Arc::as_ptr(bitmap)));
            if let Some((id, _)) = known {
                ids.push(id);
                continue;
            }
            let textures = scene.materials().flat_map(|(_, own)| own.textures.values());
            let used: BTreeSet<_> = textures.map(|own| own.bitmap).chain(ids.clone()).collect();
            let id = match self.own_bitmaps.difference(&used).next().copied() {
                Some(id) => self.scene_mut().set_bitmap(id, bitmap.clone()).map(|()| id)?,
                None => self.scene_mut().add_bitmap(bitmap.clone()),
            };
            self.own_bitmaps.insert(id);
            ids.push(id);
        }
        fields.material(&ids)
    }
}
