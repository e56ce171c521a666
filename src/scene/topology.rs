//! How the triangles of some parts are joined, whether or not they share their vertices.

use foldhash::HashMap;
use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::Part;

/// Triangles whose corners have the same index wherever they are in the same place. They keep the
/// order that they have in their parts, and corner `3 * t + i` is corner `i` of triangle `t`.
pub(crate) struct Welded {
    points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

/// The side of a triangle that runs from one corner to the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Side {
    /// The lower index comes first.
    ends: [u32; 2],
    corner: u32,
}

impl Side {
    pub fn triangle(self) -> usize {
        self.corner as usize / 3
    }

    pub fn corners(self) -> [usize; 2] {
        let corner = self.corner as usize;
        [corner, corner - corner % 3 + (corner + 1) % 3]
    }
}

/// The sides of all triangles, edge by edge.
pub(crate) struct Sides(Vec<Side>);

impl Sides {
    /// For each edge, the sides that lie on it.
    pub fn iter(&self) -> impl Iterator<Item = &[Side]> {
        self.0.chunk_by(|one, other| one.ends == other.ends)
    }
}

impl Welded {
    pub fn new<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Self {
        let (mut points, mut triangles, mut known) = (Vec::new(), Vec::new(), HashMap::default());
        for part in parts.into_iter().filter(|part| part.is_triangles()) {
            let index_of = |&position: &Vec3| {
                *known.entry(place_of(position)).or_insert_with(|| {
                    points.push(position);
                    points.len() as u32 - 1
                })
            };
            let indices: Vec<_> = part.positions.iter().map(index_of).collect();
            triangles.extend(part.triangles.iter().map(|own| own.map(|i| indices[i as usize])));
        }
        Self { points, triangles }
    }

    pub fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.triangles[triangle].map(|index| self.points[index as usize].as_dvec3())
    }

    /// The triangle's normal times its area.
    pub fn area(&self, triangle: usize) -> DVec3 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a) / 2.0
    }

    pub fn length(&self, side: Side) -> f64 {
        let [from, to] = side.ends.map(|index| self.points[index as usize].as_dvec3());
        from.distance(to)
    }

    /// Whether two of its corners are in one place. Such a triangle has no sides.
    pub fn is_collapsed(&self, triangle: usize) -> bool {
        let [a, b, c] = self.triangles[triangle];
        a == b || b == c || c == a
    }

    pub fn edges(&self) -> Sides {
        let mut sides = Vec::with_capacity(3 * self.triangles.len());
        for triangle in (0..self.triangles.len()).filter(|&index| !self.is_collapsed(index)) {
            let [a, b, c] = self.triangles[triangle];
            let own = (3 * triangle as u32..).zip([[a, b], [b, c], [c, a]]);
            sides.extend(own.map(|(corner, [a, b])| Side { ends: [a.min(b), a.max(b)], corner }));
        }
        sides.par_sort_unstable();
        Sides(sides)
    }

    /// Whether the triangles on two sides of one edge are wound against each other.
    pub fn disagree(&self, one: Side, other: Side) -> bool {
        let start = |side: Side| self.triangles.as_flattened()[side.corner as usize];
        start(one) == start(other)
    }
}

/// Rounds off the last bits of the largest coordinate, in which the two sides of a seam often differ.
fn place_of(position: Vec3) -> [u32; 3] {
    const EXPONENT: u32 = 0xff << 23;
    let power_of_two = f32::from_bits(position.abs().max_element().to_bits() & EXPONENT);
    let step = (power_of_two * 8.0 * f32::EPSILON).max(f32::MIN_POSITIVE);
    // Adding zero turns -0 into 0.
    ((position / step).round() * step + 0.0).to_array().map(f32::to_bits)
}
