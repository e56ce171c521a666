//! Post-processes a film at once, and reads it back as an image with its layers.

use glam::Vec3;

use super::processor::{PostProcess, PostProcessor, missing_weights};
use super::snapshot::FilmSnapshot;
use crate::error::Result;
use crate::film::{Film, FilmStep, MeterReading, Plane, Weights, network_gain_of};
use crate::gpu::Stopwatch;
use crate::image::{Image, SurfaceLevels, illuminant_for, stops_for};
use crate::region::Region;
use crate::settings::Denoise;

/// How a whole picture is lit. Its tiles and regions must all be post-processed with the same.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Levels {
    pub stops: f32,
    pub illuminant: Vec3,
    pub network_gain: f32,
    /// Only for warnings, so checkpoints do not keep it.
    pub surfaces: Option<SurfaceLevels>,
}

impl Levels {
    pub async fn of(film: &Film) -> Result<Self> {
        let network_gain = network_gain_of(&film.read(Plane::Radiance).await?, film.size);
        Ok(Self::metered(&film.meter().await?, network_gain))
    }

    pub fn metered(MeterReading { levels, incident }: &MeterReading, network_gain: f32) -> Self {
        Self {
            stops: stops_for(levels),
            illuminant: illuminant_for(incident),
            network_gain,
            surfaces: SurfaceLevels::of(levels),
        }
    }

    pub fn label(&self, image: &mut Image) {
        (image.stops, image.illuminant, image.surfaces) =
            (self.stops, self.illuminant, self.surfaces);
    }
}

/// The image that is wanted of a film.
#[derive(Clone, Copy)]
pub(crate) struct ImageRequest<'a> {
    /// The size of the whole picture.
    pub frame: [u32; 2],
    pub denoise: Denoise,
    pub weights: Option<&'a Weights>,
    pub has_alpha: bool,
    pub has_catchers: bool,
    pub has_layers: bool,
    /// None if the film is the whole picture.
    pub levels: Option<Levels>,
}

impl ImageRequest<'_> {
    /// The network that it needs, if any.
    pub fn weights(&self) -> Result<Option<&Weights>> {
        let is_neural = self.denoise == Denoise::Neural;
        is_neural.then(|| self.weights.ok_or_else(missing_weights)).transpose()
    }

    pub async fn image(&self, film: &Film, window: Region) -> Result<Image> {
        let Self { denoise, has_catchers, .. } = *self;
        let mut processor = PostProcessor::new(&film.gpu, denoise == Denoise::Filter)?;
        processor.set_weights(self.weights()?)?;
        processor.set_alpha(self.has_alpha)?;
        let network_gain = match (self.levels, denoise) {
            (Some(levels), _) => levels.network_gain,
            (_, Denoise::Neural) => network_gain_of(&film.read(Plane::Radiance).await?, film.size),
            _ => 1.0,
        };
        let process = PostProcess { denoise, network_gain, has_catchers };
        let (steps, processed) = processor.steps(film, &film.view, process)?;
        match denoise {
            Denoise::Neural => FilmStep::finish_in_turn(steps).await?,
            _ => steps.into_iter().for_each(|step| step.finish(&mut Stopwatch::default())),
        }

        let mut image = processed.read(&film.gpu, self.frame, window).await?;
        let levels = match self.levels {
            Some(levels) => levels,
            None => Levels::metered(&film.meter().await?, network_gain),
        };
        levels.label(&mut image);
        if self.has_layers {
            add_layers(&mut image, &FilmSnapshot::of(film, window).await?);
        }
        Ok(image)
    }
}

fn add_layers(image: &mut Image, snapshot: &FilmSnapshot) {
    let [radiance, seen, albedo, normal_depth, matte, _] = &snapshot.planes;
    for (axis, (colour, direction)) in ["R", "G", "B"].into_iter().zip(["X", "Y", "Z"]).enumerate()
    {
        // As denoisers expect, lamps and sky count as their own albedo.
        let albedo = albedo.iter().zip(seen).map(|(albedo, seen)| (albedo + seen).saturate()[axis]);
        image.add_channel(&format!("albedo.{colour}"), albedo);
        let normal = normal_depth.iter().map(|normal| normal[axis]);
        image.add_channel(&format!("normal.{direction}"), normal);
    }
    let counts = || radiance.iter().map(|pixel| pixel.w);
    let variances = counts().zip(matte).map(|(n, matte)| matte.y / (n * (n - 1.0)).max(1.0));
    image.add_channel("variance.Y", variances);
    image.add_channel("samples.Y", counts());
}
