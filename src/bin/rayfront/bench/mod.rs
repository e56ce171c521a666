//! `rayfront bench`.

pub mod courtyard;
mod figures;
mod suite;

use std::fmt::{self, Display};
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use rayfront::{OptionGroup, OptionInfo, RenderOptions, Settings};
use serde::Serialize;

use figures::{BenchScene, Figures};
use suite::Suite;

use crate::flags::{self, Flags, OptionFilter};
use crate::load::{self, LoadedJob};
use crate::{AdapterChoice, output};

#[derive(Args)]
#[command(after_help = "\
Examples:
  rayfront bench
  rayfront bench model.glb --traversal hardware --json")]
pub struct Bench {
    /// A model, or a .toml scene file [default: the built-in demo, and a suite of further scenes]
    #[arg(value_name = "SCENE")]
    file: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The image's size [default: 1920x1080, or 480x270 on a software adapter]
    #[arg(long, value_name = "WxH", value_parser = flags::size)]
    size: Option<[u32; 2]>,
    /// Samples a pixel [default: 16, or 4 on a software adapter]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    spp: Option<u32>,
    /// Scattering events on a path
    #[arg(long, value_name = "N", default_value_t = 8)]
    max_bounces: u32,
    #[command(flatten)]
    adapter: AdapterChoice,
    #[command(flatten)]
    flags: Flags<Measured>,
}

/// The options that say which scene is timed, and how its rays are traced.
struct Measured;

impl OptionFilter for Measured {
    fn has(option: &OptionInfo) -> bool {
        matches!(option.group(), OptionGroup::File | OptionGroup::Camera | OptionGroup::Lighting)
            || ["ground", "primary", "traversal"].contains(&option.name())
    }
}

impl Bench {
    pub async fn run(self) -> Result<()> {
        let (given, is_demo) = (self.flags.overrides.values(), self.file.is_none());
        let primary = given.primary.unwrap_or_default();
        let (gpu, traversal) = match is_demo {
            true => self.adapter.open_as(given.traversal).await?,
            false => self.adapter.open_for_rendering(primary, given.traversal).await?,
        };
        let mut settings = Settings::default();
        settings.size = self.size.unwrap_or(gpu.tuning().benchmark_size);
        (settings.max_bounces, settings.primary, settings.traversal) =
            (self.max_bounces, primary, traversal);
        let samples = self.spp.unwrap_or(gpu.tuning().benchmark_samples);

        // The view is framed for this size, and what a scene file says of regions and frames is set aside.
        let mut overrides = self.flags.overrides.clone();
        for option in RenderOptions::ALL {
            match option.name() {
                "size" => {
                    overrides.set(option, &format!("{}x{}", settings.size[0], settings.size[1]))?
                }
                "region" | "frames" | "turntable" => overrides.unset(option),
                _ => {}
            }
        }
        let LoadedJob { job, name, load_time } = load::job(self.file.as_slice(), &overrides)?;
        let subject =
            BenchScene { name: &name, scene: job.scene(), camera: job.camera(), load_time };
        let figures = Figures::measure(&gpu, subject, &settings, samples).await?;
        let suite = match is_demo {
            true => Some(Suite::measure(&gpu, &self.adapter, &settings, samples).await?),
            false => None,
        };
        output::show(&Report { figures, suite }, self.json)
    }
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    figures: Figures,
    #[serde(skip_serializing_if = "Option::is_none")]
    suite: Option<Suite>,
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.figures)?;
        self.suite.iter().try_for_each(|suite| write!(f, "{suite}"))
    }
}
