//! One accumulation: what it was started with, and the submission of its batches.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::legs::{Legs, OpenBatch};
use super::sweep::Sweep;
use super::{Renderer, not_synced, view};
use crate::error::Result;
use crate::film::{Accumulator, Film, Keeps};
use crate::gpu::{Gpu, Stopwatch, lock};
use crate::layout::{Batch, Variant};
use crate::pack::media_around;
use crate::scene::{Camera, Scene};
use crate::settings::{Mode, Primary, Settings};
use crate::trace::{Bindings, Counters, Pool, Raster, Tracer};

/// What to submit, at most.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    /// In every pixel.
    pub samples: u32,
    pub paths: u32,
    /// How many last rounds to submit without waiting to hear if they are needed.
    pub blind_rounds: u32,
}

/// One leg of a batch.
#[derive(Clone, Copy)]
pub(super) struct Submitted {
    /// Of the whole batch.
    pub paths: u32,
    pub is_first: bool,
    pub is_last: bool,
}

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
    /// Reading the image ends an open batch, and has only a shared reference.
    legs: Mutex<Legs>,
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
        let (tracer, film, raster, legs) = match previous {
            Some(job) => (Some(job.tracer), Some(job.film), job.raster, job.legs),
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
            keeps_matte: keeps.matte,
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
            tracer: Tracer::new(gpu, settings, variant, tracer),
            accumulator: Accumulator::new(gpu, &variant),
            film,
            view: view::batch_for(camera, settings, &built.top, media),
            scene_group: resident.bind_group(),
            raster,
            hardware_group,
            sweep: Sweep::default(),
            drawn: None,
            legs,
        })
    }

    pub(super) fn restart(&mut self, gpu: &Gpu, pool: &Pool) {
        (self.sweep, self.drawn) = (Sweep::over(self.film.size), None);
        self.legs().open = None;
        gpu.submit(|encoder| {
            self.film.clear(encoder);
            Counters::clear(encoder, pool);
        });
    }

    /// The samples that every pixel has.
    pub fn complete_samples(&self) -> u32 {
        let first = |open: &OpenBatch| open.batch.first_sample - self.settings.take.first_sample;
        lock(&self.legs).open.as_ref().map_or(self.sweep.complete_samples(), first)
    }

    pub fn mean_samples(&self) -> f64 {
        self.sweep.mean_samples()
    }

    /// Whether all that this many samples need has been submitted.
    pub(super) fn has_reached(&self, samples: u32) -> bool {
        self.sweep.has_reached(samples) && !self.has_open_batch()
    }

    pub(super) fn has_open_batch(&self) -> bool {
        lock(&self.legs).open.is_some()
    }

    fn legs(&mut self) -> &mut Legs {
        self.legs.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// Submits the next leg of the open batch, or else the first of a new one. None if the samples
    /// are reached, or the open batch has yet to report.
    pub(super) fn submit_next(
        &mut self,
        gpu: &Gpu,
        pool: &mut Pool,
        request: Request,
        stopwatch: &mut Stopwatch,
    ) -> Result<Option<Submitted>> {
        let (rounds, is_first) = (self.tracer.schedule.rounds, self.legs().open.is_none());
        let next = if is_first {
            let leg = self.legs().first(rounds, request.blind_rounds)?;
            self.begin_batch(gpu, pool, request, stopwatch)?.map(|batch| (batch, leg))
        } else {
            self.legs().next(rounds, request.blind_rounds)?
        };
        let Some((batch, leg)) = next else { return Ok(None) };
        self.submit_leg(gpu, pool, &batch, leg.clone(), stopwatch);
        let is_last = leg.end == rounds;
        if !is_last {
            let progress = Counters::read_progress(gpu, pool);
            self.legs().open = Some(OpenBatch { batch, next_round: leg.end, progress });
        } else if !leg.is_empty() && rounds > request.blind_rounds {
            self.legs().closed.get_or_insert_with(|| Counters::read_progress(gpu, pool));
        }
        Ok(Some(Submitted { paths: batch.pixel_count * batch.sample_count, is_first, is_last }))
    }

    /// Waits until the open batch, if there is one, has reported.
    pub(super) async fn report(&mut self) -> Result<()> {
        match &mut self.legs().open {
            Some(open) => open.progress.arrival().await,
            None => Ok(()),
        }
    }

    /// Submits all that is left of the open batch, so that the film has every sample of the sweep.
    pub(super) fn close_batch(&self, gpu: &Gpu, pool: &Pool) {
        if let Some(OpenBatch { batch, next_round, .. }) = lock(&self.legs).open.take() {
            let rest = next_round..self.tracer.schedule.rounds;
            self.submit_leg(gpu, pool, &batch, rest, &mut Stopwatch::default());
        }
    }

    /// Takes the sweep's next pixels and samples, and writes them to the pool.
    fn begin_batch(
        &mut self,
        gpu: &Gpu,
        pool: &mut Pool,
        Request { samples: goal, paths, .. }: Request,
        stopwatch: &mut Stopwatch,
    ) -> Result<Option<Batch>> {
        let left = u64::from(goal.saturating_sub(self.sweep.complete_samples()));
        let needed = (left * u64::from(self.sweep.pixels())).min(paths.into());
        let capacity = pool.reserve(gpu, &self.tracer.variant, needed as u32)?;
        let next = self.sweep.next(goal, paths.min(capacity), self.raster.is_some());
        let Some([pixels, samples]) = next else { return Ok(None) };
        let first_sample = self.settings.take.first_sample + samples.start;
        let batch = Batch {
            first_pixel: pixels.start,
            pixel_count: pixels.len() as u32,
            first_sample,
            is_listed: self.sweep.listed().is_some().into(),
            sample_count: samples.len() as u32,
            capacity,
            shared_jitter: Raster::jitter(self.settings.seed, first_sample),
            ..self.view
        };
        gpu.write(&pool.batch, 0, &[batch]);
        if let Some(listed) = self.sweep.listed() {
            gpu.write(&pool.paths, 0, &listed[pixels.start as usize..pixels.end as usize]);
        }
        let is_drawn = self.drawn.replace(first_sample) == Some(first_sample);
        if let Some(raster) = self.raster.as_ref().filter(|_| !is_drawn) {
            gpu.submit(|encoder| raster.draw(encoder, &self.scene_group, stopwatch));
        }
        Ok(Some(batch))
    }

    /// A leg that reaches the last round also adds the batch to the film.
    fn submit_leg(
        &self,
        gpu: &Gpu,
        pool: &Pool,
        batch: &Batch,
        rounds: Range<u32>,
        stopwatch: &mut Stopwatch,
    ) {
        let bindings = Bindings {
            scene: &self.scene_group,
            pool,
            accelerator: self.hardware_group.as_ref(),
            rasterised: self.raster.as_ref().map(|raster| &raster.reading_group),
        };
        self.tracer.submit(gpu, &bindings, batch, rounds.clone(), stopwatch);
        if rounds.end == self.tracer.schedule.rounds {
            self.accumulator.submit(&self.film, pool, batch, stopwatch);
        }
    }
}
