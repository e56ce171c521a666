//! From radiance to the sRGB values that a file for display holds.

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::Image;
use crate::math::{linear_to_srgb, to_byte};
use crate::settings::ToneCurve;

/// How radiance is shown.
#[derive(Clone, Debug)]
pub(crate) struct Grade {
    /// The exposure.
    pub stops: f32,
    pub curve: ToneCurve,
}

impl Grade {
    pub fn new(stops: f32, curve: ToneCurve) -> Self {
        Self { stops, curve }
    }
}

impl Image {
    /// 8-bit sRGB pixels, not premultiplied, after an exposure in stops and a tone curve.
    pub fn to_srgb(&self, exposure: f32, curve: ToneCurve) -> Vec<[u8; 3]> {
        self.display_bytes(&Grade::new(exposure, curve)).map(|[r, g, b, _]| [r, g, b]).collect()
    }

    /// Whether any of [`Image::display_pixels`] may be other than opaque.
    pub(crate) fn displays_alpha(&self, _: &Grade) -> bool {
        self.channel("A").is_some()
    }

    /// sRGB and alpha from 0 to 1, not premultiplied, row by row.
    pub(crate) fn display_pixels(
        &self,
        grade: &Grade,
    ) -> impl IndexedParallelIterator<Item = Vec4> {
        let (gain, alpha) = (grade.stops.exp2(), self.channel("A"));
        self.pixels.par_iter().enumerate().map(move |(index, radiance)| {
            let alpha = alpha.map_or(1.0, |alpha| alpha[index]);
            let exposed = radiance * (gain / alpha.max(1.0 / 255.0));
            let shown = grade.curve.apply(exposed.min(Vec3::splat(1e9))).saturate();
            shown.map(linear_to_srgb).extend(alpha)
        })
    }

    /// [`Image::display_pixels`] in 8 bits.
    pub(crate) fn display_bytes(
        &self,
        grade: &Grade,
    ) -> impl IndexedParallelIterator<Item = [u8; 4]> {
        let ([left, top], [width, _]) = (self.window.origin(), self.size());
        self.display_pixels(grade).enumerate().map(move |(index, pixel)| {
            // Under half a step of dither breaks up bands and leaves exact values alone.
            let [x, y] = [left + index as u32 % width, top + index as u32 / width].map(f64::from);
            let dither = ((x * 0.754_877_666 + y * 0.569_840_291).fract() as f32 - 0.5) * 0.98;
            (pixel + Vec3::splat(dither / 255.0).extend(0.0)).to_array().map(to_byte)
        })
    }
}
