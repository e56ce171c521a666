//! Finds the greatest density of texels at which all charts fit, and a place for each.

use glam::{DAffine2, DVec2, UVec2};
use rayon::prelude::*;

use super::atlas::Atlas;
use super::cancel::Cancel;
use super::chart::Chart;
use super::mask::{Coverage, Mask};

/// Empty texels around the atlas, so that a sampler that repeats does not mix opposite edges.
const BORDER: u32 = 1;
/// In texels. It keeps a chart out of the next texel when its UVs are rounded to f32.
const INSET: f64 = 1.0 / 256.0;
/// The most texels along a side for which that holds.
pub(super) const MAX_SIDE: u32 = 1 << 16;
/// The search ends once it knows the density to this factor.
const PRECISION: f64 = 1.01;
/// How many charts' masks are made at once, in parallel.
const BATCH: usize = 64;

/// A chart of an instance.
pub(super) struct Piece<'a> {
    pub chart: &'a Chart,
    /// From the chart's units to the world's.
    pub scale: f64,
}

/// The cells that charts are packed in. A large atlas with few charts has several texels to a cell.
pub(super) struct Grid {
    /// With room for the margin of the last row and column, which need none.
    size: UVec2,
    /// In texels.
    cell: u32,
    /// The margin in cells.
    gap: u32,
}

impl Grid {
    /// None if the margins of so many charts would leave them little of the atlas.
    pub fn new(size: [u32; 2], margin: u32, charts: usize) -> Option<Self> {
        let (texels, charts) = (u64::from(size[0]) * u64::from(size[1]), charts as u64);
        // Enough that rounding charts up to whole cells wastes little.
        let cells = (4096 * charts).clamp(1 << 18, 1 << 20).max(256 * charts);
        let coarsest = (texels / cells).isqrt().max(1) as u32;
        let grids = (1..=coarsest).rev().map(|cell| Self::with_cell(size, margin, cell));
        let mut roomy = grids.filter(|grid| grid.cell == 1 || grid.capacity() >= 16 * charts);
        roomy.next().filter(|grid| grid.capacity().div_ceil(2) >= charts)
    }

    fn with_cell(size: [u32; 2], margin: u32, cell: u32) -> Self {
        let gap = margin.div_ceil(cell);
        let size = size.map(|side| side.saturating_sub(2 * BORDER) / cell + gap).into();
        Self { size, cell, gap }
    }

    /// How many charts of one cell it holds.
    fn capacity(&self) -> u64 {
        (self.size / (self.gap + 1)).as_u64vec2().element_product()
    }
}

/// For each piece, the transform from its chart's UVs to texels.
pub(super) fn pack(pieces: &[Piece], grid: &Grid, cancel: &Cancel) -> Option<Vec<DAffine2>> {
    if pieces.is_empty() {
        return Some(Vec::new());
    }
    let attempt = |density| cancel.check().map(|()| place_all(pieces, grid, density, cancel));
    let mut too_high = highest_density(pieces, grid);
    // This ends, since the grid holds all charts once each has shrunk to one texel.
    let (mut density, mut step) = (too_high, 0.9);
    let mut best = loop {
        match attempt(density)? {
            Some(placements) => break placements,
            None => (too_high, density, step) = (density, density * step, step * 0.9),
        }
    };
    while density > 0.0 && too_high > density * PRECISION {
        let middle = density.midpoint(too_high);
        match attempt(middle)? {
            Some(placements) => (best, density) = (placements, middle),
            None => too_high = middle,
        }
    }
    cancel.check().map(|()| best)
}

/// In texels to a metre: where the charts and their margins would fill the atlas, or one would span it.
fn highest_density(pieces: &[Piece], grid: &Grid) -> f64 {
    let (mut area, mut sides, mut largest) = (0.0, 0.0, DVec2::ZERO);
    for Piece { chart, scale } in pieces {
        area += chart.area * scale * scale;
        sides += chart.size.element_sum() * scale;
        largest = largest.max(chart.size * scale);
    }
    let (size, gap) = (grid.size.as_dvec2(), f64::from(grid.gap));
    let (rest, edges) = (size.element_product() - pieces.len() as f64 * gap * gap, sides * gap);
    let filling = 2.0 * rest / (edges + (edges * edges + 4.0 * area * rest).sqrt());
    let spanning = (DVec2::new(size.max_element(), size.min_element()) - gap) / largest;
    let density = filling.min(spanning.min_element()) * f64::from(grid.cell);
    if density.is_finite() { density } else { 0.0 }
}

/// Places the largest first. None if they do not fit, or if cancelled.
fn place_all(
    pieces: &[Piece],
    grid: &Grid,
    density: f64,
    cancel: &Cancel,
) -> Option<Vec<DAffine2>> {
    // Whole texels, so that the straight edges of a chart lie on the texel grid.
    let texels = |piece: &Piece| (piece.chart.size * piece.scale * density).round().max(DVec2::ONE);
    let mut order: Vec<_> = (0..pieces.len()).collect();
    order.sort_by_cached_key(|&index| {
        let size = texels(&pieces[index]) + f64::from(grid.gap * grid.cell);
        std::cmp::Reverse((size.element_product() * size.x.sqrt()) as u64)
    });
    let (mut atlas, cell) = (Atlas::new(grid.size, grid.gap + 1), f64::from(grid.cell));
    let mut placements = vec![DAffine2::IDENTITY; pieces.len()];
    for batch in order.chunks(BATCH) {
        let poses_of = |&index: &usize| {
            cancel.check().map(|()| poses(pieces[index].chart, texels(&pieces[index]), grid))
        };
        let batch_poses: Vec<_> = batch.par_iter().map(poses_of).collect::<Option<_>>()?;
        for (&index, (masks, transforms)) in batch.iter().zip(batch_poses) {
            cancel.check()?;
            let (turn, corner) = atlas.place(&masks)?;
            let corner = corner.as_dvec2() * cell + f64::from(BORDER);
            placements[index] = DAffine2::from_translation(corner) * transforms[turn];
        }
    }
    Some(placements)
}

/// The chart at this size in each of four turns: its mask, and the transform to texels in that.
fn poses(chart: &Chart, texels: DVec2, grid: &Grid) -> (Vec<Mask>, Vec<DAffine2>) {
    let cell = f64::from(grid.cell);
    let scale = (texels - 2.0 * INSET) / chart.size.max(DVec2::splat(f64::MIN_POSITIVE));
    let mut transform = DAffine2::from_scale_angle_translation(scale, 0.0, DVec2::splat(INSET));
    let in_cells = |index| chart.corners(index).map(|uv| transform.transform_point2(uv) / cell);
    let size = (texels / cell).ceil().as_uvec2();
    let mut coverage = Coverage::new(size, (0..chart.faces.len()).map(in_cells));
    let pose = |turn| {
        if turn > 0 {
            let height = f64::from(coverage.size.y) * cell;
            transform = DAffine2::from_cols(DVec2::Y, DVec2::NEG_X, DVec2::X * height) * transform;
            coverage = coverage.turned();
        }
        (coverage.with_margin(grid.gap), transform)
    };
    (0..4).map(pose).unzip()
}
