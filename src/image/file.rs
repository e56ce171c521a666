//! Reads what can be known of an image file of any format without keeping its pixels.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

#[cfg(feature = "import-core")]
use super::lossy::{jpeg, webp};
use super::{Metadata, open_exr, png};
use crate::error::{Error, Result};

impl Metadata {
    /// Reads the notes of a PNG or OpenEXR file, and not its pixels. With the `import` feature it also
    /// reads those of a JPEG or WebP file.
    pub fn of_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = |(format, reader)| match format {
            Format::Png => png::read_metadata(reader),
            Format::Exr => open_exr::read_metadata(reader),
            #[cfg(feature = "import-core")]
            Format::Jpeg => jpeg::read_metadata(reader),
            #[cfg(feature = "import-core")]
            Format::Webp => webp::read_metadata(reader),
        };
        open(path).and_then(read).map_err(|error| Error::in_file(path.display(), error))
    }
}

/// Whether an image file can be read to its end. One that was cut off, as by a failed copy, may still
/// have its metadata.
#[cfg(feature = "import-core")]
pub(crate) fn is_whole(path: &Path) -> bool {
    let verify = |(format, reader)| match format {
        Format::Png => png::verify(reader),
        Format::Exr => open_exr::verify(reader),
        Format::Jpeg => jpeg::verify(reader),
        Format::Webp => webp::verify(reader),
    };
    open(path).and_then(verify).is_ok()
}

enum Format {
    Png,
    Exr,
    #[cfg(feature = "import-core")]
    Jpeg,
    #[cfg(feature = "import-core")]
    Webp,
}

fn open(path: &Path) -> io::Result<(Format, BufReader<File>)> {
    let mut reader = BufReader::new(File::open(path)?);
    let format = match reader.fill_buf()? {
        [0x89, b'P', b'N', b'G', ..] => Format::Png,
        #[cfg(feature = "import-core")]
        [0xff, 0xd8, ..] => Format::Jpeg,
        #[cfg(feature = "import-core")]
        [b'R', b'I', b'F', b'F', ..] => Format::Webp,
        _ => Format::Exr,
    };
    Ok((format, reader))
}
