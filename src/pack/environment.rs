//! An environment map with the tables that `wgsl/lights/environment.wgsl` samples it by.

use std::f64::consts::{PI, TAU};

use glam::{Vec3, Vec4};

use crate::layout::HARD_LIGHT_DENSITY;
use crate::scene::EnvironmentMap;

/// Scattered rays already find the average sky well, so light sampling leaves this share of it to
/// them (MIS compensation, Karlík et al. 2019).
const COMPENSATION: f64 = 0.7;
/// The share of its brightness below which no texel's density falls.
const LEAST_SHARE: f64 = 0.05;
/// Small, bright spots send photons only if they have this share of the map's light.
const LEAST_HARD_SHARE: f64 = 0.05;

pub(crate) struct SkyTables {
    pub size: [u32; 2],
    /// Radiance, and the sampling density by solid angle.
    pub texels: Vec<Vec4>,
    /// One more column and one more row than `texels`.
    pub cdf: Vec<f32>,
    /// The irradiance from its sun and any other small, bright spots, or 0 if they hardly count.
    pub hard_light: f32,
}

impl SkyTables {
    /// The map is halved until its tables fit a texture side of `limit`.
    pub fn new(map: &EnvironmentMap, limit: u32) -> Self {
        let step = map
            .size()
            .iter()
            .map(|side| side.div_ceil(limit - 1))
            .max()
            .unwrap_or(1)
            .next_power_of_two();
        let (size, radiance) = reduced(map, step);
        let [width, height] = size.map(|side| side as usize);

        let mut density: Vec<f64> =
            radiance.iter().map(|c| f64::from(c.element_sum()) / 3.0).collect();
        let mean = cell_masses(&density, width, height).iter().sum::<f64>() / (4.0 * PI);
        for value in &mut density {
            *value = if mean > 0.0 {
                (*value - COMPENSATION * mean).max(LEAST_SHARE * *value)
            } else {
                1.0
            };
        }
        let masses = cell_masses(&density, width, height);
        let row_masses: Vec<f64> = masses.chunks(width).map(|row| row.iter().sum()).collect();
        let total: f64 = row_masses.iter().sum();
        let rows = masses.chunks(width).zip(cumulative(&row_masses));
        let hard_part = |(colour, density): (&Vec3, &f64)| {
            let is_hard = density / total >= HARD_LIGHT_DENSITY.into();
            if is_hard { f64::from(colour.element_sum()) / 3.0 } else { 0.0 }
        };
        let hard: Vec<_> = radiance.iter().zip(&density).map(hard_part).collect();
        let hard: f64 = cell_masses(&hard, width, height).iter().sum();
        Self {
            size,
            hard_light: if hard > LEAST_HARD_SHARE * 4.0 * PI * mean { hard as f32 } else { 0.0 },
            texels: radiance
                .iter()
                .zip(density)
                .map(|(c, density)| c.extend((density / total) as f32))
                .collect(),
            cdf: rows.flat_map(|(row, above)| cumulative(row).chain([above])).collect(),
        }
    }
}

fn cumulative(masses: &[f64]) -> impl Iterator<Item = f32> {
    let total = masses.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    masses.iter().scan(0.0, move |sum, mass| {
        *sum += mass;
        Some((*sum / total) as f32)
    })
}

/// The integral of the interpolated values over each cell between texel centres.
fn cell_masses(values: &[f64], width: usize, height: usize) -> Vec<f64> {
    let cosine = |y: f64| ((y / height as f64).clamp(0.0, 1.0) * PI).cos();
    let row = |y: usize| {
        let solid_angle = TAU / width as f64 * (cosine(y as f64 - 0.5) - cosine(y as f64 + 0.5));
        let [above, below] =
            [y.saturating_sub(1), y.min(height - 1)].map(|y| &values[y * width..][..width]);
        let column = move |x: usize| above[x % width] + below[x % width];
        (0..width).map(move |x| (column(x) + column(x + 1)) / 4.0 * solid_angle)
    };
    (0..=height).flat_map(row).collect()
}

/// The mean of each block of `step` by `step` texels.
fn reduced(map: &EnvironmentMap, step: u32) -> ([u32; 2], Vec<Vec3>) {
    let size = map.size().map(|side| side.div_ceil(step));
    let mut sums = vec![Vec4::ZERO; size[0] as usize * size[1] as usize];
    for (y, row) in (0..).zip(map.pixels().chunks(map.size()[0] as usize)) {
        for (x, pixel) in (0..).zip(row) {
            sums[(y / step * size[0] + x / step) as usize] += pixel.extend(1.0);
        }
    }
    (size, sums.into_iter().map(|sum| sum.truncate() / sum.w).collect())
}
