//! Orders rays so that neighbours visit the same nodes. A CPU's SIMD lanes then finish together,
//! which repays the sorting; a GPU would be done before the sort is.

use glam::Vec3;
use rayon::prelude::*;

use super::Ray;

/// The rays' indices: by the cell of their origin, and within it by direction.
pub(super) fn order(rays: &[Ray]) -> Vec<usize> {
    let (low, high) = rays.iter().fold((Vec3::MAX, Vec3::MIN), |(low, high), ray| {
        (low.min(ray.origin), high.max(ray.origin))
    });
    let size = (high - low).max_element();
    let key = |(index, ray): (usize, &Ray)| {
        let heading = 0.5 + 0.5 * ray.direction / ray.direction.abs().max_element();
        let [place, heading] =
            [(ray.origin - low) / size, heading].map(|unit| (unit * 255.9).as_uvec3().to_array());
        // The levels of the two alternate, coarsest first.
        let levels = [
            (place, 7),
            (place, 6),
            (heading, 7),
            (place, 5),
            (heading, 6),
            (place, 4),
            (heading, 5),
            (place, 3),
            (heading, 4),
            (place, 2),
        ];
        let bits = levels.iter().flat_map(|(cell, level)| cell.map(|along| along >> level & 1));
        (bits.fold(0, |key, bit| key << 1 | bit), index)
    };
    let mut keyed: Vec<_> = rays.par_iter().enumerate().map(key).collect();
    keyed.par_sort_unstable();
    keyed.into_iter().map(|(_, index)| index).collect()
}
