//! Batches of closest-hit and any-hit ray queries.

mod coherence;

use std::collections::VecDeque;
use std::time::Duration;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use web_time::Instant;

use crate::error::{Result, require};
use crate::gpu::shader::Shader;
use crate::gpu::{Binding, Gpu, Kernel};
use crate::layout::{CUT_SHORT, NONE, QueryBatch, Variant};
use crate::pack::Detail;
use crate::scene::Scene;
use crate::trace::{Tally, specialised};
use crate::upload::{Resident, SceneStats};

/// Fewer rays have no near neighbours.
const SORT_FROM_RAYS: usize = 1 << 12;
const BINDINGS: [Binding; 3] = [Binding::Uniform, Binding::Read, Binding::Write];

/// A ray whose hits lie in `(t_min, t_max]`, where t counts lengths of the direction.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Hits at or before this are ignored.
    pub t_min: f32,
    /// Of any length but zero.
    pub direction: Vec3,
    /// Hits beyond this are ignored. It may be infinite.
    pub t_max: f32,
}

impl Ray {
    /// A ray that goes on for ever.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, t_min: 0.0, direction, t_max: f32::INFINITY }
    }

    /// The same ray with another interval.
    pub fn within(self, t_min: f32, t_max: f32) -> Self {
        Self { t_min, t_max, ..self }
    }

    fn validate(&self, index: usize) -> Result<()> {
        let Self { origin, direction, .. } = self;
        require!(origin.is_finite(), "ray {index} has the origin {origin}");
        let usable = direction.is_finite() && direction.abs().max_element().is_normal();
        require!(usable, "ray {index} has the direction {direction}");
        require!(
            !self.t_min.is_nan() && !self.t_max.is_nan(),
            "ray {index} has NaN in its interval"
        );
        Ok(())
    }
}

/// The nearest point that a ray meets. At equal t the lowest (instance, primitive) wins.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Hit {
    /// Infinite for a miss.
    pub t: f32,
    /// On a triangle, the point is (1 - u - v) a + u b + v c. Both are 0 on an analytic shape.
    pub u: f32,
    /// See `u`.
    pub v: f32,
    /// The triangle, counted through the mesh's parts; 0 on a shape, `u32::MAX` for a miss.
    pub primitive: u32,
    /// The instance's index in the scene; `u32::MAX` for a miss.
    pub instance: u32,
}

impl Hit {
    /// Whether the ray met nothing.
    pub fn is_miss(&self) -> bool {
        self.instance == NONE
    }
}

/// Answers ray queries about a scene's geometry: from both sides, with no alpha or culling.
pub struct RayCaster {
    gpu: Gpu,
    resident: Resident,
}

impl RayCaster {
    /// Builds and uploads the scene's geometry.
    pub fn new(gpu: &Gpu, scene: &Scene) -> Result<Self> {
        let mut resident = Resident::new(gpu, Detail::Geometry)?;
        resident.sync(scene)?;
        Ok(Self { gpu: gpu.clone(), resident })
    }

    /// Follows edits to the scene. Moving instances redoes only the top level.
    pub fn sync(&mut self, scene: &Scene) -> Result<()> {
        self.resident.sync(scene).map(drop)
    }

    /// What the geometry takes on the device.
    pub fn scene_stats(&self) -> &SceneStats {
        &self.resident.stats
    }

    /// Compiles the closest-hit or the any-hit shader now, and not in the first query. Returns the
    /// time that it took.
    pub async fn warm_up(&self, any_hit: bool) -> Result<Duration> {
        let start = Instant::now();
        // Some drivers compile only when a pipeline first runs.
        self.run(&self.kernel(any_hit), &[Ray::new(Vec3::ZERO, Vec3::X).within(0.0, 0.0)]).await?;
        Ok(start.elapsed())
    }

    /// The nearest hit of each ray.
    pub async fn closest_hits(&self, rays: &[Ray]) -> Result<Vec<Hit>> {
        self.run(&self.kernel(false), rays).await
    }

    /// Whether each ray hits anything.
    pub async fn any_hits(&self, rays: &[Ray]) -> Result<Vec<bool>> {
        Ok(self.run(&self.kernel(true), rays).await?.iter().map(|hit| !hit.is_miss()).collect())
    }

    pub(crate) fn shader(&self, first_will_do: bool) -> Shader {
        shader(&self.resident, first_will_do)
    }

    pub(crate) fn compile(&self, shader: Shader) -> Kernel {
        kernel(&self.gpu, &self.resident, shader)
    }

    fn kernel(&self, first_will_do: bool) -> Kernel {
        self.compile(self.shader(first_will_do))
    }

    pub(crate) async fn run(&self, kernel: &Kernel, rays: &[Ray]) -> Result<Vec<Hit>> {
        require!(self.resident.built.is_some(), "the last `sync` failed, so there is no scene");
        run(&self.gpu, &self.resident.bind_group(), kernel, rays).await
    }
}

pub(crate) fn shader(scene: &Resident, first_will_do: bool) -> Shader {
    specialised("query", &Variant { first_will_do, ..scene.variant })
}

pub(crate) fn kernel(gpu: &Gpu, scene: &Resident, shader: Shader) -> Kernel {
    gpu.kernel(shader, &[Some(&scene.layout), Some(&gpu.layout(&BINDINGS))])
}

pub(crate) async fn run(
    gpu: &Gpu,
    scene: &wgpu::BindGroup,
    kernel: &Kernel,
    rays: &[Ray],
) -> Result<Vec<Hit>> {
    rays.iter().enumerate().try_for_each(|(index, ray)| ray.validate(index))?;
    if !gpu.is_software() || rays.len() < SORT_FROM_RAYS {
        return run_in_order(gpu, scene, kernel, rays).await;
    }
    let order = coherence::order(rays);
    let sorted: Vec<_> = order.iter().map(|&index| rays[index]).collect();
    let mut hits = vec![Hit::zeroed(); rays.len()];
    for (index, hit) in order.into_iter().zip(run_in_order(gpu, scene, kernel, &sorted).await?) {
        hits[index] = hit;
    }
    Ok(hits)
}

async fn run_in_order(
    gpu: &Gpu,
    scene: &wgpu::BindGroup,
    kernel: &Kernel,
    rays: &[Ray],
) -> Result<Vec<Hit>> {
    // Each submission stays far below a watchdog's limit.
    let chunk = rays.len().clamp(1, if gpu.is_software() { 1 << 16 } else { 1 << 20 });
    let batch = gpu.uniform::<QueryBatch>();
    let questions = gpu.storage("the rays", (chunk * size_of::<Ray>()) as u64)?;
    let answers = gpu.storage("the hits", (chunk * size_of::<Hit>()) as u64)?;
    let group = gpu.bind_buffers(&gpu.layout(&BINDINGS), &[&batch, &questions, &answers]);

    let (mut hits, mut pending) = (Vec::<Hit>::with_capacity(rays.len()), VecDeque::new());
    for rays in rays.chunks(chunk) {
        let count = rays.len() as u32;
        gpu.write(&batch, 0, &[QueryBatch { count, ..Default::default() }]);
        gpu.write(&questions, 0, rays);
        gpu.submit(|encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(kernel);
            pass.set_bind_group(0, scene, &[]);
            pass.set_bind_group(1, &group, &[]);
            pass.dispatch_workgroups(count.div_ceil(gpu.workgroup_size()), 1, 1);
        });
        pending.push_back(gpu.read::<Hit>(&answers, 0..(rays.len() * size_of::<Hit>()) as u64));
        // One chunk runs while the one before it is read.
        if pending.len() > 1
            && let Some(earlier) = pending.pop_front()
        {
            hits.extend(earlier.await?);
        }
    }
    for last in pending {
        hits.extend(last.await?);
    }
    if hits.iter().any(|hit| hit.instance == CUT_SHORT) {
        return Err(Tally::cut_short());
    }
    Ok(hits)
}
