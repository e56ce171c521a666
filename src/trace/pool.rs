//! The buffers of the paths in flight. They grow with the batches, and not with the image.

use std::ops::Range;

use super::GuideField;
use crate::error::{Error, Result};
use crate::gpu::{Binding, Gpu};
use crate::layout::{
    DISPATCH_COUNT, LaunchParameters, Row, SLOTS_PER_BLOCK, ShaderVariant, TOTAL_WORDS,
};
use crate::tuning::Tuning;

/// Where `Queues` in `wgsl/state/queues.wgsl` has the ray counters: after five words.
pub(crate) const COUNTER_BYTES: Range<u64> = 20..20 + 4 * TOTAL_WORDS as u64;

/// A pool has room for at least this many paths.
pub(crate) const SMALLEST_BATCH: u32 = 1 << 8;

pub(crate) struct Pool {
    pub batch: wgpu::Buffer,
    pub paths: wgpu::Buffer,
    pub guide: GuideField,
    pub(super) queues: wgpu::Buffer,
    pub(super) dispatches: wgpu::Buffer,
    /// Group 1 of the passes over paths.
    pub(super) state_group: wgpu::BindGroup,
    pub(super) dispatch_group: wgpu::BindGroup,
    /// Lowered when memory has been short.
    most_bytes: u64,
}

impl Pool {
    pub fn state_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Binding::Uniform, Binding::Write, Binding::Write])
    }

    pub fn dispatch_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Binding::Write])
    }

    /// With room for no path yet.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let (batch, paths) = (gpu.uniform::<LaunchParameters>(), gpu.storage("the paths", 0)?);
        let queues = gpu.storage("the queues' lengths", COUNTER_BYTES.end)?;
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT;
        let bytes = u64::from(DISPATCH_COUNT) * size_of::<Row>() as u64;
        let dispatches = gpu.buffer("dispatch sizes", bytes, usage);
        Ok(Self {
            state_group: gpu.bind_buffers(&Self::state_layout(gpu), &[&batch, &paths, &queues]),
            dispatch_group: gpu.bind_buffers(&Self::dispatch_layout(gpu), &[&dispatches]),
            batch,
            guide: GuideField::empty(gpu)?,
            paths,
            queues,
            dispatches,
            most_bytes: gpu.storage_limit(),
        })
    }

    /// Makes room for this many samples or, past a limit or when memory is short, for fewer. Returns
    /// the capacity, in slots. No batch may be under way.
    pub fn reserve(&mut self, gpu: &Gpu, variant: &ShaderVariant, samples: u32) -> Result<u32> {
        let path_bytes = 4 * u64::from(variant.words_per_path());
        let dispatchable = gpu.device.limits().max_compute_workgroups_per_dimension;
        // Few paths split, so most of their slots take no room in a cache. They do take memory.
        let (slots, tuned) = (variant.slots_per_sample(), gpu.tuning().pool_paths);
        let most = (tuned * slots).min(tuned.max(Tuning::GPU.pool_paths));
        let most = most.min(dispatchable.saturating_mul(variant.workgroup_size));
        let least = SMALLEST_BATCH * slots;
        let wanted = (samples.min(most) * slots).next_power_of_two().clamp(least, most);
        loop {
            let capacity = u64::from(wanted).min(self.most_bytes / path_bytes) as u32;
            let capacity = capacity / SLOTS_PER_BLOCK * SLOTS_PER_BLOCK;
            let bytes = u64::from(capacity) * path_bytes;
            if capacity < least {
                return Err(Error::Device("the device has no memory left for paths".into()));
            } else if bytes <= self.paths.size() {
                return Ok(capacity);
            }
            match gpu.allocate(bytes, || gpu.storage("the paths", bytes)).transpose()? {
                Some(paths) => {
                    let buffers = [&self.batch, &paths, &self.queues];
                    self.state_group = gpu.bind_buffers(&Self::state_layout(gpu), &buffers);
                    self.paths = paths;
                }
                None => self.most_bytes = (bytes / 2).max(self.paths.size()),
            }
        }
    }

    pub fn bytes(&self) -> u64 {
        self.paths.size() + self.queues.size() + self.guide.bytes()
    }
}
