//! Schedules the passes, and restarts accumulation when something changes.

mod accumulation;
mod checkpoint;
mod criteria;
mod guiding;
mod identity;
mod pacing;
mod photons;
mod profile;
mod result;
mod run;
mod scheduler;
mod segments;
mod still;
mod view;

use std::time::Duration;

use web_time::Instant;

use accumulation::Submitted;
pub(crate) use accumulation::{Accumulation, Request};
pub use checkpoint::Checkpoint;
pub use criteria::StoppingCriteria;
use guiding::Training;
pub(crate) use identity::{note_glass, sees_through_glass};
use pacing::Pacer;
pub use profile::{Profile, RayProfile};
pub use result::RenderResult;
#[cfg(feature = "import-core")]
pub(crate) use scheduler::strips;
use segments::BLIND_IN_STILL;
pub(crate) use segments::BLIND_IN_VIEWPORT;
pub use still::ControlFlow;
#[cfg(any(test, feature = "import-core"))]
pub(crate) use still::thumbnail;

use crate::error::{Error, Result};
use crate::film::Weights;
use crate::gpu::{Gpu, Stopwatch};
use crate::image::Image;
use crate::layout::ShaderVariant;
use crate::pack::{Detail, Effort, PreparedScene};
use crate::postprocess::ImageRequest;
use crate::scene::{Camera, Revisions, Scene};
use crate::settings::{Denoise, MAX_SAMPLES, Settings};
use crate::trace::{Counters, Pool, SMALLEST_BATCH};
use crate::upload::{GpuScene, SceneStats};

/// A progressive path tracer. [`Renderer::render`] makes a finished image. To drive it
/// yourself, call [`Renderer::sync`] and [`Renderer::step`]; neither waits for the device. For a
/// picture that follows a moving camera, see [`Viewport`](crate::Viewport).
pub struct Renderer {
    gpu: Gpu,
    pub(crate) gpu_scene: GpuScene,
    pub(crate) pool: Pool,
    training: Option<Training>,
    pacer: Pacer,
    /// The id pass has costs of its own.
    id_pacer: Pacer,
    accumulation: Option<Accumulation>,
    weights: Option<Weights>,
    /// The last scene that was checksummed.
    contents: Option<(Revisions, u32)>,
    /// A revision of a scene's meshes, and the expected time of the stills that have been made of them.
    rendered: (u64, Duration),
    /// Tests change the variant through this.
    pub(crate) adjust: fn(&mut ShaderVariant),
}

impl Renderer {
    /// A renderer with nothing to render yet.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            gpu_scene: GpuScene::new(gpu, Detail::Everything)?,
            pool: Pool::new(gpu)?,
            training: None,
            pacer: Pacer::new(gpu.tuning().batch_time),
            id_pacer: Pacer::new(gpu.tuning().batch_time),
            accumulation: None,
            weights: None,
            contents: None,
            rendered: Default::default(),
            adjust: |_| {},
        })
    }

    /// Gives [`Denoise::Neural`] its network.
    pub fn set_weights(&mut self, weights: Option<Weights>) {
        self.weights = weights;
    }

    #[cfg(feature = "import-core")]
    pub(crate) fn has_weights(&self) -> bool {
        self.weights.is_some()
    }

    /// Starts afresh on another device, with the same weights.
    #[cfg(feature = "import-core")]
    pub(crate) fn move_to(&mut self, gpu: &Gpu) -> Result<()> {
        *self = Self { weights: self.weights.clone(), ..Self::new(gpu)? };
        Ok(())
    }

    /// Hands over the slow part of the next [`Renderer::sync`], done beforehand.
    pub fn set_prepared_scene(&mut self, prepared: PreparedScene) {
        (self.gpu_scene.built, self.accumulation) = (Some(prepared), None);
    }

    /// Another name for [`Renderer::set_prepared_scene`].
    pub fn offer(&mut self, built: PreparedScene) {
        self.set_prepared_scene(built);
    }

    /// The device that it renders on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Follows the scene, camera and settings. If any has changed, it uploads what it must and
    /// starts the image again.
    pub fn sync(&mut self, scene: &Scene, camera: &Camera, settings: &Settings) -> Result<()> {
        camera.validate()?;
        settings.validate()?;
        let mut previous = self.accumulation.take();
        let scene_changed = self.upload(scene, settings)?;
        self.accumulation = previous.take_if(|accumulation| {
            !scene_changed && accumulation.camera == *camera && accumulation.settings == *settings
        });
        if self.accumulation.is_none() {
            self.begin(scene, camera, settings, previous)?;
        }
        self.gpu.check()
    }

    /// Starts an image of the scene that has been uploaded.
    fn begin(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        previous: Option<Accumulation>,
    ) -> Result<()> {
        let accumulation = Accumulation::new(self, scene, camera, settings, previous)?;
        self.pacer.follow(accumulation.tracer.variant);
        self.accumulation.insert(accumulation).restart(&self.gpu, &self.pool);
        Ok(())
    }

    /// As [`Renderer::sync`], and starts the image again even if nothing has changed.
    pub(crate) fn restart(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
    ) -> Result<()> {
        self.sync(scene, camera, settings)?;
        let accumulation = self.accumulation.as_mut().ok_or_else(not_synced)?;
        if accumulation.mean_samples() > 0.0 {
            accumulation.restart(&self.gpu, &self.pool);
        }
        Ok(())
    }

    /// Returns whether the scene had changed.
    fn upload(&mut self, scene: &Scene, settings: &Settings) -> Result<bool> {
        let effort = match settings.pass.expected_time {
            _ if settings.uses_hardware() => Effort::Quick,
            // Many short renders repay a better tree too. A merged one would make their edits slow.
            Some(time) => Effort::for_render(scene, time)
                .max(Effort::for_render(scene, self.time_spent_on(scene)).min(Effort::Refined)),
            None => self.gpu_scene.effort_for_session(scene),
        };
        let has_changed = self.gpu_scene.sync(scene, effort, settings.uses_hardware())?;
        if settings.uses_hardware() {
            self.gpu_scene.accelerate(scene)?;
        }
        Ok(has_changed)
    }

    fn time_spent_on(&self, scene: &Scene) -> Duration {
        if self.rendered.0 == scene.revisions.meshes { self.rendered.1 } else { Duration::ZERO }
    }

    pub(crate) fn accumulation(&self) -> Result<&Accumulation> {
        self.accumulation.as_ref().ok_or_else(not_synced)
    }

    /// Stops sampling the pixels whose flag is 0.
    pub(crate) fn keep_sampling(&mut self, flags: &[u32]) -> Result<()> {
        let accumulation = self.accumulation.as_mut().ok_or_else(not_synced)?;
        accumulation.scheduler.narrow(|index| flags[index] != 0);
        Ok(())
    }

    /// Submits batches until they have about the paths requested, or one must report before it can
    /// go on. Returns the paths that it started.
    pub(crate) fn trace(&mut self, request: Request, stopwatch: &mut Stopwatch) -> Result<u32> {
        let mut started = 0;
        while started < request.paths {
            let rest = Request { paths: (request.paths - started).max(SMALLEST_BATCH), ..request };
            let Some(segment) = self.submit_next(rest, stopwatch)? else { break };
            started += if segment.is_first { segment.paths } else { 0 };
        }
        Ok(started)
    }

    fn submit_next(
        &mut self,
        request: Request,
        stopwatch: &mut Stopwatch,
    ) -> Result<Option<Submitted>> {
        let accumulation = self.accumulation.as_mut().ok_or_else(not_synced)?;
        accumulation.submit_next(&self.gpu, &mut self.pool, request, stopwatch)
    }

    /// Submits a short piece of work towards `samples` in every pixel, if the device has room for
    /// it. Returns whether any is still to be submitted.
    pub fn step(&mut self, samples: u32) -> Result<bool> {
        self.gpu.check()?;
        let (samples, start) = (samples.min(MAX_SAMPLES), Instant::now());
        if self.pacer.has_room() {
            let paths = self.pacer.paths_for(&self.accumulation()?.scheduler);
            let request = Request { samples, paths, blind_rounds: BLIND_IN_STILL };
            if let Some(segment) = self.submit_next(request, &mut Stopwatch::default())? {
                self.pacer.submitted(&self.gpu, segment, start);
            }
        }
        Ok(!self.accumulation()?.has_reached(samples))
    }

    /// Waits until a step would submit something.
    async fn room(&mut self) -> Result<()> {
        self.accumulation.as_mut().ok_or_else(not_synced)?.report().await?;
        self.pacer.room(&self.gpu).await
    }

    /// The samples a pixel that have been submitted, on average.
    pub fn samples(&self) -> f64 {
        self.accumulation.as_ref().map_or(0.0, Accumulation::mean_samples)
    }

    /// The image as it is once everything submitted has run.
    pub async fn read_image(&self, denoise: Denoise) -> Result<Image> {
        let accumulation @ Accumulation { film, settings, .. } = self.accumulation()?;
        accumulation.close_batch(&self.gpu, &self.pool);
        Counters::read(&self.gpu, &self.pool).await?;
        self.image_request(settings, denoise).image(film, settings.window()).await
    }

    /// Reads the counts so far, and adds the limits that paths have met to the scene's warnings.
    async fn read_counters(&mut self) -> Result<Counters> {
        let mut counters = Counters::read(&self.gpu, &self.pool).await?;
        if self.accumulation()?.starts_too_nested {
            counters.too_nested += counters.rays[0];
        }
        let known = &mut self.gpu_scene.stats.warnings;
        let new: Vec<_> = counters.warnings().filter(|warning| !known.contains(warning)).collect();
        known.extend(new);
        Ok(counters)
    }

    pub(crate) fn image_request(&self, settings: &Settings, denoise: Denoise) -> ImageRequest<'_> {
        ImageRequest {
            frame: settings.size,
            denoise,
            weights: self.weights.as_ref(),
            has_alpha: settings.transparent,
            has_catchers: self.gpu_scene.variant.has_catchers,
            has_layers: false,
            levels: None,
        }
    }

    /// What the scene takes on the device. After [`Renderer::render`], its warnings include the
    /// limits that paths have met since the scene last changed.
    pub fn scene_stats(&self) -> &SceneStats {
        &self.gpu_scene.stats
    }

    /// Bytes of device memory for paths and pixels, which come on top of the scene's.
    pub fn working_bytes(&self) -> u64 {
        self.pool.bytes() + self.accumulation.as_ref().map_or(0, Accumulation::bytes)
    }

    /// Starts an image. If any pass is new, it runs each once, since some drivers compile a pipeline
    /// only when it first runs. Returns the time spent compiling.
    async fn prepare(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
    ) -> Result<Duration> {
        camera.validate()?;
        settings.validate()?;
        let previous = self.accumulation.take();
        let is_first = previous.is_none();
        self.upload(scene, settings)?;
        let start = Instant::now();
        self.begin(scene, camera, settings, previous)?;
        if !is_first && self.gpu.uncompiled().is_empty() {
            return self.gpu.check().map(|()| Duration::ZERO);
        }
        self.gpu.compile().await?;
        let accumulation = self.accumulation.as_mut().ok_or_else(not_synced)?;
        accumulation.warm_up(&self.gpu, &mut self.pool)?;
        accumulation.restart(&self.gpu, &self.pool);
        Counters::read(&self.gpu, &self.pool).await?;
        Ok(start.elapsed())
    }
}

fn not_synced() -> Error {
    Error::Invalid("the renderer has no scene: call `sync` first".into())
}
