//! The buffers of the guiding field. They stay empty until a render needs them.

use glam::Vec4;

use crate::error::Result;
use crate::gpu::{Binding, Gpu};
use crate::layout::{GUIDE_BINS, GUIDE_SLOTS, GUIDE_SUM_WORDS, GUIDE_SUMMARY_WORDS};

/// The pixels whose noise a trial measures.
pub(crate) const TRIAL_PIXELS: u32 = 1024;

const FIELD_BYTES: u64 = 4 * (GUIDE_SLOTS * (1 + GUIDE_SUMMARY_WORDS + GUIDE_BINS)) as u64;
const SUM_BYTES: u64 = 4 * (GUIDE_SLOTS * GUIDE_SUM_WORDS) as u64;

pub(crate) struct GuideField {
    field: wgpu::Buffer,
    sums: wgpu::Buffer,
    noise: wgpu::Buffer,
    pub(super) reading_group: wgpu::BindGroup,
    pub(super) training_group: wgpu::BindGroup,
    pub(super) noise_group: wgpu::BindGroup,
}

impl GuideField {
    pub fn reading_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Binding::Read])
    }

    pub fn training_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Binding::Write, Binding::Write])
    }

    pub fn noise_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Binding::Write])
    }

    /// With no room for cells.
    pub fn empty(gpu: &Gpu) -> Result<Self> {
        Self::sized(gpu, 0, 0)
    }

    /// With every cell free.
    pub fn untrained(gpu: &Gpu) -> Result<Self> {
        Self::sized(gpu, FIELD_BYTES, SUM_BYTES)
    }

    /// Any device with WebGPU's default limits has room.
    pub fn fits(gpu: &Gpu) -> bool {
        gpu.storage_limit() >= SUM_BYTES
    }

    fn sized(gpu: &Gpu, field_bytes: u64, sum_bytes: u64) -> Result<Self> {
        let storage = |bytes| gpu.storage("the guiding field's cells", bytes);
        let (field, sums) = (storage(field_bytes)?, storage(sum_bytes)?);
        let noise = storage(u64::from(TRIAL_PIXELS) * size_of::<Vec4>() as u64)?;
        Ok(Self {
            reading_group: gpu.bind_buffers(&Self::reading_layout(gpu), &[&field]),
            training_group: gpu.bind_buffers(&Self::training_layout(gpu), &[&field, &sums]),
            noise_group: gpu.bind_buffers(&Self::noise_layout(gpu), &[&noise]),
            field,
            sums,
            noise,
        })
    }

    /// What `wgsl/passes/measure_noise.wgsl` wrote for each pixel of the last trial.
    pub async fn read_noise(&self, gpu: &Gpu) -> Result<Vec<Vec4>> {
        gpu.read(&self.noise, 0..self.noise.size()).await
    }

    pub fn bytes(&self) -> u64 {
        self.field.size() + self.sums.size()
    }
}
