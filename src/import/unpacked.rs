//! Chooses what to open in a ZIP archive.

use std::io;

use super::{Archive, files, invalid};
use crate::error::Result;

/// An archive, and the file in it that is opened.
pub(crate) struct Unpacked {
    archive: Archive,
    /// As it is spelt in the archive.
    pub path: String,
}

impl std::fmt::Debug for Unpacked {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Unpacked").field("path", &self.path).finish_non_exhaustive()
    }
}

impl Unpacked {
    pub(super) fn open(bytes: &[u8]) -> Result<Self> {
        let archive = Archive::open(bytes)?;
        // macOS adds a file of attributes for each, under much the same name.
        let is_scene = |path: &&String| {
            path.to_lowercase().ends_with(".toml") && !path.starts_with("__MACOSX/")
        };
        let scenes = Vec::from_iter(archive.paths().iter().filter(is_scene).cloned());
        match <[String; 1]>::try_from(scenes) {
            Ok([path]) => Ok(Self { archive, path }),
            Err(scenes) if scenes.is_empty() => Err(invalid(
                "the archive holds no scene file (.toml); unpack it, and open the model",
            )),
            Err(scenes) => Err(invalid(format!(
                "the archive holds several scene files: {}",
                files::listed(&scenes)
            ))),
        }
    }

    pub(super) fn contents(&self) -> io::Result<Vec<u8>> {
        self.archive.read(&self.path)
    }

    /// The path is relative to the file that is opened.
    pub fn read(&self, relative: &str) -> io::Result<Vec<u8>> {
        self.archive.read(&files::beside(&self.path, relative))
    }
}
