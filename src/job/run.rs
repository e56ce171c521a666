//! Renders a job's frames, and writes them.

use std::path::Path;

use glam::Vec3;

use super::RenderJob;
use super::darkness::{black_model, is_black};
use super::format::ImageFormat;
use super::frame::FrameRender;
use super::observer::JobObserver;
use super::output::{OVER_WHITE, OutputFile};
use crate::error::{Error, Result, require};
use crate::image::Metadata;
use crate::options::RenderOptions;
use crate::renderer::{
    Checkpoint, ControlFlow, RenderResult, Renderer, StoppingCriteria, thumbnail,
};
use crate::settings::{Denoise, Settings, Traversal};

/// How many frames of a sequence are metered to find one that is not black.
const METERED_FRAMES: u32 = 8;

impl RenderJob {
    /// Renders the still or every frame, and writes it in an [`ImageFormat`]. A sequence's
    /// files are numbered: in place of `####` in the name, or else after it. A frame whose file
    /// already holds just that frame, whole, is skipped. Nothing is rendered if a file would be written
    /// over one that the job reads; see [`RenderJob::files`].
    ///
    /// With the name of a [`VideoFormat`](super::VideoFormat), a sequence becomes one file. Until that
    /// is written, its frames are kept in the folder `OUTPUT.frames`.
    ///
    /// The neural denoiser is the default if the renderer has weights. If the device is lost, the
    /// renderer is replaced by one on a new device.
    pub async fn run(
        &mut self,
        renderer: &mut Renderer,
        output: impl AsRef<Path>,
        observer: &mut impl JobObserver,
    ) -> Result<()> {
        let output = output.as_ref();
        let video = self.check_format(output)?;
        let format = if video.is_some() { ImageFormat::Png } else { ImageFormat::of(output)? };
        self.check_output(output, format, observer)?;
        match video {
            Some(video) => self.run_video(renderer, output, video, observer).await,
            None => self.write_frames(renderer, output, format, observer).await.map(drop),
        }
    }

    /// Returns whether every frame is finished.
    pub(super) async fn write_frames(
        &mut self,
        renderer: &mut Renderer,
        output: &Path,
        format: ImageFormat,
        observer: &mut impl JobObserver,
    ) -> Result<bool> {
        let frames = self.frames().unwrap_or(1..=1);
        for frame in frames.clone() {
            OutputFile::claim(&self.frame_path(output, frame))?;
        }
        self.follow_checkpoint(renderer, observer)?;
        for frame in frames {
            let path = self.frame_path(output, frame);
            if self.sequence.is_some() {
                if observer.progress(0.0) != ControlFlow::Continue {
                    return Ok(false);
                }
                if self.is_finished(renderer, frame, &path, format)? {
                    observer.skipped(&path);
                    continue;
                }
            }
            let rendering = self.render_for(renderer, frame, Some(format), observer);
            let Some(mut result) = rendering.await? else { return Ok(false) };
            OutputFile::claim(&path)?
                .write(|file| self.options().write_image(&mut result.image, format, file))?;
            let is_cut_short = result.image.recipe.get("interrupted").is_some();
            if let Some(checkpoint) = &self.checkpoint
                && self.sequence.is_some()
                && !is_cut_short
            {
                // One for each frame would fill a disk. If it stays, no harm is done.
                let _ = std::fs::remove_file(self.frame_path(checkpoint, frame));
            }
            observer.wrote(&path, &result, renderer)?;
            if is_cut_short {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// As [`RenderJob::run`] for one frame, which it returns and does not write. A still is frame 1.
    /// None if the observer cancelled it.
    pub async fn render(
        &mut self,
        renderer: &mut Renderer,
        frame: u32,
        observer: &mut impl JobObserver,
    ) -> Result<Option<RenderResult>> {
        require!(self.sequence.is_some() || frame == 1, "a still has no frame {frame}");
        self.follow_checkpoint(renderer, observer)?;
        self.render_for(renderer, frame, None, observer).await
    }

    /// See [`Renderer::request_shaders`].
    #[cfg(feature = "viewer")]
    pub(crate) fn request_shaders(&self, renderer: &mut Renderer) -> Result<()> {
        let FrameRender { scene, camera, settings, criteria, .. } =
            self.frame(renderer, 1, self.options().is_metered());
        renderer.request_shaders(scene, camera, &settings, &criteria)
    }

    /// Fails before any work is done, rather than after it.
    fn check_output(
        &self,
        output: &Path,
        format: ImageFormat,
        observer: &mut impl JobObserver,
    ) -> Result<()> {
        let (name, options) = (output.display(), self.options());
        if format != ImageFormat::Exr {
            require!(options.sample_range.is_none(), "{name}: a sample range needs an .exr file");
            if options.layers == Some(true) {
                observer.warning(&format!("{name}: only an .exr file can hold the layers"));
            }
        }
        if format == ImageFormat::Jpeg && options.transparent == Some(true) {
            observer.warning(&format!("{name}: {OVER_WHITE}"));
        }
        let warnings = match self.video_format(output) {
            Some(video) => self.video_warnings(output, video),
            None => self.overrides.without_effect_in(format, options),
        };
        warnings.iter().for_each(|warning| observer.warning(warning));
        self.files(output).map(drop)
    }

    async fn render_for(
        &mut self,
        renderer: &mut Renderer,
        frame: u32,
        format: Option<ImageFormat>,
        observer: &mut impl JobObserver,
    ) -> Result<Option<RenderResult>> {
        let mut outcome = self.attempt(renderer, frame, format, observer).await;
        if self.gives_up_hardware(&outcome, renderer) {
            outcome = self.attempt(renderer, frame, format, observer).await;
        }
        let Some(result) = outcome? else { return Ok(None) };
        self.tell_scene_warnings(renderer, observer);
        let stops = self.options().grade().0.filter(|_| format != Some(ImageFormat::Exr));
        if !self.has_warned_of_darkness
            && let Some(warning) = black_model(&result.image, stops, self.scene(), self.options())
        {
            observer.warning(&warning);
            self.has_warned_of_darkness = true;
        }
        Ok(Some(result))
    }

    /// Hardware traversal has limits of its own, and is given up unless it was asked for.
    pub(super) fn gives_up_hardware<T>(
        &mut self,
        outcome: &Result<T>,
        renderer: &Renderer,
    ) -> bool {
        let gives_up = matches!(outcome, Err(Error::Limit(_)))
            && self.options().traversal.is_none()
            && self.traversal(renderer) == Traversal::Hardware;
        self.needs_software |= gives_up;
        gives_up
    }

    /// Those that the observer has not heard yet.
    pub(super) fn tell_scene_warnings(
        &mut self,
        renderer: &Renderer,
        observer: &mut impl JobObserver,
    ) {
        let name = self.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
        for warning in &renderer.scene_stats().warnings {
            if !self.shown_scene_warnings.contains(warning) {
                observer.warning(&format!("{name}{warning}"));
                self.shown_scene_warnings.push(warning.clone());
            }
        }
    }

    async fn attempt(
        &mut self,
        renderer: &mut Renderer,
        number: u32,
        format: Option<ImageFormat>,
        observer: &mut impl JobObserver,
    ) -> Result<Option<RenderResult>> {
        let is_metered = format != Some(ImageFormat::Exr) && self.options().is_metered();
        if is_metered && self.sequence_exposure.is_none() {
            self.sequence_exposure = self.meter_sequence(renderer, observer).await?;
        }
        self.show(number)?;
        // A checkpoint may later be written as a PNG.
        let mut frame = self.frame(renderer, number, is_metered || self.checkpoint.is_some());
        frame.criteria.validate(&frame.settings)?;
        frame.checkpoint = self.checkpoint.as_ref().map(|path| self.frame_path(path, number));
        let mut result = frame.render(renderer, observer).await?;
        if let Some((result, metered)) = result.as_mut().zip(self.sequence_exposure) {
            (result.image.stops, result.image.illuminant) = metered;
        }
        Ok(result)
    }

    pub(crate) fn show(&mut self, frame: u32) -> Result<()> {
        let Some(sequence) = &self.sequence else { return Ok(()) };
        let shown = sequence.show(frame, &mut self.state);
        shown.map_err(|error| self.named(error))
    }

    /// Says which scene an error is about, if the job knows its name.
    pub(super) fn named(&self, error: Error) -> Error {
        self.name.iter().fold(error, |error, name| error.about(name))
    }

    /// Without an option, hardware traversal is used on a device that was opened for it.
    fn traversal(&self, renderer: &Renderer) -> Traversal {
        let has_hardware = renderer.gpu().has_ray_queries() && !self.needs_software;
        let usual = if has_hardware { Traversal::Hardware } else { Traversal::Software };
        self.options().traversal.unwrap_or(usual)
    }

    /// The frame that the subject is posed for.
    pub(super) fn frame(
        &self,
        renderer: &mut Renderer,
        number: u32,
        is_metered: bool,
    ) -> FrameRender<'_> {
        let (options, scene) = (self.options(), self.scene());
        let criteria = options.criteria(renderer);
        let guides = is_metered || criteria.needs_guides();
        let settings =
            Settings { guides, traversal: self.traversal(renderer), ..options.settings(scene) };
        let mut metadata = self.source.clone().unwrap_or_default();
        let is_compared =
            criteria.part.is_some() || self.checkpoint.is_some() || self.sequence.is_some();
        if self.source.is_none() && is_compared {
            renderer.note_contents(scene, &mut metadata);
        }
        renderer.note_weights(&criteria, &mut metadata);
        options.note(scene, &mut metadata);
        self.sequence.as_ref().inspect(|sequence| sequence.note(number, &mut metadata));
        FrameRender {
            name: self.name.as_deref(),
            scene,
            camera: self.camera(),
            settings,
            criteria,
            metadata,
            checkpoint: None,
            snapshot_period: self.snapshot_period,
            reports_progress: true,
        }
    }

    /// Whether the file is what this frame would be.
    fn is_finished(
        &mut self,
        renderer: &mut Renderer,
        frame: u32,
        path: &Path,
        format: ImageFormat,
    ) -> Result<bool> {
        let Ok(found) = Metadata::of_file(path) else { return Ok(false) };
        self.show(frame)?;
        let mut wanted = self.frame(renderer, frame, false).full_metadata(&Checkpoint::default());
        if format != ImageFormat::Exr {
            self.options().note_encoding(format, &mut wanted);
            self.options().note_tone_mapping(found.get("stops").unwrap_or_default(), &mut wanted);
        } else if self.options().sample_range.is_none() {
            self.options().note_background(&mut wanted);
        }
        Ok(found == wanted && crate::image::file::is_whole(path))
    }

    /// Every machine that renders a part of the sequence finds the same. None for a still.
    async fn meter_sequence(
        &mut self,
        renderer: &mut Renderer,
        observer: &mut impl JobObserver,
    ) -> Result<Option<(f32, Vec3)>> {
        let Some(count) = self.sequence.as_ref().map(|sequence| sequence.count) else {
            return Ok(None);
        };
        for number in (1..=count).step_by(count.div_ceil(METERED_FRAMES) as usize) {
            self.show(number)?;
            let frame = self.frame(renderer, number, true);
            let (settings, criteria) = thumbnail(&frame.settings);
            let frame = FrameRender { settings, criteria, reports_progress: false, ..frame };
            let result = frame.render(renderer, observer).await?;
            if let Some(result) = result.filter(|result| !is_black(&result.image)) {
                return Ok(Some((result.image.stops, result.image.illuminant)));
            }
        }
        Ok(Some((0.0, Vec3::ONE)))
    }
}

impl RenderOptions {
    /// When to stop and what to make of the samples, with defaults that suit the renderer.
    fn criteria(&self, renderer: &Renderer) -> StoppingCriteria {
        let is_part = self.sample_range.is_some();
        StoppingCriteria {
            samples: self.sample_limit(renderer.gpu().tuning().usual_samples),
            time: self.time_limit(),
            noise: self.noise,
            part: self.sample_range.clone(),
            denoise: if is_part { Denoise::Off } else { self.denoiser(renderer.has_weights()) },
            layers: self.layers.unwrap_or_default(),
        }
    }
}
