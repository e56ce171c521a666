//! Writes the document as a scene file, by itself or packed with its files, and keeps what is saved from replacing what was opened.

use std::path::PathBuf;

use super::document::Document;
use super::file_kinds::has_extension;
use super::platform::{Platform, Source};
use crate::{FileSet, SkySource, import};

const HEADER: &str = "# A rayfront scene.\n";

/// What the user was doing when the need to save came up.
pub enum AfterSaving<S> {
    Nothing,
    CopyCommand,
    Open(Vec<S>),
    Quit,
}

/// The files of a packed scene are nowhere else, so it must be packed again.
pub fn must_pack(document: &Document) -> bool {
    document.imported.archive.is_some()
}

/// The path to propose in the dialog. A browser cannot reopen a scene file alone, so it packs by default.
pub fn default_path<P: Platform>(document: &Document, wants_pack: bool) -> String {
    match &document.saved_as {
        Some(path) if !wants_pack || has_extension(path, "zip") => path.clone(),
        _ if wants_pack || must_pack(document) || !P::HAS_FILE_SYSTEM => {
            document.source.sibling_path("zip")
        }
        _ => document.source.sibling_path("toml"),
    }
}

/// A file that is ready to be written.
pub struct SceneBytes {
    pub bytes: Vec<u8>,
    /// Of the files that an archive lacks.
    pub warning: Option<String>,
    /// That of the document which it holds. More edits may have been made since.
    pub version: u64,
}

/// Makes the file for this path, which is an archive if it ends in `.zip`. The file has the exposure
/// that is on the screen, since a meter would choose another for a frame of another shape.
pub fn encode<P: Platform>(
    document: &Document,
    path: &str,
) -> Result<impl Future<Output = Result<SceneBytes, String>> + use<P>, String> {
    let Document { source, imported, .. } = document;
    // A scene file may be saved over itself.
    let own = usize::from(import::is_scene_file(&imported.name) || must_pack(document));
    let inputs = imported.files.get(own..).unwrap_or_default();
    P::check_writable(path)?;
    check_destination::<P>(path, "the scene file", inputs, document, None)?;
    let is_packed = has_extension(path, "zip");
    if must_pack(document) && !is_packed {
        return Err(format!(
            "This scene's files are inside {}, so it can only be saved as a .zip.",
            source.name()
        ));
    }
    let (mut edited, version) = (document.edited().clone(), document.history.version());
    edited.render.exposure = document.shown_exposure();
    let (source, imported, files, path) =
        (source.clone(), imported.clone(), document.files(), path.to_owned());
    Ok(P::in_background(move || {
        let made = match is_packed {
            true => imported.packed(&source.name(), &edited, &|path| files.read(path)),
            false => {
                let text = imported
                    .scene_file(&source.name(), &edited, &|file| source.relocate(file, &path));
                text.map(|text| ([HEADER, &text].concat().into(), Vec::new()))
            }
        };
        let (bytes, unread) = made.map_err(|error| source.for_user(&error.to_string()))?;
        let warning = (!unread.is_empty()).then(|| {
            format!(
                "These could not be read, and are not in the archive: {}",
                import::listed(&unread)
            )
        });
        Ok(SceneBytes { bytes, warning, version })
    }))
}

/// Fails if the path leads to one of the scene's files, to the environment map or to the weights.
pub fn check_destination<P: Platform>(
    path: &str,
    role: &'static str,
    scene_files: &[PathBuf],
    document: &Document,
    weights: Option<&str>,
) -> Result<(), String> {
    let Some(path) = P::source_at(path).cli_argument().filter(|_| P::HAS_FILE_SYSTEM) else {
        return Ok(());
    };
    let mut files = FileSet::default();
    let mut check = || {
        files.add_scene(scene_files)?;
        // What a scene file names is relative to that, and is among its files. What was added is not.
        let edited = document.edited();
        let map = if let SkySource::Map(map) = edited.sky.source() {
            Some((&**map, "the environment map"))
        } else {
            None
        };
        let textures = edited.bitmap_files.values().map(|path| (&**path, "a texture"));
        let models = edited.models.iter().map(|model| (model.file(), "a model"));
        for (path, role) in map.into_iter().chain(textures).chain(models) {
            if std::path::Path::new(path).is_absolute() {
                files.add_input(path, role)?;
            }
        }
        let picture = document.edited().render.background.as_ref().and_then(|own| own.path());
        if let Some(path) = picture.filter(|path| path.is_absolute()) {
            files.add_input(path, "the background")?;
        }
        weights.iter().try_for_each(|weights| files.add_input(weights, "the weights"))?;
        files.add_output(&path, role)
    };
    check().map_err(|error| error.to_string())
}
