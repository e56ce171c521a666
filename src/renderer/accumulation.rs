//! One accumulation: what it was started with, and the submission of its batches.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::photons::PhotonPass;
use super::run::Run;
use super::scheduler::SampleScheduler;
use super::sees_through_glass;
use super::segments::{OpenBatch, Segments};
use super::{Renderer, not_synced, view};
use crate::error::Result;
use crate::film::{Accumulator, AovMask, Film};
use crate::gpu::{Gpu, Stopwatch, lock};
use crate::layout::{BATCH_CAMERA, BATCH_PHOTONS, BATCH_TRAINING, LaunchParameters, ShaderVariant};
use crate::pack::{MAX_NESTED_MEDIA, media_around, medium_stack};
use crate::scene::{Camera, Scene};
use crate::settings::{Caustics, Mode, Primary, Settings};
use crate::trace::{
    Bindings, Counters, Pool, Raster, Reservoirs, SMALLEST_BATCH, Schedule, StartTable, Tracer,
};

/// What to submit, at most.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    /// In every pixel.
    pub samples: u32,
    pub paths: u32,
    /// How many last rounds to submit without waiting to hear if they are needed.
    pub blind_rounds: u32,
}

/// One segment of a batch.
#[derive(Clone, Copy)]
pub(super) struct Submitted {
    /// Of the whole batch.
    pub paths: u32,
    pub is_first: bool,
    pub is_last: bool,
}

pub(crate) struct Accumulation {
    pub camera: Camera,
    pub settings: Settings,
    pub tracer: Tracer,
    pub film: Film,
    pub view: LaunchParameters,
    pub scene_group: wgpu::BindGroup,
    voxel_group: wgpu::BindGroup,
    pub raster: Option<Raster>,
    /// Whether the camera is in more media than a path can hold.
    pub(super) starts_too_nested: bool,
    /// The acceleration structure, for hardware traversal.
    hardware_group: Option<wgpu::BindGroup>,
    accumulator: Accumulator,
    photons: Option<PhotonPass>,
    reservoirs: Option<Reservoirs>,
    starts: Option<StartTable>,
    /// While there is one, its batches come in place of the scheduler's.
    pub(super) run: Option<Run>,
    pub(super) scheduler: SampleScheduler,
    /// The sample that has been rasterised.
    drawn: Option<u32>,
    /// Reading the image ends an open batch, and has only a shared reference.
    segments: Mutex<Segments>,
}

impl Accumulation {
    /// Takes over what it can from the one before it.
    pub(super) fn new(
        renderer: &Renderer,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        previous: Option<Self>,
    ) -> Result<Self> {
        let Renderer { gpu, pool, gpu_scene, .. } = renderer;
        let built = gpu_scene.built.as_ref().ok_or_else(not_synced)?;
        let (tracer, film, raster, photons, reservoirs, segments) = match previous {
            Some(accumulation) => (
                Some(accumulation.tracer),
                Some(accumulation.film),
                accumulation.raster,
                accumulation.photons,
                accumulation.reservoirs,
                accumulation.segments,
            ),
            None => Default::default(),
        };
        let size = settings.window().size();
        let needs_matte = settings.transparent || gpu_scene.variant.has_catchers;
        let has_see_through_glass = sees_through_glass(scene, settings);
        let aovs = AovMask {
            guides: settings.guides,
            matte: needs_matte || settings.pass.keeps_matte,
            glass: (has_see_through_glass || gpu_scene.variant.has_glow) && settings.transparent,
        };
        let film = film.filter(|film| film.size == size && film.aovs == aovs);
        let film = film.map_or_else(|| Film::new(gpu, size, aovs), Ok)?;

        // Neither the rasteriser nor ray tracing units are precise enough for huge triangles, and a
        // depth buffer knows no ranks.
        let ShaderVariant { has_huge_triangles, has_coincident_faces, .. } = gpu_scene.variant;
        let may_rasterise = settings.primary == Primary::Rasterised
            && !(has_huge_triangles || has_coincident_faces)
            && settings.mode != Mode::TraversalCost
            && !camera.is_panorama()
            && camera.has_square_pixels()
            && camera.motion.is_empty()
            && camera.aperture_radius == 0.0;
        let draws = may_rasterise.then(|| built.draws(scene));
        let raster = draws.and_then(|draws| Raster::new(gpu, pool, size, draws, raster));

        let hardware_group = gpu_scene
            .accelerator
            .group
            .clone()
            .filter(|_| settings.uses_hardware() && !has_huge_triangles);
        let mut variant = ShaderVariant {
            uses_hardware: hardware_group.is_some(),
            keeps_guides: settings.guides,
            keeps_matte: aovs.matte,
            keeps_glass: aovs.glass,
            has_see_through_glass,
            samples_lights: true,
            samples_bsdfs: true,
            only_direct: settings.mode == Mode::Direct,
            shows_cost: settings.mode == Mode::TraversalCost,
            rasterises: raster.is_some(),
            has_camera_motion: !camera.motion.is_empty() && settings.source.starts().is_none(),
            starts_on_surfaces: settings.source.is_on_surfaces(),
            ..gpu_scene.variant
        };
        // Other scenes need no second compilation for it.
        variant.is_id_pass =
            settings.pass.is_id_pass && (variant.has_alpha || variant.has_scattering);
        variant.has_volumes &= settings.mode.shows_light();
        variant.has_panes &= settings.mode.shows_light() && settings.caustics != Caustics::Off;
        // A caustic takes two bounces.
        variant.has_photons &= settings.mode == Mode::Path
            && settings.caustics == Caustics::On
            && settings.max_bounces >= 2;
        // A few lights are all weighed at every vertex, which reuse cannot better.
        variant.resamples_lights =
            settings.pass.is_interactive && settings.mode.shows_light() && !variant.has_few_lights;
        // Reuse finds a point in the frame before by projecting it on a plane.
        variant.resamples_lights &= !camera.is_panorama() && camera.has_square_pixels();
        (renderer.adjust)(&mut variant);
        let media = media_around(scene, &built.materials, camera.position);
        let mut view = view::batch_for(camera, settings, &built.top, medium_stack(&media));
        let photons = variant
            .has_photons
            .then(|| PhotonPass::new(gpu, &built.glass, &view, settings, variant, photons));
        let reservoirs =
            variant.resamples_lights.then(|| reservoirs.map_or_else(|| Reservoirs::new(gpu), Ok));
        let mut reservoirs = reservoirs.transpose()?;
        if let Some(reservoirs) = reservoirs.as_mut().filter(|_| settings.pass.is_frame) {
            view.reuse_frame = reservoirs.begin_frame(gpu, scene.revisions, &view)?;
        }
        let starts = match settings.source.starts() {
            Some(starts) => Some((built.start_rows(scene, starts), starts.pixels.len())),
            None => variant.has_camera_motion.then(|| (view::motion_rows(camera, &built.top), 0)),
        };
        let starts = starts.map(|(rows, pixels)| StartTable::new(gpu, gpu_scene, &rows, pixels));
        Ok(Self {
            camera: camera.clone(),
            settings: settings.clone(),
            tracer: Tracer::new(gpu, Schedule::new(settings, &variant), variant, tracer),
            accumulator: Accumulator::new(gpu, &variant),
            film,
            photons: photons.transpose()?,
            reservoirs,
            starts: starts.transpose()?,
            run: None,
            view,
            starts_too_nested: variant.has_volumes && media.len() > MAX_NESTED_MEDIA,
            scene_group: gpu_scene.bind_group(),
            voxel_group: gpu_scene.voxel_group(),
            raster,
            hardware_group,
            scheduler: SampleScheduler::default(),
            drawn: None,
            segments,
        })
    }

    pub(super) fn restart(&mut self, gpu: &Gpu, pool: &Pool) {
        (self.scheduler, self.drawn) = (SampleScheduler::over(self.film.size), None);
        (self.segments().open, self.run) = (None, None);
        self.photons.iter_mut().for_each(PhotonPass::restart);
        gpu.submit(|encoder| {
            self.film.clear(encoder);
            Counters::clear(encoder, pool);
        });
    }

    /// For a variant that differs only in how it samples or what it counts.
    pub(super) fn set_variant(&mut self, gpu: &Gpu, variant: ShaderVariant, is_for_run: bool) {
        let schedule = if is_for_run { Schedule::for_guiding } else { Schedule::new };
        self.tracer = Tracer::new(gpu, schedule(&self.settings, &variant), variant, None);
        if !is_for_run {
            self.accumulator = Accumulator::new(gpu, &variant);
        }
    }

    /// Runs every pass once, on next to nothing. A restart must follow.
    pub(super) fn warm_up(&mut self, gpu: &Gpu, pool: &mut Pool) -> Result<()> {
        let mut view = LaunchParameters { pixel_count: 1, sample_count: 1, ..self.view };
        view.capacity = pool.reserve(gpu, &self.tracer.variant, 1)?;
        if let Some(photons) = &mut self.photons {
            let mut epoch = photons.map.epoch_of(0, &self.settings);
            epoch.photons = SMALLEST_BATCH;
            let batch = photons.next_batch(gpu, &epoch, SMALLEST_BATCH, view);
            view = photons.map.describe(&epoch, view);
            self.submit_briefly(gpu, pool, &batch);
        }
        self.submit_briefly(gpu, pool, &view);
        Ok(())
    }

    /// As [`Accumulation::warm_up`] after a change of variant, and leaves the film alone.
    pub(super) fn warm_up_rounds(&mut self, gpu: &Gpu, pool: &mut Pool) -> Result<()> {
        let capacity = pool.reserve(gpu, &self.tracer.variant, 1)?;
        // With no pixel it starts no path, and its run goes on.
        let batch = LaunchParameters { kind: BATCH_TRAINING, run_pixels: 1, capacity, ..self.view };
        self.submit_briefly(gpu, pool, &batch);
        Ok(())
    }

    /// Submits the first round and the last, which have all the passes between them.
    fn submit_briefly(&self, gpu: &Gpu, pool: &Pool, batch: &LaunchParameters) {
        let (rounds, untimed) = (self.tracer_for(batch).schedule.rounds, &mut Stopwatch::default());
        gpu.write(&pool.batch, 0, &[*batch]);
        if let Some(raster) = &self.raster {
            gpu.submit(|encoder| raster.draw(encoder, &self.scene_group, untimed));
        }
        self.submit_segment(gpu, pool, batch, 0..1, untimed);
        self.submit_segment(gpu, pool, batch, rounds - 1..rounds, untimed);
    }

    pub(super) fn bytes(&self) -> u64 {
        self.film.bytes()
            + self.reservoirs.as_ref().map_or(0, Reservoirs::bytes)
            + self.starts.as_ref().map_or(0, StartTable::bytes)
            + self.photons.as_ref().map_or(0, |photons| photons.map.bytes())
    }

    fn tracer_for(&self, batch: &LaunchParameters) -> &Tracer {
        let photons = self.photons.as_ref().filter(|_| batch.kind == BATCH_PHOTONS);
        photons.map_or(&self.tracer, |photons| &photons.tracer)
    }

    /// The samples that every pixel has.
    pub fn complete_samples(&self) -> u32 {
        let first = |open: &OpenBatch| open.batch.first_sample - self.settings.pass.first_sample;
        let segments = lock(&self.segments);
        let open = segments.open.as_ref().filter(|open| open.batch.kind == BATCH_CAMERA);
        open.map_or(self.scheduler.complete_samples(), first)
    }

    pub fn mean_samples(&self) -> f64 {
        self.scheduler.mean_samples()
    }

    /// Whether all that this many samples need has been submitted.
    pub fn has_reached(&self, samples: u32) -> bool {
        self.scheduler.has_reached(samples) && !self.has_open_batch()
    }

    pub(super) fn is_running(&self) -> bool {
        self.run.is_some() || self.has_open_batch()
    }

    pub(super) fn has_open_batch(&self) -> bool {
        lock(&self.segments).open.is_some()
    }

    fn segments(&mut self) -> &mut Segments {
        self.segments.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// Submits the next segment of the open batch, or else the first of a new one. None if the samples
    /// are reached, or the open batch has yet to report.
    pub(super) fn submit_next(
        &mut self,
        gpu: &Gpu,
        pool: &mut Pool,
        request: Request,
        stopwatch: &mut Stopwatch,
    ) -> Result<Option<Submitted>> {
        let open = self.segments().open.as_ref().map(|open| open.batch);
        let batch =
            if open.is_some() { open } else { self.begin_batch(gpu, pool, request, stopwatch)? };
        let Some(batch) = batch else { return Ok(None) };
        let (rounds, is_first) = (self.tracer_for(&batch).schedule.rounds, open.is_none());
        let segment = match is_first {
            true => Some(self.segments().first(batch.kind, rounds, request.blind_rounds)?),
            false => self.segments().next(rounds, request.blind_rounds)?,
        };
        let Some(segment) = segment else { return Ok(None) };
        self.submit_segment(gpu, pool, &batch, segment.clone(), stopwatch);
        let is_last = segment.end == rounds;
        if !is_last {
            let progress = Counters::read_progress(gpu, pool);
            self.segments().open = Some(OpenBatch { batch, next_round: segment.end, progress });
        } else if !segment.is_empty() && rounds > request.blind_rounds {
            self.segments()
                .closed
                .get_or_insert_with(|| (batch.kind, Counters::read_progress(gpu, pool)));
        }
        Ok(Some(Submitted { paths: batch.pixel_count * batch.sample_count, is_first, is_last }))
    }

    /// Waits until the open batch, if there is one, has reported.
    pub(super) async fn report(&mut self) -> Result<()> {
        match &mut self.segments().open {
            Some(open) => open.progress.arrival().await,
            None => Ok(()),
        }
    }

    /// Submits all that is left of the open batch, so that the film has every sample that was scheduled.
    pub(super) fn close_batch(&self, gpu: &Gpu, pool: &Pool) {
        if let Some(OpenBatch { batch, next_round, .. }) = lock(&self.segments).open.take() {
            let rest = next_round..self.tracer_for(&batch).schedule.rounds;
            self.submit_segment(gpu, pool, &batch, rest, &mut Stopwatch::default());
        }
    }

    /// Writes the next batch to the pool: photons if the next samples lack any, and otherwise the
    /// scheduler's next pixels and samples.
    fn begin_batch(
        &mut self,
        gpu: &Gpu,
        pool: &mut Pool,
        Request { samples: mut criteria, paths, .. }: Request,
        stopwatch: &mut Stopwatch,
    ) -> Result<Option<LaunchParameters>> {
        if self.run.is_none() && self.scheduler.has_reached(criteria) {
            return Ok(None);
        }
        let (mut view, offset) = (self.view, self.settings.pass.first_sample);
        view.focus_count = pool.guide.focus_count;
        let sample =
            if self.run.is_some() { 0 } else { offset + self.scheduler.complete_samples() };
        // Only a frame's one sample reuses lights.
        if view.reuse_frame != 0 && sample == 0 {
            criteria = 1;
        } else {
            view.reuse_frame = 0;
        }
        if let Some(photons) = &mut self.photons {
            let epoch = photons.map.epoch_of(sample, &self.settings);
            let wanted = photons.missing(&epoch).min(paths);
            if wanted > 0 {
                view.capacity = pool.reserve(gpu, &photons.tracer.variant, wanted)?;
                let batch = photons.next_batch(gpu, &epoch, wanted.min(view.capacity), view);
                gpu.write(&pool.batch, 0, &[batch]);
                return Ok(Some(batch));
            }
            (view, criteria) = (
                photons.map.describe(&epoch, view),
                criteria.min(epoch.samples.end.saturating_sub(offset)),
            );
        }
        let (variant, slots) = (&self.tracer.variant, self.tracer.variant.slots_per_sample());
        if let Some(run) = &mut self.run {
            view.capacity = pool.reserve(gpu, variant, run.paths_left().min(paths))?;
            let batch = run.next_batch(paths.min(view.capacity / slots), view);
            self.run.take_if(|run| run.paths_left() == 0);
            gpu.write(&pool.batch, 0, &[batch]);
            return Ok(Some(batch));
        }
        let left = u64::from(criteria.saturating_sub(self.scheduler.complete_samples()));
        let needed = (left * u64::from(self.scheduler.pixels())).min(paths.into());
        let capacity = pool.reserve(gpu, variant, needed as u32)?;
        let next =
            self.scheduler.next(criteria, paths.min(capacity / slots), self.raster.is_some());
        let Some([pixels, samples]) = next else { return Ok(None) };
        let first_sample = offset + samples.start;
        let batch = LaunchParameters {
            first_pixel: pixels.start,
            pixel_count: pixels.len() as u32,
            first_sample,
            is_listed: self.scheduler.listed().is_some().into(),
            sample_count: samples.len() as u32,
            capacity,
            shared_jitter: Raster::jitter(self.settings.seed, first_sample),
            ..view
        };
        gpu.write(&pool.batch, 0, &[batch]);
        if let Some(listed) = self.scheduler.listed() {
            gpu.write(&pool.paths, 0, &listed[pixels.start as usize..pixels.end as usize]);
        }
        let is_drawn = self.drawn.replace(first_sample) == Some(first_sample);
        if let Some(raster) = self.raster.as_ref().filter(|_| !is_drawn) {
            gpu.submit(|encoder| raster.draw(encoder, &self.scene_group, stopwatch));
        }
        Ok(Some(batch))
    }

    /// A segment that reaches the last round also adds the batch to the film, or to what its run is for.
    fn submit_segment(
        &self,
        gpu: &Gpu,
        pool: &Pool,
        batch: &LaunchParameters,
        rounds: Range<u32>,
        stopwatch: &mut Stopwatch,
    ) {
        let bindings = Bindings {
            scene: &self.scene_group,
            voxels: &self.voxel_group,
            pool,
            accelerator: self.hardware_group.as_ref(),
            rasterised: self.raster.as_ref().map(|raster| &raster.reading_group),
            photons: self.photons.as_ref().map(|photons| &photons.map),
            reservoirs: self.reservoirs.as_ref(),
            starts: self.starts.as_ref(),
        };
        let tracer = self.tracer_for(batch);
        tracer.submit(gpu, &bindings, batch, rounds.clone(), stopwatch);
        match batch.kind {
            _ if rounds.end < tracer.schedule.rounds => {}
            BATCH_CAMERA => self.accumulator.submit(&self.film, pool, batch, stopwatch),
            _ => tracer.close(gpu, &bindings, batch, stopwatch),
        }
    }
}
