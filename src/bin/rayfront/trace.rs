//! `rayfront trace`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Args;
use rayfront::{FileSet, OutputFile, Query, RayCaster, RenderOptions};

use crate::flags::{FileOptions, Flags};
use crate::load;
use crate::output::warn_of_no_effect;
use crate::stats::{self, Stats};
use crate::{AdapterChoice, npy, stored_tuning};

const SHADING: [&str; 6] =
    ["variant", "occlusion_maps", "smooth", "solid_glass", "material", "colour"];

#[derive(Args)]
#[command(after_help = "\
Examples:
  rayfront trace model.glb --rays rays.npy -o hits.npy
  rayfront trace model.glb --rays rays.npy -o blocked.npy --any")]
pub struct Trace {
    /// A model, or a .toml scene file
    #[arg(value_name = "SCENE")]
    file: PathBuf,
    /// float32 or float64 of shape (N, 8): origin, t_min, direction, t_max
    #[arg(long, value_name = "RAYS.npy")]
    rays: PathBuf,
    /// N records of t, u, v, primitive and instance
    #[arg(short, long, value_name = "HITS.npy")]
    output: PathBuf,
    /// Write N booleans: whether each ray hits anything
    #[arg(long)]
    any: bool,
    /// Write times and the ray count as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    adapter: AdapterChoice,
    #[command(flatten)]
    flags: Flags<FileOptions>,
}

impl Trace {
    pub async fn run(self) -> Result<()> {
        let output = OutputFile::claim(&self.output)?;
        let stats_file = self.stats.as_deref().map(OutputFile::claim).transpose()?;
        let mut files = FileSet::default();
        files.add_input(&self.rays, "the file of rays")?;
        files.add_output(&self.output, "the file of hits")?;
        self.stats.iter().try_for_each(|path| files.add_output(path, stats::ROLE))?;
        let mut overrides = self.flags.overrides.clone();
        for option in self.flags.overrides.values().given() {
            if SHADING.contains(&option.name()) {
                warn_of_no_effect(&option.flag(), "ray queries see no materials or shading");
                overrides.forget(option);
            }
        }
        // Neither is worth its time here, nor a warning.
        for option in ["smooth", "solid_glass"].into_iter().filter_map(RenderOptions::option) {
            overrides.set(option, "off")?;
        }
        let in_rays = || self.rays.display().to_string();
        let rays = npy::read_rays(&self.rays).with_context(in_rays)?;
        let (imported, load_time) = load::contents(std::slice::from_ref(&self.file), &overrides)?;
        files.add_scene(&imported.files)?;
        stored_tuning::add_to(&mut files)?;
        let gpu = self.adapter.open_for_compute().await?;
        let mut caster = RayCaster::new(&gpu, &imported.scene)
            .with_context(|| self.file.display().to_string())?;
        let rays = rays.relative_to(caster.recentre());
        let compile_time =
            caster.warm_up(if self.any { Query::Any } else { Query::Closest }).await?;

        let start = Instant::now();
        let trace_time;
        if self.any {
            let blocked = caster.any_hits(&rays).await.with_context(in_rays)?;
            trace_time = start.elapsed();
            output.write(|file| npy::write_booleans(file, &blocked))?;
        } else {
            let hits = caster.closest_hits(&rays).await.with_context(in_rays)?;
            trace_time = start.elapsed();
            output.write(|file| npy::write_hits(file, &hits))?;
        }
        let times = [load_time, caster.scene_stats().build_time, compile_time, trace_time];
        Ok(Stats::new(&gpu, times, rays.len() as u64).write(stats_file.as_ref())?)
    }
}
