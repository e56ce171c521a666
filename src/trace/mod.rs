//! The passes that trace a batch of paths, compiled for one scene's features.

mod counters;
mod guide_field;
mod photon_map;
mod pool;
mod raster;
mod reservoirs;
mod schedule;
mod starts;

use std::collections::BTreeMap;
use std::ops::Range;

pub(crate) use counters::Counters;
pub(crate) use guide_field::{GuideField, TRIAL_PIXELS};
pub(crate) use photon_map::{Epoch, PhotonMap};
#[cfg(test)]
pub(crate) use pool::COUNTER_BYTES;
pub(crate) use pool::{Pool, SMALLEST_BATCH};
pub(crate) use raster::Raster;
pub(crate) use reservoirs::Reservoirs;
use schedule::{Input, Pass, Size};
pub(crate) use schedule::{PRIMARY, Schedule};
pub(crate) use starts::StartTable;

use crate::gpu::shader::Shader;
use crate::gpu::{Gpu, Kernel, Stopwatch};
use crate::layout::{GUIDE_SLOTS, LaunchParameters, Row, ShaderVariant};
use crate::pack::slot_declarations;
use crate::upload::{Accelerator, GpuScene};

/// Deep paths are split over several submissions, so that none grows long.
const PASSES_PER_SUBMISSION: usize = 32;

/// What the passes of a batch read and write.
pub(crate) struct Bindings<'a> {
    pub scene: &'a wgpu::BindGroup,
    pub voxels: &'a wgpu::BindGroup,
    pub pool: &'a Pool,
    pub accelerator: Option<&'a wgpu::BindGroup>,
    pub rasterised: Option<&'a wgpu::BindGroup>,
    pub reservoirs: Option<&'a Reservoirs>,
    pub photons: Option<&'a PhotonMap>,
    pub starts: Option<&'a StartTable>,
}

pub(crate) struct Tracer {
    pub variant: ShaderVariant,
    pub schedule: Schedule,
    kernels: BTreeMap<Pass, Kernel>,
}

impl Tracer {
    /// Takes over what it can from an earlier one.
    pub fn new(
        gpu: &Gpu,
        schedule: Schedule,
        variant: ShaderVariant,
        earlier: Option<Self>,
    ) -> Self {
        let mut kernels = earlier
            .filter(|earlier| earlier.variant == variant)
            .map(|earlier| earlier.kernels)
            .unwrap_or_default();
        for pass in schedule.passes() {
            kernels.entry(pass).or_insert_with(|| kernel_for(gpu, pass, &variant));
        }
        Self { variant, schedule, kernels }
    }

    /// Submits these rounds of the batch that has been written to the pool.
    pub fn submit(
        &self,
        gpu: &Gpu,
        bindings: &Bindings,
        batch: &LaunchParameters,
        rounds: Range<u32>,
        stopwatch: &mut Stopwatch,
    ) {
        let steps = rounds.flat_map(|round| self.schedule.round(round));
        self.submit_steps(gpu, bindings, batch, steps.collect(), stopwatch);
    }

    /// Submits what follows a batch that is not for the film, and then what follows the last of a run.
    pub fn close(
        &self,
        gpu: &Gpu,
        bindings: &Bindings,
        batch: &LaunchParameters,
        stopwatch: &mut Stopwatch,
    ) {
        let is_last = batch.first_pixel + batch.pixel_count == batch.run_pixels;
        let Schedule { after_batch, after_run, .. } = &self.schedule;
        let steps =
            after_batch.iter().chain(after_run.iter().filter(|_| is_last)).map(|pass| pass.named());
        self.submit_steps(gpu, bindings, batch, steps.collect(), stopwatch);
    }

    fn submit_steps(
        &self,
        gpu: &Gpu,
        bindings: &Bindings,
        batch: &LaunchParameters,
        steps: Vec<(Pass, &'static str)>,
        stopwatch: &mut Stopwatch,
    ) {
        // Only a whole compute pass can be timed.
        for steps in steps.chunks(if stopwatch.is_running() { 1 } else { PASSES_PER_SUBMISSION }) {
            gpu.compute(stopwatch, steps[0].1, |recorder| {
                recorder.set_bind_group(0, bindings.scene, &[]);
                recorder.set_bind_group(1, &bindings.pool.state_group, &[]);
                steps.iter().for_each(|&(pass, _)| self.record(recorder, bindings, batch, pass));
            });
        }
    }

    fn record(
        &self,
        recorder: &mut wgpu::ComputePass,
        bindings: &Bindings,
        batch: &LaunchParameters,
        pass: Pass,
    ) {
        // It is always set, since a dispatch may not both write its arguments and be sized by them.
        let own = match pass.input {
            Input::Nothing | Input::Source(_) => None,
            Input::Starts(_) => bindings.starts.map(|starts| &starts.group),
            Input::Accelerator => bindings.accelerator,
            Input::Rasterised => bindings.rasterised,
            Input::Dispatches => Some(&bindings.pool.dispatch_group),
            Input::PhotonPlan => bindings.photons.map(|photons| &photons.plan_group),
            Input::PhotonMap => bindings.photons.map(|photons| &photons.map_group),
            Input::GuideField => Some(&bindings.pool.guide.reading_group),
            Input::GuideSums => Some(&bindings.pool.guide.training_group),
            Input::Noise => Some(&bindings.pool.guide.noise_group),
            Input::Voxels => Some(bindings.voxels),
            Input::Reservoirs => bindings.reservoirs.map(|reservoirs| &reservoirs.group),
        };
        recorder.set_bind_group(2, own, &[]);
        recorder.set_pipeline(&self.kernels[&pass]);
        let invocations = match pass.size {
            Size::One => 1,
            Size::LaunchParameters => batch.pixel_count * batch.sample_count,
            Size::Photons => batch.photon_count,
            Size::GuideSlots => GUIDE_SLOTS,
            Size::Indirect(row) => {
                let offset = u64::from(row) * size_of::<Row>() as u64;
                return recorder.dispatch_workgroups_indirect(&bindings.pool.dispatches, offset);
            }
        };
        // Even an empty batch must reset the queues.
        recorder.dispatch_workgroups(
            invocations.div_ceil(self.variant.workgroup_size).max(1),
            1,
            1,
        );
    }
}

fn kernel_for(gpu: &Gpu, pass: Pass, variant: &ShaderVariant) -> Kernel {
    let (mut source, mut own) = ("camera", None);
    match pass.input {
        Input::Nothing => {}
        Input::Source(name) => source = name,
        Input::Starts(name) => (source, own) = (name, Some(StartTable::layout(gpu))),
        Input::Accelerator => own = variant.uses_hardware.then(|| Accelerator::layout(gpu)),
        Input::Rasterised => own = Some(Raster::reading_layout(gpu)),
        Input::Dispatches => own = Some(Pool::dispatch_layout(gpu)),
        Input::PhotonPlan => own = Some(PhotonMap::plan_layout(gpu)),
        Input::PhotonMap => own = Some(PhotonMap::map_layout(gpu)),
        Input::GuideField => own = Some(GuideField::reading_layout(gpu)),
        Input::GuideSums => own = Some(GuideField::training_layout(gpu)),
        Input::Noise => own = Some(GuideField::noise_layout(gpu)),
        Input::Voxels => own = Some(GpuScene::voxel_layout(gpu)),
        Input::Reservoirs => own = Some(Reservoirs::layout(gpu)),
    }
    // Advance reads no scene, but with a gap in group 0 lavapipe 22 mixes up the bindings.
    let shared = [GpuScene::layout(gpu), Pool::state_layout(gpu)];
    let groups: Vec<_> = shared.iter().chain(&own).map(Some).collect();
    gpu.kernel(with_source(pass.name, source, variant), &groups)
}

/// A pass with the constants of a variant, and the modules that it chooses.
pub(crate) fn specialised(name: &str, variant: &ShaderVariant) -> Shader {
    with_source(name, "camera", variant)
}

/// As [`specialised`], with this module of `wgsl/sources/` if the pass starts paths.
pub(crate) fn with_source(name: &str, source: &str, variant: &ShaderVariant) -> Shader {
    let variant = &if name == "shadow" { variant.for_shadow_rays() } else { *variant };
    let stack = if variant.shared_stack > 0 { "shared_stack" } else { "private_stack" };
    let preamble = match name {
        "generate" => format!("//import sources/{source}"),
        "extend" | "shadow" if variant.uses_hardware => {
            format!("enable wgpu_ray_query;\n//import traversal/hardware traversal/{stack}")
        }
        "extend" | "shadow" | "query" => format!("//import traversal/software traversal/{stack}"),
        "find_closest" | "find_crossings" | "test_containment" => {
            format!("//import traversal/{stack}")
        }
        "resolve" => format!("//import traversal/{stack}"),
        _ if variant.uses_f16 => "enable f16;".into(),
        _ => String::new(),
    };
    let declarations = variant.declarations().into_iter().chain(slot_declarations()).collect();
    Shader::new(name, &format!("{preamble}\n//import passes/{name}"), declarations)
}
