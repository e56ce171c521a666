//! The connected pieces of a part of a mesh, and which shapes of glass leave a ray's direction alone.

use std::collections::{BTreeMap, HashMap};

use glam::{DMat3, DVec3};

use crate::math::Bounds;
use crate::scene::Part;

/// A pane is at most this share of its width thick. A shadow ray ignores the step sideways that
/// refraction gives it, which is then about a hundredth of the width at most.
const THICKEST: f64 = 1.0 / 32.0;
/// A larger part is taken as one piece, since no pane has so many triangles.
const MOST_TRIANGLES_TO_DIVIDE: usize = 1 << 16;

pub(super) struct Piece {
    triangles: Vec<u32>,
    pub bounds: Bounds,
    /// Of a sphere about the box's centre.
    pub radius: f64,
}

impl Piece {
    pub fn whole(part: &Part) -> Self {
        Self::of(part, (0..part.triangles.len() as u32).collect())
    }

    fn of(part: &Part, triangles: Vec<u32>) -> Self {
        let points = || corners(part, &triangles, DMat3::IDENTITY).flatten();
        let bounds = Bounds::around(points());
        let radius = points().map(|point| point.distance(bounds.centre())).fold(0.0, f64::max);
        Self { triangles, bounds, radius }
    }

    /// Triangles are joined by corners that are in the same place.
    pub fn all_of(part: &Part) -> Vec<Self> {
        if part.triangles.len() > MOST_TRIANGLES_TO_DIVIDE {
            return vec![Self::whole(part)];
        }
        let mut parents: Vec<usize> = (0..part.triangles.len()).collect();
        let mut first_at = HashMap::new();
        for triangle in 0..parents.len() {
            for corner in part.corners(triangle) {
                // Adding zero turns -0 into 0.
                let place = (corner + 0.0).to_array().map(f32::to_bits);
                let other = *first_at.entry(place).or_insert(triangle);
                let roots = [triangle, other].map(|start| root(&mut parents, start));
                parents[roots[0].max(roots[1])] = roots[0].min(roots[1]);
            }
        }
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for triangle in 0..parents.len() {
            groups.entry(root(&mut parents, triangle)).or_default().push(triangle as u32);
        }
        groups.into_values().map(|triangles| Self::of(part, triangles)).collect()
    }

    /// Whether, so transformed, it is mostly two parallel faces that lie close together.
    pub fn is_slab(&self, part: &Part, matrix: DMat3) -> bool {
        let areas = || corners(part, &self.triangles, matrix).map(area_of);
        let largest = areas().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let Some(normal) = largest.and_then(DVec3::try_normalize) else { return true };
        let facing = |normal: DVec3| {
            let is_parallel = |area: &DVec3| area.dot(normal) > (1.0 - 1e-7) * area.length();
            areas().filter(is_parallel).map(DVec3::length).sum::<f64>()
        };
        let (face, total) = (facing(normal).min(facing(-normal)), areas().map(DVec3::length).sum());
        let heights = corners(part, &self.triangles, matrix).flatten().map(|p| p.dot(normal));
        let (low, high) = heights.fold((f64::MAX, f64::MIN), |(a, b), h| (a.min(h), b.max(h)));
        3.0 * face > total && is_thin(high - low, face)
    }

    /// Whether, so transformed, it encloses a wall that is thin on average.
    pub fn is_thin_walled(&self, part: &Part, matrix: DMat3) -> bool {
        let centre = matrix * self.bounds.centre();
        let (mut area, mut opening, mut volume) = (0.0, DVec3::ZERO, 0.0);
        for triangle in corners(part, &self.triangles, matrix) {
            let own = area_of(triangle);
            area += own.length();
            opening += own;
            volume += own.dot(triangle[0] - centre) / 3.0 * matrix.determinant().signum();
        }
        opening.length() < 1e-3 * area && volume > 0.0 && is_thin(2.0 * volume / area, area / 2.0)
    }
}

pub(super) fn is_thin(thickness: f64, face_area: f64) -> bool {
    thickness <= THICKEST * face_area.sqrt()
}

fn corners(part: &Part, triangles: &[u32], matrix: DMat3) -> impl Iterator<Item = [DVec3; 3]> {
    triangles.iter().map(move |&index| part.corners(index as usize).map(|p| matrix * p.as_dvec3()))
}

fn area_of([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

fn root(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}
