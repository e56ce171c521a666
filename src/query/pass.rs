//! Drives `wgsl/passes/query.wgsl`.

use std::collections::VecDeque;

use bytemuck::Zeroable;
use wgpu::{BindGroup, BufferSlice};

use super::{Hit, Query, Ray, coherence};
use crate::error::Result;
use crate::gpu::shader::Shader;
use crate::gpu::{Binding, Gpu, Kernel};
use crate::layout::{CUT_SHORT, Variant, WORKGROUP_SIZE};
use crate::trace::{Tally, specialised};
use crate::upload::Resident;

pub(super) const RAY_BYTES: u64 = size_of::<Ray>() as u64;
pub(super) const HIT_BYTES: u64 = size_of::<Hit>() as u64;
/// Fewer rays have no near neighbours.
const SORT_FROM_RAYS: usize = 1 << 12;

#[derive(Clone)]
pub(crate) struct QueryPass {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    kernel: Kernel,
}

impl QueryPass {
    pub fn shader(scene: &Resident, query: Query) -> Shader {
        specialised("query", &Variant { first_will_do: query == Query::Any, ..scene.variant })
    }

    pub fn new(gpu: &Gpu, shader: Shader) -> Self {
        let layout = gpu.layout(&[Binding::Read, Binding::Write]);
        let kernel = gpu.kernel(shader, &[Some(&Resident::layout(gpu)), Some(&layout)]);
        Self { gpu: gpu.clone(), layout, kernel }
    }

    /// The rays of one dispatch: far below a watchdog's limit, and a power of two, so that the
    /// next one's bindings are aligned.
    fn chunk(&self) -> u64 {
        let wanted = if self.gpu.is_software() { 1 << 16 } else { 1 << 20 };
        1 << (self.gpu.storage_limit() / RAY_BYTES).min(wanted).ilog2()
    }

    pub fn record(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &BindGroup,
        rays: BufferSlice,
        hits: BufferSlice,
    ) {
        let (total, chunk) = (rays.size() / RAY_BYTES, self.chunk());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.kernel);
        pass.set_bind_group(0, scene, &[]);
        for first in (0..total).step_by(chunk as usize) {
            let count = chunk.min(total - first);
            let parts = [(rays, RAY_BYTES), (hits, HIT_BYTES)].map(|(slice, stride)| {
                wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer: slice.buffer(),
                    offset: slice.offset() + first * stride,
                    size: (count * stride).try_into().ok(),
                })
            });
            pass.set_bind_group(1, &self.gpu.bind(&self.layout, parts), &[]);
            pass.dispatch_workgroups((count as u32).div_ceil(WORKGROUP_SIZE), 1, 1);
        }
    }

    pub async fn answer(&self, scene: &BindGroup, rays: &[Ray]) -> Result<Vec<Hit>> {
        rays.iter().enumerate().try_for_each(|(index, ray)| ray.validate(index))?;
        if !self.gpu.is_software() || rays.len() < SORT_FROM_RAYS {
            return self.answer_in_order(scene, rays).await;
        }
        let order = coherence::order(rays);
        let sorted: Vec<_> = order.iter().map(|&index| rays[index]).collect();
        let mut hits = vec![Hit::zeroed(); rays.len()];
        for (index, hit) in order.into_iter().zip(self.answer_in_order(scene, &sorted).await?) {
            hits[index] = hit;
        }
        Ok(hits)
    }

    async fn answer_in_order(&self, scene: &BindGroup, rays: &[Ray]) -> Result<Vec<Hit>> {
        let (gpu, chunk) = (&self.gpu, (rays.len() as u64).clamp(1, self.chunk()));
        let questions = gpu.storage("the rays", chunk * RAY_BYTES)?;
        let answers = gpu.storage("the hits", chunk * HIT_BYTES)?;
        let (mut hits, mut pending) = (Vec::<Hit>::with_capacity(rays.len()), VecDeque::new());
        for rays in rays.chunks(chunk as usize) {
            let count = rays.len() as u64;
            gpu.write(&questions, 0, rays);
            let asked = questions.slice(..count * RAY_BYTES);
            gpu.submit(|encoder| self.record(encoder, scene, asked, answers.slice(..)));
            pending.push_back(gpu.read::<Hit>(&answers, 0..count * HIT_BYTES));
            // One chunk runs while the one before it is read.
            if pending.len() > 1
                && let Some(earlier) = pending.pop_front()
            {
                hits.extend(earlier.await?);
            }
        }
        for last in pending {
            hits.extend(last.await?);
        }
        if hits.iter().any(|hit| hit.instance == CUT_SHORT) {
            return Err(Tally::cut_short());
        }
        Ok(hits)
    }
}
