//! The meshes and their instances as the device's own acceleration structures.

use std::collections::BTreeMap;

use glam::Mat4;

use super::table::Table;
use crate::error::{Error, Result};
use crate::gpu::{Binding, Gpu};
use crate::layout::Row;
use crate::pack::Prebuilt;
use crate::scene::{InstanceId, Scene};

const FLAGS: wgpu::AccelerationStructureFlags = wgpu::AccelerationStructureFlags::PREFER_FAST_TRACE;
const MODE: wgpu::AccelerationStructureUpdateMode = wgpu::AccelerationStructureUpdateMode::Build;

#[derive(Default)]
pub(crate) struct Accelerator {
    /// By the slot of a mesh's first triangle.
    meshes: BTreeMap<u32, wgpu::Blas>,
    /// Group 2 of the passes that trace. None while it is stale.
    pub group: Option<wgpu::BindGroup>,
}

impl Accelerator {
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Binding::AccelerationStructure])
    }

    pub(super) fn build(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        built: &Prebuilt,
        triangles: &Table,
    ) -> Result<()> {
        gpu.require_ray_queries()?;
        let (placements, limits) = (&built.top.placements, gpu.device.limits());
        let too_large = |what: String| Error::Limit(format!("{what}; use software traversal"));
        if triangles.overflows() {
            return Err(too_large(
                "for hardware traversal, the triangles must fit one storage binding".into(),
            ));
        }
        if placements.len() > limits.max_tlas_instance_count as usize {
            return Err(too_large(format!(
                "this device's ray tracing takes {} instances",
                limits.max_tlas_instance_count
            )));
        }
        let max_instances = placements.len().max(1) as u32;
        let mut top = gpu.device.create_tlas(&wgpu::CreateTlasDescriptor {
            label: None,
            max_instances,
            flags: FLAGS,
            update_mode: MODE,
        });
        let mut fresh = Vec::new();
        for (index, placement) in placements.iter().enumerate() {
            let id = InstanceId(placement.instance);
            let Some((mesh, transform)) =
                built.meshes.of(id, scene.instance(id)).zip(built.top.transforms[id.index()])
            else {
                continue;
            };
            let blas = self.meshes.entry(mesh.stored.start).or_insert_with(|| {
                let size = wgpu::BlasTriangleGeometrySizeDescriptor {
                    vertex_format: wgpu::VertexFormat::Float32x3,
                    vertex_count: 3 * mesh.stored.len() as u32,
                    index_format: None,
                    index_count: None,
                    // A shadow must be dimmed only once by each blended triangle.
                    flags:
                        wgpu::AccelerationStructureGeometryFlags::NO_DUPLICATE_ANY_HIT_INVOCATION,
                };
                let sizes = wgpu::BlasGeometrySizeDescriptors::Triangles {
                    descriptors: vec![size.clone()],
                };
                fresh.push((mesh.stored.start, size));
                gpu.device.create_blas(
                    &wgpu::CreateBlasDescriptor { label: None, flags: FLAGS, update_mode: MODE },
                    sizes,
                )
            });
            let rows = Mat4::from(transform.as_affine3()).transpose().to_cols_array();
            top[index] = Some(wgpu::TlasInstance::new(
                blas,
                std::array::from_fn(|i| rows[i]),
                index as u32,
                0xff,
            ));
        }

        // Each of a triangle's rows starts with a corner.
        let entries = fresh.iter().map(|(first_slot, size)| wgpu::BlasBuildEntry {
            blas: &self.meshes[first_slot],
            geometry: wgpu::BlasGeometries::TriangleGeometries(vec![wgpu::BlasTriangleGeometry {
                size,
                vertex_buffer: &triangles.buffer,
                first_vertex: 3 * first_slot,
                vertex_stride: size_of::<Row>() as u64,
                index_buffer: None,
                first_index: None,
                transform_buffer: None,
                transform_buffer_offset: None,
            }]),
        });
        let entries: Vec<_> = entries.collect();
        gpu.submit(|encoder| encoder.build_acceleration_structures(&entries, [&top]));
        self.group = Some(gpu.bind(&Self::layout(gpu), [top.as_binding()]));
        gpu.check()
    }
}
