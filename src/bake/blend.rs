//! Blends texels with those of other islands that lie beside them in the world. The denoisers see each
//! island alone, which would leave every plank of a floor with a tone of its own.

use foldhash::HashMap;
use glam::{DVec3, IVec3, Vec3};
use rayon::prelude::*;

use super::footprints::Footprints;
use super::lightmap::{Lightmap, Texel};
use crate::film::Plane;
use crate::math::luminance;
use crate::postprocess::FilmSnapshot;

/// In the typical width of a texel.
const RADIUS: f64 = 4.0;
const ROUNDS: u32 = 2;
const LEAST_COSINE: f32 = 0.95;
/// How far a neighbour may lie from a texel's plane, in radii.
const THICKNESS: f32 = 0.15;
/// Texels that differ by more than this factor may have a wall between them, however noisy they are.
const MOST_CONTRAST: f32 = 3.0;
/// Where UVs are far denser than is typical, an even choice of a cell's texels stands for all.
const MOST_PER_CELL: usize = 48;

struct Point {
    texel: usize,
    island: u32,
    /// In radii.
    position: DVec3,
    normal: Vec3,
    /// Of the mean of its own samples.
    variance: f32,
}

/// `islands` has each texel's, and `samples` a pixel for each footprint.
pub(super) fn blend(
    map: &mut Lightmap,
    islands: &[u32],
    footprints: &Footprints,
    samples: &FilmSnapshot,
) {
    let starts = &footprints.starts.pixels;
    let points = map.texels.iter().enumerate().filter_map(|(texel, own)| {
        let Texel::Baked { footprint, .. } = *own else { return None };
        let value = |plane: Plane| samples.planes[plane as usize][footprint as usize];
        let count = value(Plane::Radiance).w;
        Some(Point {
            texel,
            island: islands[texel],
            position: (starts[footprint as usize].origin - starts[0].origin)
                / (RADIUS * footprints.width),
            normal: value(Plane::NormalDepth).truncate().normalize_or_zero(),
            variance: value(Plane::Seen).w / (count * (count - 1.0)).max(1.0),
        })
    });
    let cell_of = |point: &Point| point.position.floor().as_ivec3();
    let mut points: Vec<_> = points.collect();
    points.par_sort_by_key(|point| cell_of(point).to_array());
    let runs: Vec<_> = points.chunk_by(|a, b| cell_of(a) == cell_of(b)).collect();
    let cells: HashMap<_, _> = runs.iter().map(|&run| (cell_of(&run[0]), run)).collect();
    for _ in 0..ROUNDS {
        let blend_cell = |run: &&[Point]| {
            let steps = (0..27).map(|n| IVec3::new(n % 3, n / 3 % 3, n / 9) - 1);
            let around = steps.filter_map(|step| cells.get(&cell_of(&run[0]).wrapping_add(step)));
            let near: Vec<_> = around
                .flat_map(|run| run.iter().step_by(run.len().div_ceil(MOST_PER_CELL)))
                .collect();
            let is_mixed = near.iter().any(|other| other.island != run[0].island);
            let own = run.iter().filter(|_| is_mixed);
            Vec::from_iter(own.map(|point| (point.texel, blended(point, &near, &map.light))))
        };
        let changes: Vec<_> = runs.par_iter().flat_map_iter(blend_cell).collect();
        changes.into_iter().for_each(|(texel, light)| map.light[texel] = light);
    }
}

/// A bilateral filter that evens out only what noise can explain, and fades out inside an island.
fn blended(point: &Point, near: &[&Point], light: &[Vec3]) -> Vec3 {
    let own = light[point.texel];
    let (mut sum, mut total, mut foreign) = (Vec3::ZERO, 0.0, 0.0);
    for other in near {
        let offset = (other.position - point.position).as_vec3();
        let closeness = 1.0 - offset.length_squared();
        if closeness <= 0.0
            || other.normal.dot(point.normal) < LEAST_COSINE
            || offset.dot(point.normal).abs() > THICKNESS
        {
            continue;
        }
        let [a, b] = [own, light[other.texel]].map(luminance);
        if a.max(b) < MOST_CONTRAST * a.min(b) {
            let variance = (point.variance + other.variance).max(f32::MIN_POSITIVE);
            let weight = closeness * (-(a - b).powi(2) / variance).exp();
            (sum, total) = (sum + light[other.texel] * weight, total + weight);
            foreign += if other.island == point.island { 0.0 } else { weight };
        }
    }
    if foreign > 0.0 { own.lerp(sum / total, (4.0 * foreign / total).min(1.0)) } else { own }
}
