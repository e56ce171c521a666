//! The channels that say how much of a background shows in each pixel.

use glam::{Vec3, Vec4};

use super::Image;
use crate::math::luminance;

const SHOWN: [&str; 3] = ["background.R", "background.G", "background.B"];
const COVERAGE: &str = "coverage.Y";

#[derive(Clone, Copy)]
pub(super) struct Matte {
    /// The share of the background that shows.
    pub shown: Vec3,
    /// The share of the pixel that its own light comes from.
    pub coverage: f32,
}

impl Image {
    /// Takes what `wgsl/passes/transparency.wgsl` wrote. Without glass, an alpha says it all.
    pub(crate) fn add_matte(&mut self, mattes: &[Vec4], has_glass: bool) {
        // Exact for a grey.
        let alpha = |matte: &Vec4| 1.0 - (matte.y + luminance(matte.truncate() - matte.y));
        self.add_channel("A", mattes.iter().map(alpha));
        for (nth, name) in SHOWN.into_iter().chain([COVERAGE]).enumerate().filter(|_| has_glass) {
            self.add_channel(name, mattes.iter().map(|matte| matte[nth]));
        }
    }

    /// Gives each pixel's matte, by its index.
    pub(super) fn mattes(&self) -> impl Fn(usize) -> Matte + Send + Sync {
        let (alpha, coverage) = (self.channel("A"), self.channel(COVERAGE));
        let shown = SHOWN.map(|name| self.channel(name));
        move |index| {
            let alpha = alpha.map_or(1.0, |alpha| alpha[index]);
            Matte {
                shown: shown.map(|own| own.map_or(1.0 - alpha, |own| own[index])).into(),
                coverage: coverage.map_or(alpha, |coverage| coverage[index]),
            }
        }
    }

    /// Adds a background to the radiance, as it is, and so makes the image opaque.
    #[cfg(feature = "import-core")]
    pub(crate) fn flatten(&mut self, background: &crate::scene::Background) {
        use rayon::prelude::*;

        let mut pixels = std::mem::take(&mut self.pixels);
        let matte_at = self.mattes();
        pixels.par_iter_mut().enumerate().for_each(|(index, pixel)| {
            *pixel += matte_at(index).shown * background.at(self.position(index), self.frame);
        });
        drop(matte_at);
        self.pixels = pixels;
        for name in SHOWN.into_iter().chain([COVERAGE, "A"]) {
            self.channels.remove(name);
        }
    }
}
