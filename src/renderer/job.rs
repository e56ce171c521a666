//! One accumulation: what it was started with, and the submission of its batches.

use super::pacing::Sweep;
use super::{Renderer, not_synced, view};
use crate::error::Result;
use crate::film::Film;
use crate::gpu::{Gpu, Stopwatch};
use crate::layout::{Batch, Variant};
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
    sweep: Sweep,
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
        let size = [settings.size[0], settings.rows().len() as u32];
        let film = film.filter(|film| film.size == size && film.keeps_guides() == settings.guides);
        let film = film.map_or_else(|| Film::new(gpu, pool, size, settings.guides), Ok)?;

        let may_rasterise = settings.primary == Primary::Rasterised
            && settings.mode != Mode::TraversalCost
            && camera.aperture_radius == 0.0;
        let draws = may_rasterise.then(|| built.draws(scene));
        let raster =
            draws.and_then(|draws| Raster::new(gpu, pool, &resident.layout, size, draws, raster));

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
            tracer: Tracer::new(gpu, pool, &resident.layout, settings, variant, tracer),
            film,
            view: Batch {
                capacity: pool.capacity,
                ..view::batch_for(camera, settings, &built.top, media)
            },
            scene_group: resident.bind_group(),
            raster,
            hardware_group,
            sweep: Sweep::default(),
        })
    }

    pub(super) fn restart(&mut self, gpu: &Gpu, pool: &Pool) {
        self.sweep = Sweep::over(self.film.size[0] * self.film.size[1], self.raster.is_some());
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
        let (pixels, samples) = self.sweep.next(goal, paths)?;
        let batch = Batch {
            first_pixel: pixels.start,
            pixel_count: pixels.len() as u32,
            first_sample: samples.start,
            sample_count: samples.len() as u32,
            shared_jitter: Raster::jitter(self.settings.seed, samples.start),
            ..self.view
        };
        gpu.write(&pool.batch, 0, &[batch]);
        if let Some(raster) = self.raster.as_ref().filter(|_| pixels.start == 0) {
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
                Pass::Accumulate => self.film.accumulate(pass, batch),
                _ => self.tracer.record(pass, pool, batch, step),
            }
        }
    }
}
