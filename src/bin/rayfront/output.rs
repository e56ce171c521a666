//! Messages, and files that appear whole or not at all.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use tempfile::NamedTempFile;

/// Names from files may hold control characters, which a terminal would act on.
fn printable(text: &str) -> String {
    let escape = |letter: char| {
        if letter.is_control() && letter != '\n' {
            letter.escape_default().to_string()
        } else {
            letter.into()
        }
    };
    text.chars().map(escape).collect()
}

/// A line on standard error. If that is closed, the work still goes on.
pub fn tell(kind: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{kind}: {}", printable(message));
}

pub fn show(facts: &(impl Serialize + Display), json: bool) -> Result<()> {
    if json { show_json(facts) } else { show_text(facts) }
}

pub fn show_json(facts: &impl Serialize) -> Result<()> {
    report(&serde_json::to_string_pretty(facts)?)
}

pub fn show_text(facts: &dyn Display) -> Result<()> {
    report(&printable(facts.to_string().trim_end()))
}

/// A report on standard output. A reader that has left, as `head` does, is no failure.
pub fn report(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{text}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Renaming onto a link would replace the link.
fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or(path.into())
}

pub struct Output {
    path: PathBuf,
}

impl Output {
    /// Fails now, and not after the work, if the file cannot be written.
    pub fn claim(path: &Path) -> Result<Self> {
        let output = Self { path: resolved(path) };
        ensure!(
            output.path.is_file() || !output.path.exists(),
            "cannot write {}: it is not a regular file",
            path.display()
        );
        output.draft().with_context(|| output.failure())?;
        Ok(output)
    }

    pub fn is(&self, path: &Path) -> bool {
        let absolute = |path: &Path| std::path::absolute(path).ok();
        absolute(&self.path) == absolute(&resolved(path))
    }

    pub fn write(
        &self,
        contents: impl FnOnce(&mut BufWriter<&File>) -> io::Result<()>,
    ) -> Result<()> {
        let attempt = || {
            let draft = self.draft()?;
            let mut writer = BufWriter::new(draft.as_file());
            contents(&mut writer)?;
            writer.into_inner()?.sync_all()?;
            draft.persist(&self.path).map(drop).map_err(io::Error::from)
        };
        attempt().with_context(|| self.failure())
    }

    /// A temporary file beside the output, with the permissions of an ordinary new file.
    fn draft(&self) -> io::Result<NamedTempFile> {
        let folder = self
            .path
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        tempfile::Builder::new().prefix(".rayfront-").make_in(folder, |path| File::create_new(path))
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.path.display())
    }
}
