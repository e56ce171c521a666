//! The buffer of path starts, for a frame that no camera takes. A camera that moves has its keys there.

use super::specialised;
use crate::error::Result;
use crate::gpu::{Binding, Gpu, Stopwatch};
use crate::layout::{Row, ShaderVariant};
use crate::upload::GpuScene;

pub(crate) struct StartTable {
    buffer: wgpu::Buffer,
    pub(super) group: wgpu::BindGroup,
}

impl StartTable {
    pub(super) fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Binding::Write])
    }

    /// The rows begin with the records of this many pixels.
    pub fn new(gpu: &Gpu, scene: &GpuScene, rows: &[Row], pixels: usize) -> Result<Self> {
        let buffer = gpu.storage("the starts of the paths", size_of_val(rows) as u64)?;
        gpu.write(&buffer, 0, rows);
        if scene.variant.has_volumes && pixels > 0 {
            find_media(gpu, scene, &buffer, pixels);
        }
        Ok(Self { group: gpu.bind_buffers(&Self::layout(gpu), &[&buffer]), buffer })
    }

    pub fn bytes(&self) -> u64 {
        self.buffer.size()
    }
}

/// Fills in the media that each start is in, a few at a time so that no submission grows long.
fn find_media(gpu: &Gpu, scene: &GpuScene, rows: &wgpu::Buffer, pixels: usize) {
    const PIXELS_PER_STEP: usize = 1 << 15;
    const PIXEL_BYTES: usize = size_of::<crate::layout::PathStart>();
    let variant = ShaderVariant { has_coincident_faces: false, ..scene.variant };
    let (layout, scene_group) = (StartTable::layout(gpu), scene.bind_group());
    let groups = [Some(&GpuScene::layout(gpu)), Some(&layout)];
    let kernel = gpu.kernel(specialised("find_media", &variant), &groups);
    for first in (0..pixels).step_by(PIXELS_PER_STEP) {
        let count = PIXELS_PER_STEP.min(pixels - first);
        let range = wgpu::BufferBinding {
            buffer: rows,
            offset: (first * PIXEL_BYTES) as u64,
            size: ((count * PIXEL_BYTES) as u64).try_into().ok(),
        };
        let group = gpu.bind(&layout, [wgpu::BindingResource::Buffer(range)]);
        gpu.compute(&mut Stopwatch::default(), "find_media", |pass| {
            pass.set_pipeline(&kernel);
            pass.set_bind_group(0, &scene_group, &[]);
            pass.set_bind_group(1, &group, &[]);
            pass.dispatch_workgroups((count as u32).div_ceil(variant.workgroup_size), 1, 1);
        });
    }
}
