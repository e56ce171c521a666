//! The connected pieces of a surface: which of them are closed, and which way is out.

use glam::{DMat3, DVec3};

use super::disjoint_sets::DisjointSets;
use super::topology::Welded;
use crate::math::Bounds;

/// Only so many of the largest shells are taken to have cavities, which bounds the search.
const MOST_CONTAINERS: usize = 64;
/// A slab is at most this share of its width thick.
const THICKEST_SLAB: f64 = 0.1;

/// A connected piece that has no border and encloses some volume.
pub(super) struct Shell {
    /// Each one's number, and whether it must be turned over to face away from the solid.
    pub triangles: Vec<(usize, bool)>,
    /// As most of its triangles are wound.
    volume: f64,
    bounds: Bounds,
}

impl Shell {
    /// The shells of a surface. Its other triangles belong to open sheets.
    pub fn all_of(surface: &Welded) -> Vec<Self> {
        let (count, edges) = (surface.triangles.len(), surface.edges());
        let mut groups = DisjointSets::new(count);
        for sides in edges.iter() {
            if let &[one, other] = sides {
                groups.join(one.triangle(), other.triangle(), surface.disagree(one, other));
            }
        }
        // Where solids touch along an edge, nothing says which faces belong together.
        for pair in edges.iter().filter(|sides| sides.len() % 2 == 0).flat_map(|s| s.windows(2)) {
            groups.join(pair[0].triangle(), pair[1].triangle(), false);
        }
        let labels = groups.labels();
        let mut pieces = vec![Some(Vec::new()); labels.count];
        for side in edges.iter().filter(|sides| sides.len() % 2 == 1).flatten() {
            pieces[labels.groups[side.triangle()] as usize] = None;
        }
        for (triangle, &group) in labels.groups.iter().enumerate() {
            if let Some(piece) = &mut pieces[group as usize] {
                piece.push((triangle, labels.is_flipped[triangle]));
            }
        }
        let mut shells: Vec<_> =
            pieces.into_iter().filter_map(|piece| Self::new(surface, piece?)).collect();
        face_outwards(&mut shells);
        shells
    }

    /// None for a sheet that is closed only because it has a back face.
    fn new(surface: &Welded, triangles: Vec<(usize, bool)>) -> Option<Self> {
        let bounds = Bounds::around(triangles.iter().flat_map(|own| surface.corners(own.0)));
        let (mut area, mut agreeing, mut volume) = (0.0, 0.0, 0.0);
        for &(triangle, is_flipped) in &triangles {
            let (own, sign) = (surface.area(triangle), if is_flipped { -1.0 } else { 1.0 });
            area += own.length();
            agreeing += sign * own.length();
            volume += sign * own.dot(surface.corners(triangle)[0] - bounds.centre()) / 3.0;
        }
        let mut shell = Self { triangles, volume, bounds };
        if agreeing < 0.0 {
            shell.turn_over();
            shell.volume = -volume;
        }
        (volume.abs() > 1e-6 * area * f64::sqrt(area)).then_some(shell)
    }

    fn turn_over(&mut self) {
        self.triangles.iter_mut().for_each(|(_, is_flipped)| *is_flipped ^= true);
    }

    /// Whether, so transformed, it is mostly two parallel faces that lie close together.
    pub fn is_slab(&self, surface: &Welded, matrix: DMat3) -> bool {
        let placed = || self.triangles.iter().map(|own| surface.corners(own.0).map(|p| matrix * p));
        let areas = || placed().map(|[a, b, c]| (b - a).cross(c - a) / 2.0);
        let largest = areas().max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
        let Some(normal) = largest.and_then(DVec3::try_normalize) else { return true };
        let is_level = |area: &DVec3| area.dot(normal).abs() > 0.9999 * area.length();
        let level: f64 = areas().filter(is_level).map(DVec3::length).sum();
        let heights = placed().flatten().map(|point| DVec3::splat(point.dot(normal)));
        3.0 * level > 2.0 * areas().map(DVec3::length).sum::<f64>()
            && Bounds::around(heights).size().x <= THICKEST_SLAB * (level / 2.0).sqrt()
    }
}

/// A shell within another's box keeps its winding relative to that one, since it may be a cavity.
fn face_outwards(shells: &mut [Shell]) {
    shells.sort_by(|one, other| other.volume.abs().total_cmp(&one.volume.abs()));
    for index in 0..shells.len() {
        let own = shells[index].bounds;
        let holds_it = |other: &&Shell| other.bounds.union(own) == other.bounds;
        let container = shells[..index.min(MOST_CONTAINERS)].iter().find(holds_it);
        if container.unwrap_or(&shells[index]).volume < 0.0 {
            shells[index].turn_over();
        }
    }
}
