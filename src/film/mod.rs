//! Running means of every pixel, and the passes that turn them into an image.

mod denoise;
mod history;
mod reading;

use glam::Vec4;

use crate::error::Result;
use crate::gpu::{Binding, Gpu, Kernel};
use crate::layout::{Batch, Variant};
use crate::trace::{Pool, specialised};

pub(crate) use denoise::{DENOISER_REACH, Denoiser};
pub(crate) use history::{History, Viewpoint};
pub(crate) use reading::{FilmPass, FilmStep, FilmView, Meter};

const PIXEL_BYTES: u64 = size_of::<Vec4>() as u64;

pub(crate) struct Film {
    gpu: Gpu,
    pub size: [u32; 2],
    /// Radiance, then the guides, as `wgsl/passes/accumulate.wgsl` describes them.
    planes: [wgpu::Buffer; 4],
    variant: Variant,
    accumulate: Kernel,
    accumulate_group: wgpu::BindGroup,
    pub view: FilmView,
}

impl Film {
    /// The most pixels that a film can have on this device.
    pub fn capacity(gpu: &Gpu) -> u64 {
        // Beyond a 4K image's worth, tiles cost less memory and no more time.
        gpu.storage_limit().min(128 << 20) / PIXEL_BYTES
    }

    pub fn new(gpu: &Gpu, pool: &Pool, size: [u32; 2], keeps_guides: bool) -> Result<Self> {
        use Binding::*;
        let bytes = u64::from(size[0]) * u64::from(size[1]) * PIXEL_BYTES;
        let guide = || gpu.storage("the image's guides", if keeps_guides { bytes } else { 0 });
        let planes = [gpu.storage("the image's pixels", bytes)?, guide()?, guide()?, guide()?];
        let [radiance, seen, albedo, normal_depth] = &planes;
        let variant =
            Variant { keeps_guides, workgroup_size: gpu.workgroup_size(), ..Variant::default() };
        let writing = gpu.layout(&[Uniform, Write, Write, Write, Write, Write]);
        Ok(Self {
            gpu: gpu.clone(),
            size,
            accumulate: gpu.kernel(specialised("accumulate", &variant), &[None, Some(&writing)]),
            accumulate_group: gpu.bind_buffers(
                &writing,
                &[&pool.batch, &pool.paths, radiance, seen, albedo, normal_depth],
            ),
            view: FilmView::new(gpu, size, planes.each_ref().map(wgpu::Buffer::as_entire_binding)),
            variant,
            planes,
        })
    }

    pub fn keeps_guides(&self) -> bool {
        self.variant.keeps_guides
    }

    pub fn bytes(&self) -> u64 {
        self.planes.iter().map(wgpu::Buffer::size).sum()
    }

    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        for plane in &self.planes {
            encoder.clear_buffer(plane, 0, None);
        }
    }

    pub fn accumulate(&self, pass: &mut wgpu::ComputePass, batch: &Batch) {
        pass.set_pipeline(&self.accumulate);
        pass.set_bind_group(1, &self.accumulate_group, &[]);
        pass.dispatch_workgroups(batch.pixel_count.div_ceil(self.variant.workgroup_size), 1, 1);
    }

    /// The plane whose first three channels are the mean radiance.
    pub fn radiance(&self) -> &wgpu::Buffer {
        &self.planes[0]
    }

    /// The cells of `wgsl/passes/meter.wgsl`; none without guides.
    pub async fn meter(&self) -> Result<Vec<Vec4>> {
        if !self.keeps_guides() {
            return Ok(Vec::new());
        }
        Meter::new(&self.gpu)?.read(&self.view).await
    }
}
