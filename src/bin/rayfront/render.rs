//! `rayfront render`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use clap::error::ErrorKind;
use indicatif::{ProgressBar, ProgressStyle};
use rayfront::{
    ControlFlow, Gpu, ImageFormat, JobObserver, OutputFile, RenderJob, RenderResult, Renderer,
    Traversal,
};

use crate::adapter::AdapterChoice;
use crate::flags::{self, Every, Flags};
use crate::load::{self, LoadedJob};
use crate::output::{chosen_exposure, tell, warn_of_no_effect};
use crate::stats::{self, Stats};
use crate::weights::WeightsChoice;
use crate::{signals, stored_tuning};

const PROGRESS_STEPS: u64 = 10_000;
const ZERO: Duration = Duration::ZERO;
const CHECKPOINT_PERIOD: Duration = Duration::from_secs(60);

#[derive(Args)]
#[command(after_help = "\
Examples:
  rayfront render -o demo.png
  rayfront render model.glb -o out.png --size 1920x1080 --noise 0.02
  rayfront render model.glb -o out.exr --env sky.hdr --spp 1024 --denoise off
  rayfront render part.stl -o out.png --up z --ground --transparent
  rayfront render model.glb -o out.jpg --quality 95
  rayfront render model.glb -o turn.mp4 --turntable --fps 30
  rayfront render model.glb -o turn.png --turntable --frames 120")]
pub struct Render {
    /// The image: .png, .jpg and .webp are tone-mapped, .exr holds radiance. A sequence may be an
    /// animated .apng or .webp, or through ffmpeg an .mp4, .mov, .mkv, .webm or .gif
    #[arg(short, long, value_name = "OUT", value_parser = flags::image_or_video_path)]
    output: PathBuf,
    /// Check the flags, the scene and the output, and print what would be rendered; needs no GPU
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    arguments: RenderArguments,
}

/// All but the output, which `view` does not require.
#[derive(Args)]
pub struct RenderArguments {
    /// A model, several that make an assembly, or a .toml scene file [default: the built-in demo]
    #[arg(value_name = "SCENE")]
    pub files: Vec<PathBuf>,
    /// Save the samples here as they are gathered; the same command then resumes
    #[arg(long, value_name = "FILE")]
    pub checkpoint: Option<PathBuf>,
    /// How often the checkpoint is saved [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = flags::seconds)]
    pub checkpoint_every: Option<Duration>,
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
        let RenderArguments { files, checkpoint, weights, adapter, flags, .. } = &self.arguments;
        let LoadedJob { mut job, load_time, .. } = load::job(files, &flags.overrides)?;
        // Otherwise a still would be written under the name that was meant for the frames.
        if job.frames().is_none() && flags.overrides.values().frame.is_some() {
            let message = "--frame needs --frames or --turntable\n";
            clap::Error::raw(ErrorKind::MissingRequiredArgument, message).exit();
        }
        if let Some(path) = checkpoint {
            job.set_checkpoint(path, self.arguments.checkpoint_every.unwrap_or(CHECKPOINT_PERIOD));
        }
        let is_video = job.check_format(&self.output)?.is_some();
        self.check_files(&job)?;
        let options = job.options();
        let weights = weights.for_image(options)?;
        if self.dry_run {
            let joined = if is_video { " in one file" } else { "" };
            let frames =
                job.frames().map(|all| format!("frames {}-{}{joined}", all.start(), all.end()));
            return crate::output::report(frames.as_deref().unwrap_or("one image"));
        }
        let primary = options.primary.unwrap_or_default();
        let (gpu, traversal) = adapter.open_for_rendering(primary, options.traversal).await?;
        let mut renderer = Renderer::new(&gpu)?;
        renderer.set_weights(weights);

        let stats = Stats::new(&gpu, [load_time, ZERO, ZERO, ZERO], 0);
        let mut terminal = Terminal {
            adapter,
            traversal,
            bar: None,
            stats,
            stats_file,
            last_build: None,
            finished: 0,
            awaits_video: is_video,
        };
        checkpoint.iter().for_each(|_| signals::catch_termination());
        signals::catch_interrupt()?;
        let outcome = job.run(&mut renderer, &self.output, &mut terminal).await;
        terminal.clear_bar();
        let wanted = job.frames().map_or(1, Iterator::count);
        // Ctrl-C is the way to say that a still is clean enough.
        let is_accepted =
            job.frames().is_none() && outcome.is_ok() && signals::request() == ControlFlow::Stop;
        let is_unfinished = (terminal.finished < wanted || terminal.awaits_video) && !is_accepted;
        if let Some(signal) = signals::received().filter(|_| is_unfinished) {
            match outcome {
                Ok(()) => tell("stopped", &self.what_is_left(terminal.finished, wanted)),
                Err(error) => tell("error", &error.to_string()),
            }
            signals::die_of(signal);
        }
        outcome?;
        Ok(terminal.stats.write(terminal.stats_file.as_ref())?)
    }

    fn what_is_left(&self, finished: usize, wanted: usize) -> String {
        let advice = "run the same command to go on";
        match wanted {
            2.. => format!("{finished} of {wanted} frames are finished; {advice}"),
            _ if self.arguments.checkpoint.is_some() => {
                format!("the image is not finished; {advice}")
            }
            _ => "the image is not finished".into(),
        }
    }

    /// Fails if an output would replace an input or another output.
    fn check_files(&self, job: &RenderJob) -> rayfront::Result<()> {
        let mut files = job.files(&self.output)?;
        self.arguments.stats.iter().try_for_each(|path| files.add_output(path, stats::ROLE))?;
        self.arguments.weights.add_to(&mut files)?;
        stored_tuning::add_to(&mut files)
    }

    /// Bad flags are reported before a long load. Returns the file for the statistics.
    fn check_flags(&self) -> Result<Option<OutputFile>> {
        let RenderArguments { checkpoint, checkpoint_every, stats, flags, .. } = &self.arguments;
        let given = flags.overrides.values();
        given.validate()?;
        ensure!(
            matches!(ImageFormat::of(&self.output), Ok(ImageFormat::Exr))
                || (given.layers != Some(true) && given.sample_range.is_none()),
            "{}: --layers and --sample-range need an .exr file",
            self.output.display()
        );
        if checkpoint_every.is_some() && checkpoint.is_none() {
            warn_of_no_effect("checkpoint-every", "there is no --checkpoint");
        }
        for path in checkpoint.iter().chain([&self.output]) {
            OutputFile::claim(path)?;
        }
        Ok(stats.as_deref().map(OutputFile::claim).transpose()?)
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
    /// The frames whose files have all their samples.
    finished: usize,
    /// Whether the frames have yet to be joined in one file.
    awaits_video: bool,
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
        signals::request()
    }

    fn warning(&mut self, message: &str) {
        self.tell("warning", message);
    }

    fn resumed(&mut self, checkpoint: &Path) {
        self.tell("resuming", &format!("from {}", checkpoint.display()));
    }

    fn skipped(&mut self, file: &Path) {
        self.clear_bar();
        self.finished += 1;
        self.tell("skipped", &format!("{}, which is finished", file.display()));
    }

    fn wrote(
        &mut self,
        file: &Path,
        result: &RenderResult,
        renderer: &Renderer,
    ) -> rayfront::Result<()> {
        self.clear_bar();
        self.finished += usize::from(result.image.recipe.get("interrupted").is_none());
        let build_time = renderer.scene_stats().build_time;
        let is_rebuilt = self.last_build.replace(build_time) != Some(build_time);
        self.stats.add(result, if is_rebuilt { build_time } else { ZERO });
        let work =
            format!("{:.0} spp in {:.1} s", result.samples, result.render_time.as_secs_f64());
        let adapter = renderer.gpu().adapter_info().name;
        let exposure = chosen_exposure(&result.image);
        self.tell("wrote", &format!("{} ({work} on {adapter}{exposure})", file.display()));
        self.stats.write(self.stats_file.as_ref())
    }

    fn wrote_video(&mut self, file: &Path, frames: u32) {
        self.clear_bar();
        self.awaits_video = false;
        let plural = if frames == 1 { "" } else { "s" };
        self.tell("wrote", &format!("{} ({frames} frame{plural})", file.display()));
    }

    async fn replace_device(&mut self, _: &Gpu) -> rayfront::Result<Gpu> {
        self.adapter.open_for(self.traversal).await
    }
}
