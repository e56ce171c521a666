//! Reads the metadata of an image file of either format.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use super::{Metadata, open_exr, png};
use crate::error::{Error, Result};

impl Metadata {
    /// Reads the notes of a PNG or OpenEXR file, and not its pixels.
    pub fn of_file(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = || {
            let mut reader = BufReader::new(File::open(path)?);
            match reader.fill_buf()?.starts_with(b"\x89PNG") {
                true => png::read_metadata(reader),
                false => open_exr::read_metadata(reader),
            }
        };
        read().map_err(|error| Error::in_file(path.display(), error))
    }
}
