//! Writing a mesh into the shared tables.

use rayon::prelude::*;

use super::{Allocation, PackedMesh};
use crate::bvh::{self, Aabb};
use crate::layout::{self, NONE, Triangle};
use crate::pack::attributes::{StoredVertices, Vertices};
use crate::pack::motion;
use crate::pack::patch::{Extent, Patch};
use crate::pack::primitives::through_time;
use crate::pack::requirements::Requirement;
use crate::scene::Part;

impl PackedMesh {
    /// Of each part, in each of the mesh's shapes.
    pub(in crate::pack) fn pack_vertices(&self) -> Vec<Vertices> {
        let Requirement { parts, has_attributes, .. } = &self.requirement;
        let pack = |(index, part): (usize, &Part)| match *has_attributes && !part.is_cloud() {
            true => Vertices::new(part, parts[index].tangent_set),
            false => Vertices::default(),
        };
        let all: Vec<_> =
            self.source.shapes().flat_map(|shape| shape.parts().iter().enumerate()).collect();
        all.into_par_iter().map(pack).collect()
    }

    /// What `write` will add. Tables are written in whole rows.
    pub(in crate::pack) fn size(&self) -> Extent {
        let words: usize = self.vertices.iter().flatten().map(Vertices::word_count).sum();
        let nodes = self.tree.nodes.len() * self.slices as usize;
        let triangles = self.slot_count * self.source.shapes().count();
        Extent { nodes, triangles, words: words.next_multiple_of(4) }
    }

    /// Adds its nodes, triangles and packed vertices to the patch. A merged mesh instead puts its
    /// triangles in the merged tree's slots, with which the patch must start.
    pub(in crate::pack) fn write(&mut self, patch: &mut Patch) {
        let (start, size) = (patch.end(), self.size());
        let first = if self.is_merged { 0 } else { patch.triangles.len() };
        patch.triangles.resize(patch.triangles.len() + size.triangles, Triangle::default());
        let (shapes, vertices) = (self.source.shapes().count(), self.store_vertices(patch));
        let triangles = &mut patch.triangles[first..];
        let deforms = shapes > 1;
        let refits = std::mem::take(&mut self.needs_refit) || deforms;
        // By slot, and then by shape.
        let mut boxes = vec![Aabb::EMPTY; if refits { size.triangles } else { 0 }];
        for (index, part) in self.source.parts().iter().enumerate() {
            for (within, primitive) in
                (0..part.primitive_count()).zip(self.parts[index].first_primitive..)
            {
                let slot = self.slots[primitive as usize] as usize;
                if slot == NONE as usize {
                    continue;
                }
                through_time(&self.source, index, within, &self.space, |shape, stored| {
                    let own = vertices[shape * self.parts.len() + index]
                        .as_ref()
                        .or(vertices[index].as_ref());
                    let mut record = Triangle { primitive, ..stored.record(index as u32) };
                    if let Some(own) = own.filter(|_| !part.is_cloud()) {
                        record.vertices = own.of(part, within);
                    }
                    triangles[shape * self.slot_count + slot] = record;
                    boxes
                        .get_mut(slot * shapes + shape)
                        .into_iter()
                        .for_each(|own| *own = stored.bounds());
                });
            }
        }
        // A mesh that deforms has no cut triangles.
        for &(primitive, slot) in &self.repeats {
            let original = self.slots[primitive as usize] as usize;
            triangles[slot as usize] = triangles[original];
            if refits {
                boxes[slot as usize] = boxes[original];
            }
        }
        let keys_of = |slot: u32| &boxes[slot as usize * shapes..][..shapes];
        let sliced = deforms.then(|| motion::sliced(&self.tree.nodes, self.slices, keys_of));
        if refits && !deforms && !self.tree.nodes.is_empty() {
            bvh::refit(&mut self.tree.nodes, 0, |slot| boxes[slot as usize]);
        }
        let tree = sliced.as_ref().unwrap_or(&self.tree);
        patch.nodes.extend(tree.rebased(start.nodes as u32, start.triangles as u32));
        self.allocation.get_or_insert(Allocation { start, size });
        self.is_stale = false;
    }

    /// In the order of `pack_vertices`. None where a later shape has other attributes than the first.
    fn store_vertices(&mut self, patch: &mut Patch) -> Vec<Option<StoredVertices>> {
        let vertices = self.vertices.take().unwrap_or_default();
        self.parts.iter_mut().zip(&vertices).for_each(|(part, own)| part.attributes = own.present);
        let store = |(own, part): (Vertices, &layout::Part)| {
            let is_alike = own.present == part.attributes;
            Some(own.append_to(&mut patch.words, patch.start.words)).filter(|_| is_alike)
        };
        let stored = vertices.into_iter().zip(self.parts.iter().cycle()).map(store).collect();
        patch.words.resize(patch.words.len().next_multiple_of(4), 0);
        stored
    }
}
