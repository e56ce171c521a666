//! Every mesh's tree, triangles and attributes in shared tables, kept up to date through edits.
//!
//! An edited mesh is written where it was if it fits there, and otherwise at the end. When the gaps
//! that this leaves grow large, all meshes are written again, with the trees that they have.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::merged::Merged;
use super::mesh::PackedMesh;
use super::patch::{Extent, Patch};
use super::requirements::{MeshKey, Requirement, Requirements};
use super::trees::Effort;
use super::{Demand, Detail};
use crate::error::Result;
use crate::scene::{Geometry, Instance, InstanceId, Scene};

/// Gaps may take one byte for this many that are in use.
const USED_BYTES_PER_GAP_BYTE: u64 = 4;

/// What an update did to the tables.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    None,
    InPlace,
    /// A mesh has come, gone or moved.
    Rearranged,
}

#[derive(Default)]
pub(crate) struct Meshes {
    /// What every visible mesh's tree has had, at least.
    pub least_effort: Option<Effort>,
    pub merged: Option<Merged>,
    /// The length of the tables, with their gaps.
    pub end: Extent,
    /// Taken when they are uploaded, in order.
    pub patches: Vec<Patch>,
    /// Whether the patches apply to tables that the device has. If not, they hold everything.
    pub is_on_device: bool,
    /// How many trees have been built, the merged one among them.
    #[cfg(test)]
    pub builds: usize,
    packed: BTreeMap<MeshKey, PackedMesh>,
    /// The instances that place a copy of their mesh.
    copies: BTreeMap<InstanceId, MeshKey>,
}

impl Meshes {
    pub(super) fn update(&mut self, scene: &Scene, demand: Demand) -> Result<Change> {
        let Requirements { meshes, copies } =
            Requirements::of(scene, demand.detail == Detail::Everything)?;
        let (before, patch_count) = ((self.used(), self.end), self.patches.len());
        let has_other_copies = std::mem::replace(&mut self.copies, copies) != self.copies;
        self.take_requirements(meshes)?;
        let has_lost_merged = self.drop_stale_merged_tree(scene, demand);
        let has_new_merged = self.build(scene, demand.effort);
        // A merged mesh's triangles are spread over the merged tree, so they are written with it.
        let has_stale_member = self.packed.values().any(|mesh| mesh.is_merged && mesh.is_stale);
        let must_compact = has_lost_merged || has_new_merged || has_stale_member;
        let has_placed = self.write(must_compact, demand.table_limits);
        let efforts = visible(self.packed.values()).map(|mesh| mesh.effort);
        self.least_effort = efforts.min().unwrap_or(Some(Effort::Merged));

        Ok(if has_placed || has_other_copies || (self.used(), self.end) != before {
            Change::Rearranged
        } else if self.patches.len() > patch_count {
            Change::InPlace
        } else {
            Change::None
        })
    }

    fn take_requirements(&mut self, required: BTreeMap<MeshKey, Requirement>) -> Result<()> {
        let mut earlier = std::mem::take(&mut self.packed);
        let pairs = || required.iter().map(|(key, now)| earlier.get(key).map(|old| (old, now)));
        let shares_a_mesh =
            pairs().flatten().any(|(old, now)| Arc::ptr_eq(&old.requirement.mesh, &now.mesh));
        let is_only_deformed =
            || pairs().all(|pair| pair.is_some_and(|(old, now)| old.has_topology_of(&now.mesh)));
        // Another scene's meshes are not edits of these, and must not be kept out of the merged tree.
        if !shares_a_mesh && !is_only_deformed() {
            earlier.clear();
        }
        let packed = required.into_iter().map(|(key, now)| {
            let mesh = match earlier.remove(&key) {
                Some(old) => old.updated(now),
                None => PackedMesh::new(now),
            };
            mesh.map(|mesh| (key, mesh))
        });
        self.packed = packed.collect::<Result<_>>()?;
        Ok(())
    }

    /// Returns whether there was one to drop.
    fn drop_stale_merged_tree(&mut self, scene: &Scene, demand: Demand) -> bool {
        let is_current = |merged: &Merged| {
            let has_members = merged.members.iter().all(|member| {
                let mesh = self.packed.get(&MeshKey::Original(member.mesh));
                mesh.is_some_and(|mesh| mesh.is_merged)
                    && !self.copies.contains_key(&member.instance)
            });
            has_members && !demand.needs_own_trees && merged.fits(scene)
        };
        let Some(stale) = self.merged.take_if(|merged| !is_current(merged)) else { return false };
        for id in stale.moved(scene) {
            let mesh = self.packed.entry(MeshKey::Original(id));
            mesh.and_modify(|mesh| mesh.was_edited |= mesh.is_merged);
        }
        self.packed.values_mut().filter(|mesh| mesh.is_merged).for_each(PackedMesh::drop_tree);
        true
    }

    /// Builds the trees that are missing or have had too little effort, and packs the vertices of
    /// every mesh that must be written. Returns whether there is a new merged tree.
    fn build(&mut self, scene: &Scene, effort: Effort) -> bool {
        let mut lacks_trees = false;
        for mesh in visible(self.packed.values_mut()).filter(|mesh| mesh.effort < Some(effort)) {
            mesh.drop_tree();
            lacks_trees = true;
        }
        let may_merge = lacks_trees && effort == Effort::Merged && self.merged.is_none();
        let mut merged = may_merge.then(|| self.plan_merged_tree(scene)).flatten();

        let is_due = |mesh: &PackedMesh| {
            !mesh.requirement.is_hidden && (mesh.is_stale || mesh.allocation.is_none())
        };
        let due: Vec<_> = self.packed.values().filter(|mesh| is_due(mesh)).collect();
        if due.is_empty() {
            return false;
        }
        let build = |mesh: &PackedMesh| {
            let needs_tree = mesh.effort.is_none() && !mesh.is_merged;
            rayon::join(|| needs_tree.then(|| mesh.build_tree(effort)), || mesh.pack_vertices())
        };
        let (built, merged_slots): (Vec<_>, _) = rayon::join(
            || due.into_par_iter().map(build).collect(),
            || merged.as_mut().map(|new| new.build(|id| &self.packed[&MeshKey::Original(id)])),
        );
        #[cfg(test)]
        {
            self.builds += built.iter().flat_map(|(tree, _)| tree).count() + merged.iter().len();
        }
        let due = self.packed.values_mut().filter(|mesh| is_due(mesh));
        for (mesh, (tree, vertices)) in due.zip(built) {
            if mesh.effort.is_none() {
                mesh.set_tree(tree.unwrap_or_default(), effort);
            }
            mesh.vertices = Some(vertices);
        }
        for (slot, (id, primitive)) in (0..).zip(merged_slots.into_iter().flatten()) {
            let mesh = self.packed.entry(MeshKey::Original(id));
            mesh.and_modify(|mesh| mesh.add_slot(primitive, slot));
        }
        let is_new = merged.is_some();
        self.merged = merged.or(self.merged.take());
        is_new
    }

    /// Only meshes that need a tree anyway are merged, so that an edit leaves the others alone.
    fn plan_merged_tree(&mut self, scene: &Scene) -> Option<Merged> {
        let merged = Merged::plan(scene, |instance, id| {
            let mesh = &self.packed[&MeshKey::Original(id)];
            mesh.effort.is_none() && !mesh.was_edited && !self.has_copy_for(instance)
        })?;
        for member in &merged.members {
            let mesh = self.packed.entry(MeshKey::Original(member.mesh));
            mesh.and_modify(|mesh| mesh.is_merged = true);
        }
        Some(merged)
    }

    /// Makes the patches for the meshes whose vertices have been packed. Returns whether any mesh
    /// got a new place.
    fn write(&mut self, must_compact: bool, limits: [u64; 2]) -> bool {
        let mut added = Extent::default();
        for mesh in self.packed.values_mut().filter(|mesh| mesh.vertices.is_some()) {
            let size = mesh.size();
            mesh.allocation.take_if(|allocation| size.words > allocation.size.words);
            if mesh.allocation.is_none() {
                added = added + size;
            }
        }
        let allocations = self.packed.values().filter_map(|mesh| mesh.allocation);
        let ends = allocations.map(|allocation| allocation.start + allocation.size);
        // Patches that are still to be sent must stay within the tables.
        let ends = ends.chain(self.patches.iter().map(Patch::end));
        self.end = ends.fold(self.merged_size(), Extent::max);
        if must_compact || is_wasteful(self.used() + added, self.end + added, limits) {
            self.compact();
            return true;
        }
        let (mut appended, mut has_placed) = (Patch::new(self.end, added), false);
        for mesh in self.packed.values_mut().filter(|mesh| mesh.vertices.is_some()) {
            if let Some(allocation) = mesh.allocation {
                let mut patch = Patch::new(allocation.start, allocation.size);
                mesh.write(&mut patch);
                self.patches.push(patch);
            } else {
                mesh.write(&mut appended);
                has_placed = true;
            }
        }
        // With nothing kept, the device need not copy its old tables.
        self.is_on_device &= !has_placed || self.end != Extent::default();
        self.end = appended.end();
        self.patches.extend(has_placed.then_some(appended));
        has_placed
    }

    /// Writes every visible mesh again, with no gaps. It builds no tree.
    fn compact(&mut self) {
        let merged_size = self.merged_size();
        let mut meshes: Vec<_> = visible(self.packed.values_mut()).collect();
        meshes.par_iter_mut().filter(|mesh| mesh.vertices.is_none()).for_each(|mesh| {
            mesh.vertices = Some(mesh.pack_vertices());
        });
        let size = merged_size + meshes.iter().map(|mesh| mesh.size()).sum();
        let mut patch = Patch::new(Extent::default(), size);
        self.merged.iter().for_each(|merged| merged.write(&mut patch));
        for mesh in meshes {
            mesh.allocation = None;
            mesh.write(&mut patch);
        }
        self.merged.iter().for_each(|merged| merged.label(&mut patch));
        (self.end, self.patches, self.is_on_device) = (size, vec![patch], false);
    }

    fn merged_size(&self) -> Extent {
        self.merged.as_ref().map(Merged::size).unwrap_or_default()
    }

    /// The length of the tables without their gaps.
    fn used(&self) -> Extent {
        let allocations = self.packed.values().filter_map(|mesh| mesh.allocation);
        self.merged_size() + allocations.map(|allocation| allocation.size).sum()
    }

    /// None for an analytic shape. The instance must be visible.
    pub fn of(&self, id: InstanceId, instance: &Instance) -> Option<&PackedMesh> {
        let Geometry::Mesh(mesh) = instance.geometry else { return None };
        Some(&self.packed[self.copies.get(&id).unwrap_or(&MeshKey::Original(mesh))])
    }

    pub(super) fn has_copy_for(&self, instance: InstanceId) -> bool {
        self.copies.contains_key(&instance)
    }

    /// The [`PackedMesh::stamp`] of each visible mesh.
    pub fn stamps(&self) -> impl Iterator<Item = u64> {
        visible(self.packed.values()).map(|mesh| mesh.stamp)
    }
}

fn visible<M: std::ops::Deref<Target = PackedMesh>>(
    meshes: impl Iterator<Item = M>,
) -> impl Iterator<Item = M> {
    meshes.filter(|mesh| !mesh.requirement.is_hidden)
}

/// Whether the gaps are large, or are what takes a table past one of the device's limits.
fn is_wasteful(used: Extent, end: Extent, limits: [u64; 2]) -> bool {
    let (used, end) = (used.bytes(), end.bytes());
    let crosses =
        |limit: u64| used.iter().zip(end).any(|(&used, end)| used <= limit && limit < end);
    let [used, end] = [used, end].map(|bytes| bytes.iter().sum::<u64>());
    end - used > used / USED_BYTES_PER_GAP_BYTE || limits.into_iter().any(crosses)
}
