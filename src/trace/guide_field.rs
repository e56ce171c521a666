//! The buffers of the guiding field. They stay empty until a render needs them.

use glam::Vec4;

use crate::error::Result;
use crate::gpu::{Binding, Gpu};
use crate::layout::{
    Focus, GUIDE_CELL_WORDS, GUIDE_SLOTS, GUIDE_SUM_WORDS, MOST_FOCI, TRAINING_RAYS, TrainingRay,
};

/// The pixels whose noise a trial measures.
pub(crate) const TRIAL_PIXELS: u32 = 1024;

const FIELD_BYTES: u64 = 4 * (GUIDE_SLOTS * (1 + GUIDE_CELL_WORDS)) as u64;
const SUM_BYTES: u64 = 4 * (GUIDE_SLOTS * GUIDE_SUM_WORDS) as u64;
const RAY_BYTES: u64 = size_of::<TrainingRay>() as u64;
const TRAINING_BYTES: u64 = SUM_BYTES + TRAINING_RAYS as u64 * RAY_BYTES;

pub(crate) struct GuideField {
    field: wgpu::Buffer,
    foci: wgpu::Buffer,
    pub focus_count: u32,
    /// The sums of a round of training, and then its rays.
    training: wgpu::Buffer,
    noise: wgpu::Buffer,
    pub(super) reading_group: wgpu::BindGroup,
    pub(super) training_group: wgpu::BindGroup,
    pub(super) noise_group: wgpu::BindGroup,
}

impl GuideField {
    pub fn reading_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Binding::Read, Binding::Uniform])
    }

    pub fn training_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Binding::Write, Binding::Uniform, Binding::Write])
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
        Self::sized(gpu, FIELD_BYTES, TRAINING_BYTES)
    }

    /// Any device with WebGPU's default limits has room.
    pub fn fits(gpu: &Gpu) -> bool {
        gpu.storage_limit() >= TRAINING_BYTES
    }

    fn sized(gpu: &Gpu, field_bytes: u64, training_bytes: u64) -> Result<Self> {
        let storage = |bytes| gpu.storage("the guiding field's cells", bytes);
        let (field, training) = (storage(field_bytes)?, storage(training_bytes)?);
        let foci = gpu.uniform::<[Focus; MOST_FOCI as usize]>();
        let noise = storage(u64::from(TRIAL_PIXELS) * size_of::<Vec4>() as u64)?;
        Ok(Self {
            reading_group: gpu.bind_buffers(&Self::reading_layout(gpu), &[&field, &foci]),
            training_group: gpu
                .bind_buffers(&Self::training_layout(gpu), &[&field, &foci, &training]),
            noise_group: gpu.bind_buffers(&Self::noise_layout(gpu), &[&noise]),
            field,
            foci,
            focus_count: 0,
            training,
            noise,
        })
    }

    pub fn set_foci(&mut self, gpu: &Gpu, foci: &[Focus]) {
        gpu.write(&self.foci, 0, foci);
        self.focus_count = foci.len() as u32;
    }

    /// What the last round of training left, which had this many paths.
    pub async fn read_rays(&self, gpu: &Gpu, paths: u32) -> Result<Vec<TrainingRay>> {
        let bytes = u64::from(paths.min(TRAINING_RAYS)) * RAY_BYTES;
        gpu.read(&self.training, SUM_BYTES..SUM_BYTES + bytes).await
    }

    /// What `wgsl/passes/measure_noise.wgsl` wrote for each pixel of the last trial.
    pub async fn read_noise(&self, gpu: &Gpu) -> Result<Vec<Vec4>> {
        gpu.read(&self.noise, 0..self.noise.size()).await
    }

    pub fn bytes(&self) -> u64 {
        self.field.size() + self.training.size()
    }
}
