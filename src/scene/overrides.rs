//! The materials that an instance has in place of its geometry's.

use super::{Geometry, Instance, InstanceId, MaterialId, Scene, known, stamp};
use crate::error::{Result, require};

impl Scene {
    /// Gives an instance its own materials, part by part. A part with `None`, or past the end of
    /// the list, keeps its mesh's material, so an empty list undoes this. A shape has one part.
    pub fn set_material_overrides(
        &mut self,
        id: InstanceId,
        materials: &[Option<MaterialId>],
    ) -> Result<()> {
        let (given, parts) = (materials.len(), self.materials_of(self.try_instance(id)?).len());
        require!(given <= parts, "{given} materials for the {parts} parts of instance {}", id.0);
        for material in materials.iter().flatten() {
            known("material", material.index(), &self.materials)?;
        }
        if materials.iter().any(Option::is_some) {
            self.material_overrides.insert(id, materials.into());
        } else {
            self.material_overrides.remove(&id);
        }
        [self.revisions.instances, self.revisions.materials] = [stamp(); 2];
        Ok(())
    }

    /// What [`Scene::set_material_overrides`] gave an instance; empty if it has none.
    pub fn material_overrides(&self, id: InstanceId) -> &[Option<MaterialId>] {
        self.material_overrides.get(&id).map_or(&[], Vec::as_slice)
    }

    /// The material that each part of an instance is rendered with. Empty if it has been removed.
    pub fn rendered_materials(&self, id: InstanceId) -> Vec<MaterialId> {
        let instance = self.try_instance(id);
        let mut materials = instance.map(|found| self.materials_of(found)).unwrap_or_default();
        for (material, own) in materials.iter_mut().zip(self.material_overrides(id)) {
            *material = own.unwrap_or(*material);
        }
        materials
    }

    /// The material of each part of an instance's geometry, before any overrides: see
    /// [`Scene::rendered_materials`]. A shape has one part, and a removed mesh has none.
    pub fn materials_of(&self, instance: &Instance) -> Vec<MaterialId> {
        match instance.geometry {
            Geometry::Mesh(id) => {
                let parts = self.try_mesh(id).into_iter().flat_map(|mesh| mesh.parts());
                parts.map(|part| part.material).collect()
            }
            Geometry::Shape(_, material) => vec![material],
        }
    }
}
