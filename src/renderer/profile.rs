//! Measures each pass with the device's timestamps, and counts the work of traversal.

use std::time::Duration;

use web_time::Instant;

use super::{Job, Renderer, Settings, not_synced};
use crate::error::{Error, Result};
use crate::layout::Variant;
use crate::scene::{Camera, Scene};
use crate::trace::{Pass, Step, Tally, Tracer};

/// Two timestamps a step must fit WebGPU's largest query set.
const MAX_STEPS: usize = 2048;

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
    /// The device's time in each pass, by name. The denoiser's is wall time, with its readback.
    pub passes: Vec<(&'static str, Duration)>,
}

impl Renderer {
    /// Renders `samples` a pixel with timestamps around every dispatch, and once more counting
    /// nodes and triangles. The device needs `wgpu::Features::TIMESTAMP_QUERY`.
    pub async fn profile(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        samples: u32,
    ) -> Result<Profile> {
        if !self.gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Err(Error::Device(
                "this device has no timestamp queries to profile with".into(),
            ));
        }
        self.prepare(scene, camera, settings).await?;
        let timed = self.timed_steps(samples).await?;
        let rays = Tally::read(&self.gpu, &self.pool).await?.rays;
        let total = |counts: &dyn Fn(Step) -> bool| {
            timed.iter().filter(|(step, _)| counts(*step)).map(|(_, time)| *time).sum()
        };
        let named = [
            ("generate", Pass::Generate),
            ("extend", Pass::Extend),
            ("shade", Pass::Shade),
            ("advance", Pass::Advance),
            ("shadow", Pass::Shadow),
            ("accumulate", Pass::Accumulate),
        ];
        let mut passes = named.map(|(name, pass)| (name, total(&|step| step.0 == pass))).to_vec();
        if settings.guides {
            // The first run compiles.
            self.denoiser_time().await?;
            passes.push(("denoise", self.denoiser_time().await?));
        }

        let work = self.count_work().await?;
        let times = [
            total(&|step| step == (Pass::Extend, 0)),
            total(&|(pass, round)| pass == Pass::Extend && round > 0),
            total(&|(pass, _)| pass == Pass::Shadow),
        ];
        let [primary, bounce, shadow] = std::array::from_fn(|kind| RayProfile {
            count: rays[kind],
            time: times[kind],
            nodes_per_ray: work.nodes[kind] as f64 / work.rays[kind].max(1) as f64,
            triangles_per_ray: work.triangles[kind] as f64 / work.rays[kind].max(1) as f64,
        });
        Ok(Profile { primary, bounce, shadow, passes })
    }

    /// Each step's time, summed over batches of the size that rendering has settled on.
    async fn timed_steps(&mut self, samples: u32) -> Result<Vec<(Step, Duration)>> {
        let (gpu, job) = (&self.gpu, self.job.as_mut().ok_or_else(not_synced)?);
        if job.steps.len() > MAX_STEPS {
            return Err(Error::Limit("too many bounces to profile".into()));
        }
        let count = 2 * job.steps.len() as u32;
        let descriptor =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count };
        let query_set = &gpu.device.create_query_set(&descriptor);
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let resolved = gpu.buffer("timestamps", 8 * u64::from(count), usage);
        let tick = f64::from(gpu.queue.get_timestamp_period()) * 1e-9;

        let mut timed: Vec<_> = job.steps.iter().map(|&step| (step, Duration::ZERO)).collect();
        while let Some((pixels, samples)) = job.sweep.next(samples, self.pacer.batch_paths) {
            let batch = job.batch(pixels, samples);
            gpu.write(&self.pool.batch, 0, &[batch]);
            gpu.submit(|encoder| {
                for (index, &step) in (0..).zip(&job.steps) {
                    let timestamp_writes = Some(wgpu::ComputePassTimestampWrites {
                        query_set,
                        beginning_of_pass_write_index: Some(2 * index),
                        end_of_pass_write_index: Some(2 * index + 1),
                    });
                    let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
                    job.record(
                        &mut encoder.begin_compute_pass(&descriptor),
                        &self.pool,
                        &batch,
                        &[step],
                    );
                }
                encoder.resolve_query_set(query_set, 0..count, &resolved, 0);
            });
            let stamps: Vec<[u64; 2]> = gpu.read(&resolved, 0..resolved.size()).await?;
            for ((_, total), [begin, end]) in timed.iter_mut().zip(stamps) {
                *total += Duration::from_secs_f64(end.saturating_sub(begin) as f64 * tick);
            }
        }
        Ok(timed)
    }

    async fn denoiser_time(&self) -> Result<Duration> {
        let start = Instant::now();
        let plane = self.job.as_ref().ok_or_else(not_synced)?.film.denoised()?;
        self.gpu.read::<u32>(&plane, 0..plane.size()).await?;
        Ok(start.elapsed())
    }

    /// Traces one sample a pixel with counters, whose atomics would spoil any timing.
    async fn count_work(&mut self) -> Result<Tally> {
        let job = self.job.take().ok_or_else(not_synced)?;
        let variant = Variant { counts_work: true, ..job.variant };
        let tracer = Tracer::new(&self.gpu, &self.pool, &self.resident.layout, &variant)?;
        self.job = Some(Job { variant, tracer, ..job });
        self.restart()?;
        while self.step(1)? {
            self.pacer.room(&self.gpu).await?;
        }
        self.job = None;
        Tally::read(&self.gpu, &self.pool).await
    }
}
