//! The ZIP archive of a 3MF file.

use std::io;
use std::sync::{Mutex, PoisonError};

use percent_encoding::percent_decode_str;

use crate::error::Result;
use crate::import::Archive;

pub(super) struct Package {
    archive: Archive,
    /// A file can be asked for under many spellings, so each read counts.
    unpacked: Mutex<u64>,
}

impl Package {
    pub fn open(bytes: &[u8]) -> Result<Self> {
        Ok(Self { archive: Archive::open(bytes)?, unpacked: Mutex::default() })
    }

    pub fn paths(&self) -> &[String] {
        self.archive.paths()
    }

    /// Some writers percent-encode a name in the XML alone, and some in the archive too.
    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let bytes = self.archive.read(path).or_else(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                self.archive.read(&percent_decode_str(path).decode_utf8_lossy())
            }
            _ => Err(error),
        })?;
        let mut unpacked = self.unpacked.lock().unwrap_or_else(PoisonError::into_inner);
        Archive::count_bytes(&mut unpacked, bytes.len() as u64).map_err(io::Error::other)?;
        Ok(bytes)
    }
}
