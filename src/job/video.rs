//! A sequence in one file. Its frames are first kept as PNG files in a folder beside it, so that an
//! interrupted render goes on where it stopped.

use std::fs::{self, File};
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use super::RenderJob;
use super::ffmpeg::Ffmpeg;
use super::format::{ImageFormat, VideoFormat};
use super::observer::JobObserver;
use super::output::{OVER_WHITE, OutputFile, failure};
use crate::error::{Error, Result, require};
use crate::image::lossy::{USUAL_QUALITY, webp};
use crate::image::png;
use crate::renderer::{ControlFlow, Renderer};

/// What every format can state.
const FPS_RANGE: std::ops::RangeInclusive<f32> = 0.01..=1000.0;

/// The name from which those of a video's frames are numbered.
pub(super) fn frame_name(video: &Path) -> PathBuf {
    frame_folder(video).join("####.png")
}

fn frame_folder(video: &Path) -> PathBuf {
    video.with_added_extension("frames")
}

impl RenderJob {
    /// Fails if the output's format cannot hold this job's picture, or needs an `ffmpeg` that is not
    /// there, as [`RenderJob::run`] does before it renders. Returns the format if all frames go into
    /// the one file.
    pub fn check_format(&self, output: impl AsRef<Path>) -> Result<Option<VideoFormat>> {
        let (output, options) = (output.as_ref(), self.options());
        let (name, size) =
            (output.display().to_string(), options.settings(self.scene()).window().size());
        let Some(format) = self.video_format(output) else {
            let image = ImageFormat::of(output);
            require!(
                image.is_ok() || VideoFormat::of(output).is_none(),
                "{name}: a video needs --frames or --turntable"
            );
            return image?.check_size(size).map(|()| None).map_err(|error| error.about(&name));
        };
        format.check_size(size).map_err(|error| error.about(&name))?;
        let (slowest, fastest) = FPS_RANGE.into_inner();
        require!(
            options.fps.is_none_or(|fps| FPS_RANGE.contains(&fps)),
            "{name}: --fps must be from {slowest} to {fastest} for a video"
        );
        Writer::of(format).map_err(|error| failure(output, error))?;
        Ok(Some(format))
    }

    /// None if each frame has a file of its own.
    pub(super) fn video_format(&self, output: &Path) -> Option<VideoFormat> {
        let options = self.options();
        VideoFormat::of(output)
            .filter(|_| options.frames.is_some() || options.turntable == Some(true))
    }

    pub(super) async fn run_video(
        &mut self,
        renderer: &mut Renderer,
        output: &Path,
        format: VideoFormat,
        observer: &mut impl JobObserver,
    ) -> Result<()> {
        let (file, folder) = (OutputFile::claim(output)?, frame_folder(output));
        fs::create_dir_all(&folder).map_err(|error| failure(&folder, error))?;
        let frames = frame_name(output);
        let outcome = match self.write_frames(renderer, &frames, ImageFormat::Png, observer).await {
            Ok(true) => self.join(&file, output, format, observer),
            unfinished => unfinished.map(drop),
        };
        // It stays if anything is left in it.
        let _ = fs::remove_dir(folder);
        outcome
    }

    pub(super) fn video_warnings(&self, output: &Path, format: VideoFormat) -> Vec<String> {
        let (name, options) = (output.display(), self.options());
        let mut warnings = self.overrides.without_effect_in_video(format, options);
        if options.transparent == Some(true) && !format.has_alpha() {
            warnings.push(format!("{name}: {OVER_WHITE}; .webm, .webp and .apng keep the alpha"));
        }
        // Browsers take a delay of 10 ms or less for 100 ms, and a GIF counts in tens of them.
        let fastest = match format {
            VideoFormat::Gif => 50.0,
            VideoFormat::Apng | VideoFormat::Webp => 90.0,
            _ => f64::INFINITY,
        };
        if self.fps() > fastest {
            warnings
                .push(format!("{name}: browsers play this format slowly above --fps {fastest}"));
        }
        warnings
    }

    fn fps(&self) -> f64 {
        self.sequence.as_ref().map_or(1.0, |sequence| sequence.fps)
    }

    /// Writes the video, and then deletes its frames.
    fn join(
        &self,
        file: &OutputFile,
        output: &Path,
        format: VideoFormat,
        observer: &mut impl JobObserver,
    ) -> Result<()> {
        let (name, folder) = (frame_name(output), frame_folder(output));
        let numbers = self.frames().into_iter().flatten();
        let paths: Vec<_> = numbers.map(|frame| self.frame_path(&name, frame)).collect();
        let mut is_stopped = false;
        let frames = paths.iter().enumerate().map(|(index, path)| {
            is_stopped =
                observer.progress(index as f64 / paths.len() as f64) != ControlFlow::Continue;
            if is_stopped {
                return Err(io::Error::other("it was stopped"));
            }
            let frame = File::open(path)
                .and_then(|frame| png::read(BufReader::new(frame), format == VideoFormat::Apng))
                .map_err(|error| io::Error::other(Error::in_file(path.display(), error)))?;
            Ok(if format.has_alpha() { frame } else { frame.over_white() })
        });
        let (fps, quality) = (self.fps(), self.options().quality);
        let written = file.write(|file| match Writer::of(format)? {
            Writer::Apng => png::write_animation(file, frames, fps),
            Writer::Webp => webp::write_animation(file, frames, fps, quality),
            Writer::Ffmpeg(ffmpeg) => {
                ffmpeg.write(file, frames, fps, quality.unwrap_or(USUAL_QUALITY), &folder)
            }
        });
        if is_stopped {
            return Ok(());
        }
        written.inspect_err(|_| {
            let folder = folder.display();
            observer.warning(&format!("the frames stay in {folder}, and are not rendered again"));
        })?;
        for path in &paths {
            let _ = fs::remove_file(path);
        }
        observer.wrote_video(output, paths.len() as u32);
        Ok(())
    }
}

enum Writer {
    Apng,
    Webp,
    Ffmpeg(Ffmpeg),
}

impl Writer {
    fn of(format: VideoFormat) -> io::Result<Self> {
        match format {
            VideoFormat::Apng => Ok(Self::Apng),
            VideoFormat::Webp => Ok(Self::Webp),
            _ => Ffmpeg::find(format).map(Self::Ffmpeg),
        }
    }
}
