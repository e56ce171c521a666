//! A picture that follows a moving camera and a changing scene, within a time budget.

mod adaptive;
mod background;
mod blit;
mod budget;
mod display;
mod picture;
mod readbacks;
mod settings;

use std::sync::Arc;
use std::sync::OnceLock;
use std::time::Duration;

use glam::{DAffine3, DVec3};
use web_time::Instant;

use adaptive::Adaptive;
use blit::Blitter;
use budget::{Budget, Work, reduced};
use display::DisplayPipeline;
use picture::PictureLayout;
use readbacks::Readbacks;
pub use settings::{Channel, DisplaySettings};

use crate::error::{Error, Result, require};
use crate::film::{Film, History, Viewpoint};
use crate::gpu::{Gpu, Stopwatch};
use crate::image::Image;
use crate::pack::PreparedScene;
use crate::postprocess::{EdgeDrawing, PostProcess};
use crate::query::{Hit, Query, QueryPass, Ray};
use crate::region::Region;
use crate::renderer::{BLIND_IN_VIEWPORT, Renderer, Request};
use crate::scene::{Camera, Revisions, Scene};
use crate::settings::{Denoise, Edges, MAX_SAMPLES, PassParameters, Settings};
use crate::upload::SceneStats;

/// How long nothing must change before the full resolution is worth starting on.
const SETTLING_TIME: Duration = Duration::from_millis(150);

/// What a [`Viewport`] is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// Nothing, until [`Gpu::compile`] has run.
    Compiling,
    /// Following a change, perhaps at a lower resolution.
    Moving,
    /// Gathering samples.
    Refining,
    /// Nothing: it needs no more updates until something changes.
    Converged,
}

/// What is being rendered, as the caller asked for it.
struct Inputs {
    revisions: Revisions,
    camera: Camera,
    settings: Settings,
    noise: Option<f32>,
    instances: Arc<[DAffine3]>,
    changed: Instant,
}

/// An interactive picture in a texture. Call [`Viewport::update`] once a frame; it never waits for
/// the device.
pub struct Viewport {
    gpu: Gpu,
    renderer: Renderer,
    pipeline: DisplayPipeline,
    blitter: Blitter,
    budget: Budget,
    readbacks: Readbacks,
    /// Made only once passes are to be timed: on Metal, failing to make it loses the device.
    stopwatch: Option<Stopwatch>,
    inputs: Option<Inputs>,
    /// Held so that it is compiled with the rest, and a click never waits for that.
    picking: Option<QueryPass>,
    /// Made when it is first needed.
    query: OnceLock<QueryPass>,
    started: Instant,
    /// The time that the film has been worked on, up to the last update.
    sampling_time: Duration,
    last_update: Instant,
    adaptive: Option<Adaptive>,
    /// In stops, as of the last update.
    exposure: f32,
    /// The changes that the history has lasted through. Each has its own seed, since a history of equal
    /// samples adds nothing.
    moves: u32,
    /// Whether the film is small enough to get its first sample and be shown in one update.
    is_frame: bool,
    /// The samples that the film had when it was last post-processed, and last metered.
    processed: u32,
    metered: u32,
    activity: Activity,
}

impl Viewport {
    /// A viewport with nothing to show yet.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            renderer: Renderer::new(gpu)?,
            pipeline: DisplayPipeline::new(gpu)?,
            blitter: Blitter::default(),
            budget: Budget::new(gpu),
            readbacks: Readbacks::new(gpu)?,
            stopwatch: None,
            inputs: None,
            picking: None,
            query: OnceLock::new(),
            started: Instant::now(),
            sampling_time: Duration::ZERO,
            last_update: Instant::now(),
            adaptive: None,
            exposure: 0.0,
            moves: 0,
            is_frame: false,
            processed: 0,
            metered: 0,
            activity: Activity::Moving,
        })
    }

    /// Hands over a new scene's BVH and atlases, so that the next update need not build them.
    pub fn set_prepared_scene(&mut self, prepared: PreparedScene) {
        self.renderer.set_prepared_scene(prepared);
        (self.inputs, self.readbacks.exposure) = (None, None);
    }

    /// Another name for [`Viewport::set_prepared_scene`].
    pub fn offer(&mut self, built: PreparedScene) {
        self.set_prepared_scene(built);
    }

    /// Follows the scene, camera and settings, and submits about one budget's worth of work unless
    /// the device is still busy with the last. While it answers [`Activity::Compiling`], it waits
    /// for you to run [`Gpu::compile`].
    ///
    /// With `Settings::transparent` the picture has alpha. With `Settings::region` only those pixels
    /// are rendered, and the rest are transparent.
    pub fn update(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        display: &DisplaySettings,
    ) -> Result<Activity> {
        let since = std::mem::replace(&mut self.last_update, Instant::now()).elapsed();
        if matches!(self.activity, Activity::Moving | Activity::Refining) {
            self.sampling_time += since;
        }
        let is_free = self.is_free(display)?;
        self.readbacks.collect(self.activity == Activity::Moving)?;
        if !is_free {
            return Ok(self.activity);
        }
        let is_moving = self.follow(scene, camera, settings, display)?;
        let weights = display.weights.as_ref().filter(|_| display.denoise == Denoise::Neural);
        if self.pipeline.processor.set_weights(weights)? {
            self.processed = 0;
        }
        self.pipeline.set_background(display.background.as_ref())?;
        self.activity = match self.gpu.uncompiled().is_empty() {
            false => Activity::Compiling,
            true => match (self.work(display, is_moving)?, is_moving) {
                (_, true) => Activity::Moving,
                (true, false) => Activity::Refining,
                (false, false) => Activity::Converged,
            },
        };
        Ok(self.activity)
    }

    /// Whether an update would go ahead, rather than leave the device to finish the last.
    pub(crate) fn is_free(&mut self, display: &DisplaySettings) -> Result<bool> {
        self.gpu.check()?;
        Ok(self.inputs.is_none() || self.budget.is_free(display.budget))
    }

    /// Starts a new film if anything has changed, or the full resolution is due. Returns whether
    /// the last change was only just now.
    fn follow(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        display: &DisplaySettings,
    ) -> Result<bool> {
        settings.validate()?;
        let noise = display.noise;
        require!(noise.is_none_or(|noise| noise > 0.0), "the noise must be above 0");
        let (now, side) = (scene.revisions, self.gpu.device.limits().max_texture_dimension_2d);
        let capacity = Film::capacity(&self.gpu).min(History::capacity(&self.gpu));
        let full_size = reduced(settings.size.map(|length| length.min(side)), capacity);
        let is_same = |old: &mut Inputs| {
            (old.revisions, &old.camera, &old.settings, old.noise) == (now, camera, settings, noise)
        };
        if let Some(same) = self.inputs.take_if(is_same) {
            let is_moving = same.changed.elapsed() < SETTLING_TIME || self.is_frame;
            if !is_moving && self.renderer.accumulation()?.settings.size != full_size {
                self.start_film(scene, &same, full_size, display.temporal)?;
            }
            self.inputs = Some(same);
            return Ok(is_moving);
        }

        let before = self.inputs.take();
        let only_moved = |before: &Inputs| {
            Revisions { instances: now.instances, ..before.revisions } == now
                && Settings { size: settings.size, ..before.settings.clone() } == *settings
        };
        let remembers = display.temporal && before.as_ref().is_some_and(only_moved);
        self.moves = if remembers { self.moves.wrapping_add(1) } else { 0 };
        let instances = match before.filter(|before| before.revisions.instances == now.instances) {
            Some(before) => before.instances,
            None => scene.instance_transforms().collect(),
        };
        let (camera, settings, changed) = (camera.clone(), settings.clone(), Instant::now());
        let inputs = Inputs { revisions: now, camera, settings, noise, instances, changed };
        // Only the region's pixels take time.
        let saving = Region::whole(inputs.settings.size).area() / inputs.settings.window().area();
        let affordable = u64::from(self.budget.allowance(Work::Frame, display.budget));
        self.is_frame = true;
        self.start_film(scene, &inputs, reduced(full_size, affordable * saving as u64), remembers)?;
        self.inputs = Some(inputs);
        Ok(true)
    }

    /// `size` is that of the whole picture.
    fn start_film(
        &mut self,
        scene: &Scene,
        inputs: &Inputs,
        size: [u32; 2],
        remembers: bool,
    ) -> Result<()> {
        let Inputs { camera, settings, noise, instances, .. } = inputs;
        self.pipeline.abandon();
        self.pipeline.processor.set_alpha(settings.transparent)?;
        // Whether a smaller film comes first depends on the device's speed, so it must not change the
        // seed of the full one.
        let is_reduced = size != settings.size;
        let settings = Settings {
            size,
            seed: settings.seed.wrapping_add(self.moves) ^ (u32::from(is_reduced) << 31),
            guides: true,
            region: settings.region.map(|region| region.scaled(settings.size, size)),
            pass: PassParameters {
                keeps_matte: noise.is_some(),
                is_interactive: true,
                is_frame: self.is_frame,
                ..settings.pass
            },
            ..settings.clone()
        };
        self.renderer.restart(scene, camera, &settings)?;
        (self.started, self.sampling_time) = (Instant::now(), Duration::ZERO);
        (self.processed, self.metered) = (0, 0);
        let before = self.adaptive.take();
        self.adaptive = noise.map(|threshold| Adaptive::new(&self.gpu, threshold, before));

        let gpu_scene = &self.renderer.gpu_scene;
        if self.picking.as_ref().is_none_or(|picking| picking.variant != gpu_scene.variant) {
            self.picking = Some(QueryPass::for_picking(&self.gpu, gpu_scene.variant));
            self.query = OnceLock::new();
        }
        let view = self.renderer.accumulation()?.view;
        let (earlier, scale) =
            (self.pipeline.edges.take(), size[1] as f32 / inputs.settings.size[1] as f32);
        if let Some(edges) = settings.edges {
            let edges = Edges { width: edges.width * scale, ..edges };
            self.pipeline.edges =
                Some(EdgeDrawing::new(&self.gpu, gpu_scene, &view, edges, true, earlier)?);
        }
        let unit = DVec3::splat(
            gpu_scene.built.as_ref().map_or(1.0, |built| built.top.space.scale.recip()),
        );
        let viewpoint = Viewpoint {
            frame: size,
            window: settings.window(),
            centre: glam::Vec2::new(view.centre_x, view.centre_y),
            column_angle: view.column_angle,
            pixel_size: view.pixel_size,
            orthographic: view.orthographic,
            camera: DAffine3::from_scale_rotation_translation(
                unit,
                camera.as_rendered().orientation,
                camera.position,
            ),
            instances: instances.clone(),
        };
        self.pipeline.history.begin(viewpoint, remembers)
    }

    /// Submits one update's work. Returns whether there was any, or an answer is still to come.
    fn work(&mut self, display: &DisplaySettings, is_moving: bool) -> Result<bool> {
        let start = Instant::now();
        let is_timed = display.times_passes && !self.readbacks.is_timing();
        if is_timed && self.stopwatch.is_none() {
            self.stopwatch = Stopwatch::new(&self.gpu);
        }
        let untimed = &mut Stopwatch::default();
        let stopwatch = self.stopwatch.as_mut().filter(|_| is_timed).unwrap_or(untimed);
        let allowance = |work| self.budget.allowance(work, display.budget);

        let whole_frame = Request { samples: 1, paths: u32::MAX, blind_rounds: u32::MAX };
        let is_frame = std::mem::take(&mut self.is_frame);
        if is_frame {
            self.renderer.trace(whole_frame, stopwatch)?;
        }
        let accumulation = self.renderer.accumulation()?;
        let samples = accumulation.complete_samples();
        let is_late = display.time.is_some_and(|time| self.sampling_time >= time);
        let target = match display.samples.clamp(1, MAX_SAMPLES) {
            // Adaptive sampling can leave no pixel to sample.
            most if is_late || accumulation.has_reached(most) => samples.clamp(1, most),
            most => most,
        };
        self.exposure = display.exposure.or(self.readbacks.exposure).unwrap_or(0.0);
        let parameters = display.parameters(
            self.exposure,
            self.readbacks.illuminant,
            accumulation.view.focus_distance,
        );
        let enough = target.min(self.gpu.tuning().neural_samples);
        let is_ready = !is_moving && samples >= enough && self.pipeline.processor.has_network();
        let gain = self.readbacks.network_gain.filter(|_| is_ready);
        let (denoise, growth) = match display.denoise {
            Denoise::Neural if gain.is_some() => (Denoise::Neural, self.processed),
            Denoise::Neural => (Denoise::Filter, self.processed / 5),
            other => (other, self.processed / 5),
        };
        // Each post-process waits for a share more samples, so they take ever less of the time.
        let is_due = samples > self.processed + growth
            || (samples >= target && samples > self.processed)
            || self.pipeline.denoiser().is_some_and(|used| used != denoise);
        if is_due && !self.pipeline.has_work(parameters) {
            let has_catchers = accumulation.tracer.variant.has_catchers;
            let process = PostProcess { denoise, network_gain: gain.unwrap_or(1.0), has_catchers };
            let settings = &accumulation.settings;
            let layout = PictureLayout { frame: settings.size, window: settings.window() };
            self.pipeline.start(&accumulation.film, layout, process)?;
            self.processed = samples;
        }
        // A quick device may have all its samples before the picture counts as still.
        let is_behind = self.readbacks.is_adapting && !is_moving && self.processed > 0;
        if (self.metered != self.processed || is_behind) && !self.readbacks.is_metering() {
            self.readbacks.meter(&accumulation.film.view, &self.renderer.pool, self.started);
            self.metered = self.processed;
        }

        let next_test = self.adaptive.as_ref().map_or(u32::MAX, |adaptive| adaptive.next_test());
        let edges = self.pipeline.edges.as_mut().filter(|edges| !edges.is_done());
        let (work, amount) = if is_frame {
            edges.into_iter().for_each(|edges| edges.finish(stopwatch));
            self.pipeline.advance(u32::MAX, parameters, stopwatch);
            (Work::Frame, accumulation.settings.window().area() as u32)
        } else if let Some(edges) = edges {
            (Work::Tracing, edges.advance(allowance(Work::Tracing), stopwatch))
        } else if self.pipeline.has_work(parameters) {
            let pixels = allowance(Work::PostProcessing);
            (Work::PostProcessing, self.pipeline.advance(pixels, parameters, stopwatch))
        } else if samples >= target {
            return Ok(self.readbacks.is_metering() || self.readbacks.is_timing());
        } else if let Some(adaptive) = self.adaptive.as_mut().filter(|_| samples >= next_test) {
            adaptive
                .drop_clean_pixels(&mut self.renderer, self.readbacks.exposure.unwrap_or(0.0))?;
            return Ok(true);
        } else {
            // Even with no budget, a time limit must be looked at now and then.
            let next_look = display.time.map_or(u32::MAX, |_| samples + samples / 4 + 1);
            let (samples, paths) = (target.min(next_test).min(next_look), allowance(Work::Tracing));
            let request = Request { samples, paths, blind_rounds: BLIND_IN_VIEWPORT };
            (Work::Tracing, self.renderer.trace(request, stopwatch)?)
        };
        if stopwatch.is_running() {
            self.readbacks.time(stopwatch);
        }
        self.budget.submitted(&self.gpu, work, amount, start);
        Ok(true)
    }

    /// The picture, as sRGB bytes in an `Rgba8Unorm` texture, premultiplied by alpha. While moving
    /// it may be smaller than was asked for, and is then to be stretched.
    pub fn output_view(&self) -> Option<&wgpu::TextureView> {
        self.pipeline.picture.as_ref().map(|picture| &picture.srgb)
    }

    /// The same picture as radiance in an `Rgba16Float` texture, with no exposure or tone curve, for
    /// your own post-processing. It is premultiplied by alpha, and clamped to 65,504.
    pub fn linear_view(&self) -> Option<&wgpu::TextureView> {
        self.pipeline.picture.as_ref().map(|picture| &picture.linear)
    }

    /// Records a render pass that stretches the picture over a texture of yours, such as a window's.
    /// That needs the `RENDER_ATTACHMENT` usage. An sRGB or float format gets linear values, and
    /// any other sRGB bytes. Before there is a picture, the texture is left as it is.
    pub fn draw(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
    ) -> Result<()> {
        let shown = self.output_view().cloned();
        self.blitter.draw(&self.gpu, encoder, shown.as_ref(), target)
    }

    /// The radiance behind the picture, at the texture's resolution, with any alpha and the
    /// metered exposure. It fails only while [`Viewport::output_view`]
    /// is `None`, or if the device does.
    pub fn read_image(&self) -> impl Future<Output = Result<Image>> + use<> {
        let reading = self.pipeline.picture.as_ref().map(|picture| picture.read(&self.gpu));
        let (stops, illuminant) = (self.auto_exposure(), self.readbacks.illuminant);
        async move {
            let reading =
                reading.ok_or(Error::Invalid("the viewport has no picture yet".into()))?;
            Ok(Image { stops, illuminant, ..reading.await? })
        }
    }

    /// The nearest hit of a ray in the scene as it was last updated.
    pub fn closest_hit(&self, ray: Ray) -> impl Future<Output = Result<Hit>> + use<> {
        let pass = self.picking.as_ref().map(|picking| {
            self.query.get_or_init(|| QueryPass::new(&self.gpu, picking.variant, Query::Closest))
        });
        self.cast(pass.cloned(), ray)
    }

    /// As [`Viewport::closest_hit`], but of the surfaces that the camera sees, apart from alpha. It
    /// passes through fog and hidden back faces, and of coincident faces finds the one in the picture.
    pub fn pick(
        &self,
        origin: DVec3,
        direction: DVec3,
    ) -> impl Future<Output = Result<Hit>> + use<> {
        let origin = origin - self.renderer.gpu_scene.render_origin();
        self.cast(self.picking.clone(), Ray::new(origin.as_vec3(), direction.as_vec3()))
    }

    fn cast(&self, pass: Option<QueryPass>, ray: Ray) -> impl Future<Output = Result<Hit>> + use<> {
        let scene =
            self.renderer.accumulation().map(|_| self.renderer.gpu_scene.query_bind_group());
        async move {
            let pass = pass.ok_or(Error::Invalid("the viewport has no scene yet".into()))?;
            Ok(pass.answer(&scene?, &[ray]).await?[0])
        }
    }

    /// The renderer, which has the scene already, for making a still. The picture then starts again.
    pub fn renderer(&mut self) -> &mut Renderer {
        self.inputs = None;
        &mut self.renderer
    }

    /// The samples a pixel so far, on average.
    pub fn samples(&self) -> f64 {
        self.renderer.samples()
    }

    /// The exposure, in stops, that the meter has chosen.
    pub fn auto_exposure(&self) -> f32 {
        self.readbacks.exposure.unwrap_or(0.0)
    }

    /// As [`Viewport::auto_exposure`], once the meter has seen a picture.
    #[cfg(feature = "viewer")]
    pub(crate) fn metered_exposure(&self) -> Option<f32> {
        self.readbacks.exposure
    }

    /// The exposure, in stops, that the picture is shown with: the one asked for, or else the meter's.
    pub fn exposure(&self) -> f32 {
        self.exposure
    }

    /// Since the picture last started again.
    pub fn rays_per_second(&self) -> f64 {
        self.readbacks.rays_per_second
    }

    /// The device's time in each pass of one update, if one has been timed since the last call.
    pub fn take_pass_times(&mut self) -> Option<Vec<(&'static str, Duration)>> {
        self.readbacks.pass_times.take()
    }

    /// What the scene takes on the device.
    pub fn scene_stats(&self) -> &SceneStats {
        self.renderer.scene_stats()
    }

    /// Bytes of device memory for paths and pixels, which come on top of the scene's.
    pub fn working_bytes(&self) -> u64 {
        self.renderer.working_bytes() + self.pipeline.bytes()
    }
}
