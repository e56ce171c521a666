//! Cuts a picture into pieces that a film can hold.

use glam::UVec2;

use crate::error::Result;
use crate::film::{DENOISER_REACH, NETWORK_ALIGNMENT, NETWORK_REACH};
use crate::image::Image;
use crate::region::Region;
use crate::settings::Denoise;

/// A sample does not depend on its tile, and the film's apron shows the denoiser all that can reach
/// the pixels kept, so tiles join without seams.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tile {
    pub kept: Region,
    pub film: Region,
    /// A panorama's columns repeat to the right. A film whose apron would start left of the first lies
    /// this many columns further right, which is a whole number of turns.
    pub offset: u32,
}

impl Tile {
    /// Copies the kept pixels from an image of the film.
    pub fn paste(&self, film: &Image, whole: &mut Image) -> Result<()> {
        let kept = Region { origin: self.kept.origin + UVec2::X * self.offset, ..self.kept };
        whole.window.origin.x += self.offset;
        let pasted = whole.paste(film, kept);
        whole.window.origin.x -= self.offset;
        pasted
    }
}

/// Tiles that cover `window`, with films of about `capacity` pixels at most that stay in `bounds`. If
/// that `wraps`, they go on past its sides.
pub(crate) fn tiles(
    window: Region,
    bounds: Region,
    wraps: bool,
    capacity: u64,
    denoise: Denoise,
) -> Vec<Tile> {
    let (apron, alignment) = match denoise {
        Denoise::Off => (0, 1),
        Denoise::Filter => (DENOISER_REACH, 1),
        Denoise::Neural => (NETWORK_REACH, NETWORK_ALIGNMENT),
    };
    let tile = |kept: Region| {
        let film = kept.grown(apron).overlap(bounds);
        let origin = film.origin - (film.origin - bounds.origin) % alignment;
        if !wraps {
            return Tile { kept, film: Region::between(origin, film.end()), offset: 0 };
        }
        let overhang = apron.saturating_sub(kept.origin.x).next_multiple_of(alignment);
        let offset = overhang.next_multiple_of(bounds.size.x);
        let (left, right) = (origin.x + offset - overhang, kept.end().x + offset + apron);
        Tile { kept, film: Region::between(origin.with_x(left), film.end().with_x(right)), offset }
    };
    if tile(window).film.area() as u64 <= capacity {
        return vec![tile(window)];
    }
    // Square, unless the picture is too narrow for that.
    let margin = 2 * apron + alignment - 1;
    let across = |side: u32| (capacity / u64::from(side.min(capacity.isqrt() as u32))) as u32;
    let most = UVec2::new(across(bounds.size.y), across(bounds.size.x + u32::from(wraps) * margin));
    window.split(most.map(|side| side.saturating_sub(margin).max(8))).map(tile).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Choice;

    #[test]
    fn tiles_cover_each_pixel_once_and_fit_the_film() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let bounds = Region::whole([0; 2].map(|_| 1 << random.u32(0..15)));
            let origin = bounds.size.map(|side| fastrand::Rng::with_seed(side.into()).u32(..side));
            let window = if random.bool() { bounds } else { Region::between(origin, bounds.end()) };
            let (capacity, denoise) =
                (random.u64(1 << 18..1 << 23), Denoise::ALL[random.usize(..3)]);
            let wraps = random.bool();
            let tiles = tiles(window, bounds, wraps, capacity, denoise);
            assert_eq!(tiles.iter().map(|tile| tile.kept.area()).sum::<usize>(), window.area());
            for pair in tiles.windows(2) {
                assert_eq!(pair[0].kept.overlap(pair[1].kept).area(), 0);
            }
            for Tile { kept, film, offset } in tiles {
                let moved = Region { origin: kept.origin + UVec2::X * offset, ..kept };
                assert!(window.holds(kept) && film.holds(moved) && (wraps || bounds.holds(film)));
                if wraps && denoise != Denoise::Off {
                    let aprons = [moved.origin.x - film.origin.x, film.end().x - moved.end().x];
                    assert!(aprons.iter().all(|&apron| apron >= DENOISER_REACH));
                    assert_eq!(offset % bounds.size.x, 0);
                }
                assert!(film.area() as u64 <= capacity, "{film} of {window} in {capacity}");
            }
        }
    }
}
