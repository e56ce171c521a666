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

use crate::AdapterChoice;
use platform::Desktop;
use source::DesktopSource;

#[derive(Args)]
#[command(after_help = "\
Examples:
  rayfront view
  rayfront view model.glb")]
pub struct View {
    /// A model, or a .toml scene file [default: the built-in demo]
    scene: Option<PathBuf>,
    /// The neural denoiser's weights [default: those of `rayfront download-weights`]
    #[arg(long, value_name = "DIR|FILE")]
    weights: Option<PathBuf>,
    #[command(flatten)]
    adapter: AdapterChoice,
}

impl View {
    pub fn run(self) -> Result<()> {
        let mut viewer = Viewer::<Desktop>::new(false);
        if let Some(weights) = crate::weights::find(self.weights.as_deref())? {
            let argument = self.weights.and_then(|path| DesktopSource::file(path).cli_argument());
            viewer.set_weights(weights, argument);
        }
        viewer.open(vec![self.scene.map_or(DesktopSource::Demo, DesktopSource::file)]);
        window::run(viewer, self.adapter.adapter).context("cannot open the viewer")
    }
}
