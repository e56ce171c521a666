//! The radius at which a cloud's spheres just close up into a surface.
//!
//! A point must cover its Voronoi cell on the surface, so the radius is how far most cells reach.
//! The distance to the nearest neighbour would leave gaps between scan lines and in random samples.

use std::f64::consts::TAU;

use glam::{DMat3, DVec2, DVec3, Vec3};
use rayon::prelude::*;

use crate::math::percentile;

/// In metres, where there are no two places to measure between.
const LONE_RADIUS: f32 = 0.01;
/// Cells are measured in at most this many patches of neighbouring points, which spares a search tree.
const PATCHES: usize = 64;
const PATCH_POINTS: usize = 4096;
const FEWEST_SAMPLES: usize = 48;
const MOST_SAMPLES: usize = 512;
/// Enough to find the next scan line, if lines are 100 times as far apart as their points.
const NEIGHBOURS: usize = 512;
const DIRECTIONS: usize = 32;
/// The share of the cells that are covered. The rest may be those of stray points.
const COVERED_SHARE: f32 = 0.8;
/// As a multiple of the median cell. Random samples of a surface stay under it, and foliage does not.
const LARGEST_CELL: f32 = 1.4;
/// Spheres that only just met would leave a deep, dark pit at each corner of a cell.
const MARGIN: f32 = 1.1;

/// Positions that are not finite are ignored.
pub(in crate::import) fn closing_radius(positions: &[Vec3]) -> f32 {
    let mut points: Vec<Vec3> = positions.iter().copied().filter(|p| p.is_finite()).collect();
    // Scanners write one place again and again for rays that met nothing.
    points.dedup();
    let mut found = measure(&mut points);
    if found.is_empty() {
        found = measure(&mut distinct(&points));
    }
    let reaches: Vec<f32> = found.iter().filter_map(|cell| cell.reach).collect();
    let at = |share| percentile(reaches.iter().copied(), share);
    // Points along a curve, or very few, have open cells.
    let radius = match 4 * reaches.len() > found.len() {
        true => {
            at(COVERED_SHARE).zip(at(0.5)).map(|(most, median)| most.min(LARGEST_CELL * median))
        }
        false => percentile(found.iter().map(|cell| cell.nearest / 2.0), 0.5),
    };
    radius.map(|radius| MARGIN * radius).filter(|radius| radius.is_normal()).unwrap_or(LONE_RADIUS)
}

/// A sample's Voronoi cell.
struct Cell {
    /// The distance to the nearest other point.
    nearest: f32,
    /// The distance to its farthest corner, unless it is open.
    reach: Option<f32>,
}

fn measure(points: &mut [Vec3]) -> Vec<Cell> {
    // Fewer for a small cloud, since a file may have many.
    let samples = (2 * points.len().isqrt()).clamp(FEWEST_SAMPLES, MOST_SAMPLES);
    let patches = patches(points, PATCHES, 0);
    let each = samples.div_ceil(patches.len());
    patches.into_par_iter().flat_map_iter(|patch| cells(distinct(patch), each)).collect()
}

fn distinct(points: &[Vec3]) -> Vec<Vec3> {
    let mut points = points.to_vec();
    // Adding zero makes the two zeros one.
    points.sort_unstable_by_key(|&point| (point + 0.0).to_array().map(f32::to_bits));
    points.dedup();
    points
}

/// Halves the points as a k-d tree would. Once there is a branch for each patch, only one half is followed.
fn patches(points: &mut [Vec3], count: usize, path: u32) -> Vec<&[Vec3]> {
    if points.len() <= PATCH_POINTS {
        return vec![points];
    }
    // Between the outer tenths, so that stray points do not choose the axis.
    let some = || points.iter().step_by(points.len() / 251);
    let spread = Vec3::from_array([0, 1, 2].map(|axis| {
        let at = |share| percentile(some().map(|point| point[axis]), share).unwrap_or_default();
        at(0.9) - at(0.1)
    }));
    let (axis, middle) = (spread.max_position(), points.len() / 2);
    points.select_nth_unstable_by(middle, |a, b| a[axis].total_cmp(&b[axis]));
    let (low, high) = points.split_at_mut(middle);
    let next = |side: u32| (path.rotate_left(5) ^ side).wrapping_add(1).wrapping_mul(0x9e37_79b9);
    if count == 1 {
        return patches(if path >> 31 == 0 { low } else { high }, 1, next(0));
    }
    let (low, high) =
        rayon::join(|| patches(low, count / 2, next(0)), || patches(high, count / 2, next(2)));
    [low, high].concat()
}

/// Of up to `count` points from the inner half of a patch, whose neighbours are in the patch too.
fn cells(mut patch: Vec<Vec3>, count: usize) -> Vec<Cell> {
    if patch.len() < 2 {
        return Vec::new();
    }
    let middle =
        Vec3::from_array([0, 1, 2].map(|axis| {
            percentile(patch.iter().map(|point| point[axis]), 0.5).unwrap_or_default()
        }));
    patch.sort_by_cached_key(|point| point.distance_squared(middle).to_bits());
    let inner = &patch[..patch.len() / 2];
    inner.iter().step_by(inner.len().div_ceil(count)).map(|&at| cell_of(at, &patch)).collect()
}

fn cell_of(point: Vec3, patch: &[Vec3]) -> Cell {
    let others = patch.iter().filter(|&&other| other != point);
    let mut offsets: Vec<DVec3> = others.map(|other| other.as_dvec3() - point.as_dvec3()).collect();
    let by_length = |a: &DVec3, b: &DVec3| a.length_squared().total_cmp(&b.length_squared());
    if offsets.len() > NEIGHBOURS {
        offsets.select_nth_unstable_by(NEIGHBOURS, by_length);
        offsets.truncate(NEIGHBOURS);
    }
    offsets.sort_unstable_by(by_length);
    let reach = normal_of(&offsets).and_then(|normal| reach_of(&offsets, normal));
    Cell { nearest: offsets[0].length() as f32, reach: reach.map(|reach| reach as f32) }
}

/// Of the plane through the fewest neighbours that do not lie along a line.
fn normal_of(offsets: &[DVec3]) -> Option<DVec3> {
    let unit = offsets.last()?.length();
    (4..=NEIGHBOURS.ilog2()).find_map(|power| {
        let near = offsets.iter().take(1 << power).map(|offset| offset / unit);
        let m: DMat3 = near.map(|v| DMat3::from_cols(v * v.x, v * v.y, v * v.z)).sum();
        // The adjugate's largest eigenvector is the covariance's smallest.
        let (x, y, z) = (m.x_axis, m.y_axis, m.z_axis);
        let adjugate = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let is_spread =
            adjugate.diagonal().element_sum() > 0.1 * m.diagonal().element_sum().powi(2);
        let start = adjugate.col(adjugate.diagonal().max_position());
        is_spread.then(|| (0..4).fold(start, |v, _| (adjugate * v).normalize_or(DVec3::Z)))
    })
}

/// How far one can go in the plane before another point is nearer. None if that has no end.
fn reach_of(offsets: &[DVec3], normal: DVec3) -> Option<f64> {
    let across = offsets[0].reject_from_normalized(normal).try_normalize()?;
    let farthest = offsets.last()?.length();
    (0..DIRECTIONS).try_fold(0.0, |reach: f64, step| {
        let turn = DVec2::from_angle(TAU * step as f64 / DIRECTIONS as f64);
        let direction = across * turn.x + normal.cross(across) * turn.y;
        let mut free = farthest;
        for offset in offsets {
            if offset.length_squared() >= 4.0 * free * free {
                break;
            }
            let ahead = 2.0 * offset.dot(direction);
            if offset.length_squared() < ahead * free {
                free = offset.length_squared() / ahead;
            }
        }
        (free < farthest).then_some(reach.max(free))
    })
}
