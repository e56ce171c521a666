//! Opens the scene that a command names, and shows its warnings.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use rayfront::import::{self, Imported};
use rayfront::{Overrides, RenderJob};

use crate::output::{printable, tell};

pub struct LoadedJob {
    pub job: RenderJob,
    /// For messages.
    pub name: String,
    pub load_time: Duration,
}

/// What messages call the scene.
pub fn name(paths: &[PathBuf]) -> String {
    match paths {
        [] => "the demo".into(),
        [only] => only.display().to_string(),
        _ => "the assembly".into(),
    }
}

/// Without a path it is the demo, and with several an assembly.
pub fn job(paths: &[PathBuf], overrides: &Overrides) -> Result<LoadedJob> {
    let (start, name) = (Instant::now(), name(paths));
    overrides.values().validate()?;
    let imported = match paths {
        [] => Imported::demo_with(overrides),
        _ => import::load_assembly(paths, &overrides.clone().into())?,
    };
    let job = RenderJob::from_imported(&name, imported)?;
    job.warnings().iter().for_each(|warning| tell("warning", warning));
    hint_at_up(paths, overrides);
    Ok(LoadedJob { job, name: printable(&name), load_time: start.elapsed() })
}

/// Only the files' own contents, and the time that they took.
pub fn contents(paths: &[PathBuf], overrides: &Overrides) -> Result<(Imported, Duration)> {
    let start = Instant::now();
    let imported = import::load_assembly(paths, &overrides.clone().into())?;
    for warning in imported.warnings.iter().chain(&imported.options_without_effect(None)) {
        tell("warning", &format!("{}: {warning}", name(paths)));
    }
    Ok((imported, start.elapsed()))
}

/// These files do not say which way is up, and CAD programs and scanners differ from rayfront.
pub fn hint_at_up(paths: &[PathBuf], overrides: &Overrides) {
    let has = |extensions: &[&str]| {
        let mut own = paths.iter().filter_map(|path| path.extension());
        own.any(|end| extensions.iter().any(|known| end.eq_ignore_ascii_case(known)))
    };
    if overrides.values().up.is_none() && has(&["stl"]) {
        tell("note", "most STL files have +Z up; if the model lies on its side, add --up z");
    } else if overrides.values().up.is_none() && has(&["pts", "xyz"]) {
        tell("note", "most scans have +Z up; if the cloud lies on its side, add --up z");
    }
}
