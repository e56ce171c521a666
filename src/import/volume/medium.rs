//! The medium that shows a file's grids well when nobody has chosen one.

use std::collections::HashMap;

use glam::{IVec3, Vec3};

use crate::import::Imported;
use crate::scene::{Grid, GridMedium, LEAF_SIDE, LEAF_VOXELS, Leaf, VolumeGrids, voxel_in_leaf};

/// Nothing this cool glows, so a grid that stays below it is not in kelvins.
const COOLEST_FIRE: f32 = 500.0;
/// The kelvins that such a grid's largest value gets: those of a flame that shows as orange.
const FLAME: f32 = 2600.0;
/// The albedo of a fire's smoke. Among white smoke, flames look pink.
const SOOT: f32 = 0.2;
/// Of the brightest line of sight through a fire.
const FIRE_RADIANCE: f64 = 4.0;
/// Along the densest line of sight. Thinner smoke cannot be seen.
const LEAST_OPTICAL_DEPTH: f64 = 0.02;
/// Of one voxel. Denser smoke looks like a solid, and takes very many bounces.
const MOST_OPTICAL_DEPTH: f64 = 100.0;

pub(in crate::import) fn default_medium(grids: &VolumeGrids) -> GridMedium {
    let mut medium = GridMedium::default();
    let hottest = grids.temperature.as_ref().map_or(0.0, |grid| grid.max_value());
    if hottest < COOLEST_FIRE && (FLAME / hottest).is_finite() {
        medium.temperature = FLAME / hottest;
    }
    let thousands = f64::from(medium.temperature) / 1000.0;
    let brightest = match (&grids.emission, &grids.temperature) {
        (Some(grid), _) => largest_integral(grid, |value| value),
        (None, Some(grid)) => largest_integral(grid, |value| (value * thousands).powi(4)),
        (None, None) => 0.0,
    };
    let strength = (FIRE_RADIANCE / brightest) as f32;
    if strength.is_normal() {
        // Without temperatures nothing else gives a flame its colour.
        let colour =
            if grids.temperature.is_some() { Vec3::ONE } else { Vec3::new(1.0, 0.3, 0.05) };
        medium.emission = colour * strength;
        medium.albedo = Vec3::splat(SOOT);
    }
    medium
}

/// For a density that nobody has chosen.
pub(super) fn warn_of_density(grids: &VolumeGrids, imported: &mut Imported) {
    // Blender gives plain smoke an empty grid of flames.
    let burns = grids.glow().is_some_and(|grid| grid.max_value() > 0.0);
    let Some(grid) = grids.density.as_ref().filter(|_| !burns) else { return };
    let deepest = largest_integral(grid, |value| value);
    let voxel = grid.transform().matrix3.determinant().abs().cbrt() * f64::from(grid.max_value());
    let fault = match deepest {
        0.0 => return,
        ..LEAST_OPTICAL_DEPTH => "so thin that it can hardly be seen",
        _ if voxel > MOST_OPTICAL_DEPTH => "so dense that it looks solid",
        _ => return,
    };
    imported.warn(format!(
        "the smoke is {fault}; try `density = {:.0e}` in a scene file's [[volume]]",
        10.0 / deepest
    ));
}

/// The largest integral of a function of the values, in metres, along any of the grid's rows.
fn largest_integral(grid: &Grid, function: impl Fn(f64) -> f64) -> f64 {
    const SIDE: usize = LEAF_SIDE as usize;
    let mut rows = [(); 3].map(|()| HashMap::<_, [f64; SIDE * SIDE]>::new());
    let across = |axis: usize, at: IVec3| [at[(axis + 1) % 3], at[(axis + 2) % 3]];
    for (place, leaf) in grid.leaves() {
        let mut sums = [[0.0; SIDE * SIDE]; 3];
        if let Leaf::Uniform(value) = *leaf {
            sums = [[function(value.into()) * SIDE as f64; SIDE * SIDE]; 3];
        } else {
            for number in 0..LEAF_VOXELS {
                let value = function(leaf.value(number).into());
                for (axis, sums) in sums.iter_mut().enumerate() {
                    let [u, v] = across(axis, voxel_in_leaf(number));
                    sums[(u * LEAF_SIDE + v) as usize] += value;
                }
            }
        }
        for (axis, sums) in sums.iter().enumerate() {
            let totals = rows[axis].entry(across(axis, place)).or_insert([0.0; SIDE * SIDE]);
            totals.iter_mut().zip(sums).for_each(|(total, sum)| *total += sum);
        }
    }
    let along = |axis: usize| {
        let largest = rows[axis].values().flatten().copied().fold(0.0, f64::max);
        largest * grid.transform().matrix3.col(axis).length()
    };
    (0..3).map(along).fold(0.0, f64::max)
}
