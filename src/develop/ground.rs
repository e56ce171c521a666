//! Denoises the shadows that a catcher leaves in the alpha channel.

use glam::{Vec2, Vec4};

use super::{Development, Levels};
use crate::error::Result;
use crate::film::{Film, Keeps, Plane};
use crate::settings::Denoise;

/// For a picture whose brightest value is 1.
const LEVELS: Levels = Levels { stops: 0.0, network_gain: 1.0 };
/// Shadows have no texture to lose, so the filter is told that they are this much noisier.
const CAUTION: f32 = 9.0;

impl Development<'_> {
    /// The share of the background that shows through each pixel.
    pub(super) async fn uncovered(&self, film: &Film) -> Result<Vec<f32>> {
        let matte = film.read(Plane::Matte).await?;
        if self.denoise == Denoise::Off || matte.iter().all(|pixel| pixel.w == 0.0) {
            return Ok(matte.iter().map(|pixel| pixel.x).collect());
        }
        let radiance = film.read(Plane::Radiance).await?;
        let ground = |at: usize| matte[at].w / radiance[at].w.max(1.0);
        let shadow = |at: usize| (ground(at) - matte[at].x).max(0.0);

        // The denoiser is shown the shadows as light, so that what has none stays exactly clear.
        let shadows = Film::new(&film.gpu, film.size, Keeps { guides: true, matte: false })?;
        let fill = |plane, value: &dyn Fn(usize) -> Vec4| {
            shadows.write(plane, &(0..matte.len()).map(value).collect::<Vec<_>>());
        };
        fill(Plane::Radiance, &|at| Vec4::splat(shadow(at)).with_w(radiance[at].w));
        fill(Plane::Seen, &|at| Vec4::W * matte[at].y * CAUTION);
        fill(Plane::Albedo, &|at| Vec4::splat(ground(at)));
        shadows.write(Plane::NormalDepth, &film.read(Plane::NormalDepth).await?);
        let smooth = Self { levels: Some(LEVELS), ..*self }.colours(&shadows).await?;

        // An outline keeps its own coverage, and takes the depth of its shadow from around it.
        let [width, height] = film.size.map(|side| side as usize);
        let around = |at: usize| {
            let near = |middle: usize, side: usize| middle.saturating_sub(1)..side.min(middle + 2);
            let row = |y| near(at % width, width).map(move |x| y * width + x);
            let pixels = near(at / width, height).flat_map(row);
            let sum: Vec2 = pixels.map(|at| Vec2::new(smooth[at].y, ground(at)) * ground(at)).sum();
            sum.x / sum.y
        };
        let share = |at: usize| match ground(at) {
            0.0 => matte[at].x,
            1.0 => 1.0 - smooth[at].y,
            // The rest of the pixel may be sky, at the horizon.
            part => (matte[at].x - part).max(0.0) + part * (1.0 - around(at).min(1.0)),
        };
        Ok((0..matte.len()).map(share).collect())
    }
}
