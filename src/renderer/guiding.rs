//! Trains the guiding field before a still, and finds out whether it pays.
//!
//! Every step follows from the scene, the camera and the settings alone. So each tile, part and resumed
//! render gets the same field, and makes the same choice.

use std::time::Duration;

use glam::Vec4;
use web_time::Instant;

use super::accumulation::Request;
use super::run::Run;
use super::segments::BLIND_IN_STILL;
use super::{ControlFlow, Renderer, not_synced};
use crate::error::Result;
use crate::gpu::Stopwatch;
use crate::guiding::Foci;
use crate::layout::{BATCH_TRAINING, BATCH_TRIAL, ShaderVariant};
use crate::scene::{Camera, Revisions, Scene};
use crate::settings::{Guiding, Mode, PassParameters, Settings};
use crate::trace::{Counters, GuideField, TRIAL_PIXELS};

/// Training takes one path for this many of the picture's, within these limits. With fewer, a field
/// learns too little to pay.
const PATHS_PER_TRAINING_PATH: u64 = 12;
const FEWEST_TRAINING_PATHS: u64 = 1 << 17;
const MOST_TRAINING_PATHS: u64 = 1 << 22;
/// With [`Guiding::On`], a short render still trains this much.
const FEWEST_FORCED_PATHS: u64 = 1 << 14;
/// Each is guided by those before it. The first only finds the cells, and is short.
const ROUNDS: u32 = 9;
/// The foci are fitted after these. The cells need the later ones to weigh them.
const FITTED_ROUNDS: [u32; 3] = [2, 3, 5];
/// A cell's width over the view's height, after `FEWEST_TRAINING_PATHS`.
const CELL_SIZE: f32 = 0.15;

const TRIAL_SAMPLES: u32 = 16;
/// A picture whose samples have less relative variance than this gains too little from guiding.
const LEAST_NOISE: f64 = 1.0;
/// The time of a shadow ray, and of a guided ray, over that of a plain scattered one. The second is
/// set low, because so few samples understate what guiding does against fireflies.
const SHADOW_RAY_COST: f64 = 0.5;
const GUIDED_COST: f64 = 1.25;

/// The noise of some pixels, and the work that it took.
struct Trial {
    /// As `wgsl/passes/measure_noise.wgsl` writes them.
    pixels: Vec<Vec4>,
    cost: f64,
}

enum Stage {
    /// Nothing is known yet.
    Untried,
    /// These rounds are done. There is a plain trial to beat, unless guiding was asked for.
    Training(u32, Foci, Option<Trial>),
    Guided,
    Plain,
}

/// How far the training for one frame has come.
pub(super) struct Training {
    frame: (Revisions, Camera, Settings),
    stage: Stage,
}

/// How a still's training ended.
pub(super) struct Trained {
    pub is_paused: bool,
    pub compile_time: Duration,
}

impl Trial {
    /// The mean relative variance, as the eye would judge it: against the mean of both trials' pixels,
    /// and with those below `darkness` times the picture's mean counting for less.
    fn noise(&self, other: &Self, darkness: f64) -> f64 {
        let pairs = || self.pixels.iter().zip(&other.pixels);
        let both =
            || pairs().map(|(own, other)| (f64::from(own.y), (own + other).as_dvec4() / 2.0));
        let count = self.pixels.len() as f64;
        let dark = darkness * both().map(|(_, mean)| mean.x).sum::<f64>() / count;
        let relative = both()
            .map(|(variance, mean)| variance / ((mean.x + mean.z).hypot(dark).powi(2) + 1e-60));
        relative.sum::<f64>() / count
    }
}

/// None if the render is not to be guided.
fn training_paths(settings: &Settings) -> Option<u64> {
    let paths = (settings.pass.expected_paths / PATHS_PER_TRAINING_PATH).min(MOST_TRAINING_PATHS);
    match settings.guiding {
        _ if settings.mode != Mode::Path || settings.max_bounces == 0 => None,
        Guiding::Auto => (paths >= FEWEST_TRAINING_PATHS).then_some(paths),
        Guiding::On => Some(paths.max(FEWEST_FORCED_PATHS)),
        Guiding::Off => None,
    }
}

impl Renderer {
    /// Goes on with the training for the frame that has been prepared, and then has its samples guided
    /// if that pays. After a pause it takes up where it was, unless another frame came between.
    /// `on_progress` gets the time spent compiling so far.
    pub(super) async fn train(
        &mut self,
        scene: &Scene,
        mut on_progress: impl FnMut(Duration) -> ControlFlow,
    ) -> Result<Trained> {
        let mut trained = Trained { is_paused: false, compile_time: Duration::ZERO };
        let accumulation = self.accumulation.as_mut().ok_or_else(not_synced)?;
        let (camera, settings) = (accumulation.camera.clone(), accumulation.settings.clone());
        let Some(paths) = training_paths(&settings).filter(|_| GuideField::fits(&self.gpu)) else {
            return Ok(trained);
        };
        // More paths can fill more cells. A wide view has no use for wider ones than a usual view.
        let view = &mut accumulation.view;
        let height = view.frame_height as f32 * view.pixel_size;
        let height = if view.orthographic == 0 { height.min(1.0) } else { height };
        view.guide_cell_size =
            CELL_SIZE * height * (FEWEST_TRAINING_PATHS as f32 / paths as f32).powf(0.25);

        let pass = PassParameters { first_sample: 0, keeps_matte: false, ..settings.pass };
        let whole =
            Settings { region: None, guides: false, opaque_glass: true, pass, ..settings.clone() };
        let frame = (scene.revisions, camera, whole);
        let begun = self.training.take().filter(|training| training.frame == frame);
        let mut stage = begun.map_or(Stage::Untried, |training| training.stage);
        while !matches!(stage, Stage::Guided | Stage::Plain) {
            stage = self.advance(stage, paths, &mut trained.compile_time).await?;
            let is_decided = matches!(stage, Stage::Guided | Stage::Plain);
            let next =
                if is_decided { ControlFlow::Continue } else { on_progress(trained.compile_time) };
            trained.is_paused = next == ControlFlow::Pause;
            if next != ControlFlow::Continue {
                break;
            }
        }
        if matches!(stage, Stage::Plain) {
            self.pool.guide = GuideField::empty(&self.gpu)?;
        }
        trained.compile_time += self.use_variant(matches!(stage, Stage::Guided), None).await?;
        self.training = Some(Training { frame, stage });
        Ok(trained)
    }

    async fn advance(
        &mut self,
        stage: Stage,
        paths: u64,
        compile_time: &mut Duration,
    ) -> Result<Stage> {
        Ok(match stage {
            Stage::Untried => {
                let mut plain = None;
                if self.accumulation()?.settings.guiding == Guiding::Auto {
                    *compile_time += self.use_variant(false, Some(BATCH_TRIAL)).await?;
                    let trial = self.trial().await?;
                    if trial.noise(&trial, 0.5) < LEAST_NOISE {
                        return Ok(Stage::Plain);
                    }
                    plain = Some(trial);
                }
                self.pool.guide = GuideField::untrained(&self.gpu)?;
                Stage::Training(0, Foci::default(), plain)
            }
            Stage::Training(round @ ..ROUNDS, mut foci, plain) => {
                *compile_time += self.use_variant(true, Some(BATCH_TRAINING)).await?;
                let pixels =
                    (paths / u64::from(ROUNDS - 1)) as u32 / if round == 0 { 4 } else { 1 };
                self.run(Run::new(BATCH_TRAINING, 1 + round, pixels, 1)).await?;
                if FITTED_ROUNDS.contains(&round) {
                    foci.learn(&self.pool.guide.read_rays(&self.gpu, pixels).await?);
                    self.pool.guide.set_foci(&self.gpu, &foci.records());
                }
                Stage::Training(round + 1, foci, plain)
            }
            Stage::Training(_, _, Some(plain)) => {
                *compile_time += self.use_variant(true, Some(BATCH_TRIAL)).await?;
                let guided = self.trial().await?;
                let (with, without) = (
                    guided.noise(&plain, 1.0) * guided.cost,
                    plain.noise(&guided, 1.0) * plain.cost,
                );
                if with * GUIDED_COST < without { Stage::Guided } else { Stage::Plain }
            }
            Stage::Training(_, _, None) => Stage::Guided,
            decided => decided,
        })
    }

    /// Changes to the passes for a kind of run, or else for the film. Returns the time spent compiling.
    async fn use_variant(&mut self, is_guided: bool, kind: Option<u32>) -> Result<Duration> {
        let accumulation = self.accumulation.as_mut().ok_or_else(not_synced)?;
        let (before, trains) = (accumulation.tracer.variant, kind == Some(BATCH_TRAINING));
        let rasterises = accumulation.raster.is_some() && kind.is_none();
        let variant = ShaderVariant { is_guided, trains, rasterises, ..before };
        accumulation.set_variant(&self.gpu, variant, kind.is_some());
        if self.gpu.uncompiled().is_empty() {
            return Ok(Duration::ZERO);
        }
        let start = Instant::now();
        self.gpu.compile().await?;
        accumulation.warm_up_rounds(&self.gpu, &mut self.pool)?;
        Counters::read(&self.gpu, &self.pool).await?;
        Ok(start.elapsed())
    }

    async fn trial(&mut self) -> Result<Trial> {
        // Any photons that are missing come before this path, and so are not counted.
        self.run(Run::new(BATCH_TRIAL, 0, 1, 1)).await?;
        let before = Counters::read(&self.gpu, &self.pool).await?.rays;
        self.run(Run::new(BATCH_TRIAL, 0, TRIAL_PIXELS, TRIAL_SAMPLES)).await?;
        let after = Counters::read(&self.gpu, &self.pool).await?.rays;
        let [primary, bounce, shadow] = [0, 1, 2].map(|kind| (after[kind] - before[kind]) as f64);
        let pixels = self.pool.guide.read_noise(&self.gpu).await?;
        Ok(Trial { pixels, cost: primary + bounce + SHADOW_RAY_COST * shadow })
    }

    async fn run(&mut self, run: Run) -> Result<()> {
        self.accumulation.as_mut().ok_or_else(not_synced)?.run = Some(run);
        while self.accumulation()?.is_running() {
            self.room().await?;
            let (paths, start) = (self.pacer.settled_paths(), Instant::now());
            let request = Request { samples: 1, paths, blind_rounds: BLIND_IN_STILL };
            if let Some(segment) = self.submit_next(request, &mut Stopwatch::default())? {
                self.pacer.submitted(&self.gpu, segment, start);
            }
        }
        Ok(())
    }
}
