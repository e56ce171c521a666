//! The records of the volumes that are shaped by grids.

use glam::{DAffine3, Vec3};

use super::{TopLevel, Voxels};
use crate::error::{Error, Result};
use crate::layout::{GridVolume, NONE, Row, ShaderVariant, VoxelGrid};
use crate::scene::{Geometry, Grid, GridMedium, Scene};

/// Every ray is tested against the box of each.
const MAX_VOLUMES: usize = 1024;

#[derive(Default)]
pub(crate) struct Volumes {
    records: Vec<GridVolume>,
    grids: Vec<VoxelGrid>,
}

impl Volumes {
    pub(super) fn new(scene: &Scene, top: &TopLevel, voxels: &Voxels) -> Result<Self> {
        let mut all = Self::default();
        let has_volumes = scene.meshes().any(|(_, mesh)| mesh.volume_count() > 0);
        for (id, instance) in scene.visible_instances().filter(|_| has_volumes) {
            let Geometry::Mesh(mesh) = instance.geometry else { continue };
            let placing = top.space.entering() * instance.transform;
            for (part, material) in
                scene.mesh(mesh).parts().iter().zip(scene.rendered_materials(id))
            {
                let Some(grids) = part.grids() else { continue };
                let medium = scene.material(material).grid_medium.unwrap_or_default();
                let [density, emission_grid, temperature_grid] = grids.each().map(|grid| {
                    grid.and_then(|grid| all.place(grid, &placing, voxels)).unwrap_or(NONE)
                });
                let mut record = GridVolume {
                    instance: id.0,
                    density,
                    emission_grid,
                    temperature_grid,
                    ..medium_record(&medium, top.space.scale)
                };
                if record.extinction == 0.0 {
                    record.density = NONE;
                }
                if [emission_grid, temperature_grid][usize::from(grids.emission.is_none())] == NONE
                {
                    record.emission = Vec3::ZERO;
                }
                all.records.extend(
                    (record.density != NONE || record.emission != Vec3::ZERO).then_some(record),
                );
            }
            if all.records.len() > MAX_VOLUMES {
                return Err(Error::Limit(format!(
                    "a scene shows at most {MAX_VOLUMES} volumes from grids"
                )));
            }
        }
        Ok(all)
    }

    /// Returns its index. None if nothing of it can be seen.
    fn place(&mut self, grid: &Grid, placing: &DAffine3, voxels: &Voxels) -> Option<u32> {
        let packed = voxels.of(grid)?;
        let origin = packed.origin.as_dvec3();
        let transform = *placing * grid.transform() * DAffine3::from_translation(origin);
        let rows = transform.matrix3.inverse().transpose().as_mat3();
        // Shaders multiply these by distances, and square them.
        rows.to_cols_array().iter().all(|entry| entry.abs() < 1e12).then_some(())?;
        self.grids.push(VoxelGrid {
            row_x: rows.x_axis,
            row_y: rows.y_axis,
            row_z: rows.z_axis,
            position: transform.translation.as_vec3(),
            first_block: packed.first_block,
            blocks_x: packed.blocks.x,
            blocks_y: packed.blocks.y,
            blocks_z: packed.blocks.z,
            low: (grid.support().min - origin).as_vec3(),
            high: (grid.support().max - origin).as_vec3(),
            ..VoxelGrid::default()
        });
        Some(self.grids.len() as u32 - 1)
    }

    pub(super) fn count(&self) -> u32 {
        self.records.len() as u32
    }

    /// The volumes, and then their grids.
    pub(super) fn rows(&self) -> Vec<Row> {
        [bytemuck::cast_slice(&self.records), bytemuck::cast_slice(&self.grids)].concat()
    }

    pub(super) fn switch_on(&self, variant: &mut ShaderVariant) {
        variant.has_grids = !self.records.is_empty();
        variant.has_several_volumes = self.records.len() > 1;
        variant.has_glow = self.records.iter().any(|record| record.emission != Vec3::ZERO);
    }
}

/// It has no grids. `scale` is render space's units in a metre.
fn medium_record(medium: &GridMedium, scale: f64) -> GridVolume {
    let per_unit = |per_metre: Vec3| {
        (per_metre.as_dvec3() / scale).as_vec3().clamp(Vec3::ZERO, Vec3::splat(1e18))
    };
    let extinction = per_unit(medium.density);
    GridVolume {
        extinction: extinction.max_element(),
        shares: extinction / extinction.max_element().max(f32::MIN_POSITIVE),
        albedo: medium.albedo.saturate(),
        anisotropy: medium.anisotropy.clamp(-0.99, 0.99),
        emission: per_unit(medium.emission),
        temperature: medium.temperature.clamp(0.0, 1e18),
        ..GridVolume::default()
    }
}
