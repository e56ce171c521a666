//! From a film to a finished image: denoised, with alpha and layers.

mod ground;
mod negative;
mod parts;
mod tiles;

use glam::Vec4;

pub(crate) use negative::Negative;
pub use parts::PartialRenders;
pub(crate) use tiles::{Tile, tiles};

use crate::error::{Error, Result};
use crate::film::{Film, Network, Plane, Weights, network_gain_of};
use crate::gpu::Stopwatch;
use crate::image::{Image, stops_for};
use crate::math::luminance;
use crate::region::Region;
use crate::settings::Denoise;

/// The version of what parts and checkpoints hold.
pub(crate) const FORMAT: u32 = 1;

/// How bright a whole picture is. Its tiles and regions must all be developed with the same.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Levels {
    pub stops: f32,
    pub network_gain: f32,
}

impl Levels {
    pub async fn of(film: &Film) -> Result<Self> {
        let network_gain = network_gain_of(&film.read(Plane::Radiance).await?, film.size);
        Ok(Self { stops: stops_for(&film.meter().await?), network_gain })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Development<'a> {
    pub frame: [u32; 2],
    pub denoise: Denoise,
    pub weights: Option<&'a Weights>,
    pub has_alpha: bool,
    pub has_layers: bool,
    /// None if the film is the whole picture.
    pub levels: Option<Levels>,
}

impl Development<'_> {
    /// The network that it needs, if any.
    pub fn weights(&self) -> Result<Option<&Weights>> {
        let missing =
            || Error::Invalid("the neural denoiser has not been given its weights".into());
        (self.denoise == Denoise::Neural).then(|| self.weights.ok_or_else(missing)).transpose()
    }

    pub async fn image(&self, film: &Film, window: Region) -> Result<Image> {
        // A shadow catcher's estimate can dip below zero.
        let colours = self.colours(film).await?.into_iter();
        let pixels = colours.map(|colour| colour.max(Vec4::ZERO).truncate()).collect();
        let mut image = Image::new(self.frame, window, pixels);
        image.stops = match self.levels {
            Some(levels) => levels.stops,
            None => stops_for(&film.meter().await?),
        };
        if self.has_alpha {
            let uncovered = self.uncovered(film).await?;
            image.add_channel("A", uncovered.iter().map(|share| (1.0 - share).clamp(0.0, 1.0)));
        }
        if self.has_layers {
            add_layers(&mut image, &Negative::of(film, window).await?);
        }
        Ok(image)
    }

    async fn colours(&self, film: &Film) -> Result<Vec<Vec4>> {
        let plane = match self.weights()? {
            Some(weights) => {
                let gain = match self.levels {
                    Some(levels) => levels.network_gain,
                    None => network_gain_of(&film.read(Plane::Radiance).await?, film.size),
                };
                film.through(&Network::new(&film.gpu, weights)?, gain).await?
            }
            None if self.denoise == Denoise::Off => film.plane(Plane::Radiance).clone(),
            None => film.denoised(&mut Stopwatch::default())?,
        };
        film.gpu.read(&plane, 0..plane.size()).await
    }
}

fn add_layers(image: &mut Image, negative: &Negative) {
    let [radiance, seen, albedo, normal_depth, matte] = &negative.planes;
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

/// What `variance.Y` and adaptive sampling measure: a pixel's luminance over a white backdrop.
fn over_white(radiance: Vec4, matte: Vec4) -> f32 {
    luminance(radiance.truncate()) + matte.x
}
