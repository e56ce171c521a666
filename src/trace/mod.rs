//! The path pool, its queues, and the passes that trace a batch of paths.

mod raster;
mod tally;

use std::collections::BTreeMap;

pub(crate) use raster::Raster;
pub(crate) use tally::Tally;

use crate::error::Result;
use crate::gpu::shader::Shader;
use crate::gpu::{Binding, Gpu, Kernel};
use crate::layout::{Batch, PLANE_COUNT, Row, Variant, WORKGROUP_SIZE};
use crate::pack::slot_declarations;
use crate::settings::{Mode, Settings};
use crate::upload::{Accelerator, Resident};

/// How many hidden boundaries, such as those of fog, a path that takes all its bounces may cross.
const MAX_CROSSINGS: u32 = 16;
/// The ray queue's dispatch comes first in `dispatches`, and the shadow queue's a row later.
const SHADOW_DISPATCH: u64 = size_of::<Row>() as u64;

/// One dispatch. Each is a file in `wgsl/passes/`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Pass {
    Generate,
    Extend,
    /// Takes the place of the first `Extend` after rasterising.
    Resolve,
    Shade,
    /// Takes the place of `Shade` for ambient occlusion.
    Occlude,
    Advance,
    Shadow,
    Accumulate,
}

impl Pass {
    fn file(self) -> &'static str {
        match self {
            Self::Generate => "generate",
            Self::Extend => "extend",
            Self::Resolve => "resolve",
            Self::Shade => "shade",
            Self::Occlude => "occlude",
            Self::Advance => "advance",
            Self::Shadow => "shadow",
            Self::Accumulate => "accumulate",
        }
    }
}

/// A pass, and the round of the bounce loop that it belongs to.
pub(crate) type Step = (Pass, u32);

/// What the time to find the hits of camera rays is counted under.
pub(crate) const PRIMARY: &str = "primary";

pub(crate) fn name_of(step: Step) -> &'static str {
    if matches!(step, (Pass::Extend | Pass::Resolve, 0)) { PRIMARY } else { step.0.file() }
}

/// The whole of a batch. Queue lengths never come back to the CPU: a round with no rays left
/// dispatches no workgroups.
fn schedule(settings: &Settings, variant: &Variant) -> Vec<Step> {
    use Pass::*;
    let (round, last): (&[_], _) = match settings.mode {
        Mode::TraversalCost => (&[], 0),
        Mode::AmbientOcclusion => (&[Occlude, Advance, Shadow], 0),
        Mode::Path | Mode::Direct => {
            let crossings = if variant.has_volumes { MAX_CROSSINGS } else { 0 };
            (&[Shade, Advance, Shadow], settings.max_bounces + crossings)
        }
    };
    let mut steps = vec![(Generate, 0)];
    for number in 0..=last {
        steps.push((if number == 0 && variant.rasterises { Resolve } else { Extend }, number));
        steps.extend(round.iter().map(|&pass| (pass, number)));
    }
    steps.push((Accumulate, last));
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

/// The steps of a batch, and their passes compiled for one scene's features.
pub(crate) struct Tracer {
    pub variant: Variant,
    pub steps: Vec<Step>,
    kernels: BTreeMap<Pass, Kernel>,
}

impl Tracer {
    /// Takes over what it can from an earlier one.
    pub fn new(
        gpu: &Gpu,
        pool: &Pool,
        settings: &Settings,
        variant: Variant,
        earlier: Option<Self>,
    ) -> Self {
        let [state, dispatches] = &pool.layouts;
        let steps = schedule(settings, &variant);
        let mut kernels = earlier
            .filter(|earlier| earlier.variant == variant)
            .map(|earlier| earlier.kernels)
            .unwrap_or_default();
        for &(pass, _) in steps.iter().filter(|step| step.0 != Pass::Accumulate) {
            kernels.entry(pass).or_insert_with(|| {
                let own = match pass {
                    Pass::Advance => Some(dispatches.clone()),
                    Pass::Resolve => Some(Raster::reading_layout(gpu)),
                    Pass::Extend | Pass::Shadow if variant.uses_hardware => {
                        Some(Accelerator::layout(gpu))
                    }
                    _ => None,
                };
                // Advance reads no scene, but with a gap in group 0 lavapipe 22 mixes up the bindings.
                let shared = [Resident::layout(gpu), state.clone()];
                let groups: Vec<_> = shared.iter().chain(&own).map(Some).collect();
                gpu.kernel(specialised(pass.file(), &variant), &groups)
            });
        }
        Self { variant, steps, kernels }
    }

    /// Records any step but accumulation, which is the film's. The scene must be bound as group 0,
    /// and as group 2 what was rasterised, to resolve, or the acceleration structure.
    pub fn record(
        &self,
        pass: &mut wgpu::ComputePass,
        pool: &Pool,
        batch: &Batch,
        (step, round): Step,
    ) {
        pass.set_bind_group(1, &pool.state_group, &[]);
        pass.set_pipeline(&self.kernels[&step]);
        let every_path = (batch.pixel_count * batch.sample_count).div_ceil(WORKGROUP_SIZE);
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
    let preamble = match name {
        "extend" | "shadow" if variant.uses_hardware => {
            "enable wgpu_ray_query;\n//import scene/hardware"
        }
        "extend" | "shadow" | "resolve" => "//import scene/software",
        _ if variant.uses_f16 => "enable f16;",
        _ => "",
    };
    let declarations = variant.declarations().into_iter().chain(slot_declarations()).collect();
    Shader::new(name, &format!("{preamble}\n//import passes/{name}"), declarations)
}
