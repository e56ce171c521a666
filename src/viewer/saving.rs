//! Writes the document as a scene file.

use super::document::Document;
use super::platform::Platform;
use crate::RenderOptions;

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
    let relocate = |file: &str| source.relocate(file, path);
    let text = imported.scene_file(&source.name(), document.edited(), &relocate);
    let text = text.map_err(|error| error.to_string())?;
    let saved = P::write(path, [HEADER, &text].concat().as_bytes())?;
    document.history.mark_saved();
    document.saved_as = Some(saved.clone());
    Ok(saved)
}
