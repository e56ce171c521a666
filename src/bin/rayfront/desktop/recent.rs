//! The list of recent files, in the user's configuration folder.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::config;

const VERSION: u32 = 1;
const MAX_FILES: usize = 10;

#[derive(Serialize, Deserialize)]
struct Recent {
    version: u32,
    files: Vec<PathBuf>,
}

fn location() -> Option<PathBuf> {
    config::location("recent.json")
}

pub fn read() -> Vec<PathBuf> {
    let bytes = location().and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
    serde_json::from_slice(&bytes).map_or(Vec::new(), |recent: Recent| recent.files)
}

/// Puts a file first. The list is only a convenience, so failing to write it is not an error.
pub fn add(path: &Path) {
    let Some(location) = location() else { return };
    let others = read().into_iter().filter(|other| other != path);
    let files = [path.to_owned()].into_iter().chain(others).take(MAX_FILES).collect();
    let _ = config::write(&location, &Recent { version: VERSION, files });
}
