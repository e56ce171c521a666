//! One mesh in the shared tables: where its triangles and attributes are, and writing them there.

use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, Vec3};

use super::attributes::Vertices;
use crate::bvh::{self, Aabb, Node};
use crate::layout::{self, NONE, Triangle};
use crate::math::Space;
use crate::scene::{Mesh, Part};

pub(crate) struct PackedMesh {
    /// Of its own tree. NONE if it is merged, or if no triangle has an area.
    pub root: u32,
    pub depth: u32,
    /// Whether its triangles are in the merged tree.
    pub is_merged: bool,
    /// Whether the instance's linear part is already in the vertices.
    pub flattened: bool,
    /// Where each primitive is first stored; NONE if it has no area.
    pub slots: Vec<u32>,
    /// The slots of its own tree.
    pub stored: Range<u32>,
    pub parts: Vec<layout::Part>,
    pub(super) source: Arc<Mesh>,
    pub(super) nodes: Range<usize>,
    pub(super) words: Range<usize>,
    /// For each further slot of a triangle that was cut: the primitive, and that slot.
    repeats: Vec<(u32, u32)>,
    space: Space,
}

/// What the device must be sent: a run of each table.
#[derive(Default)]
pub(crate) struct Patch {
    pub nodes: Range<usize>,
    pub first_triangle: usize,
    pub triangles: Vec<Triangle>,
    pub first_word: usize,
    pub words: Vec<u32>,
}

impl PackedMesh {
    /// With no place in the tables yet.
    pub(super) fn new(source: Arc<Mesh>, flattened: bool) -> Self {
        Self {
            root: NONE,
            depth: 0,
            is_merged: false,
            flattened,
            slots: vec![NONE; source.triangle_count()],
            stored: 0..0,
            parts: Vec::new(),
            space: Space::fitting(source.bounds()),
            source,
            nodes: 0..0,
            words: 0..0,
            repeats: Vec::new(),
        }
    }

    /// From the stored vertices to the space that the instance's transform expects.
    pub fn unpacking(&self) -> DAffine3 {
        self.space.entering().inverse()
    }

    /// A triangle's vertices as they are stored.
    pub fn corners(&self, part: usize, triangle: usize) -> [Vec3; 3] {
        stored_corners(&self.source.parts()[part], triangle, &self.space)
    }

    pub(super) fn has_cut_triangles(&self) -> bool {
        !self.repeats.is_empty()
    }

    pub(super) fn add_slot(&mut self, primitive: u32, slot: u32) {
        match &mut self.slots[primitive as usize] {
            first @ &mut NONE => *first = slot,
            _ => self.repeats.push((primitive, slot)),
        }
    }

    /// Puts its triangles in their slots, which the patch must have, and adds its attributes.
    pub(super) fn write(&mut self, vertices: Vec<Vertices>, patch: &mut Patch) {
        self.parts.clear();
        let place = |slot: u32| slot as usize - patch.first_triangle;
        let mut primitives = (0..).zip(&self.slots).peekable();
        for (index, (part, vertices)) in self.source.parts().iter().zip(vertices).enumerate() {
            let first_primitive = primitives.peek().map_or(self.slots.len() as u32, |next| next.0);
            let attributes = vertices.present;
            self.parts.push(layout::Part { attributes, first_primitive, ..Default::default() });
            let first_offset = vertices.append_to(&mut patch.words, patch.first_word);
            for (within, (primitive, &slot)) in (0..part.triangles.len()).zip(&mut primitives) {
                if slot != NONE {
                    let [a, b, c] = stored_corners(part, within, &self.space);
                    let vertices = first_offset.wrapping_add(3 * within as u32);
                    patch.triangles[place(slot)] =
                        Triangle { a, b, c, primitive, part: index as u32, vertices };
                }
            }
        }
        for &(primitive, slot) in &self.repeats {
            patch.triangles[place(slot)] = patch.triangles[place(self.slots[primitive as usize])];
        }
        // Tables are written in whole rows.
        patch.words.resize(patch.words.len().next_multiple_of(4), 0);
    }

    /// Whether the mesh has the same triangles as this one, wherever their vertices are.
    pub(super) fn has_topology_of(&self, mesh: &Mesh) -> bool {
        fn topology(mesh: &Mesh) -> impl Iterator<Item = &Vec<[u32; 3]>> {
            mesh.parts().iter().map(|part| &part.triangles)
        }
        topology(mesh).eq(topology(&self.source))
    }

    /// None unless the same triangles have an area, and their attributes fit where they were.
    pub(super) fn refit(
        &mut self,
        source: &Arc<Mesh>,
        nodes: &mut [Node],
        vertices: impl FnOnce() -> Vec<Vertices>,
    ) -> Option<Patch> {
        let is_stored = self.slots.iter().map(|&slot| slot != NONE);
        if self.is_merged
            || !self.has_topology_of(source)
            || !triangles_of(source).map(|(_, corners)| has_area(corners)).eq(is_stored)
        {
            return None;
        }
        (self.source, self.space) = (source.clone(), Space::fitting(source.bounds()));
        let first_triangle = self.stored.start as usize;
        let mut patch = Patch {
            nodes: self.nodes.clone(),
            first_triangle,
            triangles: vec![Triangle::default(); self.stored.len()],
            first_word: self.words.start,
            words: Vec::new(),
        };
        self.write(vertices(), &mut patch);
        bvh::refit(nodes, self.root, |slot| {
            let Triangle { a, b, c, .. } = patch.triangles[slot as usize - first_triangle];
            box_around([a, b, c])
        });
        (patch.words.len() <= self.words.len()).then_some(patch)
    }
}

fn stored_corners(part: &Part, triangle: usize, space: &Space) -> [Vec3; 3] {
    part.corners(triangle).map(|corner| space.point(corner.as_dvec3()).as_vec3())
}

/// Each triangle's part, and its corners as they are stored, in primitive order.
pub(super) fn triangles_of(mesh: &Mesh) -> impl Iterator<Item = (&Part, [Vec3; 3])> {
    let space = Space::fitting(mesh.bounds());
    mesh.parts().iter().flat_map(move |part| {
        (0..part.triangles.len()).map(move |index| (part, stored_corners(part, index, &space)))
    })
}

pub(super) fn box_around(corners: [Vec3; 3]) -> Aabb {
    Aabb::around(corners.map(Into::into))
}

pub(super) fn has_area(corners: [Vec3; 3]) -> bool {
    let [a, b, c] = corners.map(Vec3::as_dvec3);
    (b - a).cross(c - a).length_squared() > 0.0
}
