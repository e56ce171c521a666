//! The kinds of file that a job writes, and what each can hold.

use std::path::Path;

use crate::error::{Error, Result};
use crate::image::lossy::webp;

/// A kind of image file. All but OpenEXR hold sRGB, after an exposure and a tone curve.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageFormat {
    /// Lossless, with 8 or 16 bits a channel.
    Png,
    /// Radiance, and any layers.
    Exr,
    /// Lossy, and without alpha.
    Jpeg,
    /// Lossy, or lossless at a quality of 100.
    Webp,
}

impl ImageFormat {
    /// The format that a file's extension asks for.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(match extension(path).as_str() {
            "png" => Self::Png,
            "exr" => Self::Exr,
            "jpg" | "jpeg" => Self::Jpeg,
            "webp" => Self::Webp,
            _ => {
                let cause = "the name must end in .png, .jpg, .webp or .exr";
                return Err(Error::in_file(path.display(), cause));
            }
        })
    }

    /// Only WebP holds less than can be rendered.
    pub(crate) fn check_size(self, size: [u32; 2]) -> Result<()> {
        if self == Self::Webp { check_sides("WebP", webp::LARGEST_SIDE, size) } else { Ok(()) }
    }
}

/// A kind of file that holds all the frames of a sequence. All but the first two need `ffmpeg`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VideoFormat {
    /// Animated PNG.
    Apng,
    /// Animated WebP.
    Webp,
    /// H.264 in MPEG-4.
    Mp4,
    /// H.264 in QuickTime.
    Mov,
    /// H.264 in Matroska.
    Mkv,
    /// VP9 in WebM.
    Webm,
    /// Animated GIF.
    Gif,
}

impl VideoFormat {
    /// The format that a file's name asks for, if it is given to a sequence. A `.webp` with a `#` in
    /// its name asks for numbered images instead.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let path = path.as_ref();
        Some(match extension(path).as_str() {
            "apng" => Self::Apng,
            "webp" if !path.file_stem()?.to_string_lossy().contains('#') => Self::Webp,
            "mp4" => Self::Mp4,
            "mov" => Self::Mov,
            "mkv" => Self::Mkv,
            "webm" => Self::Webm,
            "gif" => Self::Gif,
            _ => return None,
        })
    }

    /// A GIF's pixel is either clear or opaque, which would ruin edges and shadows.
    pub(super) fn has_alpha(self) -> bool {
        matches!(self, Self::Apng | Self::Webp | Self::Webm)
    }

    pub(super) fn check_size(self, size: [u32; 2]) -> Result<()> {
        match self {
            Self::Apng | Self::Gif => Ok(()),
            Self::Webp => ImageFormat::Webp.check_size(size),
            Self::Mp4 | Self::Mov | Self::Mkv | Self::Webm => check_sides("a video", 16384, size),
        }
    }
}

pub(super) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

fn check_sides(kind: &str, most: u32, [width, height]: [u32; 2]) -> Result<()> {
    match width.max(height) <= most {
        true => Ok(()),
        false => Err(Error::Limit(format!(
            "a size of {width}x{height} is past the limit of {most} pixels a side for {kind}"
        ))),
    }
}
