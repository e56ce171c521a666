//! `rayfront bench`.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::ControlFlow;

use anyhow::{Context, Result};
use clap::Args;
use rayfront::{Choice, Denoise, Goal, Primary, RayProfile, Renderer, Settings};
use serde::Serialize;

use crate::staging::Staging;
use crate::stats::{Memory, Stats, mebibytes};
use crate::{AdapterChoice, info, values};

#[derive(Args)]
pub struct Bench {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The image's size [default: 1920x1080, or 480x270 on a software adapter]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// Samples a pixel [default: 64, or 8 on a software adapter]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    spp: Option<u32>,
    /// Scattering events on a path
    #[arg(long, value_name = "N", default_value_t = 8)]
    max_bounces: u32,
    /// How camera rays find their surfaces
    #[arg(long, value_parser = values::choice::<Primary>(), default_value = Primary::default().name(), ignore_case = true)]
    primary: Primary,
    #[command(flatten)]
    adapter: AdapterChoice,
    #[command(flatten)]
    staging: Staging,
}

impl Bench {
    pub async fn run(self) -> Result<()> {
        let gpu = self.adapter.open().await?;
        let (size, samples) = if gpu.is_software() { ([480, 270], 8) } else { ([1920, 1080], 64) };
        let mut settings = Settings::default();
        settings.size = self.size.unwrap_or(size);
        settings.max_bounces = self.max_bounces;
        settings.primary = self.primary;
        let mut goal = Goal::samples(self.spp.unwrap_or(samples));
        goal.denoise = Denoise::Off;
        let stage = self.staging.stage(Some(settings.size))?;
        let (scene, camera) = (&stage.scene, &stage.camera);

        let mut renderer = Renderer::new(&gpu)?;
        let still =
            renderer.render(scene, camera, &settings, &goal, |_| ControlFlow::Continue(())).await;
        let still = still.with_context(|| stage.name.clone())?;
        let working_bytes = renderer.working_bytes();
        let profile = renderer.profile(scene, camera, &settings, goal.samples).await?;

        let paths = still.image.pixels().len() as f64 * still.samples;
        let times = [
            stage.load_time,
            renderer.scene_stats().build_time,
            still.compile_time,
            still.render_time,
        ];
        let figures = Figures {
            scene: stage.name,
            size: settings.size,
            max_bounces: settings.max_bounces,
            mpaths_per_second: paths / still.render_time.as_secs_f64() / 1e6,
            totals: Stats { samples: Some(still.samples), ..Stats::new(&gpu, times, still.rays) },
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
        };
        info::show(&figures, self.json)
    }
}

#[derive(Serialize)]
struct Figures {
    scene: String,
    size: [u32; 2],
    max_bounces: u32,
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
    mrays_per_second: f64,
    nodes_per_ray: f64,
    triangles_per_ray: f64,
}

impl From<RayProfile> for Rays {
    fn from(rays: RayProfile) -> Self {
        let mrays_per_second = rays.count as f64 / rays.time.as_secs_f64().max(1e-9) / 1e6;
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
        writeln!(f, "adapter  {}", totals.adapter)?;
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
            writeln!(
                f,
                "{name:8}{count:12}{mrays_per_second:10.2}{nodes_per_ray:11.1}{triangles_per_ray:15.1}"
            )?;
        }
        writeln!(f, "\npass              ms")?;
        self.pass_seconds
            .iter()
            .try_for_each(|(name, seconds)| writeln!(f, "{name:10}{:10.1}", seconds * 1e3))
    }
}
