//! `rayfront render`.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use rayfront::{Denoise, Goal, Gpu, PixelFilter, Renderer, Settings, ToneCurve};

use crate::AdapterChoice;
use crate::output::{Output, tell};
use crate::staging::Staging;
use crate::stats::Stats;
use crate::values::{self, NumberOrWord};

const PROGRESS_STEPS: u64 = 10_000;
/// Random walks under a surface take many steps before they come out.
const SCATTERING_BOUNCES: u32 = 256;

#[derive(Args)]
pub struct Render {
    /// The image: .png is tone-mapped, .exr holds radiance
    #[arg(short, long, value_name = "OUT", value_parser = destination)]
    output: Destination,
    /// The image's size in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = values::size)]
    size: [u32; 2],
    /// Samples a pixel [default: 256, or 16 on a software adapter]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    spp: Option<u32>,
    /// Stop sampling after this long
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    time: Option<Duration>,
    /// The same seed gives the same image on one adapter
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u32,
    /// Scattering events on a path; 1 is direct light [default: 16, or 256 with scattering media]
    #[arg(long, value_name = "N")]
    max_bounces: Option<u32>,
    /// What is done about noise
    #[arg(long, value_enum, default_value = "filter", ignore_case = true)]
    denoise: DenoiseName,
    /// The pixel filter
    #[arg(long, value_enum, default_value = "gaussian", ignore_case = true)]
    filter: FilterName,
    /// The most that one sample of indirect light may add
    #[arg(long, value_name = "off|X", default_value = "off", value_parser = values::clamp)]
    clamp: NumberOrWord,
    /// A PNG's tone curve
    #[arg(long, value_enum, default_value = "neutral", ignore_case = true)]
    tone: ToneName,
    /// A PNG's exposure
    #[arg(long, value_name = "auto|STOPS", default_value = "auto", value_parser = values::exposure, allow_negative_numbers = true)]
    exposure: NumberOrWord,
    /// Write times and the ray count as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    adapter: AdapterChoice,
    #[command(flatten)]
    staging: Staging,
}

#[derive(Clone)]
struct Destination {
    path: PathBuf,
    is_png: bool,
}

fn destination(text: &str) -> Result<Destination, &'static str> {
    let path = PathBuf::from(text);
    let ends_in =
        |extension| path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension));
    if !ends_in("png") && !ends_in("exr") {
        return Err("the name must end in .png or .exr");
    }
    Ok(Destination { is_png: ends_in("png"), path })
}

/// A library enum's variants as flag values, since the library knows nothing of clap.
macro_rules! names {
    ($($name:ident for $library:ident { $($variant:ident),+ })+) => {$(
        #[derive(Clone, Copy, ValueEnum)]
        enum $name { $($variant),+ }

        impl From<$name> for $library {
            fn from(name: $name) -> Self {
                match name { $($name::$variant => Self::$variant),+ }
            }
        }
    )+};
}
names! {
    DenoiseName for Denoise { Off, Filter }
    FilterName for PixelFilter { Box, Tent, Gaussian }
    ToneName for ToneCurve { Neutral, Agx, Linear }
}

impl Render {
    pub async fn run(self) -> Result<()> {
        let mut settings = self.settings();
        settings.validate()?;
        let output = Output::claim(&self.output.path)?;
        let stats_file = self.stats.as_deref().map(Output::claim).transpose()?;
        let stage = self.staging.stage(self.size)?;
        if self.max_bounces.is_none() && stage.scene.has_scattering_media() {
            settings.max_bounces = SCATTERING_BOUNCES;
        }
        let gpu = self.adapter.open().await?;
        let mut renderer = Renderer::new(&gpu)?;

        let interrupted = catch_interrupt()?;
        let style =
            ProgressStyle::with_template("{wide_bar} {percent:>3}%  {elapsed} gone, {eta} left")?;
        let bar = ProgressBar::new(PROGRESS_STEPS).with_style(style);
        let on_progress = |done: f64| {
            bar.set_position((done * PROGRESS_STEPS as f64) as u64);
            if interrupted.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        };
        let still = renderer
            .render(&stage.scene, &stage.camera, &settings, &self.goal(&gpu), on_progress)
            .await;
        bar.finish_and_clear();
        let still = still.with_context(|| stage.name.clone())?;

        let image = &still.image;
        output.write(|file| match self.output.is_png {
            true => image.write_png(
                file,
                self.exposure.0.unwrap_or_else(|| image.auto_exposure()),
                self.tone.into(),
            ),
            false => image.write_exr(file),
        })?;
        let times = [
            stage.load_time,
            renderer.scene_stats().build_time,
            still.compile_time,
            still.render_time,
        ];
        Stats { samples: Some(still.samples), ..Stats::new(&gpu, times, still.rays) }
            .write(stats_file.as_ref())?;

        for warning in &renderer.scene_stats().warnings {
            tell("warning", &format!("{}: {warning}", stage.name));
        }
        if image.pixels().iter().all(|pixel| pixel.max_element() <= 0.0) {
            tell(
                "warning",
                "no light reaches the camera, so the image is black; try --env studio or another view",
            );
        }
        let (path, seconds, adapter) =
            (self.output.path.display(), still.render_time.as_secs_f64(), gpu.adapter_info().name);
        tell(
            "wrote",
            &format!(
                "{path} ({:.0} samples a pixel in {seconds:.1} s on {adapter})",
                still.samples
            ),
        );
        Ok(())
    }

    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.size = self.size;
        settings.seed = self.seed;
        settings.max_bounces = self.max_bounces.unwrap_or(settings.max_bounces);
        settings.filter = self.filter.into();
        settings.clamp = self.clamp.0;
        let meters = self.output.is_png && self.exposure.0.is_none();
        settings.guides = meters || Denoise::from(self.denoise) != Denoise::Off;
        settings
    }

    fn goal(&self, gpu: &Gpu) -> Goal {
        let mut goal =
            self.time.map_or(Goal::samples(if gpu.is_software() { 16 } else { 256 }), Goal::time);
        goal.samples = self.spp.unwrap_or(goal.samples);
        goal.denoise = self.denoise.into();
        goal
    }
}

/// The first Ctrl-C sets the flag; a second one ends the program.
fn catch_interrupt() -> Result<&'static AtomicBool> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
        tell("interrupted", "writing what has been gathered; press Ctrl-C again to give it up");
    })?;
    Ok(&INTERRUPTED)
}
