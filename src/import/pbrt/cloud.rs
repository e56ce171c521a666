//! The density of the procedural medium `cloud`.

use glam::{DVec3, IVec3};

const OCTAVES: i32 = 5;
const LACUNARITY: f64 = 1.99;
/// The fewest and the most voxels along a side of its grid.
const SIDES: [f64; 2] = [16.0, 128.0];

pub(super) struct Cloud {
    pub density: f64,
    pub frequency: f64,
}

impl Cloud {
    /// Two voxels for each cell of the finest noise, if there is room.
    pub fn resolution(&self, size: DVec3) -> IVec3 {
        let cells = size * self.frequency.abs() * LACUNARITY.powi(OCTAVES - 1);
        (2.0 * cells).map(|side| side.clamp(SIDES[0], SIDES[1])).as_ivec3()
    }

    /// It is solid at a height of 0, and has thinned out to nothing at 1.
    pub fn density_at(&self, point: DVec3) -> f32 {
        let octave = |n| noise(point * self.frequency * LACUNARITY.powi(n)) * 0.5f64.powi(n + 1);
        let billows = 4.5 * self.density * (1.0 - point.y) * (0..OCTAVES).map(octave).sum::<f64>();
        let floor = (1.0 - 2.0 * point.y).max(0.0);
        (billows.clamp(0.0, 1.0) + floor).min(1.0) as f32
    }
}

/// Gradient noise (Perlin 2002), with a hash in place of the table.
fn noise(point: DVec3) -> f64 {
    let (cell, within) = (point.floor().as_ivec3(), point - point.floor());
    let eased = within.map(|t| t * t * t * (10.0 + t * (6.0 * t - 15.0)));
    let term = |corner: i32| {
        let step = IVec3::new(corner, corner >> 1, corner >> 2) & 1;
        let (bits, offset) = (hash(cell.wrapping_add(step)), within - step.as_dvec3());
        // The gradient points to the middle of one of a cube's twelve edges.
        let along = |nth: u32| {
            let component = offset[((bits >> 2) + nth) as usize % 3];
            if bits >> nth & 1 == 0 { component } else { -component }
        };
        (along(0) + along(1)) * (1.0 - (step.as_dvec3() - eased).abs()).element_product()
    };
    (0..8).map(term).sum()
}

fn hash(cell: IVec3) -> u32 {
    let mix = |state: u32, coordinate: i32| {
        let mixed = (state ^ coordinate as u32).wrapping_mul(0x9e37_79b1);
        (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b).rotate_left(13)
    };
    cell.to_array().into_iter().fold(1, mix)
}
