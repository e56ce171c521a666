//! Sees one image through: saving checkpoints, and outlasting the loss of a device.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rayfront::{Checkpoint, Error, Goal, Gpu, Next, Recipe, Renderer, Settings, Still, Weights};

use crate::AdapterChoice;
use crate::output::{Output, tell};
use crate::staging::Stage;

/// In a row, with nothing gained between them.
const MAX_LOSSES: u32 = 3;

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// The first Ctrl-C finishes the image early; a second one ends the program.
pub fn catch_interrupt() -> Result<()> {
    Ok(ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
        tell("interrupted", "writing what has been gathered; press Ctrl-C again to give it up");
    })?)
}

pub fn is_interrupted() -> bool {
    INTERRUPTED.load(Ordering::Relaxed)
}

pub struct Shot<'a> {
    pub stage: &'a Stage,
    pub settings: &'a Settings,
    pub goal: &'a Goal,
    /// What tells the scene from others.
    pub notes: Recipe,
    pub checkpoint: Option<&'a Path>,
    /// How often the samples are copied off the device, and to the checkpoint if there is one.
    pub period: Duration,
}

impl Shot<'_> {
    fn starting_point(&self) -> Result<Checkpoint> {
        let Some(path) = self.checkpoint.filter(|path| path.exists()) else {
            return Ok(Checkpoint::new(self.notes.clone()));
        };
        let (checkpoint, name) = (Checkpoint::open(path)?, path.display());
        let wanted = self.goal.recipe(self.notes.clone(), &self.stage.camera, self.settings);
        if let Some(difference) = checkpoint.recipe().difference(&wanted) {
            bail!(
                "{name} is a checkpoint of another render: {difference}. Delete it to start anew"
            );
        }
        tell("resuming", &format!("from {name}"));
        Ok(checkpoint)
    }
}

/// A renderer, and what it takes to make another.
pub struct Rig<'a> {
    pub gpu: Gpu,
    pub renderer: Renderer,
    adapter: &'a AdapterChoice,
    weights: Option<Weights>,
}

impl<'a> Rig<'a> {
    pub fn new(gpu: Gpu, adapter: &'a AdapterChoice, weights: Option<Weights>) -> Result<Self> {
        let mut renderer = Renderer::new(&gpu)?;
        renderer.set_weights(weights.clone());
        Ok(Self { gpu, renderer, adapter, weights })
    }

    pub async fn shoot(
        &mut self,
        shot: &Shot<'_>,
        mut on_progress: impl FnMut(f64),
    ) -> Result<Still> {
        let Shot { stage: Stage { scene, camera, name, .. }, settings, goal, .. } = shot;
        let file = shot.checkpoint.map(Output::claim).transpose()?;
        let mut checkpoint = shot.starting_point()?;
        let (mut losses, mut is_cut_short) = (0, false);
        while !checkpoint.is_finished() {
            let start = Instant::now();
            let next = |done| {
                on_progress(done);
                match is_cut_short {
                    true => Next::Stop,
                    false if is_interrupted() || start.elapsed() >= shot.period => Next::Pause,
                    false => Next::Continue,
                }
            };
            match self.renderer.resume(scene, camera, settings, goal, &mut checkpoint, next).await {
                Err(Error::Device(cause)) if self.gpu.check().is_err() && losses < MAX_LOSSES => {
                    tell("warning", &format!("{cause}; going on with a new device"));
                    let gpu = self.adapter.open_for(settings.traversal).await?;
                    *self = Self::new(gpu, self.adapter, self.weights.clone())?;
                    losses += 1;
                    continue;
                }
                outcome => outcome.with_context(|| name.clone())?,
            }
            losses = 0;
            // What is finished in haste must not replace what could be finished well.
            if let Some(file) = file.as_ref().filter(|_| !is_cut_short)
                && let Err(error) = file.write(|writer| checkpoint.write(writer))
            {
                tell("warning", &format!("{error:#}; the render goes on"));
            }
            is_cut_short |= is_interrupted() && !checkpoint.is_finished();
            ensure!(
                !is_cut_short || goal.part.is_none(),
                "a part must have all its samples, so none was written"
            );
        }
        let mut still = checkpoint.into_still().context("the checkpoint holds no image")?;
        if is_cut_short {
            still.image.recipe.note("interrupted", "yes");
        }
        Ok(still)
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use pollster::block_on;

    use super::*;
    use crate::staging::Staging;

    #[derive(Parser)]
    struct Demo {
        #[command(flatten)]
        staging: Staging,
    }

    #[test]
    fn a_render_outlasts_its_device() {
        let stage = &Demo::parse_from(["demo"]).staging.stage(None).unwrap();
        let mut settings = Settings::default();
        (settings.size, settings.max_bounces) = ([48, 32], 2);
        let (settings, goal, notes) = (&settings, &Goal::samples(40), Recipe::default());
        let shot = Shot { stage, settings, goal, notes, checkpoint: None, period: Duration::ZERO };

        let adapter = block_on(Gpu::choose_adapter(None)).unwrap();
        let opening = adapter.request_device(&Gpu::device_descriptor(&adapter));
        let (device, queue) = block_on(opening).unwrap();
        let (doomed, choice) =
            (Gpu::from_device(device.clone(), queue), AdapterChoice { adapter: None });
        let mut rig = Rig::new(doomed.clone(), &choice, None).unwrap();
        let mut batches = 0;
        let lose = |_| {
            batches += 1;
            if batches == 3 {
                device.destroy();
            }
        };
        let survivor = block_on(rig.shoot(&shot, lose)).unwrap();
        assert!(doomed.check().is_err());
        let unbroken = block_on(rig.shoot(&Shot { period: Duration::MAX, ..shot }, drop)).unwrap();
        assert_eq!(survivor.image.pixels(), unbroken.image.pixels());
        assert_eq!(survivor.rays, unbroken.rays);
    }
}
