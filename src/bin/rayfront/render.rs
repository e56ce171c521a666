//! `rayfront render`.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use rayfront::import::RenderOptions;
use rayfront::{
    Choice, Denoise, Goal, Gpu, Mode, PixelFilter, Primary, Renderer, Settings, Still, ToneCurve,
    Traversal,
};

use crate::AdapterChoice;
use crate::frames::Frames;
use crate::output::{Output, tell};
use crate::staging::{Stage, Staging};
use crate::stats::Stats;
use crate::values::{self, NumberOrWord};

const PROGRESS_STEPS: u64 = 10_000;
const ZERO: Duration = Duration::ZERO;

#[derive(Args)]
pub struct Render {
    /// The image: .png is tone-mapped, .exr holds radiance
    #[arg(short, long, value_name = "OUT", value_parser = destination)]
    output: Destination,
    /// The image's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// Samples a pixel [default: 256, or 16 on a software adapter]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    spp: Option<u32>,
    /// Stop sampling after this long
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    time: Option<Duration>,
    /// The same seed gives the same image on one adapter [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// All light, direct light with mirror reflections, ambient occlusion, or a heat map of
    /// traversal [default: path]
    #[arg(long, value_parser = values::choice::<Mode>(), ignore_case = true)]
    mode: Option<Mode>,
    /// How far `--mode ao` looks [default: a tenth of the scene's size]
    #[arg(long, value_name = "METRES", value_parser = values::positive)]
    ao_distance: Option<f32>,
    /// How camera rays find their surfaces [default: traced]
    #[arg(long, value_parser = values::choice::<Primary>(), ignore_case = true)]
    primary: Option<Primary>,
    /// Scattering events on a path; 1 is direct light [default: 16, or 256 with scattering media]
    #[arg(long, value_name = "N")]
    max_bounces: Option<u32>,
    /// What is done about noise [default: filter]
    #[arg(long, value_parser = values::choice::<Denoise>(), ignore_case = true)]
    denoise: Option<Denoise>,
    /// The pixel filter [default: gaussian]
    #[arg(long, value_parser = values::choice::<PixelFilter>(), ignore_case = true)]
    filter: Option<PixelFilter>,
    /// The most that one sample of indirect light may add [default: off]
    #[arg(long, value_name = "off|X", value_parser = values::clamp)]
    clamp: Option<NumberOrWord>,
    /// A PNG's tone curve [default: neutral]
    #[arg(long, value_parser = values::choice::<ToneCurve>(), ignore_case = true)]
    tone: Option<ToneCurve>,
    /// A PNG's exposure [default: auto]
    #[arg(long, value_name = "auto|STOPS", value_parser = values::exposure, allow_negative_numbers = true)]
    exposure: Option<NumberOrWord>,
    /// Write times and the ray count as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    /// What traces the rays; hardware needs an adapter with ray queries
    #[arg(long, value_parser = values::choice::<Traversal>(), default_value = Traversal::default().name(), ignore_case = true)]
    traversal: Traversal,
    #[command(flatten)]
    adapter: AdapterChoice,
    #[command(flatten)]
    staging: Staging,
    #[command(flatten)]
    frames: Frames,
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

impl Render {
    pub async fn run(self) -> Result<()> {
        // Bad flags are reported before a long load.
        self.over(RenderOptions::default()).settings(&Default::default()).validate()?;
        let path_of = |frame| self.frames.path(&self.output.path, frame);
        Output::claim(&path_of(0))?;
        let stats_file = self.stats.as_deref().map(Output::claim).transpose()?;
        let mut stage = self.staging.stage(self.size)?;
        let name = stage.name.clone();
        let sequence = self.frames.plan(&self.staging, &mut stage).context(name.clone())?;
        let frames = 0..sequence.as_ref().map_or(1, |sequence| sequence.count);
        let outputs: Vec<_> =
            frames.map(|frame| Output::claim(&path_of(frame))).collect::<Result<_>>()?;
        let options = self.over(stage.options.clone());
        let gpu = self.adapter.open_for(self.traversal).await?;
        let mut renderer = Renderer::new(&gpu)?;
        let interrupted = catch_interrupt()?;
        let mut stats = Stats::new(&gpu, [stage.load_time, ZERO, ZERO, ZERO], 0);
        let (mut exposure, curve) = options.grade();

        for (frame, output) in (0..).zip(&outputs) {
            if let Some(sequence) = &sequence {
                sequence.show(frame, &self.staging, &mut stage).context(name.clone())?;
            }
            let still = self.gather(&mut renderer, &gpu, &stage, &options, interrupted).await?;
            let image = &still.image;
            let is_black = image.pixels().iter().all(|pixel| pixel.max_element() <= 0.0);
            output.write(|file| match self.output.is_png {
                true => {
                    let stops = exposure.unwrap_or_else(|| image.auto_exposure());
                    // Metering each frame would make a sequence flicker.
                    exposure = exposure.or((!is_black).then_some(stops));
                    image.write_png(file, stops, curve)
                }
                false => image.write_exr(file),
            })?;
            let is_rebuilt = frame == 0 || stage.animation.is_some();
            stats.add(&still, if is_rebuilt { renderer.scene_stats().build_time } else { ZERO });
            stats.write(stats_file.as_ref())?;

            if frame == 0 {
                let warnings = renderer.scene_stats().warnings.iter();
                warnings.for_each(|warning| tell("warning", &format!("{name}: {warning}")));
            }
            if is_black {
                tell(
                    "warning",
                    "no light reaches the camera, so the image is black; try --env studio or another view",
                );
            }
            let (path, seconds) = (path_of(frame), still.render_time.as_secs_f64());
            let work = format!("{:.0} spp in {seconds:.1} s", still.samples);
            tell("wrote", &format!("{} ({work} on {})", path.display(), gpu.adapter_info().name));
            if interrupted.load(Ordering::Relaxed) {
                break;
            }
        }
        Ok(())
    }

    /// Renders one image behind a progress bar.
    async fn gather(
        &self,
        renderer: &mut Renderer,
        gpu: &Gpu,
        stage: &Stage,
        options: &RenderOptions,
        interrupted: &AtomicBool,
    ) -> Result<Still> {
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
        let (mut settings, goal) = (self.settings(options, &stage.scene), self.goal(options, gpu));
        settings.traversal = self.traversal;
        let still =
            renderer.render(&stage.scene, &stage.camera, &settings, &goal, on_progress).await;
        bar.finish_and_clear();
        still.with_context(|| stage.name.clone())
    }

    /// A flag overrides what the file asks for.
    fn over(&self, mut options: RenderOptions) -> RenderOptions {
        options.size = self.size.or(options.size);
        options.spp = self.spp.or(options.spp.filter(|_| self.time.is_none()));
        options.seed = self.seed.or(options.seed);
        options.mode = self.mode.or(options.mode);
        options.ao_distance = self.ao_distance.or(options.ao_distance);
        options.primary = self.primary.or(options.primary);
        options.max_bounces = self.max_bounces.or(options.max_bounces);
        options.denoise = self.denoise.or(options.denoise);
        options.filter = self.filter.or(options.filter);
        options.clamp = self.clamp.map_or(options.clamp, |clamp| clamp.0);
        options.tone = self.tone.or(options.tone);
        options.exposure = self.exposure.map_or(options.exposure, |stops| stops.0);
        options
    }

    fn settings(&self, options: &RenderOptions, scene: &rayfront::Scene) -> Settings {
        let mut settings = options.settings(scene);
        let meters = self.output.is_png && options.grade().0.is_none();
        settings.guides = meters || options.denoise != Some(Denoise::Off);
        settings
    }

    fn goal(&self, options: &RenderOptions, gpu: &Gpu) -> Goal {
        let mut goal = self.time.map_or(Goal::suiting(gpu), Goal::time);
        goal.samples = options.spp.unwrap_or(goal.samples);
        goal.denoise = options.denoise.unwrap_or_default();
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
