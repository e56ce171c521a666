//! The list of recent files, in the user's configuration folder.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::platform::Source;
use crate::config;

const VERSION: u32 = 1;
const MOST: usize = 10;

#[derive(Serialize, Deserialize)]
struct Recent {
    version: u32,
    files: Vec<PathBuf>,
}

fn location() -> Option<PathBuf> {
    config::location("recent.json")
}

fn read() -> Vec<PathBuf> {
    let bytes = location().and_then(|path| std::fs::read(path).ok()).unwrap_or_default();
    serde_json::from_slice(&bytes).map_or(Vec::new(), |recent: Recent| recent.files)
}

pub fn recent_files() -> Vec<Source> {
    read().into_iter().map(Source::File).collect()
}

/// Puts a file first, and returns the list. It is a convenience, so failing to keep it is no error.
pub fn remember(source: &Source) -> Vec<Source> {
    if let (Source::File(path), Some(location)) = (source, location()) {
        let others = read().into_iter().filter(|other| other != path);
        let recent = Recent {
            version: VERSION,
            files: [path.clone()].into_iter().chain(others).take(MOST).collect(),
        };
        let _ = config::write(&location, &recent);
    }
    recent_files()
}
