//! `rayfront render`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use rayfront::import::RenderOptions;
use rayfront::{Denoise, Error, Goal, Image, Recipe, Settings, Still, Traversal};

use crate::AdapterChoice;
use crate::frames::{Frames, Sequence};
use crate::output::{Output, tell};
use crate::picture::{Picture, note_wishes};
use crate::sampling::Sampling;
use crate::shoot::{Rig, Shot, catch_interrupt, is_interrupted};
use crate::staging::{Stage, Staging};
use crate::stats::Stats;
use crate::values;

const PROGRESS_STEPS: u64 = 10_000;
const ZERO: Duration = Duration::ZERO;
/// The longer side and the samples of the picture that a sequence is metered on.
const THUMBNAIL: (u32, u32) = (128, 16);
/// How many frames are tried for one that is not black.
const METERED_FRAMES: u32 = 8;

#[derive(Args)]
#[command(after_help = "\
Examples:
  rayfront render -o demo.png
  rayfront render model.glb -o out.png --size 1920x1080 --noise 0.02
  rayfront render model.glb -o out.exr --env sky.hdr --spp 1024 --denoise off
  rayfront render part.stl -o out.png --up z --ground --transparent
  rayfront render model.glb -o turn.png --turntable --frames 120")]
pub struct Render {
    #[command(flatten)]
    picture: Picture,
    /// Save the samples here as they are gathered; the same command then resumes
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// How often the checkpoint is saved
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = values::seconds, requires = "checkpoint")]
    checkpoint_every: Duration,
    /// Write times and the ray count as JSON
    #[arg(long, value_name = "FILE")]
    stats: Option<PathBuf>,
    #[command(flatten)]
    adapter: AdapterChoice,
    #[command(flatten)]
    sampling: Sampling,
    #[command(flatten)]
    staging: Staging,
    #[command(flatten)]
    frames: Frames,
}

/// What every frame of a run shares.
struct Run<'a> {
    flags: &'a Render,
    stage: Stage,
    sequence: Option<Sequence>,
    options: RenderOptions,
    settings: Settings,
    goal: Goal,
    rig: Rig<'a>,
    stats: Stats,
    stats_file: Option<Output>,
    /// One for a whole sequence, since metering each frame would make it flicker.
    stops: Option<f32>,
}

impl Render {
    pub async fn run(self) -> Result<()> {
        let stats_file = self.check_flags()?;
        let mut stage = self.staging.stage(self.sampling.size)?;
        let sequence = self.frames.plan(&self.staging, &mut stage).context(stage.name.clone())?;
        let frames = sequence.as_ref().map_or(0..1, |sequence| sequence.chosen.clone());
        for frame in frames.clone() {
            Output::claim(&self.frames.path(&self.picture.output, frame))?;
        }

        let options = self.picture.over(self.sampling.over(stage.options.clone()));
        let (denoise, weights) = match self.sampling.sample_range {
            Some(_) => (Denoise::Off, None),
            None => self.picture.denoiser(&options)?,
        };
        // A checkpoint may later be written as a PNG.
        let meters =
            self.checkpoint.is_some() || (self.picture.is_png() && options.grade().0.is_none());
        let mut settings =
            self.sampling.settings(&options, &stage.scene, meters || denoise != Denoise::Off);
        let gpu;
        (gpu, settings.traversal) =
            self.adapter.open_for_rendering(settings.primary, self.sampling.traversal).await?;
        let mut goal = self.sampling.goal(&options, Goal::suiting(&gpu));
        goal.denoise = denoise;
        goal.validate(&settings)?;
        let stats = Stats::new(&gpu, [stage.load_time, ZERO, ZERO, ZERO], 0);
        let rig = Rig::new(gpu, &self.adapter, weights)?;
        let mut run = Run {
            flags: &self,
            stage,
            sequence,
            options,
            settings,
            goal,
            rig,
            stats,
            stats_file,
            stops: None,
        };
        catch_interrupt()?;
        for frame in frames.take_while(|_| !is_interrupted()) {
            match run.frame(frame).await {
                Err(error) if run.may_need_software(&error) => {
                    run.settings.traversal = Traversal::Software;
                    run.frame(frame).await?;
                }
                outcome => outcome?,
            }
        }
        run.stats.write(run.stats_file.as_ref())
    }

    /// Bad flags are reported before a long load. Returns the file for the statistics.
    fn check_flags(&self) -> Result<Option<Output>> {
        self.sampling.over(RenderOptions::default()).validate()?;
        let (Sampling { layers, sample_range, .. }, name) =
            (&self.sampling, self.picture.output.display());
        ensure!(
            !self.picture.is_png() || !(*layers || sample_range.is_some()),
            "{name}: --layers and --sample-range need an .exr file"
        );
        let output = Output::claim(&self.frames.path(&self.picture.output, 0))?;
        if let Some(checkpoint) = &self.checkpoint {
            Output::claim(checkpoint)?;
            let is_apart = !output.is(&self.frames.path(checkpoint, 0));
            ensure!(is_apart, "{name} cannot be both the image and the checkpoint");
        }
        self.stats.as_deref().map(Output::claim).transpose()
    }
}

impl Run<'_> {
    async fn frame(&mut self, frame: u32) -> Result<()> {
        let Render { frames, picture, checkpoint, checkpoint_every, .. } = self.flags;
        let path = frames.path(&picture.output, frame);
        let checkpoint = checkpoint.as_ref().map(|path| frames.path(path, frame));
        self.pose(frame)?;
        if self.sequence.is_some() && self.is_finished(&path) {
            tell("skipped", &format!("{}, which is finished", path.display()));
            return Ok(());
        }
        if picture.is_png() && self.options.grade().0.or(self.stops).is_none() {
            self.stops = self.meter_sequence().await?;
            self.pose(frame)?;
        }

        let style =
            ProgressStyle::with_template("{wide_bar} {percent:>3}%  {elapsed} gone, {eta} left")?;
        let bar = ProgressBar::new(PROGRESS_STEPS).with_style(style);
        let (stage, settings, goal) = (&self.stage, &self.settings, &self.goal);
        let (notes, period) = (self.notes(), *checkpoint_every);
        let shot = Shot { stage, settings, goal, notes, checkpoint: checkpoint.as_deref(), period };
        let show = |done| bar.set_position((done * PROGRESS_STEPS as f64) as u64);
        let still = self.rig.shoot(&shot, show).await;
        bar.finish_and_clear();

        let mut still = still?;
        picture.write(&Output::claim(&path)?, &mut still.image, &self.options, self.stops)?;
        if let Some(checkpoint) =
            checkpoint.filter(|_| self.sequence.is_some() && !is_interrupted())
        {
            // One for each frame would fill a disk. If it stays, no harm is done.
            let _ = std::fs::remove_file(checkpoint);
        }
        self.report(&path, &still);
        self.stats.write(self.stats_file.as_ref())
    }

    /// Hardware traversal has limits of its own, and is given up unless the user asked for it.
    fn may_need_software(&self, error: &anyhow::Error) -> bool {
        matches!(error.downcast_ref(), Some(Error::Limit(_)))
            && self.settings.traversal == Traversal::Hardware
            && self.flags.sampling.traversal.is_none()
    }

    fn pose(&mut self, frame: u32) -> Result<()> {
        let Some(sequence) = &self.sequence else { return Ok(()) };
        sequence.show(frame, &self.flags.staging, &mut self.stage).context(self.stage.name.clone())
    }

    fn notes(&self) -> Recipe {
        let mut notes = self.stage.notes.clone();
        if self.goal.part.is_some() {
            note_wishes(&self.options, &mut notes);
        }
        notes
    }

    /// Whether the file is what this frame would be.
    fn is_finished(&self, path: &Path) -> bool {
        let Ok(found) = Recipe::of_file(path) else { return false };
        let mut wanted = self.goal.recipe(self.notes(), &self.stage.camera, &self.settings);
        wanted.extend(&self.flags.picture.grade_notes(&self.options));
        found.get("stops").inspect(|stops| wanted.note("stops", stops));
        found == wanted
    }

    /// Every machine that renders a part of the sequence finds the same. None for a still.
    async fn meter_sequence(&mut self) -> Result<Option<f32>> {
        let Some(count) = self.sequence.as_ref().map(|sequence| sequence.count) else {
            return Ok(None);
        };
        let (mut settings, mut goal) = (self.settings.clone(), Goal::samples(THUMBNAIL.1));
        let longer = settings.size[0].max(settings.size[1]);
        settings.size = settings.size.map(|side| (side * THUMBNAIL.0.min(longer)).div_ceil(longer));
        (settings.region, goal.denoise) = (None, Denoise::Off);
        for frame in (0..count).step_by(count.div_ceil(METERED_FRAMES) as usize) {
            self.pose(frame)?;
            let (stage, settings, goal, notes) = (&self.stage, &settings, &goal, Recipe::default());
            let shot =
                Shot { stage, settings, goal, notes, checkpoint: None, period: Duration::MAX };
            let image = self.rig.shoot(&shot, drop).await?.image;
            if !is_black(&image) {
                return Ok(Some(image.auto_exposure()));
            }
        }
        Ok(Some(0.0))
    }

    fn report(&mut self, path: &Path, still: &Still) {
        let (scene, is_first) = (self.rig.renderer.scene_stats(), self.stats.samples.is_none());
        let is_rebuilt = is_first || self.stage.animation.is_some();
        self.stats.add(still, if is_rebuilt { scene.build_time } else { ZERO });
        for warning in scene.warnings.iter().filter(|_| is_first) {
            tell("warning", &format!("{}: {warning}", self.stage.name));
        }
        if is_black(&still.image) {
            tell(
                "warning",
                "no light reaches the camera, so the image is black; try --env studio or another view",
            );
        }
        let work = format!("{:.0} spp in {:.1} s", still.samples, still.render_time.as_secs_f64());
        tell(
            "wrote",
            &format!("{} ({work} on {})", path.display(), self.rig.gpu.adapter_info().name),
        );
    }
}

fn is_black(image: &Image) -> bool {
    image.pixels().iter().all(|pixel| pixel.max_element() <= 0.0)
}
