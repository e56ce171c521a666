//! Orders rays so that neighbours visit the same nodes. A CPU's SIMD lanes then finish together,
//! which repays the sorting; a GPU would be done before the sort is.

use glam::Vec3;
use rayon::prelude::*;

use super::Ray;

/// Where each bit of a coordinate goes in a key, from the highest bit down and in threes. The levels
/// of the two alternate.
const PLACE_LEVELS: [u32; 6] = [9, 8, 6, 4, 2, 0];
const HEADING_LEVELS: [u32; 4] = [7, 5, 3, 1];
/// The bits below a key.
const INDEX_BITS: u32 = 34;

/// The rays' indices: by the cell of their origin, and within it by direction.
pub(super) fn order(rays: &[Ray]) -> Vec<usize> {
    let (low, high) = rays.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), ray| {
        (low.min(ray.origin), high.max(ray.origin))
    });
    let size = (high - low).max_element();
    let (places, headings) = (spread(&PLACE_LEVELS), spread(&HEADING_LEVELS));
    let key = |(index, ray): (usize, &Ray)| {
        let heading = 0.5 + 0.5 * ray.direction / ray.direction.abs().max_element();
        let bits = |table: &[u64; 256], unit: Vec3| {
            let [x, y, z] = (unit * 255.9).to_array().map(|cell| table[usize::from(cell as u8)]);
            x << 2 | y << 1 | z
        };
        let key = bits(&places, (ray.origin - low) / size) | bits(&headings, heading);
        key << INDEX_BITS | index as u64
    };
    let mut keyed: Vec<_> = rays.par_iter().enumerate().map(key).collect();
    keyed.par_sort_unstable();
    keyed.into_iter().map(|key| (key % (1 << INDEX_BITS)) as usize).collect()
}

/// Each byte with its highest bits moved to these levels.
fn spread(levels: &[u32]) -> [u64; 256] {
    let moved = |byte: usize| {
        let bits = (0..8).rev().map(move |bit| byte as u64 >> bit & 1);
        bits.zip(levels).map(|(bit, level)| bit << (3 * level)).sum()
    };
    std::array::from_fn(moved)
}
