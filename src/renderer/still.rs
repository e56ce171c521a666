//! Renders a finished image of any size: in tiles, if it is larger than the device's film.

use std::time::Duration;

use web_time::Instant;

use super::checkpoint::{Checkpoint, Unfinished};
use super::{RenderResult, Renderer, StoppingCriteria, not_synced, note_glass};
use crate::error::{Result, require};
use crate::film::{ConvergenceTest, Film, Plane};
use crate::image::{CONTENTS, Image, Metadata, stops_for};
use crate::postprocess::{EdgeDrawing, FilmSnapshot, ImageRequest, Levels, Tile, tiles};
use crate::region::Region;
use crate::scene::{Camera, Scene};
use crate::settings::{Denoise, Mode, PassParameters, Primary, Settings};

/// What compositors expect as the depth of the sky.
const SKY_DEPTH: f32 = 1e10;

/// What [`Renderer::resume`] is to do after a batch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ControlFlow {
    /// Go on.
    Continue,
    /// Bring the checkpoint up to date, and return.
    Pause,
    /// Finish the image with the samples gathered, and at least one a pixel.
    Stop,
}

#[derive(Clone, Copy)]
struct RenderInputs<'a> {
    scene: &'a Scene,
    camera: &'a Camera,
    settings: &'a Settings,
    criteria: &'a StoppingCriteria,
}

impl Renderer {
    /// Renders until the goal is met. After edits to the scene, only what they touch is redone.
    pub async fn render(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        criteria: &StoppingCriteria,
    ) -> Result<RenderResult> {
        let mut checkpoint = Checkpoint::default();
        self.resume(scene, camera, settings, criteria, &mut checkpoint, |_| ControlFlow::Continue)
            .await?;
        checkpoint.into_result().ok_or_else(not_synced)
    }

    /// As [`Renderer::render`], going on from a checkpoint until that is finished or paused. After
    /// each batch `on_progress` gets the share that is done, and says what is next.
    ///
    /// The image is the same however often it pauses. After an error the checkpoint is still sound,
    /// and a renderer on another device can go on from it.
    pub async fn resume(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        criteria: &StoppingCriteria,
        checkpoint: &mut Checkpoint,
        mut on_progress: impl FnMut(f64) -> ControlFlow,
    ) -> Result<()> {
        criteria.validate(settings)?;
        self.image_request(settings, criteria.denoiser()).weights()?;
        let mut scene_notes = checkpoint.metadata.clone();
        // A checksum takes time, so it is made only for what can meet another scene: a part or a pause.
        let is_anonymous = scene_notes == Metadata::default();
        if scene_notes.get(CONTENTS).is_some() || (is_anonymous && criteria.part.is_some()) {
            self.note_contents(scene, &mut scene_notes);
        }
        self.note_weights(criteria, &mut scene_notes);
        let settings = &checkpoint.adapted(settings);
        let mut metadata = criteria.metadata(scene_notes, camera, settings);
        note_glass(scene, settings, &mut metadata);
        checkpoint.admit(metadata, Film::capacity(&self.gpu))?;
        let (window, frame) = (settings.window(), Region::whole(settings.size));
        let wraps = camera.is_panorama();
        let tiles = tiles(window, frame, wraps, checkpoint.capacity, criteria.denoiser());
        checkpoint.check(&tiles)?;
        let settings = &Settings {
            pass: PassParameters { wraps, ..criteria.pass_parameters(settings, self.gpu.tuning()) },
            ..settings.clone()
        };
        let inputs = RenderInputs { scene, camera, settings, criteria };
        // Guides change no pixel, so a film goes on as it was begun: with them or without.
        let begun = checkpoint.unfinished.as_ref().map(|tile| tile.snapshot.aovs().guides);
        let guides = begun.unwrap_or(settings.guides);
        let meters_itself = tiles[0].film == frame && guides;
        if settings.guides && !meters_itself && checkpoint.levels.is_none() {
            checkpoint.levels = Some(self.measure_levels(inputs, checkpoint).await?);
        }
        let inputs = RenderInputs { settings: &Settings { guides, ..settings.clone() }, ..inputs };

        let share = |tile: &Tile| tile.kept.area() as f64 / window.area() as f64;
        let mut is_stopped = false;
        while let Some(tile) = tiles.get(checkpoint.tiles_done) {
            let before: f64 = tiles[..checkpoint.tiles_done].iter().map(share).sum();
            let next = |done: f64| {
                let next = on_progress(before + share(tile) * done);
                is_stopped |= next == ControlFlow::Stop;
                if is_stopped { ControlFlow::Stop } else { next }
            };
            if self.render_tile(inputs, *tile, share(tile), checkpoint, next).await? {
                if is_anonymous {
                    self.note_contents(scene, &mut checkpoint.metadata);
                }
                return Ok(());
            }
        }
        checkpoint.is_finished = true;
        let time = settings.pass.expected_time.unwrap_or_default();
        self.rendered = (scene.revisions.meshes, self.time_spent_on(scene).saturating_add(time));
        Ok(())
    }

    /// Asks for the shaders that such a render begins with, so that another thread can compile them.
    #[cfg(feature = "viewer")]
    pub(crate) fn request_shaders(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        criteria: &StoppingCriteria,
    ) -> Result<()> {
        let pass = criteria.pass_parameters(settings, self.gpu.tuning());
        self.sync(scene, camera, &Settings { pass, ..thumbnail(settings).0 })
    }

    /// Returns whether it paused. The checkpoint changes only once nothing can fail.
    async fn render_tile(
        &mut self,
        inputs: RenderInputs<'_>,
        tile: Tile,
        share: f64,
        checkpoint: &mut Checkpoint,
        mut on_progress: impl FnMut(f64) -> ControlFlow,
    ) -> Result<bool> {
        let RenderInputs { scene, camera, criteria, .. } = inputs;
        let settings = &Settings { region: Some(tile.film), ..inputs.settings.clone() };
        checkpoint.compile_time += self.prepare(scene, camera, settings).await?;
        let earlier = checkpoint.unfinished.as_ref().map_or(Duration::ZERO, |tile| tile.time);
        let mut on_progress = |sampled: f64, spent: Duration| {
            let timed = criteria.time.map_or(0.0, |time| spent.div_duration_f64(time) / share);
            let next = on_progress(timed.max(sampled).min(1.0));
            if timed >= 1.0 && next == ControlFlow::Continue { ControlFlow::Stop } else { next }
        };
        let start = Instant::now();
        let begun =
            checkpoint.unfinished.as_ref().map(|tile| tile.scheduler.progress(criteria.count()));
        let training =
            |compiling| on_progress(begun.unwrap_or(0.0), earlier + start.elapsed() - compiling);
        let trained = self.train(scene, training).await?;
        checkpoint.compile_time += trained.compile_time;
        let start = start + trained.compile_time;
        if let Some(Unfinished { snapshot, scheduler, .. }) = &checkpoint.unfinished {
            let accumulation = self.accumulation.as_mut().ok_or_else(not_synced)?;
            require!(
                snapshot.aovs() == accumulation.film.aovs,
                "the checkpoint is damaged: its film has other channels than this render needs"
            );
            snapshot.load(tile.film, &accumulation.film);
            accumulation.scheduler = scheduler.clone();
        }

        let sampling = |sampled| on_progress(sampled, earlier + start.elapsed());
        let is_paused =
            trained.is_paused || self.sample(criteria, checkpoint.levels, sampling).await?;
        let rays: u64 = self.read_counters().await?.rays.iter().sum();
        if is_paused {
            let accumulation = self.accumulation()?;
            let (snapshot, scheduler) = (
                FilmSnapshot::of(&accumulation.film, tile.film).await?,
                accumulation.scheduler.clone(),
            );
            let time = earlier + start.elapsed();
            checkpoint.unfinished =
                Some(Unfinished { frame: settings.size, snapshot, scheduler, time });
        } else {
            let samples = self.samples();
            let image = self.finish(RenderInputs { settings, ..inputs }, checkpoint.levels).await?;
            let window = inputs.settings.window();
            if image.window == window {
                checkpoint.image = Some(image);
            } else {
                let whole = match &mut checkpoint.image {
                    Some(whole) => whole,
                    none => none.insert(Image {
                        stops: image.stops,
                        illuminant: image.illuminant,
                        surfaces: image.surfaces,
                        ..Image::black(image.frame, window)?
                    }),
                };
                tile.paste(&image, whole)?;
            }
            checkpoint.unfinished = None;
            checkpoint.tiles_done += 1;
            checkpoint.samples += samples * share;
        }
        checkpoint.rays += rays;
        checkpoint.render_time += start.elapsed();
        Ok(is_paused)
    }

    /// Samples the film until it meets the goal. Returns whether it paused before that.
    async fn sample(
        &mut self,
        criteria: &StoppingCriteria,
        levels: Option<Levels>,
        mut on_progress: impl FnMut(f64) -> ControlFlow,
    ) -> Result<bool> {
        let mut limit = criteria.count();
        while !self.accumulation()?.has_reached(limit) {
            let done = self.accumulation()?.complete_samples();
            let next_test = criteria.noise.map_or(limit, |_| ConvergenceTest::next_after(done));
            self.step(limit.min(next_test))?;
            while self.accumulation()?.has_open_batch() {
                self.room().await?;
                self.step(limit.min(next_test))?;
            }
            let is_at_test = self.accumulation()?.has_reached(next_test) && next_test < limit;
            self.room().await?;
            if let Some(threshold) = criteria.noise.filter(|_| is_at_test) {
                let stops = match levels {
                    Some(levels) => levels.stops,
                    None => stops_for(&self.accumulation()?.film.meter().await?.levels),
                };
                let mut noisy = ConvergenceTest::new(&self.gpu).noisy_pixels(
                    &self.accumulation()?.film,
                    threshold,
                    stops,
                )?;
                noisy.arrival().await?;
                self.keep_sampling(noisy.values()?.unwrap_or_default())?;
            }
            match on_progress(self.accumulation()?.scheduler.progress(criteria.count())) {
                ControlFlow::Continue => {}
                ControlFlow::Pause => return Ok(true),
                ControlFlow::Stop => limit = 1,
            }
        }
        Ok(false)
    }

    async fn finish(&mut self, inputs: RenderInputs<'_>, levels: Option<Levels>) -> Result<Image> {
        let RenderInputs { settings, criteria, .. } = inputs;
        let (film, window) = (&self.accumulation()?.film, settings.window());
        let request = self.image_request(settings, criteria.denoiser());
        let request = ImageRequest { has_layers: criteria.layers, levels, ..request };
        let mut image = request.image(film, window).await?;
        if criteria.part.is_some() {
            FilmSnapshot::of(film, window).await?.store(&mut image);
        }
        if let Some(edges) = settings.edges {
            let (gpu, view) = (&self.gpu, &self.accumulation()?.view);
            let mut drawing = EdgeDrawing::new(gpu, &self.gpu_scene, view, edges, false, None)?;
            drawing.finish(&mut Default::default());
            drawing.layer.read(gpu).await?(&mut image);
        }
        if criteria.layers {
            self.id_pass(inputs, &mut image).await?;
        }
        Ok(image)
    }

    /// Adds what lies at each pixel's centre. A mean of depths or ids would be of no surface.
    async fn id_pass(&mut self, inputs: RenderInputs<'_>, image: &mut Image) -> Result<()> {
        let camera = Camera { aperture_radius: 0.0, ..inputs.camera.clone() };
        let settings = Settings {
            mode: Mode::Path,
            primary: Primary::Traced,
            max_bounces: 0,
            pass: PassParameters { is_id_pass: true, first_sample: 0, ..inputs.settings.pass },
            ..inputs.settings.clone()
        };
        std::mem::swap(&mut self.pacer, &mut self.id_pacer);
        let traced = async {
            self.prepare(inputs.scene, &camera, &settings).await?;
            self.sample(&StoppingCriteria::samples(1), None, |_| ControlFlow::Continue).await
        };
        let traced = traced.await;
        std::mem::swap(&mut self.pacer, &mut self.id_pacer);
        traced?;
        let film = &self.accumulation()?.film;
        let planes = film.read_all(&[Plane::Albedo, Plane::NormalDepth]).await?;
        let (ids, depths) = (&planes[0], &planes[1]);
        let depths =
            ids.iter().zip(depths).map(|(id, at)| if id.w == 0.0 { SKY_DEPTH } else { at.w });
        image.add_channel("depth.Z", depths);
        image.add_channel("id.Y", ids.iter().map(|id| id.w));
        Ok(())
    }

    async fn measure_levels(
        &mut self,
        inputs: RenderInputs<'_>,
        checkpoint: &mut Checkpoint,
    ) -> Result<Levels> {
        let RenderInputs { scene, camera, settings, .. } = inputs;
        let (thumbnail, criteria) = thumbnail(settings);
        checkpoint.compile_time += self.prepare(scene, camera, &thumbnail).await?;
        let start = Instant::now();
        self.sample(&criteria, None, |_| ControlFlow::Continue).await?;
        let levels = Levels::of(&self.accumulation()?.film).await;
        checkpoint.render_time += start.elapsed();
        levels
    }
}

/// A small picture of the whole frame. Tiles, regions and sequences take their exposure from it.
pub(crate) fn thumbnail(settings: &Settings) -> (Settings, StoppingCriteria) {
    const LONGER_SIDE: u32 = 128;
    let longer = settings.size[0].max(settings.size[1]);
    let size = settings.size.map(|length| (length * LONGER_SIDE.min(longer)).div_ceil(longer));
    let criteria = StoppingCriteria { denoise: Denoise::Off, ..StoppingCriteria::samples(16) };
    (Settings { size, region: None, edges: None, ..settings.clone() }, criteria)
}
