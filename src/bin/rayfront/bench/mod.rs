//! `rayfront bench`.

pub mod courtyard;
mod figures;
mod suite;

use std::fmt::{self, Display};

use anyhow::Result;
use clap::Args;
use rayfront::{Choice, Primary, Settings, Traversal};
use serde::Serialize;

use figures::{Figures, Subject};
use suite::Suite;

use crate::staging::Staging;
use crate::{AdapterChoice, output, values};

#[derive(Args)]
#[command(after_help = "\
Examples:
  rayfront bench
  rayfront bench model.glb --traversal hardware --json")]
pub struct Bench {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The image's size [default: 1920x1080, or 480x270 on a software adapter]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// Samples a pixel [default: 16, or 4 on a software adapter]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    spp: Option<u32>,
    /// Scattering events on a path
    #[arg(long, value_name = "N", default_value_t = 8)]
    max_bounces: u32,
    /// How camera rays find their surfaces
    #[arg(long, value_parser = values::choice::<Primary>(), default_value = Primary::default().name(), ignore_case = true)]
    primary: Primary,
    /// What traces the rays; hardware needs an adapter with ray queries [default: software, or what
    /// `rayfront tune` chose]
    #[arg(long, value_parser = values::choice::<Traversal>(), ignore_case = true)]
    traversal: Option<Traversal>,
    #[command(flatten)]
    adapter: AdapterChoice,
    #[command(flatten)]
    staging: Staging,
}

impl Bench {
    pub async fn run(self) -> Result<()> {
        let (gpu, traversal) = match self.staging.is_demo() {
            true => self.adapter.open_as(self.traversal).await?,
            false => self.adapter.open_for_rendering(self.primary, self.traversal).await?,
        };
        let mut settings = Settings::default();
        settings.size = self.size.unwrap_or(gpu.tuning().benchmark_size);
        settings.max_bounces = self.max_bounces;
        settings.primary = self.primary;
        settings.traversal = traversal;
        let samples = self.spp.unwrap_or(gpu.tuning().benchmark_samples);
        let stage = self.staging.stage(Some(settings.size))?;
        let subject = Subject {
            name: &stage.name,
            scene: &stage.scene,
            camera: &stage.camera,
            load_time: stage.load_time,
        };
        let figures = Figures::measure(&gpu, subject, &settings, samples).await?;
        let suite = match self.staging.is_demo() {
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
