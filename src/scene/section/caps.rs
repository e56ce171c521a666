//! Sorts the loops in a plane into solids and their holes, and fills the solids with triangles.

use glam::{DVec2, DVec3, Vec3};

use super::loops::{Loop, Source};
use crate::math::Bounds;

/// One connected face of the cut.
pub(super) struct Cap {
    /// They face the way that the solid's other triangles do.
    pub triangles: Vec<[Vec3; 3]>,
    pub is_inside_out: bool,
    pub shell: u32,
    pub source: Source,
}

/// A loop in the plane's own coordinates.
struct Ring<'a> {
    outline: &'a Loop,
    points: Vec<DVec2>,
    /// Positive if it runs counter-clockwise.
    area: f64,
    bounds: Bounds,
}

impl<'a> Ring<'a> {
    fn new(outline: &'a Loop, [across, up]: [DVec3; 2]) -> Self {
        let flat =
            |point: &Vec3| DVec2::new(across.dot(point.as_dvec3()), up.dot(point.as_dvec3()));
        let points: Vec<_> = outline.points.iter().map(flat).collect();
        let bounds = Bounds::around(points.iter().map(|point| point.extend(0.0)));
        let area = sides(&points).map(|[a, b]| (a - points[0]).perp_dot(b - a) / 2.0).sum();
        Self { outline, points, area, bounds }
    }

    /// Just inside it. Its own points may lie on another ring that it touches.
    fn inner_point(&self) -> DVec2 {
        let length = |[a, b]: &[DVec2; 2]| a.distance_squared(*b);
        let longest = sides(&self.points).max_by(|a, b| length(a).total_cmp(&length(b)));
        let [a, b] = longest.unwrap_or_default();
        a.midpoint(b) + (b - a).perp() * 1e-4 * self.area.signum()
    }

    /// `point` is the other's inner point. Of two rings that coincide, neither surrounds the other.
    fn surrounds(&self, other: &Self, point: DVec2) -> bool {
        let margin = 1e-5 * self.bounds.size();
        let grown = Bounds { min: self.bounds.min - margin, max: self.bounds.max + margin };
        let passes_right = |&[a, b]: &[DVec2; 2]| {
            (a.y > point.y) != (b.y > point.y) && ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y)
        };
        grown.union(other.bounds) == grown
            && self.area.abs() > (1.0 + 1e-5) * other.area.abs()
            && sides(&self.points).filter(passes_right).count() % 2 == 1
    }
}

fn sides(points: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    (0..points.len()).map(|nth| [points[nth], points[(nth + 1) % points.len()]])
}

/// The loops lie in a plane with this normal.
pub(super) fn caps(loops: &[Loop], normal: DVec3) -> Vec<Cap> {
    let across = normal.any_orthonormal_vector();
    let rings = loops.iter().map(|outline| Ring::new(outline, [across, normal.cross(across)]));
    let has_area = |ring: &Ring| ring.area.abs() > 1e-7 * ring.bounds.size().length_squared();
    let mut rings: Vec<_> = rings.filter(has_area).collect();
    rings.sort_by(|a, b| b.area.abs().total_cmp(&a.area.abs()));

    solids(&rings).iter().map(|rings| filled(rings)).collect()
}

/// Each solid's outer ring, followed by its holes. `rings` has the largest first.
///
/// Within one surface, solid and hole alternate. Another surface in a solid is a cavity if it is
/// wound the other way, and else a second solid.
fn solids<'a>(rings: &'a [Ring<'a>]) -> Vec<Vec<&'a Ring<'a>>> {
    let mut solids = Vec::<Vec<_>>::new();
    // The number of each ring's solid, or none for a hole.
    let mut numbers = Vec::<Option<usize>>::new();
    for (index, ring) in rings.iter().enumerate() {
        let point = ring.inner_point();
        let around = || (0..index).rev().filter(|&other| rings[other].surrounds(ring, point));
        let is_opposed = |&other: &usize| (rings[other].area > 0.0) != (ring.area > 0.0);
        let own = around().find(|&other| rings[other].outline.shell == ring.outline.shell);
        let parent = own.or_else(|| around().next().filter(is_opposed));
        let holder = parent.and_then(|parent| numbers[parent]);
        numbers.push(holder.is_none().then_some(solids.len()));
        match holder {
            Some(solid) => solids[solid].push(ring),
            None => solids.push(vec![ring]),
        }
    }
    solids
}

fn filled(rings: &[&Ring]) -> Cap {
    let (mut flat, mut points, mut starts) = (Vec::new(), Vec::<Vec3>::new(), Vec::new());
    for ring in rings {
        starts.push(flat.len() as u32);
        flat.extend(ring.points.iter().map(DVec2::to_array));
        points.extend(&ring.outline.points);
    }
    let mut indices = Vec::<u32>::new();
    earcut::Earcut::new().earcut(flat.iter().copied(), &starts[1..], &mut indices);
    // Slivers would need large ray offsets.
    earcut::refine(&mut indices, &flat);

    let Ring { outline, area, .. } = rings[0];
    let wound = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| DVec2::from(flat[index as usize]));
        let mut corners = triangle.map(|index| points[index as usize]);
        if (b - a).perp_dot(c - a) * area < 0.0 {
            corners.reverse();
        }
        corners
    };
    let triangles = indices.as_chunks().0.iter().map(wound).collect();
    Cap { triangles, is_inside_out: *area < 0.0, shell: outline.shell, source: outline.source }
}
