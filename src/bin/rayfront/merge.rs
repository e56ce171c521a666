//! `rayfront merge`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use rayfront::PartialRenders;

use crate::AdapterChoice;
use crate::output::{Output, tell};
use crate::picture::{Picture, wishes_in};

#[derive(Args)]
#[command(after_help = "\
Examples:
  rayfront render scene.toml --spp 512 --sample-range 0..256 -o a.exr
  rayfront render scene.toml --spp 512 --sample-range 256..512 -o b.exr
  rayfront merge a.exr b.exr -o frame.png")]
pub struct Merge {
    /// Images from `render --sample-range`, in any order
    #[arg(required = true, value_name = "PART.exr")]
    parts: Vec<PathBuf>,
    #[command(flatten)]
    picture: Picture,
    #[command(flatten)]
    adapter: AdapterChoice,
}

impl Merge {
    pub async fn run(self) -> Result<()> {
        let (output, name) = (Output::claim(&self.picture.output)?, self.picture.output.display());
        ensure!(!self.parts.iter().any(|part| output.is(part)), "{name} is one of the parts");
        let parts = PartialRenders::open(&self.parts)?;
        let gaps: Vec<_> = parts.gaps().iter().map(|gap| format!("{gap:?}")).collect();
        if !gaps.is_empty() {
            let gaps = gaps.join(", ");
            tell("warning", &format!("no part has the samples {gaps}, so the image is noisier"));
        }
        let options = self.picture.over(wishes_in(parts.recipe()));
        let (denoise, weights) = self.picture.denoiser(&options)?;
        let mut image =
            parts.merge(&self.adapter.open_for_compute().await?, denoise, weights.as_ref()).await?;
        self.picture.write(&output, &mut image, &options, None)?;
        let samples = image.recipe.get("spp").unwrap_or_default();
        tell("wrote", &format!("{name} ({samples} spp from {} parts)", self.parts.len()));
        Ok(())
    }
}
