//! Writes the document as a scene file, and keeps what is saved from replacing what was opened.

use std::path::PathBuf;

use super::document::Document;
use super::platform::{Platform, Source};
use crate::{FileSet, RenderOptions, SkySource};

const HEADER: &str = "# A rayfront scene.\n";

/// What the user was doing when the need to save came up.
pub enum AfterSaving<S> {
    Nothing,
    CopyCommand,
    Open(Vec<S>),
    /// Read the file again with these options.
    Reopen(Box<RenderOptions>),
    Quit,
}

/// The path to propose in the dialog.
pub fn default_path(document: &Document) -> String {
    document.saved_as.clone().unwrap_or_else(|| document.source.sibling_path("toml"))
}

/// Marks the document as saved, and returns the file's full path.
pub fn write<P: Platform>(document: &mut Document, path: &str) -> Result<String, String> {
    let Document { source, imported, .. } = &*document;
    // A scene file may be saved over itself.
    let own = usize::from(imported.name.to_lowercase().ends_with(".toml"));
    let inputs = imported.files.get(own..).unwrap_or_default();
    check_destination::<P>(path, "the scene file", inputs, document, None)?;
    let relocate = |file: &str| source.relocate(file, path);
    let text = imported.scene_file(&source.name(), document.edited(), &relocate);
    let text = text.map_err(|error| error.to_string())?;
    let saved = P::write(path, [HEADER, &text].concat().as_bytes())?;
    document.history.mark_saved();
    document.saved_as = Some(saved.clone());
    Ok(saved)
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
        // A map that a scene file names is relative to that, and is one of its files.
        if let SkySource::Map(map) = document.edited().sky.source()
            && std::path::Path::new(map).is_absolute()
        {
            files.add_input(map, "the environment map")?;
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
