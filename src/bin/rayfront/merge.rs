//! `rayfront merge`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use rayfront::{FileSet, ImageFormat, OutputFile, PartialRenders, RenderOptions};

use crate::AdapterChoice;
use crate::flags::{self, Flags, OutputOptions};
use crate::output::{chosen_exposure, tell};
use crate::weights::WeightsChoice;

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
    /// The image: .png, .jpg and .webp are tone-mapped, .exr holds radiance
    #[arg(short, long, value_name = "OUT", value_parser = flags::image_path)]
    output: PathBuf,
    #[command(flatten)]
    weights: WeightsChoice,
    #[command(flatten)]
    adapter: AdapterChoice,
    #[command(flatten)]
    flags: Flags<OutputOptions>,
}

impl Merge {
    pub async fn run(self) -> Result<()> {
        let (output, name) = (OutputFile::claim(&self.output)?, self.output.display());
        let mut files = FileSet::default();
        files.add_output(&self.output, "the image")?;
        self.parts.iter().try_for_each(|part| files.add_input(part, "one of the parts"))?;
        self.weights.add_to(&mut files)?;
        let parts = PartialRenders::open(&self.parts)?;
        let gaps: Vec<_> = parts.gaps().iter().map(|gap| format!("{gap:?}")).collect();
        if !gaps.is_empty() {
            let gaps = gaps.join(", ");
            tell("warning", &format!("no part has the samples {gaps}, so the image is noisier"));
        }
        let options = self.flags.overrides.over(&RenderOptions::of_parts(parts.metadata()));
        if let Some(background) = &options.background {
            ensure!(
                parts.metadata().get("transparent").is_some(),
                "--background needs parts that were rendered with it, or with --transparent"
            );
            background
                .path()
                .iter()
                .try_for_each(|path| files.add_input(path, "the background"))?;
            background.load()?;
        }
        let weights = self.weights.for_image(&options)?;
        let (denoise, format) =
            (options.denoiser(weights.is_some()), ImageFormat::of(&self.output)?);
        for warning in self.flags.overrides.values().without_effect_in(format, &options) {
            tell("warning", &warning);
        }
        let mut image =
            parts.merge(&self.adapter.open_for_compute().await?, denoise, weights.as_ref()).await?;
        if let Some(warning) = options.lost_alpha(&mut image, format) {
            tell("warning", &format!("{name}: {warning}"));
        }
        output.write(|file| options.write_image(&mut image, format, file))?;
        let samples = image.recipe.get("spp").unwrap_or_default();
        let (count, exposure) = (self.parts.len(), chosen_exposure(&image));
        tell("wrote", &format!("{name} ({samples} spp from {count} parts{exposure})"));
        Ok(())
    }
}
