//! Packs a scene file with its models, textures and maps into one ZIP archive.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Cursor, Write};
use std::sync::{Mutex, PoisonError};

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::SceneDocument;
use crate::error::{Error, Result};
use crate::import::{self, Archive, Imported, Resources, Unpacked};

const SCENE_FILE: &str = "scene.toml";
/// Each folder that the scene's files are in becomes a numbered one in here.
const FILES: &str = "files/";
/// Compressing these again would gain nothing.
const COMPRESSED: [&str; 12] =
    ["3mf", "exr", "glb", "gz", "jpeg", "jpg", "ktx2", "laz", "npz", "png", "webp", "zip"];

impl Imported {
    /// The archive's bytes, and the files that the scene names but that could not be read. `name` is as
    /// for [`Imported::scene_file`], and `resources` reads the paths that the document has.
    pub(crate) fn packed(
        &self,
        name: &str,
        document: &SceneDocument,
        resources: &Resources,
    ) -> Result<(Vec<u8>, Vec<String>)> {
        let (folders, named) = (RefCell::new(Vec::<String>::new()), RefCell::new(BTreeSet::new()));
        let relocate = |path: &str| {
            let (folder, file) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
            let mut folders = folders.borrow_mut();
            let number = folders.iter().position(|known| known == folder).unwrap_or_else(|| {
                folders.push(folder.into());
                folders.len() - 1
            });
            let packed = format!("{FILES}{number}/{file}");
            named.borrow_mut().insert(packed.clone());
            packed
        };
        let text = self.scene_file(name, document, &relocate)?;

        // Only an importer knows which files a model needs, so the scene is read as the archive will be.
        let (folders, files) = (folders.into_inner(), Mutex::new(BTreeMap::new()));
        let recording = |packed: &str| {
            let numbered = packed.strip_prefix(FILES).and_then(|rest| rest.split_once('/'));
            let original = numbered.and_then(|(number, rest)| {
                Some(format!("{}{rest}", folders.get(number.parse::<usize>().ok()?)?))
            });
            let bytes = import::fetch(resources, original.as_deref().unwrap_or(packed))
                .map_err(io::Error::other)?;
            let mut files = files.lock().unwrap_or_else(PoisonError::into_inner);
            let (_, known) = files
                .entry(Archive::key(packed))
                .or_insert_with(|| (Archive::path_for(packed), bytes.clone()));
            if *known == bytes {
                Ok(bytes)
            } else {
                Err(io::Error::other("another file would have the same place in the archive"))
            }
        };
        import::from_bytes(SCENE_FILE, text.as_bytes(), &recording, &Default::default())?;

        let files = files.into_inner().unwrap_or_else(PoisonError::into_inner);
        let unread =
            named.into_inner().into_iter().filter(|path| !files.contains_key(&Archive::key(path)));
        let unread =
            unread.map(|path| path.rsplit('/').next().unwrap_or_default().into()).collect();
        let has_archives = files.keys().any(|key| key.ends_with(".zip"));
        let refusal =
            |cause: String| Error::Invalid(format!("the scene cannot be packed: {cause}"));
        let bytes =
            zipped([(SCENE_FILE.into(), text.into_bytes())].into_iter().chain(files.into_values()))
                .map_err(|error| refusal(error.to_string()))?;
        // What is in the models' own archives counts towards the limits too.
        if has_archives {
            Unpacked::open(&bytes).map_err(|error| refusal(error.to_string()))?;
        }
        Ok((bytes, unread))
    }
}

fn zipped(files: impl Iterator<Item = (String, Vec<u8>)>) -> zip::result::ZipResult<Vec<u8>> {
    let (mut zip, mut total) = (ZipWriter::new(Cursor::new(Vec::new())), 0);
    for (path, bytes) in files {
        // What cannot be opened again must not be saved.
        Archive::count_bytes(&mut total, bytes.len() as u64).map_err(io::Error::other)?;
        let is_compressed =
            COMPRESSED.iter().any(|extension| path.to_lowercase().ends_with(extension));
        let method =
            if is_compressed { CompressionMethod::Stored } else { CompressionMethod::Deflated };
        zip.start_file(path, SimpleFileOptions::default().compression_method(method))?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
