//! The path pool, its queues, and the passes that trace a batch of paths.

mod tally;

pub(crate) use tally::Tally;

use crate::error::Result;
use crate::gpu::shader::Shader;
use crate::gpu::{Binding, Gpu, Kernel};
use crate::layout::{Batch, PLANE_COUNT, Row, Variant};
use crate::pack::slot_declarations;

/// How many hidden boundaries, such as those of fog, a path that takes all its bounces may cross.
const MAX_CROSSINGS: u32 = 16;
/// The ray queue's dispatch comes first in `dispatches`, and the shadow queue's a row later.
const SHADOW_DISPATCH: u64 = size_of::<Row>() as u64;

/// One dispatch. Each is a file in `wgsl/passes/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pass {
    Generate,
    Extend,
    Shade,
    Advance,
    Shadow,
    Accumulate,
}

/// A pass, and the round of the bounce loop that it belongs to.
pub(crate) type Step = (Pass, u32);

/// The whole of a batch. Queue lengths never come back to the CPU: a round with no rays left
/// dispatches no workgroups.
pub(crate) fn schedule(max_bounces: u32, variant: &Variant) -> Vec<Step> {
    let last = max_bounces + if variant.has_volumes { MAX_CROSSINGS } else { 0 };
    let mut steps = vec![(Pass::Generate, 0)];
    for round in 0..=last {
        steps.extend(
            [Pass::Extend, Pass::Shade, Pass::Advance, Pass::Shadow].map(|pass| (pass, round)),
        );
    }
    steps.push((Pass::Accumulate, last));
    steps
}

/// The buffers of the paths in flight. Its size does not depend on the image's.
pub(crate) struct Pool {
    pub capacity: u32,
    pub batch: wgpu::Buffer,
    pub paths: wgpu::Buffer,
    queues: wgpu::Buffer,
    dispatches: wgpu::Buffer,
    layouts: [wgpu::BindGroupLayout; 2],
    state_group: wgpu::BindGroup,
    dispatch_group: wgpu::BindGroup,
}

impl Pool {
    pub fn new(gpu: &Gpu, wanted: u32) -> Result<Self> {
        let path_bytes = u64::from(PLANE_COUNT) * size_of::<Row>() as u64;
        let capacity = u64::from(wanted).min(gpu.storage_limit() / path_bytes);
        let batch = gpu.uniform::<Batch>();
        let paths = gpu.storage("the paths", capacity * path_bytes)?;
        let queues = gpu.storage("the ray queues", Tally::BYTES.end + 3 * 4 * capacity)?;
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT;
        let dispatches = gpu.buffer("dispatch sizes", 2 * SHADOW_DISPATCH, usage);
        let layouts = [
            gpu.layout(&[Binding::Uniform, Binding::Write, Binding::Write]),
            gpu.layout(&[Binding::Write]),
        ];
        Ok(Self {
            capacity: capacity as u32,
            state_group: gpu.bind_buffers(&layouts[0], &[&batch, &paths, &queues]),
            dispatch_group: gpu.bind_buffers(&layouts[1], &[&dispatches]),
            batch,
            paths,
            queues,
            dispatches,
            layouts,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.paths.size() + self.queues.size()
    }
}

/// The passes, compiled for one scene's features.
pub(crate) struct Tracer {
    generate: Kernel,
    extend: Kernel,
    shade: Kernel,
    advance: Kernel,
    shadow: Kernel,
    workgroup_size: u32,
}

impl Tracer {
    pub fn new(
        gpu: &Gpu,
        pool: &Pool,
        scene: &wgpu::BindGroupLayout,
        variant: &Variant,
    ) -> Result<Self> {
        let [state, dispatches] = pool.layouts.each_ref().map(Some);
        let kernel = |name, groups: &[_]| gpu.kernel(specialised(name, variant), groups);
        Ok(Self {
            generate: kernel("generate", &[Some(scene), state])?,
            extend: kernel("extend", &[Some(scene), state])?,
            shade: kernel("shade", &[Some(scene), state])?,
            advance: kernel("advance", &[None, state, dispatches])?,
            shadow: kernel("shadow", &[Some(scene), state])?,
            workgroup_size: variant.workgroup_size,
        })
    }

    /// Records any step but accumulation, which is the film's. The scene must be bound as group 0.
    pub fn record(
        &self,
        pass: &mut wgpu::ComputePass,
        pool: &Pool,
        batch: &Batch,
        (step, round): Step,
    ) {
        pass.set_bind_group(1, &pool.state_group, &[]);
        pass.set_pipeline(match step {
            Pass::Generate => &self.generate,
            Pass::Extend => &self.extend,
            Pass::Shade => &self.shade,
            Pass::Advance => &self.advance,
            Pass::Shadow => &self.shadow,
            Pass::Accumulate => return,
        });
        let every_path = (batch.pixel_count * batch.sample_count).div_ceil(self.workgroup_size);
        match step {
            Pass::Advance => {
                pass.set_bind_group(2, &pool.dispatch_group, &[]);
                pass.dispatch_workgroups(1, 1, 1);
                // A dispatch may not both write its arguments and be sized by them.
                pass.set_bind_group(2, None, &[]);
            }
            Pass::Shadow => pass.dispatch_workgroups_indirect(&pool.dispatches, SHADOW_DISPATCH),
            _ if round == 0 => pass.dispatch_workgroups(every_path, 1, 1),
            _ => pass.dispatch_workgroups_indirect(&pool.dispatches, 0),
        }
    }
}

/// A pass with the constants of a variant.
pub(crate) fn specialised(name: &str, variant: &Variant) -> Shader {
    Shader::pass(name, variant.declarations().into_iter().chain(slot_declarations()).collect())
}
