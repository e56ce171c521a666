//! Measures each pass with the device's timestamps, and counts the work of traversal.

use std::time::Duration;

use super::segments::BLIND_IN_STILL;
use super::{ControlFlow, Renderer, Request, StoppingCriteria, not_synced};
use crate::error::{Error, Result};
use crate::film::Denoiser;
use crate::gpu::{PassTimes, Stopwatch};
use crate::layout::ShaderVariant;
use crate::scene::{Camera, Scene};
use crate::settings::Settings;
use crate::trace::{Counters, PRIMARY, SMALLEST_BATCH};

/// With more, a batch has more steps than a stopwatch has stamps.
const MAX_BOUNCES: u32 = 480;
/// Enough for the first sample of every pixel, and then to grow to the largest pool.
const SETTLING_STEPS: u32 = 32;

/// The cost of one kind of ray.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct RayProfile {
    /// How many were traced.
    pub count: u64,
    /// The device's time in traversal.
    pub time: Duration,
    /// BVH nodes visited, on average.
    pub nodes_per_ray: f64,
    /// Triangles tested, on average.
    pub triangles_per_ray: f64,
}

/// Where the time of a render goes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Profile {
    /// Rays from the camera.
    pub primary: RayProfile,
    /// Scattered rays.
    pub bounce: RayProfile,
    /// Rays towards lights.
    pub shadow: RayProfile,
    /// The device's time in each pass, by name. Finding the camera rays' hits is "primary".
    pub passes: Vec<(&'static str, Duration)>,
}

impl Renderer {
    /// Renders `samples` a pixel with timestamps around every dispatch, and once more counting
    /// nodes and triangles. Without `wgpu::Features::TIMESTAMP_QUERY` it only counts: the times are
    /// then zero, and there are no passes.
    pub async fn profile(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        samples: u32,
    ) -> Result<Profile> {
        let stopwatch = &mut Stopwatch::new(&self.gpu).unwrap_or_default();
        if settings.max_bounces > MAX_BOUNCES {
            return Err(Error::Limit(format!("at most {MAX_BOUNCES} bounces can be profiled")));
        }
        let pass = StoppingCriteria::samples(samples).pass_parameters(settings, self.gpu.tuning());
        let settings = &Settings { pass, ..settings.clone() };
        self.prepare(scene, camera, settings).await?;
        self.train(scene, |_| ControlFlow::Continue).await?;
        // On a GPU, the small batches that a render starts with would time only their launch.
        let is_fresh = self.pacer.settled_paths() == SMALLEST_BATCH;
        for _ in 0..if is_fresh { SETTLING_STEPS } else { 0 } {
            self.step(samples)?;
            self.room().await?;
        }
        let paths = self.pacer.settled_paths();
        let request = Request { samples, paths, blind_rounds: BLIND_IN_STILL };
        let (accumulation, mut passes) =
            (self.accumulation.as_mut().ok_or_else(not_synced)?, PassTimes::new());
        accumulation.restart(&self.gpu, &self.pool);
        while !accumulation.has_reached(samples) {
            accumulation.submit_next(&self.gpu, &mut self.pool, request, stopwatch)?;
            accumulation.report().await?;
            for (name, time) in stopwatch.read(&self.gpu).await? {
                Stopwatch::add(&mut passes, name, time);
            }
        }
        let rays = Counters::read(&self.gpu, &self.pool).await?.rays;
        if settings.guides {
            // The first run compiles.
            let mut denoiser = Denoiser::new(&self.gpu)?;
            for stopwatch in [&mut Stopwatch::default(), &mut *stopwatch] {
                denoiser
                    .steps(&accumulation.film.view)?
                    .0
                    .into_iter()
                    .for_each(|step| step.finish(stopwatch));
            }
            passes.extend(stopwatch.read(&self.gpu).await?);
        }

        let work = self.count_work().await?;
        let time_in = |pass| passes.iter().find(|(name, _)| *name == pass).map(|found| found.1);
        let times = [PRIMARY, "extend", "shadow"].map(|pass| time_in(pass).unwrap_or_default());
        let [primary, bounce, shadow] = std::array::from_fn(|kind| RayProfile {
            count: rays[kind],
            time: times[kind],
            nodes_per_ray: work.nodes[kind] as f64 / work.rays[kind].max(1) as f64,
            triangles_per_ray: work.triangles[kind] as f64 / work.rays[kind].max(1) as f64,
        });
        Ok(Profile { primary, bounce, shadow, passes })
    }

    /// Traces one sample a pixel with counters, whose atomics would spoil any timing.
    async fn count_work(&mut self) -> Result<Counters> {
        let accumulation = self.accumulation.as_mut().ok_or_else(not_synced)?;
        let variant = ShaderVariant { counts_work: true, ..accumulation.tracer.variant };
        accumulation.set_variant(&self.gpu, variant, false);
        accumulation.restart(&self.gpu, &self.pool);
        while self.step(1)? {
            self.room().await?;
        }
        self.accumulation = None;
        Counters::read(&self.gpu, &self.pool).await
    }
}
