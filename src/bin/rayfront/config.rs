//! The user's configuration folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayfront::OutputFile;
use serde::Serialize;

/// Where a file of this name is kept. None in tests, which must leave the user's files alone.
pub fn location(name: &str) -> Option<PathBuf> {
    Some(dirs::config_dir().filter(|_| cfg!(not(test)))?.join("rayfront").join(name))
}

/// Writes JSON, and makes its folder if need be.
pub fn write(path: &Path, value: &impl Serialize) -> Result<()> {
    let made = path.parent().map(std::fs::create_dir_all).transpose();
    made.with_context(|| path.display().to_string())?;
    Ok(OutputFile::claim(path)?.write(|file| Ok(serde_json::to_writer_pretty(file, value)?))?)
}
