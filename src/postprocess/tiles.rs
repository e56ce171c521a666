//! Cuts a picture into pieces that a film can hold.

use glam::UVec2;

use crate::film::{DENOISER_REACH, NETWORK_ALIGNMENT, NETWORK_REACH};
use crate::region::Region;
use crate::settings::Denoise;

/// A sample does not depend on its tile, and the film's apron shows the denoiser all that can reach
/// the pixels kept, so tiles join without seams.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tile {
    pub kept: Region,
    pub film: Region,
}

/// Tiles that cover `window`, with films of about `capacity` pixels at most that stay in `bounds`.
pub(crate) fn tiles(window: Region, bounds: Region, capacity: u64, denoise: Denoise) -> Vec<Tile> {
    let (apron, alignment) = match denoise {
        Denoise::Off => (0, 1),
        Denoise::Filter => (DENOISER_REACH, 1),
        Denoise::Neural => (NETWORK_REACH, NETWORK_ALIGNMENT),
    };
    let tile = |kept: Region| {
        let film = kept.grown(apron).overlap(bounds);
        let origin = film.origin - (film.origin - bounds.origin) % alignment;
        Tile { kept, film: Region::between(origin, film.end()) }
    };
    if tile(window).film.area() as u64 <= capacity {
        return vec![tile(window)];
    }
    // Square, unless the picture is too narrow for that.
    let margin = 2 * apron + alignment - 1;
    let across = |side: u32| (capacity / u64::from(side.min(capacity.isqrt() as u32))) as u32;
    let most = UVec2::new(across(bounds.size.y), across(bounds.size.x));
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
            let tiles = tiles(window, bounds, capacity, denoise);
            assert_eq!(tiles.iter().map(|tile| tile.kept.area()).sum::<usize>(), window.area());
            for pair in tiles.windows(2) {
                assert_eq!(pair[0].kept.overlap(pair[1].kept).area(), 0);
            }
            for Tile { kept, film } in tiles {
                assert!(window.holds(kept) && film.holds(kept) && bounds.holds(film));
                assert!(film.area() as u64 <= capacity, "{film} of {window} in {capacity}");
            }
        }
    }
}
