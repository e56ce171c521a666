//! One accumulation: what it was started with, and the submission of its batches.

use super::sweep::Sweep;
use super::{Renderer, not_synced, view};
use crate::error::Result;
use crate::film::{Accumulator, Film, Keeps};
use crate::gpu::{Gpu, Stopwatch};
use crate::layout::{Batch, PLANE_LISTED_PIXELS, Variant};
use crate::pack::media_around;
use crate::scene::{Camera, Scene};
use crate::settings::{Mode, Primary, Settings};
use crate::trace::{self, Pass, Pool, Raster, Step, Tally, Tracer};

/// Deep paths are split over several submissions, so that none grows long.
const STEPS_PER_SUBMISSION: usize = 48;

pub(crate) struct Job {
    pub camera: Camera,
    pub settings: Settings,
    pub tracer: Tracer,
    pub film: Film,
    pub view: Batch,
    pub scene_group: wgpu::BindGroup,
    pub raster: Option<Raster>,
    /// The acceleration structure, for hardware traversal.
    hardware_group: Option<wgpu::BindGroup>,
    accumulator: Accumulator,
    pub(super) sweep: Sweep,
    /// The sample that has been rasterised.
    drawn: Option<u32>,
}

impl Job {
    /// Takes over what it can from the one before it.
    pub(super) fn new(
        renderer: &Renderer,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        previous: Option<Self>,
    ) -> Result<Self> {
        let Renderer { gpu, pool, resident, .. } = renderer;
        let built = resident.built.as_ref().ok_or_else(not_synced)?;
        let (tracer, film, raster) = match previous {
            Some(job) => (Some(job.tracer), Some(job.film), job.raster),
            None => Default::default(),
        };
        let size = settings.window().size();
        let needs_matte = settings.transparent || resident.variant.has_catchers;
        let keeps =
            Keeps { guides: settings.guides, matte: needs_matte || settings.take.keeps_matte };
        let film = film.filter(|film| film.size == size && film.keeps == keeps);
        let film = film.map_or_else(|| Film::new(gpu, size, keeps), Ok)?;

        let may_rasterise = settings.primary == Primary::Rasterised
            && settings.mode != Mode::TraversalCost
            && camera.aperture_radius == 0.0;
        let draws = may_rasterise.then(|| built.draws(scene));
        let raster = draws.and_then(|draws| Raster::new(gpu, pool, size, draws, raster));

        let hardware_group =
            resident.accelerator.group.clone().filter(|_| settings.uses_hardware());
        let mut variant = Variant {
            uses_hardware: hardware_group.is_some(),
            keeps_guides: settings.guides,
            samples_lights: true,
            samples_bsdfs: true,
            only_direct: settings.mode == Mode::Direct,
            shows_cost: settings.mode == Mode::TraversalCost,
            rasterises: raster.is_some(),
            ..resident.variant
        };
        variant.has_volumes &= settings.mode.shows_light();
        (renderer.adjust)(&mut variant);
        let media = media_around(scene, &built.materials, camera.position);
        Ok(Self {
            camera: camera.clone(),
            settings: settings.clone(),
            tracer: Tracer::new(gpu, pool, settings, variant, tracer),
            accumulator: Accumulator::new(&film, pool),
            film,
            view: Batch {
                capacity: pool.capacity,
                ..view::batch_for(camera, settings, &built.top, media)
            },
            scene_group: resident.bind_group(),
            raster,
            hardware_group,
            sweep: Sweep::default(),
            drawn: None,
        })
    }

    pub(super) fn restart(&mut self, gpu: &Gpu, pool: &Pool) {
        (self.sweep, self.drawn) = (Sweep::over(self.film.size), None);
        gpu.submit(|encoder| {
            self.film.clear(encoder);
            Tally::clear(encoder, pool);
        });
    }

    /// The samples that every pixel has.
    pub fn complete_samples(&self) -> u32 {
        self.sweep.complete_samples()
    }

    pub fn mean_samples(&self) -> f64 {
        self.sweep.mean_samples()
    }

    /// Submits a batch of at most `paths` unless every pixel has `goal` samples. Returns its size.
    pub(super) fn submit_next(
        &mut self,
        gpu: &Gpu,
        pool: &Pool,
        goal: u32,
        paths: u32,
        stopwatch: &mut Stopwatch,
    ) -> Option<u32> {
        let [pixels, samples] = self.sweep.next(goal, paths, self.raster.is_some())?;
        let first_sample = self.settings.take.first_sample + samples.start;
        let batch = Batch {
            first_pixel: pixels.start,
            pixel_count: pixels.len() as u32,
            first_sample,
            is_listed: self.sweep.listed().is_some().into(),
            sample_count: samples.len() as u32,
            shared_jitter: Raster::jitter(self.settings.seed, first_sample),
            ..self.view
        };
        gpu.write(&pool.batch, 0, &[batch]);
        if let Some(listed) = self.sweep.listed() {
            let plane = 4 * PLANE_LISTED_PIXELS as usize * pool.capacity as usize;
            gpu.write(&pool.paths, plane, &listed[pixels.start as usize..pixels.end as usize]);
        }
        let is_drawn = self.drawn.replace(first_sample) == Some(first_sample);
        if let Some(raster) = self.raster.as_ref().filter(|_| !is_drawn) {
            gpu.submit(|encoder| raster.draw(encoder, &self.scene_group, stopwatch));
        }
        for steps in self.tracer.steps.chunks(STEPS_PER_SUBMISSION) {
            gpu.submit(|encoder| {
                // Only a whole pass can be timed.
                for steps in steps.chunks(if stopwatch.is_running() { 1 } else { steps.len() }) {
                    let mut pass = stopwatch.compute_pass(encoder, trace::name_of(steps[0]));
                    self.record(&mut pass, pool, &batch, steps);
                }
            });
        }
        Some(batch.pixel_count * batch.sample_count)
    }

    fn record(&self, pass: &mut wgpu::ComputePass, pool: &Pool, batch: &Batch, steps: &[Step]) {
        pass.set_bind_group(0, &self.scene_group, &[]);
        for &step in steps {
            if let (Pass::Resolve, Some(raster)) = (step.0, &self.raster) {
                pass.set_bind_group(2, &raster.reading_group, &[]);
            }
            if let (Pass::Extend | Pass::Shadow, Some(group)) = (step.0, &self.hardware_group) {
                pass.set_bind_group(2, group, &[]);
            }
            match step.0 {
                Pass::Accumulate => self.accumulator.record(pass, batch),
                _ => self.tracer.record(pass, pool, batch, step),
            }
        }
    }
}
