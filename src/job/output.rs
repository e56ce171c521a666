//! Image files, which appear whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tempfile::NamedTempFile;

use super::file_set::{folder_of, is_same_file, link_target};
use super::format::ImageFormat;
use crate::error::{Error, Result};
use crate::image::lossy::{jpeg, webp};
use crate::image::{Grade, Image, Metadata, balance_for, png};
use crate::options::{RenderOptions, colour_text};
use crate::scene::Background;
use crate::settings::Choice;

/// The warning for a transparent image in a format that is opaque.
pub(super) const OVER_WHITE: &str = "this format is opaque, so the picture is laid over white";

impl RenderOptions {
    /// Encodes an image. Every format but OpenEXR gets the options' exposure and tone curve, and their
    /// quality or bit depth. These are added to the image's metadata.
    pub fn write_image(
        &self,
        image: &mut Image,
        format: ImageFormat,
        writer: impl Write + Seek,
    ) -> io::Result<()> {
        if format == ImageFormat::Exr {
            self.add_background(image).map_err(io::Error::other)?;
            return image.write_exr(writer);
        }
        self.load_background().map_err(io::Error::other)?;
        format.check_size(image.size()).map_err(io::Error::other)?;
        let grade = self.grade_for(image);
        self.note_encoding(format, &mut image.recipe);
        let pixmap = image.pixmap(&grade, self.is_wide(format))?;
        match format {
            ImageFormat::Jpeg => jpeg::write(writer, pixmap, self.quality, &image.recipe),
            ImageFormat::Webp => webp::write(writer, &pixmap, self.quality, &image.recipe),
            _ => png::write(writer, &pixmap, &image.recipe),
        }
    }

    /// Adds any `background` to an image's radiance, as its OpenEXR file has it.
    pub fn add_background(&self, image: &mut Image) -> Result<()> {
        // A part leaves the background to the merge.
        if let Some(background) = self.load_background()?.filter(|_| self.sample_range.is_none()) {
            self.note_background(&mut image.recipe);
            image.flatten(&background);
        }
        Ok(())
    }

    /// The sRGB and straight alpha that an 8-bit PNG of the image has, row by row.
    pub fn display_pixels(&self, image: &mut Image) -> Result<Vec<[u8; 4]>> {
        self.load_background()?;
        let grade = self.grade_for(image);
        Ok(image.display_bytes(&grade).collect())
    }

    /// A warning if [`RenderOptions::write_image`] has to drop the image's alpha.
    pub fn lost_alpha(&self, image: &mut Image, format: ImageFormat) -> Option<&'static str> {
        let grade = (format == ImageFormat::Jpeg).then(|| self.grade_for(image))?;
        image.displays_alpha(&grade).then_some(OVER_WHITE)
    }

    fn is_wide(&self, format: ImageFormat) -> bool {
        format == ImageFormat::Png && self.bit_depth == Some(16)
    }

    /// An image may have notes from an earlier file, in another format.
    pub(super) fn note_encoding(&self, format: ImageFormat, metadata: &mut Metadata) {
        let quality = self.quality.filter(|_| format != ImageFormat::Png);
        for (name, value) in
            [("quality", quality), ("bit-depth", self.is_wide(format).then_some(16))]
        {
            match value {
                Some(value) => metadata.note(name, value),
                None => drop(metadata.take(name)),
            }
        }
    }

    /// How the options show an image, which is added to its metadata.
    pub(super) fn grade_for(&self, image: &mut Image) -> Grade {
        let (chosen, curve) = self.grade();
        let stops = chosen.unwrap_or(image.auto_exposure());
        self.note_tone_mapping(stops, &mut image.recipe);
        let balance = balance_for(self.white_balance(), image.illuminant);
        Grade { stops, balance, curve, background: self.loaded_background() }
    }

    pub(super) fn note_tone_mapping(&self, stops: impl ToString, metadata: &mut Metadata) {
        let (chosen, curve) = self.grade();
        metadata.note("exposure", chosen.map_or("auto".into(), |stops| stops.to_string()));
        metadata.note("tone", curve.name());
        metadata.note("stops", stops);
        let balance = Self::option("white_balance").and_then(|option| option.get(self));
        balance.inspect(|text| metadata.note("white-balance", text));
        self.note_background(metadata);
    }

    /// A picture is known by its pixels, so that frames are rendered again when it changes.
    pub(super) fn note_background(&self, metadata: &mut Metadata) {
        let text = match self.loaded_background() {
            None => return,
            Some(Background::Colour(colour)) => colour_text(colour),
            Some(Background::Picture(bitmap)) => {
                format!("{:08x}", crc32fast::hash(bitmap.pixels().as_flattened()))
            }
        };
        metadata.note("background", text);
    }
}

/// A file that is replaced only once its new contents are complete. On Unix it keeps its mode.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
}

impl OutputFile {
    /// Fails now, and not after the work, if the file cannot be written.
    pub fn claim(path: &Path) -> Result<Self> {
        // Renaming onto a link would replace the link.
        let output = Self { path: link_target(path) };
        if output.path.exists() && !output.path.is_file() {
            return Err(failure(path, "it is not a regular file"));
        }
        output.draft().map_err(|error| failure(&output.path, error))?;
        Ok(output)
    }

    /// Whether the path leads to this file.
    pub fn is(&self, path: &Path) -> bool {
        is_same_file(&self.path, path)
    }

    /// After an error, the file is as it was.
    pub fn write(
        &self,
        contents: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> Result<()> {
        let attempt = || {
            let draft = self.draft()?;
            let mut writer = BufWriter::new(draft.as_file());
            contents(&mut writer)?;
            writer.into_inner()?.sync_all()?;
            draft.persist(&self.path).map(drop).map_err(io::Error::from)
        };
        attempt().map_err(|error| failure(&self.path, error))
    }

    /// A temporary file beside the output, with the permissions of the file that it is to replace, or
    /// else of an ordinary new one.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let draft = tempfile::Builder::new()
            .prefix(".rayfront-")
            .make_in(folder_of(&self.path), |path| File::create_new(path))?;
        #[cfg(unix)]
        if let Ok(earlier) = self.path.metadata() {
            take_ownership_and_mode(draft.as_file(), &earlier);
        }
        Ok(draft)
    }
}

/// As far as it is allowed: only root may give a file away, and some file systems have no modes.
#[cfg(unix)]
fn take_ownership_and_mode(file: &File, earlier: &std::fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, None, Some(earlier.gid()));
    let _ = fchown(file, Some(earlier.uid()), None);
    let _ = file.set_permissions(earlier.permissions());
}

pub(super) fn failure(path: &Path, cause: impl ToString) -> Error {
    Error::Write { name: path.display().to_string(), cause: cause.to_string() }
}
