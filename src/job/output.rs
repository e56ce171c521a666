//! Image files, which appear whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::image::{Image, Metadata};
use crate::options::RenderOptions;
use crate::settings::Choice;

/// A kind of image file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageFormat {
    /// 8-bit sRGB, after an exposure and a tone curve.
    Png,
    /// Radiance, and any layers.
    Exr,
}

impl ImageFormat {
    /// The format that a file's extension asks for.
    pub fn of(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("png") => Ok(Self::Png),
            Some("exr") => Ok(Self::Exr),
            _ => Err(Error::in_file(path.display(), "the name must end in .png or .exr")),
        }
    }
}

impl RenderOptions {
    /// Encodes an image. A PNG gets the options' exposure and tone curve, which are added to the
    /// image's metadata.
    pub fn write_image(
        &self,
        image: &mut Image,
        format: ImageFormat,
        writer: impl Write + Seek,
    ) -> io::Result<()> {
        if format == ImageFormat::Exr {
            return image.write_exr(writer);
        }
        let (chosen, curve) = self.grade();
        let stops = chosen.unwrap_or(image.auto_exposure());
        self.note_tone_mapping(stops, &mut image.recipe);
        image.write_png(writer, stops, curve)
    }

    pub(super) fn note_tone_mapping(&self, stops: impl ToString, metadata: &mut Metadata) {
        let (chosen, curve) = self.grade();
        metadata.note("exposure", chosen.map_or("auto".into(), |stops| stops.to_string()));
        metadata.note("tone", curve.name());
        metadata.note("stops", stops);
    }
}

/// A file that is replaced only once its new contents are complete.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
}

impl OutputFile {
    /// Fails now, and not after the work, if the file cannot be written.
    pub fn claim(path: &Path) -> Result<Self> {
        let output = Self { path: resolved(path) };
        if output.path.exists() && !output.path.is_file() {
            return Err(failure(path, "it is not a regular file"));
        }
        output.draft().map_err(|error| failure(&output.path, error))?;
        Ok(output)
    }

    /// Whether the path leads to this file.
    pub fn is(&self, path: &Path) -> bool {
        let absolute = |path: &Path| std::path::absolute(path).ok();
        absolute(&self.path) == absolute(&resolved(path))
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

    /// A temporary file beside the output, with the permissions of an ordinary new file.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self.path.parent().filter(|folder| !folder.as_os_str().is_empty());
        let folder = folder.unwrap_or(Path::new("."));
        tempfile::Builder::new().prefix(".rayfront-").make_in(folder, |path| File::create_new(path))
    }
}

/// Renaming onto a link would replace the link.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or(path.into())
}

fn failure(path: &Path, cause: impl ToString) -> Error {
    Error::Write { name: path.display().to_string(), cause: cause.to_string() }
}
