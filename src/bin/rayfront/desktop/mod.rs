//! `rayfront view`: the viewer in a window.

mod platform;
mod recent;
mod source;
#[cfg(test)]
mod tests;
mod window;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use rayfront::viewer::{Source, Viewer};
use rayfront::{EnvironmentChoice, Overrides, RenderOptions};

use crate::flags;
use crate::output::tell;
use crate::render::RenderArguments;
use platform::Desktop;
use source::DesktopSource;

#[derive(Args)]
#[command(after_help = "\
It takes the flags of `render`. Those about sequences, parts, checkpoints, statistics and the
traversal have no effect.

Examples:
  rayfront view
  rayfront view model.glb
  rayfront view part.stl --up z --ground --transparent")]
pub struct View {
    /// The file that "Save image" proposes
    #[arg(short, long, value_name = "OUT", value_parser = flags::image_path)]
    output: Option<PathBuf>,
    #[command(flatten)]
    arguments: RenderArguments,
}

impl View {
    pub fn run(self) -> Result<()> {
        let adapter = self.arguments.adapter.adapter.clone();
        window::run(self.viewer()?, adapter).context("cannot open the viewer")
    }

    fn viewer(self) -> Result<Viewer<Desktop>> {
        let (mut viewer, overrides) = (Viewer::new(false), self.overrides()?);
        let RenderArguments { files, weights, .. } = self.arguments;
        crate::load::hint_at_up(&files, &overrides);
        if let Some(found) = crate::weights::find(weights.weights.as_deref())? {
            let argument =
                weights.weights.and_then(|path| DesktopSource::file(path).cli_argument());
            viewer.set_weights(found, argument);
        }
        if let Some(path) = self.output.and_then(|path| DesktopSource::file(path).cli_argument()) {
            viewer.set_image_path(path);
        }
        viewer.open_with(vec![DesktopSource::of(&files)], overrides);
        Ok(viewer)
    }

    /// The flags that mean something in a window. It warns of the others.
    fn overrides(&self) -> Result<Overrides> {
        let RenderArguments { flags, checkpoint, checkpoint_every, stats, .. } = &self.arguments;
        let (mut overrides, given) = (flags.overrides.clone(), flags.overrides.values());
        given.validate()?;
        let ignore = |flag: &str| tell("warning", &format!("--{flag} has no effect in the viewer"));
        checkpoint.iter().for_each(|_| ignore("checkpoint"));
        checkpoint_every.iter().for_each(|_| ignore("checkpoint-every"));
        stats.iter().for_each(|_| ignore("stats"));
        for option in given.given().filter(|option| !option.is_interactive()) {
            ignore(&option.flag());
            overrides.forget(option);
        }
        // A scene file that is saved elsewhere must still find the map.
        if let Some((EnvironmentChoice::Map(path), env)) =
            given.env.as_ref().zip(RenderOptions::option("env"))
        {
            overrides.set(env, &std::path::absolute(path)?.to_string_lossy())?;
        }
        let picture = given.background.as_ref().and_then(|background| background.path());
        if let Some((path, background)) = picture.zip(RenderOptions::option("background")) {
            overrides.set(background, &std::path::absolute(path)?.to_string_lossy())?;
        }
        Ok(overrides)
    }
}
