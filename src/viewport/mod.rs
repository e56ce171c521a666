//! A picture that follows a moving camera and a changing scene, within a time budget.

mod budget;
mod darkroom;
mod look;
mod picture;
mod projector;
mod readings;

use std::sync::Arc;
use std::time::Duration;

use glam::{DAffine3, DVec3};
use web_time::Instant;

use budget::{Budget, Work, reduced};
use darkroom::Darkroom;
pub use look::{Channel, Look};
use projector::Projector;
use readings::Readings;

use crate::error::{Error, Result};
use crate::film::{Film, History, Viewpoint};
use crate::gpu::{Gpu, Stopwatch};
use crate::image::Image;
use crate::pack::Prebuilt;
use crate::query::{Hit, Query, QueryPass, Ray};
use crate::renderer::{BLIND_IN_VIEWPORT, Renderer, Request};
use crate::scene::{Camera, Revisions, Scene};
use crate::settings::{Denoise, MAX_SAMPLES, Settings};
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
struct Subject {
    revisions: Revisions,
    camera: Camera,
    settings: Settings,
    instances: Arc<[DAffine3]>,
    changed: Instant,
}

/// An interactive picture in a texture. Call [`Viewport::update`] once a frame; it never waits for
/// the device.
pub struct Viewport {
    gpu: Gpu,
    renderer: Renderer,
    darkroom: Darkroom,
    projector: Projector,
    budget: Budget,
    readings: Readings,
    /// Made only once passes are to be timed: on Metal, failing to make it loses the device.
    stopwatch: Option<Stopwatch>,
    subject: Option<Subject>,
    /// Held so that it is compiled with the rest, and a click never waits for that.
    query: Option<QueryPass>,
    started: Instant,
    /// The films so far. Each has its own seed, since a history of equal samples adds nothing.
    films: u32,
    /// Whether the film is small enough to get its first sample and be shown in one update.
    is_frame: bool,
    /// The samples that the film had when it was last developed, and last metered.
    developed: u32,
    metered: u32,
    activity: Activity,
}

impl Viewport {
    /// A viewport with nothing to show yet.
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            gpu: gpu.clone(),
            renderer: Renderer::new(gpu)?,
            darkroom: Darkroom::new(gpu)?,
            projector: Projector::default(),
            budget: Budget::new(gpu),
            readings: Readings::new(gpu)?,
            stopwatch: None,
            subject: None,
            query: None,
            started: Instant::now(),
            films: 0,
            is_frame: false,
            developed: 0,
            metered: 0,
            activity: Activity::Moving,
        })
    }

    /// Hands over a new scene's BVH and atlases, so that the next update need not build them.
    pub fn offer(&mut self, built: Prebuilt) {
        self.renderer.offer(built);
        (self.subject, self.readings.exposure) = (None, None);
    }

    /// Follows the scene, camera and settings, and submits about one budget's worth of work unless
    /// the device is still busy with the last. While it answers [`Activity::Compiling`], it waits
    /// for you to run [`Gpu::compile`].
    pub fn update(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        look: &Look,
    ) -> Result<Activity> {
        let is_free = self.is_free(look)?;
        self.readings.collect(self.activity == Activity::Moving)?;
        if !is_free {
            return Ok(self.activity);
        }
        let is_moving = self.follow(scene, camera, settings, look)?;
        let weights = look.weights.as_ref().filter(|_| look.denoise == Denoise::Neural);
        if self.darkroom.use_weights(weights)? {
            self.developed = 0;
        }
        self.activity = match self.gpu.uncompiled().is_empty() {
            false => Activity::Compiling,
            true => match (self.work(look, is_moving)?, is_moving) {
                (_, true) => Activity::Moving,
                (true, false) => Activity::Refining,
                (false, false) => Activity::Converged,
            },
        };
        Ok(self.activity)
    }

    /// Whether an update would go ahead, rather than leave the device to finish the last.
    pub(crate) fn is_free(&mut self, look: &Look) -> Result<bool> {
        self.gpu.check()?;
        Ok(self.subject.is_none() || self.budget.is_free(look.budget))
    }

    /// Starts a new film if anything has changed, or the full resolution is due. Returns whether
    /// the last change was only just now.
    fn follow(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        look: &Look,
    ) -> Result<bool> {
        settings.validate()?;
        let (now, side) = (scene.revisions, self.gpu.device.limits().max_texture_dimension_2d);
        let capacity = Film::capacity(&self.gpu).min(History::capacity(&self.gpu));
        let full_size = reduced(settings.size.map(|length| length.min(side)), capacity);
        let before = self.subject.take();
        let (subject, size, remembers) = match before {
            Some(same)
                if (same.revisions, &same.camera, &same.settings) == (now, camera, settings) =>
            {
                let is_moving = same.changed.elapsed() < SETTLING_TIME || self.is_frame;
                if is_moving || self.renderer.job()?.film.size == full_size {
                    self.subject = Some(same);
                    return Ok(is_moving);
                }
                (same, full_size, true)
            }
            before => {
                let only_moved = |before: &Subject| {
                    Revisions { instances: now.instances, ..before.revisions } == now
                        && Settings { size: settings.size, ..before.settings.clone() } == *settings
                };
                let remembers = before.as_ref().is_some_and(only_moved);
                let instances =
                    match before.filter(|before| before.revisions.instances == now.instances) {
                        Some(before) => before.instances,
                        None => scene.instances().map(|(_, instance)| instance.transform).collect(),
                    };
                let (camera, settings) = (camera.clone(), settings.clone());
                self.is_frame = true;
                let size =
                    reduced(full_size, self.budget.allowance(Work::Frame, look.budget).into());
                (
                    Subject {
                        revisions: now,
                        camera,
                        settings,
                        instances,
                        changed: Instant::now(),
                    },
                    size,
                    remembers,
                )
            }
        };
        self.start_film(scene, &subject, size, remembers && look.temporal)?;
        self.subject = Some(subject);
        Ok(self.is_frame)
    }

    fn start_film(
        &mut self,
        scene: &Scene,
        subject: &Subject,
        size: [u32; 2],
        remembers: bool,
    ) -> Result<()> {
        let Subject { camera, settings, instances, .. } = subject;
        self.darkroom.abandon();
        self.films = if remembers { self.films.wrapping_add(1) } else { 0 };
        let seed = settings.seed.wrapping_add(self.films);
        self.renderer.sync(
            scene,
            camera,
            &Settings {
                size,
                seed,
                guides: true,
                transparent: false,
                region: None,
                ..settings.clone()
            },
        )?;
        (self.started, self.developed, self.metered) = (Instant::now(), 0, 0);

        let resident = &self.renderer.resident;
        if self.query.as_ref().is_none_or(|query| query.variant != resident.variant) {
            self.query = Some(QueryPass::new(&self.gpu, resident.variant, Query::Closest));
        }
        let view = self.renderer.job()?.view;
        let unit = DVec3::splat(
            resident.built.as_ref().map_or(1.0, |built| built.top.space.scale.recip()),
        );
        let viewpoint = Viewpoint {
            size,
            pixel_size: view.pixel_size,
            orthographic: view.orthographic,
            camera: DAffine3::from_scale_rotation_translation(
                unit,
                camera.orientation,
                camera.position,
            ),
            instances: instances.clone(),
        };
        self.darkroom.history.begin(viewpoint, remembers)
    }

    /// Submits one update's work. Returns whether there was any, or an answer is still to come.
    fn work(&mut self, look: &Look, is_moving: bool) -> Result<bool> {
        let (start, goal) = (Instant::now(), look.samples.clamp(1, MAX_SAMPLES));
        let is_timed = look.times_passes && !self.readings.is_timing();
        if is_timed && self.stopwatch.is_none() {
            self.stopwatch = Stopwatch::new(&self.gpu);
        }
        let untimed = &mut Stopwatch::default();
        let stopwatch = self.stopwatch.as_mut().filter(|_| is_timed).unwrap_or(untimed);
        let allowance = |work| self.budget.allowance(work, look.budget);

        let whole_frame = Request { samples: 1, paths: u32::MAX, blind_rounds: u32::MAX };
        let frame = std::mem::take(&mut self.is_frame)
            .then(|| self.renderer.trace(whole_frame, stopwatch))
            .transpose()?;
        let job = self.renderer.job()?;
        let samples = job.complete_samples();
        let display =
            look.display_job(self.readings.exposure.unwrap_or(0.0), job.view.focus_distance);
        let enough = goal.min(self.gpu.tuning().neural_samples);
        let is_ready = !is_moving && samples >= enough && self.darkroom.network.is_some();
        let gain = self.readings.network_gain.filter(|_| is_ready);
        let (denoise, growth) = match look.denoise {
            Denoise::Neural if gain.is_some() => (Denoise::Neural, self.developed),
            Denoise::Neural => (Denoise::Filter, self.developed / 5),
            other => (other, self.developed / 5),
        };
        // Each development shows more samples by a share, so that they take ever less of the time.
        let is_due = samples > self.developed + growth
            || (samples >= goal && samples > self.developed)
            || self.darkroom.print.as_ref().is_some_and(|print| print.denoise != denoise);
        if is_due && !self.darkroom.has_work(display) {
            self.darkroom.develop(&job.film.view, denoise, gain.unwrap_or(1.0))?;
            self.developed = samples;
        }
        if self.metered != self.developed && !self.readings.is_metering() {
            self.readings.meter(&job.film.view, &self.renderer.pool, self.started);
            self.metered = self.developed;
        }

        let (work, amount) = if let Some(pixels) = frame {
            self.darkroom.advance(u32::MAX, display, stopwatch);
            (Work::Frame, pixels)
        } else if self.darkroom.has_work(display) {
            (
                Work::Developing,
                self.darkroom.advance(allowance(Work::Developing), display, stopwatch),
            )
        } else if samples < goal {
            let paths = allowance(Work::Tracing);
            let request = Request { samples: goal, paths, blind_rounds: BLIND_IN_VIEWPORT };
            (Work::Tracing, self.renderer.trace(request, stopwatch)?)
        } else {
            return Ok(self.readings.is_metering() || self.readings.is_timing());
        };
        if stopwatch.is_running() {
            self.readings.time(stopwatch);
        }
        self.budget.submitted(&self.gpu, work, amount, start);
        Ok(true)
    }

    /// The picture, as sRGB bytes in an `Rgba8Unorm` texture. While moving it may be smaller than
    /// was asked for, and is then to be stretched.
    pub fn output_view(&self) -> Option<&wgpu::TextureView> {
        self.darkroom.picture.as_ref().map(|picture| &picture.texture)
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
        self.projector.draw(&self.gpu, encoder, shown.as_ref(), target)
    }

    /// The radiance behind the picture, at the texture's size. It fails only while
    /// [`Viewport::output_view`] is `None`, or if the device does.
    pub fn read_image(&self) -> impl Future<Output = Result<Image>> + use<> {
        let reading = self.darkroom.picture.as_ref().map(|picture| picture.read(&self.gpu));
        async move { reading.ok_or(Error::Invalid("the viewport has no picture yet".into()))?.await }
    }

    /// The nearest hit of a ray in the scene as it was last updated.
    pub fn closest_hit(&self, ray: Ray) -> impl Future<Output = Result<Hit>> + use<> {
        let scene = self.renderer.job().map(|job| job.scene_group.clone());
        let pass = self.query.clone();
        async move {
            let pass = pass.ok_or(Error::Invalid("the viewport has no scene yet".into()))?;
            Ok(pass.answer(&scene?, &[ray]).await?[0])
        }
    }

    /// The renderer, which has the scene already, for making a still. The picture then starts again.
    pub fn renderer(&mut self) -> &mut Renderer {
        self.subject = None;
        &mut self.renderer
    }

    /// The samples a pixel so far, on average.
    pub fn samples(&self) -> f64 {
        self.renderer.samples()
    }

    /// The exposure, in stops, that the meter has chosen.
    pub fn auto_exposure(&self) -> f32 {
        self.readings.exposure.unwrap_or(0.0)
    }

    /// Since the picture last started again.
    pub fn rays_per_second(&self) -> f64 {
        self.readings.rays_per_second
    }

    /// The device's time in each pass of one update, if one has been timed since the last call.
    pub fn take_pass_times(&mut self) -> Option<Vec<(&'static str, Duration)>> {
        self.readings.pass_times.take()
    }

    /// What the scene takes on the device.
    pub fn scene_stats(&self) -> &SceneStats {
        self.renderer.scene_stats()
    }

    /// Bytes of device memory for paths and pixels, which come on top of the scene's.
    pub fn working_bytes(&self) -> u64 {
        self.renderer.working_bytes() + self.darkroom.bytes()
    }
}
