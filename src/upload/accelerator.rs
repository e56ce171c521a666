//! The meshes and their instances as the device's own acceleration structures.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::mpsc::{self, RecvTimeoutError};

use glam::Mat4;
use wgpu::{AccelerationStructureFlags as Flags, AccelerationStructureGeometryFlags as MeshFlags};

use super::table::Table;
use crate::error::{Error, Result};
use crate::gpu::{Binding, Gpu};
use crate::layout::Row;
use crate::pack::{Meshes, PreparedScene, opaque_materials};
use crate::scene::{InstanceId, Scene};

const MODE: wgpu::AccelerationStructureUpdateMode = wgpu::AccelerationStructureUpdateMode::Build;
/// Smaller meshes share a submission up to this size, which bounds its time and scratch memory.
const TRIANGLES_PER_SUBMISSION: u32 = 1 << 20;
/// A smaller mesh would save too little to wait for.
const COMPACT_FROM_TRIANGLES: u32 = 1 << 12;

/// A mesh as the device sees it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BlasKey {
    /// Tells these triangles, in this order, from any others.
    stamp: u64,
    triangles: u32,
    /// Whether the device may take its triangles as hits without asking the shader.
    is_opaque: bool,
}

#[derive(Default)]
pub(crate) struct Accelerator {
    meshes: BTreeMap<BlasKey, wgpu::Blas>,
    /// By material, as they were for `group`.
    opaque: Vec<bool>,
    /// Group 2 of the passes that trace. None while it is stale.
    pub group: Option<wgpu::BindGroup>,
}

impl Accelerator {
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Binding::AccelerationStructure])
    }

    /// Drops the top level, and the structures of meshes that have changed or gone.
    pub(super) fn forget_stale(&mut self, meshes: &Meshes) {
        self.group = None;
        if !self.meshes.is_empty() {
            let current: BTreeSet<_> = meshes.stamps().collect();
            self.meshes.retain(|key, _| current.contains(&key.stamp));
        }
    }

    pub(super) fn suits(&self, scene: &Scene) -> bool {
        self.group.is_some() && self.opaque == opaque_materials(scene)
    }

    pub(super) fn build(
        &mut self,
        gpu: &Gpu,
        scene: &Scene,
        built: &PreparedScene,
        triangles: &Table,
    ) -> Result<()> {
        gpu.require_ray_queries()?;
        let (tlas_instances, limits) = (&built.top.tlas_instances, gpu.device.limits());
        let too_large = |what: String| Error::Limit(format!("{what}; use software traversal"));
        if triangles.overflows() {
            return Err(too_large(
                "for hardware traversal, the triangles must fit one storage binding".into(),
            ));
        }
        if tlas_instances.len() > limits.max_tlas_instance_count as usize {
            return Err(too_large(format!(
                "this device's ray tracing takes {} instances",
                limits.max_tlas_instance_count
            )));
        }
        (self.group, self.opaque) = (None, opaque_materials(scene));
        let (mut placed, mut first_slots) = (Vec::new(), BTreeMap::new());
        for (index, tlas_instance) in tlas_instances.iter().enumerate() {
            let id = InstanceId(tlas_instance.instance);
            let instance = scene.instance(id);
            let found = built.meshes.of(id, instance).zip(built.top.transforms[id.index()]);
            let Some((mesh, transform)) = found.filter(|(mesh, _)| !mesh.needs_software(instance))
            else {
                continue;
            };
            let key = BlasKey {
                stamp: mesh.stamp,
                triangles: mesh.stored().len() as u32,
                is_opaque: scene.rendered_materials(id).iter().all(|id| self.opaque[id.index()]),
            };
            if key.triangles > limits.max_blas_primitive_count {
                return Err(too_large(format!(
                    "this device's ray tracing takes {} triangles a mesh, and one has {}",
                    limits.max_blas_primitive_count, key.triangles
                )));
            }
            first_slots.insert(key, mesh.stored().start);
            placed.push((index, key, transform));
        }

        self.meshes.retain(|key, _| first_slots.contains_key(key));
        let (mut waiting, mut count) = (Vec::new(), 0);
        for (key, first_slot) in first_slots {
            if !self.meshes.contains_key(&key) {
                waiting.push((key, first_slot));
                count += key.triangles;
            }
            if count >= TRIANGLES_PER_SUBMISSION {
                self.meshes.extend(build_meshes(gpu, &std::mem::take(&mut waiting), triangles)?);
                count = 0;
            }
        }
        self.meshes.extend(build_meshes(gpu, &waiting, triangles)?);

        let mut top = gpu.device.create_tlas(&wgpu::CreateTlasDescriptor {
            label: None,
            max_instances: tlas_instances.len().max(1) as u32,
            flags: Flags::PREFER_FAST_TRACE,
            update_mode: MODE,
        });
        for (index, key, transform) in placed {
            let rows = Mat4::from(transform.as_affine3()).transpose().to_cols_array();
            let (blas, rows) = (&self.meshes[&key], std::array::from_fn(|i| rows[i]));
            top[index] = Some(wgpu::TlasInstance::new(blas, rows, index as u32, 0xff));
        }
        gpu.submit(|encoder| encoder.build_acceleration_structures([], [&top]));
        self.group = Some(gpu.bind(&Self::layout(gpu), [top.as_binding()]));
        Ok(())
    }
}

impl BlasKey {
    fn size(&self) -> wgpu::BlasTriangleGeometrySizeDescriptor {
        // A shadow must be dimmed only once by each blended triangle.
        let asking = MeshFlags::NO_DUPLICATE_ANY_HIT_INVOCATION;
        wgpu::BlasTriangleGeometrySizeDescriptor {
            vertex_format: wgpu::VertexFormat::Float32x3,
            vertex_count: 3 * self.triangles,
            index_format: None,
            index_count: None,
            flags: if self.is_opaque { MeshFlags::OPAQUE } else { asking },
        }
    }

    fn is_compacted(&self) -> bool {
        self.triangles >= COMPACT_FROM_TRIANGLES
    }

    fn create(&self, gpu: &Gpu) -> wgpu::Blas {
        let mut flags = Flags::PREFER_FAST_TRACE;
        flags.set(Flags::ALLOW_COMPACTION, self.is_compacted());
        gpu.device.create_blas(
            &wgpu::CreateBlasDescriptor { label: None, flags, update_mode: MODE },
            wgpu::BlasGeometrySizeDescriptors::Triangles { descriptors: vec![self.size()] },
        )
    }
}

/// Builds them, each from its first slot, in one submission, and waits for it if any is to be compacted.
fn build_meshes(
    gpu: &Gpu,
    keys: &[(BlasKey, u32)],
    triangles: &Table,
) -> Result<Vec<(BlasKey, wgpu::Blas)>> {
    let mut meshes: Vec<_> = keys.iter().map(|&(key, _)| (key, key.create(gpu))).collect();
    let sizes: Vec<_> = keys.iter().map(|(key, slot)| (key.size(), slot)).collect();
    // Each of a triangle's rows starts with a corner.
    let entries = meshes.iter().zip(&sizes).map(|((_, blas), (size, slot))| wgpu::BlasBuildEntry {
        blas,
        geometry: wgpu::BlasGeometries::TriangleGeometries(vec![wgpu::BlasTriangleGeometry {
            size,
            vertex_buffer: &triangles.buffer,
            first_vertex: 3 * **slot,
            vertex_stride: size_of::<Row>() as u64,
            index_buffer: None,
            first_index: None,
            transform_buffer: None,
            transform_buffer_offset: None,
        }]),
    });
    let entries: Vec<_> = entries.collect();
    gpu.submit(|encoder| encoder.build_acceleration_structures(&entries, []));

    let large = meshes.iter_mut().filter(|(key, _)| key.is_compacted());
    let large: Vec<_> = large.map(|(_, blas)| blas).collect();
    let (sender, answers) = mpsc::channel();
    for blas in &large {
        let sender = sender.clone();
        blas.prepare_compaction_async(move |answer| _ = sender.send(answer));
    }
    drop(sender);
    while answers.recv_timeout(gpu.tuning().polling_pause) != Err(RecvTimeoutError::Disconnected) {
        gpu.check()?;
    }
    for blas in large.into_iter().filter(|blas| blas.ready_for_compaction()) {
        *blas = gpu.queue.compact_blas(blas);
    }
    Ok(meshes)
}
