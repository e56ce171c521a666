//! One mesh with its own tree, and what an edit leaves of it.

mod writing;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, Vec3};

use super::attributes::Vertices;
use super::face_order::FaceOrder;
use super::patch::Extent;
use super::primitives::slices_for;
use super::requirements::Requirement;
use super::trees::{self, Effort, boxes_of, stored_corners};
use crate::bvh::{Aabb, Tree};
use crate::error::{Error, Result};
use crate::layout::{self, InstanceMotion, NONE, PART_CURVES};
use crate::math::Space;
use crate::scene::{Instance, Mesh, Part, stamp};

const MAX_PARTS_WITH_CURVES: usize = 1 << layout::CURVE_PART_BITS;

/// The part of the tables that a mesh has to itself.
#[derive(Clone, Copy)]
pub(super) struct Allocation {
    pub start: Extent,
    pub size: Extent,
}

pub(crate) struct PackedMesh {
    /// Whether its triangles are in the merged tree. Its own is then empty.
    pub is_merged: bool,
    pub(super) has_points: bool,
    pub(super) has_curves: bool,
    /// Changes with the corners or the order of its stored triangles.
    pub stamp: u64,
    pub parts: Vec<layout::Part>,
    pub(super) requirement: Requirement,
    pub source: Arc<Mesh>,
    /// What its tree has had. None if it has no tree.
    pub(super) effort: Option<Effort>,
    pub(super) allocation: Option<Allocation>,
    /// Whether what its allocation holds is out of date.
    pub(super) is_stale: bool,
    /// Its attributes, from when they are packed until they are written.
    pub(super) vertices: Option<Vec<Vertices>>,
    /// An edit is likely to be repeated, so an edited mesh is not merged again.
    pub(super) was_edited: bool,
    /// Likewise, a deformed one is not cut again.
    was_deformed: bool,
    needs_refit: bool,
    space: Space,
    /// As if it were first in the tables. Its `order` is not kept: the next three fields hold it.
    tree: Tree,
    slot_count: usize,
    /// How many copies of its tree are stored. There are several only if it deforms.
    slices: u32,
    /// Where each primitive is first stored; NONE if it has no area.
    slots: Vec<u32>,
    /// For each further slot of a triangle: the primitive, and that slot.
    repeats: Vec<(u32, u32)>,
    /// The parts that may have a cut triangle.
    cut_parts: Vec<usize>,
    /// By part.
    face_orders: OnceLock<Vec<FaceOrder>>,
}

impl PackedMesh {
    /// With no tree, and no place in the tables.
    pub(super) fn new(requirement: Requirement) -> Result<Self> {
        let source = requirement.source()?;
        if source.segment_count() > 0 && source.parts().len() > MAX_PARTS_WITH_CURVES {
            let limit = format!("a mesh with curves has at most {MAX_PARTS_WITH_CURVES} parts");
            return Err(Error::Limit(limit));
        }
        Ok(Self {
            is_merged: false,
            has_points: source.point_count() > 0,
            has_curves: source.segment_count() > 0,
            stamp: 0,
            parts: Vec::new(),
            space: source.stored_space(),
            requirement,
            source,
            effort: None,
            allocation: None,
            is_stale: false,
            vertices: None,
            was_edited: false,
            was_deformed: false,
            needs_refit: false,
            tree: Tree::default(),
            slot_count: 0,
            slices: 1,
            slots: Vec::new(),
            repeats: Vec::new(),
            cut_parts: Vec::new(),
            face_orders: OnceLock::new(),
        })
    }

    /// Takes a new requirement, and keeps as much as still meets it.
    pub(super) fn updated(mut self, now: Requirement) -> Result<Self> {
        let before = &self.requirement;
        let is_replaced = !Arc::ptr_eq(&before.mesh, &now.mesh);
        let can_follow = now.flattening.is_none() && self.has_topology_of(&now.mesh);
        if before.flattening != now.flattening || (is_replaced && !can_follow) {
            return Ok(Self { was_edited: true, ..Self::new(now)? });
        }
        self.is_stale |= is_replaced || before.tangent_sets().ne(now.tangent_sets());
        if is_replaced {
            self.replace_source(now.mesh.clone());
        }
        if self.cut_parts.iter().any(|&part| !now.parts[part].may_cut) {
            self.drop_tree();
        }
        self.allocation.take_if(|_| now.is_hidden);
        Ok(Self { requirement: now, ..self })
    }

    /// The new mesh has the same topology.
    fn replace_source(&mut self, source: Arc<Mesh>) {
        let mut pairs = source.parts().iter().zip(self.source.parts());
        let is_blurred = !source.motion().is_empty() || !self.source.motion().is_empty();
        let has_moved = is_blurred
            || pairs.any(|(new, old)| (&new.positions, &new.radii, new.basis) != (&old.positions, &old.radii, old.basis))
            // A volume's bounds decide where its instance is.
            || source.bounds() != self.source.bounds();
        (self.space, self.source) = (source.stored_space(), source);
        if !has_moved {
            return;
        }
        (self.was_edited, self.was_deformed, self.needs_refit) = (true, true, true);
        (self.stamp, self.face_orders) = (stamp(), OnceLock::new());
        let is_stored = self.slots.iter().map(|&slot| slot != NONE);
        let has_same_items = boxes_of(&self.source).map(|own| own.is_some()).eq(is_stored);
        if self.is_merged || !has_same_items || (is_blurred && !self.repeats.is_empty()) {
            self.drop_tree();
        } else if is_blurred {
            (self.slices, self.allocation) =
                (slices_for(&self.source, self.tree.nodes.len()), None);
        } else if !self.repeats.is_empty() {
            // A refit gives each piece of a cut triangle the box of the whole.
            self.effort = Some(Effort::Quick);
        }
    }

    /// Whether the mesh has the same primitives as this one, wherever their vertices are.
    pub(super) fn has_topology_of(&self, mesh: &Mesh) -> bool {
        fn topology(mesh: &Mesh) -> impl Iterator<Item = (&[[u32; 3]], usize, &[[u32; 4]])> {
            mesh.parts()
                .iter()
                .map(|part| (&part.triangles[..], part.point_count(), &part.segments[..]))
        }
        std::ptr::eq(mesh, &*self.source) || topology(mesh).eq(topology(&self.source))
    }

    pub(super) fn drop_tree(&mut self) {
        (self.effort, self.allocation) = (None, None);
        (self.is_merged, self.needs_refit) = (false, false);
        (self.tree, self.slot_count, self.slots, self.repeats, self.cut_parts) = Default::default();
    }

    pub(super) fn may_cut(&self, part: usize) -> bool {
        self.requirement.parts[part].may_cut && !self.was_deformed
    }

    pub(super) fn build_tree(&self, effort: Effort) -> Tree {
        // Only triangles that stand still can be cut.
        match effort == Effort::Quick || !self.source.is_plain() {
            true => trees::quick_tree(&self.source),
            false => trees::refined_tree(&self.source, |part| self.may_cut(part)),
        }
    }

    /// A merged mesh takes an empty tree, and gets its slots from `add_slot`.
    pub(super) fn set_tree(&mut self, mut tree: Tree, effort: Effort) {
        let order = std::mem::take(&mut tree.order);
        (self.tree, self.slot_count) = (tree, order.len());
        (self.effort, self.stamp) = (Some(effort), stamp());
        self.slices = slices_for(&self.source, self.tree.nodes.len());
        self.slots = vec![NONE; self.source.primitive_count()];
        let mut first_primitive = 0;
        let record = |part: &Part| {
            let flags = if part.is_curves() { PART_CURVES } else { 0 };
            let record = layout::Part { first_primitive, flags, ..Default::default() };
            first_primitive += part.primitive_count() as u32;
            record
        };
        self.parts = self.source.parts().iter().map(record).collect();
        (0..).zip(order).for_each(|(slot, primitive)| self.add_slot(primitive, slot));
    }

    pub(super) fn add_slot(&mut self, primitive: u32, slot: u32) {
        if let first @ &mut NONE = &mut self.slots[primitive as usize] {
            *first = slot;
            return;
        }
        self.repeats.push((primitive, slot));
        // In the merged tree, a repeat may instead be another instance's copy.
        let part = self.parts.partition_point(|part| part.first_primitive <= primitive) - 1;
        if let (true, Err(place)) = (self.may_cut(part), self.cut_parts.binary_search(&part)) {
            self.cut_parts.insert(place, part);
        }
    }

    /// Its `transform_steps` are not set.
    pub(super) fn motion(&self) -> InstanceMotion {
        let shape_steps = self.source.motion().len() as u32;
        InstanceMotion {
            shape_steps,
            shape_slots: if shape_steps > 0 { self.slot_count as u32 } else { 0 },
            slices: self.slices,
            slice_nodes: self.tree.nodes.len() as u32,
            ..InstanceMotion::default()
        }
    }

    /// Whether the rasteriser and the device's ray tracing must leave this instance of it out.
    pub fn needs_software(&self, instance: &Instance) -> bool {
        self.has_points
            || self.has_curves
            || !self.source.motion().is_empty()
            || !instance.motion.is_empty()
    }

    fn start(&self) -> Extent {
        self.allocation.map(|allocation| allocation.start).unwrap_or_default()
    }

    /// Of its own tree. NONE if it is merged, or if no triangle has an area.
    pub fn root(&self) -> u32 {
        if self.tree.nodes.is_empty() { NONE } else { self.start().nodes as u32 }
    }

    pub fn depth(&self) -> u32 {
        self.tree.depth
    }

    /// The slots of its own tree.
    pub fn stored(&self) -> Range<u32> {
        let first = self.start().triangles;
        first as u32..(first + self.slot_count) as u32
    }

    fn first_slot(&self) -> u32 {
        if self.is_merged { 0 } else { self.stored().start }
    }

    /// Where a triangle is first stored, if it has an area.
    pub(super) fn slot_of(&self, primitive: u32) -> Option<u32> {
        let slot = self.slots[primitive as usize];
        (slot != NONE).then(|| self.first_slot() + slot)
    }

    /// Where each triangle of a part is first stored; NONE if it has no area.
    pub fn slots_of(&self, part: usize) -> impl Iterator<Item = u32> {
        let first = self.first_slot();
        let slots = &self.slots[self.parts[part].first_primitive as usize..];
        let slots = &slots[..self.source.parts()[part].triangles.len()];
        slots.iter().map(move |&slot| if slot == NONE { NONE } else { first + slot })
    }

    /// Whether the instance's linear part is already in the vertices.
    pub fn is_flattened(&self) -> bool {
        self.requirement.flattening.is_some()
    }

    /// From the stored vertices to the space that the instance's transform expects.
    pub fn unpacking(&self) -> DAffine3 {
        self.space.entering().inverse()
    }

    pub(super) fn face_order(&self, part: usize) -> &FaceOrder {
        let all = || self.source.parts().iter().map(FaceOrder::of).collect();
        &self.face_orders.get_or_init(all)[part]
    }

    /// Every triangle's primitive, and its vertices as they are stored.
    pub(super) fn triangles(&self) -> impl Iterator<Item = (u32, [Vec3; 3])> {
        self.source.parts().iter().zip(&self.parts).flat_map(|(part, record)| {
            let corners =
                (0..part.triangles.len()).map(|nth| stored_corners(part, nth, &self.space));
            (record.first_primitive..).zip(corners)
        })
    }

    /// The box of a primitive as it is stored. None if it has no size.
    pub(super) fn box_of(&self, part: usize, primitive: usize) -> Option<Aabb> {
        trees::box_of(&self.source.parts()[part], primitive, &self.space)
    }

    /// A triangle's vertices as they are stored.
    pub fn corners(&self, part: usize, triangle: usize) -> [Vec3; 3] {
        stored_corners(&self.source.parts()[part], triangle, &self.space)
    }
}
