//! A packed scene: a ZIP archive that holds a scene file and all that it refers to.

use std::collections::HashMap;
use std::io::{self, Cursor, Read};
use std::sync::Arc;

use zip::ZipArchive;

use super::{At, files, invalid, limits, text};
use crate::error::Result;

/// It is read in memory, so no name in it leads to a file outside.
pub(crate) struct Archive {
    zip: ZipArchive<Cursor<Arc<[u8]>>>,
    /// By each file's [`Archive::key`].
    indices: HashMap<String, usize>,
    /// The scene file's path, as it is spelt in the archive.
    pub scene_path: String,
}

impl std::fmt::Debug for Archive {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Archive").field("scene_path", &self.scene_path).finish_non_exhaustive()
    }
}

impl Archive {
    pub(super) fn open(bytes: &[u8]) -> Result<Self> {
        const DAMAGED: &str = "this is not a whole ZIP archive";
        let mut zip = ZipArchive::new(Cursor::new(Arc::from(bytes))).at(DAMAGED)?;
        limits::ARCHIVED_FILES.check(zip.len())?;
        let (mut indices, mut scenes, mut unpacked) = (HashMap::new(), Vec::new(), 0);
        for index in 0..zip.len() {
            let file = zip.by_index_raw(index).at(DAMAGED)?;
            Self::count_bytes(&mut unpacked, file.size())?;
            let path = Self::path_for(&file.name().at(DAMAGED)?);
            // macOS adds a file of attributes for each, under much the same name.
            if path.to_lowercase().ends_with(".toml") && !path.starts_with("__MACOSX/") {
                scenes.push(path.clone());
            }
            indices.insert(Self::key(&path), index);
        }
        match <[String; 1]>::try_from(scenes) {
            Ok([scene_path]) => Ok(Self { zip, indices, scene_path }),
            Err(scenes) if scenes.is_empty() => Err(invalid(
                "the archive holds no scene file (.toml); unpack it, and open the model",
            )),
            Err(scenes) => Err(invalid(format!(
                "the archive holds several scene files: {}",
                files::listed(&scenes)
            ))),
        }
    }

    /// Adds a file's size to that of the others, and fails past the limit.
    pub fn count_bytes(total: &mut u64, size: u64) -> Result<()> {
        limits::UNPACKED_BYTES.spend(total, size)
    }

    /// Where a file that is asked for by this path lies in an archive, which has no root or drive and
    /// nothing above it.
    pub fn path_for(path: &str) -> String {
        let mut steps = Vec::new();
        for step in path.split(['/', '\\']) {
            match step {
                "" | "." => {}
                ".." => _ = steps.pop(),
                step => steps.push(step.trim_end_matches(':')),
            }
        }
        steps.join("/")
    }

    /// Files made on Windows or macOS name each other in any letter case.
    pub fn key(path: &str) -> String {
        text::composed(&Self::path_for(path)).to_lowercase()
    }

    pub(super) fn scene_file(&self) -> io::Result<Vec<u8>> {
        self.read_at(&self.scene_path)
    }

    /// The path is relative to the scene file.
    pub fn read(&self, relative: &str) -> io::Result<Vec<u8>> {
        self.read_at(&files::beside(&self.scene_path, relative))
    }

    fn read_at(&self, path: &str) -> io::Result<Vec<u8>> {
        let absent = || io::Error::new(io::ErrorKind::NotFound, "it is not in the archive");
        let (mut zip, mut bytes) = (self.zip.clone(), Vec::new());
        let file = zip.by_index(*self.indices.get(&Self::key(path)).ok_or_else(absent)?)?;
        // The limit was checked against this size, so no more is unpacked than shows that it is wrong.
        let size = file.size();
        match file.take(size + 1).read_to_end(&mut bytes)? as u64 == size {
            true => Ok(bytes),
            false => Err(io::Error::other("its size is not what the archive says")),
        }
    }
}
