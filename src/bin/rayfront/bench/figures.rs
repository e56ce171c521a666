//! What one scene costs.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::time::Duration;

use anyhow::{Context, Result};
use rayfront::{
    Camera, Choice, Denoise, Gpu, RayProfile, Renderer, Scene, Settings, StoppingCriteria,
};
use serde::Serialize;

use crate::stats::{Memory, Stats, mebibytes};

#[derive(Clone, Copy)]
pub struct BenchScene<'a> {
    pub name: &'a str,
    pub scene: &'a Scene,
    pub camera: &'a Camera,
    pub load_time: Duration,
}

impl Figures {
    pub async fn measure(
        gpu: &Gpu,
        subject: BenchScene<'_>,
        settings: &Settings,
        samples: u32,
    ) -> Result<Self> {
        let (BenchScene { name, scene, camera, load_time }, mut goal) =
            (subject, StoppingCriteria::samples(samples));
        goal.denoise = Denoise::Off;
        let mut renderer = Renderer::new(gpu)?;
        let still = renderer.render(scene, camera, settings, &goal).await;
        let still = still.with_context(|| name.to_owned())?;
        let working_bytes = renderer.working_bytes();
        let profile = renderer.profile(scene, camera, settings, goal.samples).await?;

        let paths = still.image.pixels().len() as f64 * still.samples;
        let times =
            [load_time, renderer.scene_stats().build_time, still.compile_time, still.render_time];
        Ok(Figures {
            scene: name.into(),
            size: settings.size,
            max_bounces: settings.max_bounces,
            camera_rays: settings.primary.name(),
            traversal: settings.traversal.name(),
            mpaths_per_second: paths / still.render_time.as_secs_f64() / 1e6,
            totals: Stats { samples: Some(still.samples), ..Stats::new(gpu, times, still.rays) },
            primary: profile.primary.into(),
            bounce: profile.bounce.into(),
            shadow: profile.shadow.into(),
            pass_seconds: profile
                .passes
                .iter()
                .map(|(name, time)| (*name, time.as_secs_f64()))
                .collect(),
            memory: renderer.scene_stats().into(),
            working_bytes,
        })
    }
}

#[derive(Serialize)]
pub struct Figures {
    scene: String,
    size: [u32; 2],
    max_bounces: u32,
    camera_rays: &'static str,
    traversal: &'static str,
    #[serde(flatten)]
    totals: Stats,
    mpaths_per_second: f64,
    primary: Rays,
    bounce: Rays,
    shadow: Rays,
    pass_seconds: BTreeMap<&'static str, f64>,
    memory: Memory,
    working_bytes: u64,
}

#[derive(Serialize)]
struct Rays {
    count: u64,
    /// None on a device without timestamps.
    mrays_per_second: Option<f64>,
    nodes_per_ray: f64,
    triangles_per_ray: f64,
}

impl From<RayProfile> for Rays {
    fn from(rays: RayProfile) -> Self {
        let is_known = rays.count == 0 || !rays.time.is_zero();
        let mrays_per_second =
            is_known.then(|| rays.count as f64 / rays.time.as_secs_f64().max(1e-9) / 1e6);
        Self {
            count: rays.count,
            mrays_per_second,
            nodes_per_ray: rays.nodes_per_ray,
            triangles_per_ray: rays.triangles_per_ray,
        }
    }
}

impl Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { scene, size: [width, height], max_bounces, totals, .. } = self;
        writeln!(
            f,
            "adapter  {}, {} traversal, {} camera rays",
            totals.adapter, self.traversal, self.camera_rays
        )?;
        writeln!(
            f,
            "scene    {scene}, {width}x{height}, {} samples, {max_bounces} bounces",
            totals.samples.unwrap_or(0.0)
        )?;
        writeln!(
            f,
            "start    load {:.3} s, build {:.3} s, compile {:.3} s",
            totals.load_seconds, totals.build_seconds, totals.compile_seconds
        )?;
        writeln!(
            f,
            "render   {:.3} s, {:.2} Mpaths/s",
            totals.render_seconds, self.mpaths_per_second
        )?;
        writeln!(
            f,
            "memory   scene {}; paths and film {}",
            self.memory,
            mebibytes(self.working_bytes)
        )?;
        writeln!(f, "\nrays           count   Mrays/s  nodes/ray  triangles/ray")?;
        for (name, rays) in
            [("primary", &self.primary), ("bounce", &self.bounce), ("shadow", &self.shadow)]
        {
            let Rays { count, mrays_per_second, nodes_per_ray, triangles_per_ray } = rays;
            let rate = mrays_per_second.map_or("-".into(), |rate| format!("{rate:.2}"));
            writeln!(
                f,
                "{name:8}{count:12}{rate:>10}{nodes_per_ray:11.1}{triangles_per_ray:15.1}"
            )?;
        }
        writeln!(f, "\npass              ms")?;
        self.pass_seconds
            .iter()
            .try_for_each(|(name, seconds)| writeln!(f, "{name:10}{:10.1}", seconds * 1e3))
    }
}
