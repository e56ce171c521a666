//! `rayfront view`: the viewer in a window.

pub mod platform;
mod recent;
mod window;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;

use crate::AdapterChoice;
use crate::viewer::Viewer;
use platform::Source;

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
        let mut viewer = Viewer::new(false);
        viewer.weights = crate::weights::find(self.weights.as_deref())?;
        viewer.weights_file = self.weights.and_then(|path| Source::file(path).argument());
        viewer.open(vec![self.scene.map_or(Source::Demo, Source::file)]);
        window::run(viewer, self.adapter.adapter).context("cannot open the viewer")
    }
}
