//! From radiance to the sRGB values that a file for display holds. `wgsl/passes/display.wgsl` does
//! the same for the viewport.

use glam::{Mat3, Vec3, Vec4};
use rayon::prelude::*;

use super::Image;
use super::matte::Matte;
use crate::math::{linear_to_srgb, to_byte};
use crate::scene::Background;
use crate::settings::ToneCurve;

/// How radiance is shown.
#[derive(Clone, Debug)]
pub(crate) struct Grade {
    /// The exposure.
    pub stops: f32,
    pub balance: Mat3,
    pub curve: ToneCurve,
    /// It is added after the three above, so that its colours stay exact.
    pub background: Option<Background>,
}

impl Grade {
    pub fn new(stops: f32, curve: ToneCurve) -> Self {
        Self { stops, balance: Mat3::IDENTITY, curve, background: None }
    }

    /// Linear, and premultiplied by the coverage.
    fn apply(&self, radiance: Vec3, coverage: f32) -> Vec3 {
        let exposed = self.balance * radiance * (self.stops.exp2() / coverage.max(1.0 / 255.0));
        self.curve.apply(exposed.clamp(Vec3::ZERO, Vec3::splat(1e9))).saturate() * coverage
    }
}

/// One alpha cannot hold the colour of glass or of a shadow, so that is painted as it looks over white.
/// The alpha also rises to hold a highlight on clear glass.
fn with_straight_alpha(own: Vec3, shown: Vec3) -> Vec4 {
    let clear = shown.min_element();
    let colour = own + (shown - clear);
    let alpha = (1.0 - clear).max(colour.max_element()).min(1.0);
    (colour / alpha.max(1e-6)).extend(alpha)
}

impl Image {
    /// 8-bit sRGB pixels, not premultiplied, after an exposure in stops and a tone curve.
    pub fn to_srgb(&self, exposure: f32, curve: ToneCurve) -> Vec<[u8; 3]> {
        self.display_bytes(&Grade::new(exposure, curve)).map(|[r, g, b, _]| [r, g, b]).collect()
    }

    /// Whether any of [`Image::display_pixels`] may be other than opaque.
    pub(crate) fn displays_alpha(&self, grade: &Grade) -> bool {
        self.channel("A").is_some() && grade.background.is_none()
    }

    /// sRGB and alpha from 0 to 1, not premultiplied, row by row.
    pub(crate) fn display_pixels(
        &self,
        grade: &Grade,
    ) -> impl IndexedParallelIterator<Item = Vec4> {
        let matte_at = self.mattes();
        let shown = self.pixels.par_iter().enumerate().map(move |(index, &radiance)| {
            let Matte { shown, coverage } = matte_at(index);
            let own = grade.apply(radiance, coverage);
            let linear = match &grade.background {
                Some(background) => {
                    (own + shown * background.at(self.position(index), self.frame)).extend(1.0)
                }
                None => with_straight_alpha(own, shown),
            };
            linear.truncate().saturate().map(linear_to_srgb).extend(linear.w)
        });
        shown.enumerate().map(self.edge_painter())
    }

    /// [`Image::display_pixels`] in 8 bits.
    pub(crate) fn display_bytes(
        &self,
        grade: &Grade,
    ) -> impl IndexedParallelIterator<Item = [u8; 4]> {
        self.display_pixels(grade).enumerate().map(move |(index, pixel)| {
            // Under half a step of dither breaks up bands and leaves exact values alone.
            let [x, y] = self.position(index).map(f64::from);
            let dither = ((x * 0.754_877_666 + y * 0.569_840_291).fract() as f32 - 0.5) * 0.98;
            (pixel + Vec3::splat(dither / 255.0).extend(0.0)).to_array().map(to_byte)
        })
    }
}
