//! Orders rays or points so that neighbours visit the same nodes. A CPU's SIMD lanes then finish together,
//! which repays the sorting; a GPU would be done before the sort is.

use glam::Vec3;
use rayon::prelude::*;

use super::Ray;
use crate::tuning::Tuning;

/// Where each bit of a coordinate goes in a key, from the highest bit down and in threes. The levels
/// of the two alternate.
const PLACE_LEVELS: [u32; 6] = [9, 8, 6, 4, 2, 0];
const HEADING_LEVELS: [u32; 4] = [7, 5, 3, 1];
const POINT_LEVELS: [u32; 8] = [7, 6, 5, 4, 3, 2, 1, 0];
/// Fewer have no near neighbours.
const SORT_FROM: usize = 1 << 12;
/// The bits below a key.
const INDEX_BITS: u32 = 34;

/// The rays' indices: by the cell of their origin, and within it by direction.
pub(super) fn of_rays(rays: &[Ray]) -> Vec<usize> {
    let (low, size) = cube_around(rays.iter().map(|ray| ray.origin));
    let (places, headings) = (spread(&PLACE_LEVELS), spread(&HEADING_LEVELS));
    sorted(rays, |ray| {
        let heading = 0.5 + 0.5 * ray.direction / ray.direction.abs().max_element();
        bits(&places, (ray.origin - low) / size) | bits(&headings, heading)
    })
}

/// The points' indices, along a Morton curve.
pub(super) fn of_points(points: &[Vec3]) -> Vec<usize> {
    let ((low, size), places) = (cube_around(points.iter().copied()), spread(&POINT_LEVELS));
    sorted(points, |point| bits(&places, (point - low) / size))
}

pub(super) fn is_worth_sorting(count: usize, tuning: &Tuning) -> bool {
    tuning.sorts_queries && count >= SORT_FROM
}

/// Its lowest corner and its size.
fn cube_around(points: impl Iterator<Item = Vec3>) -> (Vec3, f32) {
    let (low, high) =
        points.fold((Vec3::MAX, Vec3::MIN), |(low, high), point| (low.min(point), high.max(point)));
    (low, (high - low).max_element())
}

/// A place in the unit cube, as bits of a key.
fn bits(table: &[u64; 256], unit: Vec3) -> u64 {
    let [x, y, z] = (unit * 255.9).to_array().map(|cell| table[usize::from(cell as u8)]);
    x << 2 | y << 1 | z
}

/// The order in which to answer these: as `sort` gives it if that pays, or else as they are.
pub(super) fn order<T>(items: &[T], sort: fn(&[T]) -> Vec<usize>, tuning: &Tuning) -> Vec<usize> {
    if is_worth_sorting(items.len(), tuning) { sort(items) } else { (0..items.len()).collect() }
}

fn sorted<T: Sync>(items: &[T], key: impl Fn(&T) -> u64 + Sync) -> Vec<usize> {
    let with_index = |(index, item)| key(item) << INDEX_BITS | index as u64;
    let mut keyed: Vec<_> = items.par_iter().enumerate().map(with_index).collect();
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
