//! MikkTSpace's tangents, for parts that bring none.

use std::sync::atomic::{AtomicU32, Ordering};

use bevy_mikktspace::{TangentSpace, generate_tangents};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::vertex::{corner_normal, pack_tangent, usable};
use crate::scene::Part;

/// MikkTSpace takes over 300 bytes a triangle, so a large part goes through it in slabs.
const SLAB_TRIANGLES: usize = 1 << 16;
/// Across the slabs. No ordinary plane faces this way.
const SLAB_AXIS: Vec3 = Vec3::new(0.81, 0.37, 0.13);

/// A packed tangent for each corner, or none without texture coordinates.
pub(super) fn generate(part: &Part, uv_set: u32) -> Option<Vec<u32>> {
    let uvs = &part.uvs[uv_set as usize];
    if uvs.is_empty() || part.triangles.is_empty() {
        return None;
    }
    in_slabs(part, uvs, part.triangles.len().div_ceil(SLAB_TRIANGLES))
}

/// A tangent depends only on the triangles that meet at its position. A slab has all of those for
/// each position in it, so the cuts leave no seams.
fn in_slabs(part: &Part, uvs: &[Vec2], count: usize) -> Option<Vec<u32>> {
    let height = |position: &Vec3| position.dot(SLAB_AXIS);
    let mut heights: Vec<_> = part.positions.iter().map(height).collect();
    heights.sort_unstable_by(f32::total_cmp);
    let cuts: Vec<_> = (1..count).map(|cut| heights[cut * (heights.len() / count)]).collect();
    drop(heights);
    let slab_of = |position: &Vec3| cuts.partition_point(|&cut| cut < height(position));

    let mut members = vec![Vec::new(); count];
    for triangle in 0..part.triangles.len() as u32 {
        for slab in part.corners(triangle as usize).iter().map(slab_of) {
            if members[slab].last() != Some(&triangle) {
                members[slab].push(triangle);
            }
        }
    }
    let tangents: Vec<_> =
        (0..3 * part.triangles.len()).map(|_| AtomicU32::new(pack_tangent(Vec4::X))).collect();
    let slabs = members.into_par_iter().enumerate().filter(|(_, triangles)| !triangles.is_empty());
    slabs.try_for_each(|(index, triangles)| {
        let keep = |triangle: usize, corner: usize, tangent| {
            if slab_of(&part.corners(triangle)[corner]) == index {
                tangents[3 * triangle + corner].store(pack_tangent(tangent), Ordering::Relaxed);
            }
        };
        generate_tangents(&mut Slab { part, uvs, triangles, keep: &keep }).ok()
    })?;
    Some(tangents.into_iter().map(AtomicU32::into_inner).collect())
}

struct Slab<'a> {
    part: &'a Part,
    uvs: &'a [Vec2],
    triangles: Vec<u32>,
    keep: &'a dyn Fn(usize, usize, Vec4),
}

impl Slab<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.part.triangles[self.triangles[face] as usize][corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Slab<'_> {
    fn num_faces(&self) -> usize {
        self.triangles.len()
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.part.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        corner_normal(self.part, self.triangles[face] as usize, self.vertex(face, corner)).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        // A normal map's +Y is up, while v runs down.
        let uv = usable(self.uvs[self.vertex(face, corner)]);
        [uv.x, 1.0 - uv.y]
    }

    fn set_tangent(&mut self, tangent: Option<TangentSpace>, face: usize, corner: usize) {
        let tangent = tangent.unwrap_or_default().tangent_encoded().into();
        (self.keep)(self.triangles[face] as usize, corner, tangent);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::MaterialId;

    #[test]
    fn slabs_leave_no_seams() {
        let mut random = fastrand::Rng::with_seed(4);
        let grid = (0..400).map(|i| Vec2::new((i % 20) as f32, (i / 20) as f32));
        let points: Vec<_> =
            grid.map(|point| (point.extend(random.f32()), point + 0.4 * random.f32())).collect();
        // No corner shares an index, so only positions join them.
        let cells = (0..380).filter(|i| i % 20 < 19);
        let corners = cells.flat_map(|i| [0, 1, 21, 0, 21, 20].map(|step| points[i + step]));
        let (positions, uvs): (Vec<_>, Vec<_>) = corners.unzip();
        let count = positions.len();
        let triangles = (0..count as u32).step_by(3).map(|i| [i, i + 1, i + 2]).collect();
        let part = Part {
            normals: vec![Vec3::Z; count],
            ..Part::new(positions, triangles, MaterialId(0))
        };
        let whole = in_slabs(&part, &uvs, 1).unwrap();
        assert!(whole[0] == whole[3] && whole[0] != whole[1]);
        for slabs in [2, 7, 700] {
            assert_eq!(in_slabs(&part, &uvs, slabs).unwrap(), whole);
        }
    }
}
