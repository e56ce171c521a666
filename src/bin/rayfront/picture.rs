//! The flags that turn samples into a file, which `render` and `merge` share.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use rayfront::import::RenderOptions;
use rayfront::{Choice, Denoise, Image, Recipe, ToneCurve, Weights};

use crate::output::Output;
use crate::values::{self, NumberOrWord};
use crate::weights;

#[derive(Args)]
pub struct Picture {
    /// The image: .png is tone-mapped, .exr holds radiance
    #[arg(short, long, value_name = "OUT", value_parser = destination)]
    pub output: PathBuf,
    /// What is done about noise [default: neural if there are weights, else filter]
    #[arg(long, value_parser = values::choice::<Denoise>(), ignore_case = true)]
    denoise: Option<Denoise>,
    /// The neural denoiser's weights [default: those of `rayfront download-weights`]
    #[arg(long, value_name = "DIR|FILE")]
    weights: Option<PathBuf>,
    /// A PNG's tone curve [default: neutral]
    #[arg(long, value_parser = values::choice::<ToneCurve>(), ignore_case = true)]
    tone: Option<ToneCurve>,
    /// A PNG's exposure [default: auto]
    #[arg(long, value_name = "auto|STOPS", value_parser = values::exposure, allow_negative_numbers = true)]
    exposure: Option<NumberOrWord>,
}

fn ends_in(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

fn destination(text: &str) -> Result<PathBuf, &'static str> {
    let path =
        Some(PathBuf::from(text)).filter(|path| ends_in(path, "png") || ends_in(path, "exr"));
    path.ok_or("the name must end in .png or .exr")
}

impl Picture {
    pub fn is_png(&self) -> bool {
        ends_in(&self.output, "png")
    }

    /// A flag overrides what a file asks for.
    pub fn over(&self, mut options: RenderOptions) -> RenderOptions {
        options.denoise = self.denoise.or(options.denoise);
        options.tone = self.tone.or(options.tone);
        options.exposure = self.exposure.map_or(options.exposure, |stops| stops.0);
        options
    }

    pub fn denoiser(&self, options: &RenderOptions) -> Result<(Denoise, Option<Weights>)> {
        let weights = match options.denoiser(true) {
            Denoise::Neural => weights::find(self.weights.as_deref())?,
            _ => None,
        };
        let denoise = options.denoiser(weights.is_some());
        ensure!(
            denoise != Denoise::Neural || weights.is_some(),
            "the neural denoiser needs its weights: run `rayfront download-weights`, or give --weights DIR"
        );
        Ok((denoise, weights))
    }

    /// Writes an image, with its tone curve and exposure if it is a PNG. `stops` overrides metering.
    pub fn write(
        &self,
        output: &Output,
        image: &mut Image,
        options: &RenderOptions,
        stops: Option<f32>,
    ) -> Result<()> {
        if !self.is_png() {
            return output.write(|file| image.write_exr(file));
        }
        let (chosen, curve) = options.grade();
        let stops = chosen.or(stops).unwrap_or(image.auto_exposure());
        image.recipe.extend(&self.grade_notes(options));
        image.recipe.note("stops", stops);
        output.write(|file| image.write_png(file, stops, curve))
    }

    pub fn grade_notes(&self, options: &RenderOptions) -> Recipe {
        let (mut notes, (stops, curve)) = (Recipe::default(), options.grade());
        if self.is_png() {
            notes.note("exposure", stops.map_or("auto".into(), |stops| stops.to_string()));
            notes.note("tone", curve.name());
        }
        notes
    }
}

/// What a part hands on to `merge`: the choices that were made, and no defaults.
pub fn note_wishes(options: &RenderOptions, notes: &mut Recipe) {
    options.denoise.inspect(|denoise| notes.note("denoise", denoise.name()));
    options.tone.inspect(|tone| notes.note("tone", tone.name()));
    options.exposure.inspect(|stops| notes.note("exposure", stops));
}

pub fn wishes_in(notes: &Recipe) -> RenderOptions {
    let mut options = RenderOptions::default();
    options.mode = notes.get("mode").and_then(values::named);
    options.denoise = notes.get("denoise").and_then(values::named);
    options.tone = notes.get("tone").and_then(values::named);
    options.exposure = notes.get("exposure").and_then(|text| values::exposure(text).ok()?.0);
    options
}
