//! Drives `wgsl/passes/query.wgsl`.

use std::borrow::Cow;
use std::ops::Range;

use wgpu::{BindGroup, BufferSlice};

use super::list_pass::in_turn;
use super::{Hit, Query, Ray, coherence};
use crate::error::Result;
use crate::gpu::shader::Shader;
use crate::gpu::{Binding, Gpu, Kernel, Stopwatch};
use crate::layout::{CUT_SHORT, ShaderVariant};
use crate::trace::{Counters, specialised};
use crate::upload::GpuScene;

pub(super) const RAY_BYTES: u64 = size_of::<Ray>() as u64;
pub(super) const HIT_BYTES: u64 = size_of::<Hit>() as u64;

#[derive(Clone)]
pub(crate) struct QueryPass {
    gpu: Gpu,
    layout: wgpu::BindGroupLayout,
    kernel: Kernel,
    /// The scene's.
    pub variant: ShaderVariant,
}

impl QueryPass {
    pub fn new(gpu: &Gpu, variant: ShaderVariant, query: Query) -> Self {
        let finds_any_hit = query == Query::Any;
        // At equal t the lowest id wins, so faces have no ranks.
        let unranked = ShaderVariant { finds_any_hit, has_coincident_faces: false, ..variant };
        Self::with_shader(gpu, variant, specialised("query", &unranked))
    }

    /// Finds the surface that a camera sees, apart from alpha. Its rays' origins are relative to
    /// that of render space, so that they keep their precision at map coordinates.
    pub fn for_picking(gpu: &Gpu, variant: ShaderVariant) -> Self {
        let shader = specialised("query", &ShaderVariant { picks: true, ..variant });
        Self::with_shader(gpu, variant, shader)
    }

    pub fn with_shader(gpu: &Gpu, variant: ShaderVariant, shader: Shader) -> Self {
        let layout = gpu.layout(&[Binding::Read, Binding::Write]);
        let kernel = gpu.kernel(shader, &[Some(&GpuScene::query_layout(gpu)), Some(&layout)]);
        Self { gpu: gpu.clone(), layout, kernel, variant }
    }

    /// The rays of one dispatch: a power of two, so that the next one's bindings are aligned.
    fn chunk(&self) -> u64 {
        let wanted = self.gpu.tuning().query_step.into();
        1 << (self.gpu.storage_limit() / RAY_BYTES).min(wanted).ilog2()
    }

    pub fn record(
        &self,
        pass: &mut wgpu::ComputePass,
        scene: &BindGroup,
        rays: BufferSlice,
        hits: BufferSlice,
    ) {
        let (total, chunk) = (rays.size() / RAY_BYTES, self.chunk());
        pass.set_pipeline(&self.kernel);
        pass.set_bind_group(0, scene, &[]);
        for first in (0..total).step_by(chunk as usize) {
            let count = chunk.min(total - first);
            let bindings = [(rays, RAY_BYTES), (hits, HIT_BYTES)].map(|(slice, stride)| {
                wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer: slice.buffer(),
                    offset: slice.offset() + first * stride,
                    size: (count * stride).try_into().ok(),
                })
            });
            pass.set_bind_group(1, &self.gpu.bind(&self.layout, bindings), &[]);
            pass.dispatch_workgroups(self.variant.tracing_groups(count as u32), 1, 1);
        }
    }

    pub async fn answer(&self, scene: &BindGroup, rays: &[Ray]) -> Result<Vec<Hit>> {
        rays.iter().enumerate().try_for_each(|(index, ray)| ray.validate(index))?;
        let (gpu, chunk) = (&self.gpu, (rays.len() as u64).clamp(1, self.chunk()));
        let is_sorted = coherence::is_worth_sorting(rays.len(), gpu.tuning());
        let order = is_sorted.then(|| coherence::of_rays(rays));
        let ray_buffer = gpu.storage("the rays", chunk * RAY_BYTES)?;
        let hit_buffer = gpu.storage("the hits", chunk * HIT_BYTES)?;
        let submit = |range: &Range<usize>| {
            let asked: Cow<[Ray]> = match &order {
                Some(order) => order[range.clone()].iter().map(|&index| rays[index]).collect(),
                None => rays[range.clone()].into(),
            };
            gpu.write(&ray_buffer, 0, &asked);
            let count = range.len() as u64;
            gpu.compute(&mut Stopwatch::default(), "query", |pass| {
                self.record(
                    pass,
                    scene,
                    ray_buffer.slice(..count * RAY_BYTES),
                    hit_buffer.slice(..),
                );
            });
            gpu.read::<Hit>(&hit_buffer, 0..count * HIT_BYTES)
        };
        let starts = (0..rays.len()).step_by(chunk as usize);
        let ranges = starts.map(|first| first..rays.len().min(first + chunk as usize));
        let dispatches = ranges.map(|range| {
            let reading = submit(&range);
            Ok(async { Ok(range.zip(reading.await?)) })
        });
        let mut hits = bytemuck::zeroed_vec::<Hit>(rays.len());
        in_turn(dispatches, |found| {
            for (nth, hit) in found {
                hits[order.as_ref().map_or(nth, |order| order[nth])] = hit;
            }
        })
        .await?;
        if hits.iter().any(|hit| hit.instance == CUT_SHORT) {
            return Err(Counters::cut_short());
        }
        Ok(hits)
    }
}
