//! A mesh's triangles, and which of them may lie side by side in a chart.

use glam::{DMat3, DVec3, Vec3};

use super::cancel::Cancel;
use crate::scene::{DisjointSets, Mesh, Side, Welded};

/// The cosine of the sharpest bend that is not a crease, unless the shading normals hide it.
const CREASE: f64 = 0.75;
/// The cosine of the sharpest bend that a chart may ever cross.
const FOLD: f64 = -0.2;
/// How many partners are tried for each face on an edge that many share.
const MAX_PARTNERS: usize = 8;

pub(super) struct Face {
    pub normal: DVec3,
    pub area: f64,
    /// Whether it is so thin that rounding decides its normal.
    pub is_sliver: bool,
    /// Across the side from each corner to the next.
    pub links: [Option<Link>; 3],
}

#[derive(Clone, Copy)]
pub(super) struct Link {
    pub face: u32,
    pub is_crease: bool,
}

pub(super) struct Surface {
    welded: Welded,
    matrix: DMat3,
    pub faces: Vec<Face>,
}

impl Surface {
    pub fn new(mesh: &Mesh, matrix: DMat3, cancel: &Cancel) -> Option<Self> {
        cancel.check()?;
        let mut surface = Self { welded: Welded::new(mesh.parts()), matrix, faces: Vec::new() };
        surface.faces = (0..mesh.triangle_count() as u32).map(|face| surface.face(face)).collect();
        cancel.check()?;
        let normals = mesh.parts().iter().flat_map(|part| {
            let normal = |&index: &u32| part.normals.get(index as usize).copied();
            part.triangles.as_flattened().iter().map(normal)
        });
        let normals: Vec<_> = normals.map(|n| n.unwrap_or_default().normalize_or_zero()).collect();
        for sides in surface.welded.edges().iter() {
            cancel.check()?;
            surface.link(sides, &normals);
        }
        Some(surface)
    }

    fn face(&self, face: u32) -> Face {
        let [a, b, c] = self.corners(face);
        let cross = (b - a).cross(c - a);
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let rounding = 4.0 * f64::from(f32::EPSILON) * a.length().max(longest);
        let has_area = cross.length() > 1e-9 * longest * longest;
        Face {
            normal: cross.normalize_or_zero(),
            area: if has_area { cross.length() / 2.0 } else { 0.0 },
            is_sliver: cross.length() <= rounding * longest,
            links: [None; 3],
        }
    }

    /// Pairs the sides on an edge, each with the flattest that is left. Faces that are wound against
    /// each other are lit from opposite sides, so they are never paired.
    fn link(&mut self, sides: &[Side], corner_normals: &[Vec3]) {
        let is_along = |side: &&Side| self.welded.disagree(sides[0], **side);
        let (along, mut against): (Vec<Side>, Vec<Side>) = sides.iter().partition(is_along);
        for one in along.into_iter().rev() {
            let tried = against.len().saturating_sub(MAX_PARTNERS)..against.len();
            let bends = tried.map(|index| (index, self.bend(one, against[index])));
            let flattest = bends.max_by(|a, b| a.1.total_cmp(&b.1));
            let Some((index, bend)) = flattest.filter(|&(_, bend)| bend > FOLD) else { continue };
            let other = against.remove(index);
            let ([a, b], [c, d]) = (one.corners(), other.corners());
            let agree = |i: usize, j: usize| corner_normals[i].dot(corner_normals[j]) > 0.99;
            let is_crease = bend < CREASE && !(agree(a, d) && agree(b, c));
            for (from, to) in [(a, c), (c, a)] {
                self.faces[from / 3].links[from % 3] =
                    Some(Link { face: to as u32 / 3, is_crease });
            }
        }
    }

    /// The cosine between two faces' normals. Any good neighbour is preferred to a sliver.
    fn bend(&self, one: Side, other: Side) -> f64 {
        let [one, other] = [one, other].map(|side| &self.faces[side.triangle()]);
        if one.is_sliver || other.is_sliver { CREASE } else { one.normal.dot(other.normal) }
    }

    /// Corners in one place have one number.
    pub fn vertices(&self, face: u32) -> [u32; 3] {
        self.welded.triangles[face as usize]
    }

    pub fn corners(&self, face: u32) -> [DVec3; 3] {
        self.welded.corners(face as usize).map(|corner| self.matrix * corner)
    }

    pub fn centre(&self, face: u32) -> DVec3 {
        self.corners(face).iter().sum::<DVec3>() / 3.0
    }

    /// The length of each side, and what lies across it.
    pub fn sides(&self, face: u32) -> [(f64, Option<Link>); 3] {
        let (corners, links) = (self.corners(face), self[face].links);
        [0, 1, 2].map(|side| (corners[side].distance(corners[(side + 1) % 3]), links[side]))
    }

    /// The connected pieces of these faces, each in ascending order.
    pub fn components(&self, mut faces: Vec<u32>) -> Vec<Vec<u32>> {
        faces.sort_unstable();
        let mut sets = DisjointSets::new(faces.len());
        for (index, &face) in faces.iter().enumerate() {
            for link in self[face].links.iter().flatten().filter(|link| link.face < face) {
                if let Ok(other) = faces.binary_search(&link.face) {
                    sets.join(index, other, false);
                }
            }
        }
        let labels = sets.labels();
        let mut components = vec![Vec::new(); labels.count];
        for (face, group) in faces.into_iter().zip(labels.groups) {
            components[group as usize].push(face);
        }
        components
    }
}

impl std::ops::Index<u32> for Surface {
    type Output = Face;

    fn index(&self, face: u32) -> &Face {
        &self.faces[face as usize]
    }
}
