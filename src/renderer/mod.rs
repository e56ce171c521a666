//! Schedules the passes, and restarts accumulation when something changes.

mod pacing;
mod profile;
mod settings;
mod still;
mod view;

use std::ops::Range;
use std::time::Duration;

use glam::Vec4;
use web_time::Instant;

use pacing::{Pacer, Sweep};
pub use profile::{Profile, RayProfile};
pub use settings::{Denoise, PixelFilter, Settings};
pub use still::{Goal, Still};

use crate::error::{Error, Result};
use crate::film::Film;
use crate::gpu::Gpu;
use crate::image::Image;
use crate::layout::{Batch, Variant};
use crate::pack::media_around;
use crate::scene::{Camera, Scene};
use crate::trace::{self, Pass, Pool, Step, Tally, Tracer};
use crate::upload::{Detail, Resident, SceneStats};

/// Deep paths are split over several submissions, so that none grows long.
const STEPS_PER_SUBMISSION: usize = 48;

/// A progressive path tracer. [`Renderer::render`] makes a finished image. For an interactive
/// one, call [`Renderer::sync`] and [`Renderer::step`] every frame; neither waits for the device.
pub struct Renderer {
    gpu: Gpu,
    resident: Resident,
    pool: Pool,
    pacer: Pacer,
    job: Option<Job>,
    /// Tests change the variant through this.
    pub(crate) adjust: fn(&mut Variant),
}

/// One accumulation, and what it was started with.
struct Job {
    camera: Camera,
    settings: Settings,
    variant: Variant,
    tracer: Tracer,
    film: Film,
    scene_group: wgpu::BindGroup,
    view: Batch,
    steps: Vec<Step>,
    sweep: Sweep,
}

impl Renderer {
    /// A renderer with nothing to render yet.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        // A CPU wants the pool in its cache; a GPU wants late bounces to fill it still.
        Self::with_pool(gpu, if gpu.is_software() { 1 << 15 } else { 1 << 21 })
    }

    pub(crate) fn with_pool(gpu: &Gpu, paths: u32) -> Result<Self> {
        let pool = Pool::new(gpu, paths)?;
        let resident = Resident::new(gpu, Detail::Everything)?;
        let pacer = Pacer::new(pool.capacity);
        Ok(Self { gpu: gpu.clone(), resident, pool, pacer, job: None, adjust: |_| {} })
    }

    /// Follows the scene, camera and settings. If any has changed, it uploads what it must,
    /// compiles what the scene newly needs, and starts the image again.
    pub fn sync(&mut self, scene: &Scene, camera: &Camera, settings: &Settings) -> Result<()> {
        camera.validate()?;
        settings.validate()?;
        let previous = self.job.take();
        let scene_changed = self.resident.sync(scene)?;
        let unchanged =
            |job: &Job| !scene_changed && job.camera == *camera && job.settings == *settings;
        if previous.as_ref().is_some_and(unchanged) {
            self.job = previous;
            return Ok(());
        }

        let mut variant = Variant {
            keeps_guides: settings.guides,
            samples_lights: true,
            samples_bsdfs: true,
            ..self.resident.variant
        };
        (self.adjust)(&mut variant);
        let size = [settings.size[0], settings.rows().len() as u32];
        let (tracer, film) = previous.map(|job| ((job.variant, job.tracer), job.film)).unzip();
        let film = film.filter(|film| film.size == size && film.keeps_guides() == settings.guides);
        let film =
            film.map_or_else(|| Film::new(&self.gpu, &self.pool, size, settings.guides), Ok)?;
        let tracer = match tracer {
            Some((compiled_for, tracer)) if compiled_for == variant => tracer,
            _ => {
                self.pacer.forget();
                Tracer::new(&self.gpu, &self.pool, &self.resident.layout, &variant)?
            }
        };
        let packed = self.resident.packed.as_ref().ok_or_else(not_synced)?;
        let media = media_around(scene, &packed.materials, camera.position);
        self.job = Some(Job {
            camera: camera.clone(),
            settings: settings.clone(),
            variant,
            tracer,
            film,
            scene_group: self.resident.bind_group(),
            view: Batch {
                capacity: self.pool.capacity,
                ..view::batch_for(camera, settings, &packed.top.space, media)
            },
            steps: trace::schedule(settings.max_bounces, &variant),
            sweep: Sweep::default(),
        });
        self.restart()
    }

    fn restart(&mut self) -> Result<()> {
        let job = self.job.as_mut().ok_or_else(not_synced)?;
        job.sweep = Sweep::over(job.film.size[0] * job.film.size[1]);
        self.gpu.submit(|encoder| {
            job.film.clear(encoder);
            Tally::clear(encoder, &self.pool);
        });
        self.gpu.check()
    }

    /// Submits one short batch towards `samples` in every pixel, if the device has room for it.
    /// Returns whether any are still to be submitted.
    pub fn step(&mut self, samples: u32) -> Result<bool> {
        self.gpu.check()?;
        let job = self.job.as_mut().ok_or_else(not_synced)?;
        let goal = samples.min(settings::MAX_SAMPLES);
        if self.pacer.has_room()
            && let Some((pixels, samples)) = job.sweep.next(goal, self.pacer.batch_paths)
        {
            let paths = (pixels.len() * samples.len()) as u32;
            let submission = job.submit(&self.gpu, &self.pool, pixels, samples);
            self.pacer.submitted(&self.gpu, submission, paths);
        }
        Ok(job.sweep.complete_samples() < goal)
    }

    /// The samples a pixel that have been submitted, on average.
    pub fn samples(&self) -> f64 {
        self.job.as_ref().map_or(0.0, |job| job.sweep.mean_samples())
    }

    /// The image as it is once everything submitted has run.
    pub async fn read_image(&self, denoise: Denoise) -> Result<Image> {
        let film = &self.job.as_ref().ok_or_else(not_synced)?.film;
        let plane = match denoise {
            Denoise::Off => film.radiance().clone(),
            Denoise::Filter => film.denoised()?,
        };
        let pixels: Vec<Vec4> = self.gpu.read(&plane, 0..plane.size()).await?;
        Tally::read(&self.gpu, &self.pool).await?;
        let pixels = pixels.into_iter().map(Vec4::truncate).collect();
        Ok(Image { size: film.size, pixels, meter: film.meter().await? })
    }

    /// What the scene takes on the device.
    pub fn scene_stats(&self) -> &SceneStats {
        &self.resident.stats
    }

    /// Bytes of device memory for paths and pixels, which come on top of the scene's.
    pub fn working_bytes(&self) -> u64 {
        self.pool.bytes() + self.job.as_ref().map_or(0, |job| job.film.bytes())
    }

    /// Syncs and runs every pass once, since some drivers compile a pipeline only when it first
    /// runs. Returns the time spent compiling.
    async fn prepare(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
    ) -> Result<Duration> {
        camera.validate()?;
        if self.resident.sync(scene)? {
            self.job = None;
        }
        let start = Instant::now();
        self.sync(scene, camera, settings)?;
        self.job.as_ref().ok_or_else(not_synced)?.submit(&self.gpu, &self.pool, 0..1, 0..1);
        self.restart()?;
        Tally::read(&self.gpu, &self.pool).await?;
        Ok(start.elapsed())
    }
}

impl Job {
    fn batch(&self, pixels: Range<u32>, samples: Range<u32>) -> Batch {
        Batch {
            first_pixel: pixels.start,
            pixel_count: pixels.len() as u32,
            first_sample: samples.start,
            sample_count: samples.len() as u32,
            ..self.view
        }
    }

    fn submit(
        &self,
        gpu: &Gpu,
        pool: &Pool,
        pixels: Range<u32>,
        samples: Range<u32>,
    ) -> wgpu::SubmissionIndex {
        let batch = self.batch(pixels, samples);
        gpu.write(&pool.batch, 0, &[batch]);
        let submissions = self.steps.chunks(STEPS_PER_SUBMISSION).map(|steps| {
            gpu.submit(|encoder| {
                self.record(
                    &mut encoder.begin_compute_pass(&Default::default()),
                    pool,
                    &batch,
                    steps,
                )
            })
        });
        submissions.reduce(|_, later| later).expect("a schedule is never empty")
    }

    fn record(&self, pass: &mut wgpu::ComputePass, pool: &Pool, batch: &Batch, steps: &[Step]) {
        pass.set_bind_group(0, &self.scene_group, &[]);
        for &step in steps {
            match step.0 {
                Pass::Accumulate => self.film.accumulate(pass, batch),
                _ => self.tracer.record(pass, pool, batch, step),
            }
        }
    }
}

fn not_synced() -> Error {
    Error::Invalid("the renderer has no scene: call `sync` first".into())
}
