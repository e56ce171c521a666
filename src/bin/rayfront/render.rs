//! `rayfront render`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::Args;
use clap::error::ErrorKind;
use rayfront::{ControlFlow, ImageFormat, OutputFile, RenderJob, Renderer};

use crate::adapter::AdapterChoice;
use crate::flags::{self, Every, Flags};
use crate::load::{self, LoadedJob};
use crate::output::{tell, warn_of_no_effect};
use crate::stats;
use crate::terminal::Terminal;
use crate::weights::WeightsChoice;
use crate::{signals, stored_tuning};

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

        let mut terminal = Terminal::new(adapter, traversal, &gpu, load_time);
        (terminal.stats_file, terminal.awaits_video) = (stats_file, is_video);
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
