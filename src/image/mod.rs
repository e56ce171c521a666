//! Rendered pixels, and their encoding as PNG and OpenEXR.

mod exposure;
mod tone;

use std::io::{Seek, Write};

use ::image::ImageEncoder;
use ::image::codecs::png::PngEncoder;
use exr::prelude::{SpecificChannels, WritableImage};
use glam::{Vec3, Vec4};
use rayon::prelude::*;

pub(crate) use exposure::stops_for;

use crate::math::{linear_to_srgb, to_byte};
use crate::settings::ToneCurve;

/// Radiance in linear Rec.709, row 0 at the top.
#[derive(Clone, Debug)]
pub struct Image {
    pub(crate) size: [u32; 2],
    pub(crate) pixels: Vec<Vec3>,
    /// The cells of the light meter.
    pub(crate) meter: Vec<Vec4>,
}

impl Image {
    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The pixels, row by row.
    pub fn pixels(&self) -> &[Vec3] {
        &self.pixels
    }

    /// The exposure, in stops, that suits the light falling on the scene. It is 0 for ordinary
    /// levels, and for an image rendered without `Settings::guides`.
    pub fn auto_exposure(&self) -> f32 {
        stops_for(&self.meter)
    }

    /// 8-bit sRGB pixels, after an exposure in stops and a tone curve.
    pub fn to_srgb(&self, exposure: f32, curve: ToneCurve) -> Vec<[u8; 3]> {
        let gain = exposure.exp2();
        let encode = |(index, radiance): (usize, &Vec3)| {
            let shown = curve.apply((radiance * gain).min(Vec3::splat(1e9))).saturate();
            // Under half a step of dither breaks up bands and leaves exact values alone.
            let (x, y) = (index % self.size[0] as usize, index / self.size[0] as usize);
            let dither =
                ((x as f64 * 0.754_877_666 + y as f64 * 0.569_840_291).fract() as f32 - 0.5) * 0.98;
            shown.to_array().map(|value| to_byte(linear_to_srgb(value) + dither / 255.0))
        };
        self.pixels.par_iter().enumerate().map(encode).collect()
    }

    /// Writes [`Image::to_srgb`] as a PNG file.
    pub fn write_png(
        &self,
        writer: impl Write,
        exposure: f32,
        curve: ToneCurve,
    ) -> std::io::Result<()> {
        let (pixels, [width, height]) = (self.to_srgb(exposure, curve), self.size);
        PngEncoder::new(writer)
            .write_image(pixels.as_flattened(), width, height, ::image::ExtendedColorType::Rgb8)
            .map_err(std::io::Error::other)
    }

    /// Writes the radiance as an OpenEXR file, in 32-bit channels `R`, `G` and `B`.
    pub fn write_exr(&self, writer: impl Write + Seek) -> std::io::Result<()> {
        let [width, height] = self.size.map(|side| side as usize);
        let channels = SpecificChannels::rgb(|at: exr::math::Vec2<usize>| -> (f32, f32, f32) {
            self.pixels[at.y() * width + at.x()].into()
        });
        let image = exr::image::Image::from_encoded_channels(
            (width, height),
            exr::image::Encoding::SMALL_LOSSLESS,
            channels,
        );
        image.write().to_buffered(writer).map_err(std::io::Error::other)
    }
}
