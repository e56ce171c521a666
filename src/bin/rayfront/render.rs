//! `rayfront render`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use clap::error::ErrorKind;
use indicatif::{ProgressBar, ProgressStyle};
use rayfront::{
    ControlFlow, Gpu, ImageFormat, JobObserver, OutputFile, RenderResult, Renderer, Traversal,
};

use crate::adapter::AdapterChoice;
use crate::flags::{self, Every, Flags};
use crate::load::{self, LoadedJob};
use crate::output::tell;
use crate::stats::Stats;
use crate::weights::WeightsChoice;

const PROGRESS_STEPS: u64 = 10_000;
const ZERO: Duration = Duration::ZERO;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Args)]
#[command(after_help = "\
Examples:
  rayfront render -o demo.png
  rayfront render model.glb -o out.png --size 1920x1080 --noise 0.02
  rayfront render model.glb -o out.exr --env sky.hdr --spp 1024 --denoise off
  rayfront render part.stl -o out.png --up z --ground --transparent
  rayfront render model.glb -o turn.png --turntable --frames 120")]
pub struct Render {
    /// The image: .png is tone-mapped, .exr holds radiance
    #[arg(short, long, value_name = "OUT", value_parser = flags::image_path)]
    output: PathBuf,
    #[command(flatten)]
    arguments: RenderArguments,
}

/// All but the output, which `view` does not require.
#[derive(Args)]
pub struct RenderArguments {
    /// A model, or a .toml scene file [default: the built-in demo]
    #[arg(value_name = "SCENE")]
    pub file: Option<PathBuf>,
    /// Save the samples here as they are gathered; the same command then resumes
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// How often the checkpoint is saved
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = flags::seconds, requires = "checkpoint")]
    checkpoint_every: Duration,
    /// Write times and the ray count as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    #[command(flatten)]
    pub weights: WeightsChoice,
    #[command(flatten)]
    pub adapter: AdapterChoice,
    #[command(flatten)]
    pub flags: Flags<Every>,
}

impl Render {
    pub async fn run(self) -> Result<()> {
        let stats_file = self.check_flags()?;
        let RenderArguments { file, checkpoint, weights, adapter, flags, .. } = &self.arguments;
        let LoadedJob { mut job, load_time, .. } = load::job(file.as_deref(), &flags.overrides)?;
        let (options, given) = (job.options(), flags.overrides.values());
        if job.frames().is_none() && (given.frame.is_some() || given.fps.is_some()) {
            let message = "--frame and --fps need --frames or --turntable\n";
            clap::Error::raw(ErrorKind::MissingRequiredArgument, message).exit();
        }
        let weights =
            if options.sample_range.is_some() { None } else { weights.for_image(options)? };
        let primary = options.primary.unwrap_or_default();
        let (gpu, traversal) = adapter.open_for_rendering(primary, options.traversal).await?;
        let mut renderer = Renderer::new(&gpu)?;
        renderer.set_weights(weights);
        if let Some(path) = checkpoint {
            job.set_checkpoint(path, self.arguments.checkpoint_every);
        }

        let stats = Stats::new(&gpu, [load_time, ZERO, ZERO, ZERO], 0);
        let mut terminal =
            Terminal { adapter, traversal, bar: None, stats, stats_file, last_build: None };
        catch_interrupt()?;
        let outcome = job.run(&mut renderer, &self.output, &mut terminal).await;
        terminal.clear_bar();
        outcome?;
        Ok(terminal.stats.write(terminal.stats_file.as_ref())?)
    }

    /// Bad flags are reported before a long load. Returns the file for the statistics.
    fn check_flags(&self) -> Result<Option<OutputFile>> {
        let RenderArguments { checkpoint, stats, flags, .. } = &self.arguments;
        let given = flags.overrides.values();
        given.validate()?;
        ensure!(
            ImageFormat::of(&self.output)? == ImageFormat::Exr
                || (given.layers != Some(true) && given.sample_range.is_none()),
            "{}: --layers and --sample-range need an .exr file",
            self.output.display()
        );
        for path in checkpoint.iter().chain([&self.output]) {
            OutputFile::claim(path)?;
        }
        Ok(stats.as_deref().map(OutputFile::claim).transpose()?)
    }
}

/// The first Ctrl-C finishes the image early; a second one ends the program.
fn catch_interrupt() -> Result<()> {
    let handler = || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
        tell("interrupted", "writing what has been gathered; press Ctrl-C again to give it up");
    };
    match ctrlc::set_handler(handler) {
        // An earlier render in this process has set it.
        Err(ctrlc::Error::MultipleHandlers) => Ok(()),
        outcome => Ok(outcome?),
    }
}

/// Shows a job's progress and messages, and keeps its statistics.
struct Terminal<'a> {
    adapter: &'a AdapterChoice,
    traversal: Traversal,
    /// The current frame's.
    bar: Option<ProgressBar>,
    stats: Stats,
    stats_file: Option<OutputFile>,
    /// The renderer reports the time of its last build until there is another.
    last_build: Option<Duration>,
}

impl Terminal<'_> {
    fn clear_bar(&mut self) {
        self.bar.take().inspect(ProgressBar::finish_and_clear);
    }

    fn tell(&self, kind: &str, message: &str) {
        match &self.bar {
            Some(bar) => bar.suspend(|| tell(kind, message)),
            None => tell(kind, message),
        }
    }
}

impl JobObserver for Terminal<'_> {
    fn progress(&mut self, done: f64) -> ControlFlow {
        let bar = self.bar.get_or_insert_with(|| {
            let template = "{wide_bar} {percent:>3}%  {elapsed} gone, {eta} left";
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            ProgressBar::new(PROGRESS_STEPS).with_style(style)
        });
        bar.set_position((done * PROGRESS_STEPS as f64) as u64);
        if INTERRUPTED.load(Ordering::Relaxed) { ControlFlow::Stop } else { ControlFlow::Continue }
    }

    fn warning(&mut self, message: &str) {
        self.tell("warning", message);
    }

    fn resumed(&mut self, checkpoint: &Path) {
        self.tell("resuming", &format!("from {}", checkpoint.display()));
    }

    fn skipped(&mut self, file: &Path) {
        self.clear_bar();
        self.tell("skipped", &format!("{}, which is finished", file.display()));
    }

    fn wrote(
        &mut self,
        file: &Path,
        result: &RenderResult,
        renderer: &Renderer,
    ) -> rayfront::Result<()> {
        self.clear_bar();
        let build_time = renderer.scene_stats().build_time;
        let is_rebuilt = self.last_build.replace(build_time) != Some(build_time);
        self.stats.add(result, if is_rebuilt { build_time } else { ZERO });
        let work =
            format!("{:.0} spp in {:.1} s", result.samples, result.render_time.as_secs_f64());
        let adapter = renderer.gpu().adapter_info().name;
        self.tell("wrote", &format!("{} ({work} on {adapter})", file.display()));
        self.stats.write(self.stats_file.as_ref())
    }

    async fn replace_device(&mut self, _: &Gpu) -> rayfront::Result<Gpu> {
        self.adapter.open_for(self.traversal).await
    }
}
