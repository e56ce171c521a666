//! One tree over the triangles of many instances, so that a ray need not enter and leave each.
//!
//! Only the boxes are in render space. A triangle is stored and tested in its own mesh's space, as
//! in that mesh's own tree, so a ray finds the very same hit.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DMat3};

use super::mesh::PackedMesh;
use super::patch::{Extent, Patch};
use super::trees::{TRIANGLES_PER_LEAF, box_around, divisible, has_area, triangles_of};
use crate::bvh::Tree;
use crate::layout::{MERGED_PART_BITS, MERGED_TRIANGLE, NONE};
use crate::math::Space;
use crate::scene::{Geometry, InstanceId, MeshId, Scene};

/// A triangle has this many bits left to name its member.
const MAX_MEMBERS: usize = 1 << (31 - MERGED_PART_BITS);
/// A mesh that is placed more than once is merged only if it is as small as a box or two, and
/// while the copies stay few.
const MAX_TRIANGLES_TO_COPY: usize = 32;
const MAX_COPIED_TRIANGLES: usize = 1 << 16;
/// Boxes grow with the stretch of a transform.
const MAX_CONDITION: f64 = 16.0;
/// Relative to its distance from the origin. The boxes of a smaller mesh would lose their precision.
const LEAST_SIZE: f64 = 1.0 / 4096.0;
/// The relative error, for each unit of a transform's condition, of carrying a ray into a mesh's
/// space and testing a triangle there.
const ERROR: f32 = 16.0 * f32::EPSILON;

/// An instance in the merged tree.
pub(crate) struct Member {
    pub instance: InstanceId,
    pub mesh: MeshId,
    transform: DAffine3,
}

/// It comes first in the tables.
pub(crate) struct Merged {
    /// By instance.
    pub members: Vec<Member>,
    /// How much a box must grow, for each unit of its distance from a ray's origin.
    pub box_slack: f32,
    /// Its `order` holds the member that each slot's triangle belongs to.
    tree: Tree,
    space: Space,
}

impl Merged {
    /// Takes the meshes all of whose instances suit, if that makes two members or more. `is_still`
    /// tells those that are not expected to move.
    pub(super) fn plan(
        scene: &Scene,
        is_still: impl Fn(InstanceId, MeshId) -> bool,
    ) -> Option<Self> {
        let space = render_space(scene);
        let mut by_mesh = BTreeMap::new();
        for (id, instance) in scene.visible_instances() {
            let Geometry::Mesh(mesh) = instance.geometry else { continue };
            let suits = is_still(id, mesh)
                && scene.mesh(mesh).is_plain()
                && instance.motion.is_empty()
                && condition(instance.transform.matrix3) <= MAX_CONDITION
                && scene.bounds_of(instance).is_some_and(|bounds| {
                    let (min, max) = (space.point(bounds.min), space.point(bounds.max));
                    let reach = min.abs().max(max.abs()).max_element().max(1e-3);
                    (max - min).max_element() >= LEAST_SIZE * reach
                });
            match by_mesh.entry(mesh).or_insert_with(|| Some(Vec::new())) {
                Some(instances) if suits => instances.push(id),
                other => *other = None,
            }
        }
        let (mut members, mut copied) = (Vec::new(), 0);
        for (id, instances) in by_mesh {
            let (mesh, instances) = (scene.mesh(id), instances.unwrap_or_default());
            let copies = instances.len().saturating_sub(1) * mesh.triangle_count();
            let may_copy = mesh.triangle_count() <= MAX_TRIANGLES_TO_COPY
                && copied + copies <= MAX_COPIED_TRIANGLES;
            if (copies == 0 || may_copy)
                && mesh.parts().len() <= 1 << MERGED_PART_BITS
                && members.len() + instances.len() <= MAX_MEMBERS
            {
                copied += copies;
                members.extend(instances.into_iter().map(|instance| Member {
                    instance,
                    mesh: id,
                    transform: scene.instance(instance).transform,
                }));
            }
        }
        members.sort_by_key(|member| member.instance);
        let worst = members.iter().map(|m| condition(m.transform.matrix3)).fold(1.0, f64::max);
        let box_slack = ERROR * worst as f32;
        (members.len() > 1).then_some(Self { members, box_slack, tree: Tree::default(), space })
    }

    /// Builds the tree. Returns the mesh and the primitive that each of its slots holds.
    pub(super) fn build<'a>(
        &mut self,
        packed: impl Fn(MeshId) -> &'a PackedMesh,
    ) -> Vec<(MeshId, u32)> {
        let (mut ids, mut triangles) = (Vec::new(), Vec::new());
        for (index, member) in (0..).zip(&self.members) {
            let mesh = packed(member.mesh);
            let transform = self.space.entering() * member.transform * mesh.unpacking();
            let position = transform.translation.as_vec3();
            for (primitive, (part, corners)) in (0..).zip(triangles_of(&mesh.source)) {
                if has_area(corners) {
                    let placed = corners.map(|c| transform.transform_point3(c.into()).as_vec3());
                    let reach = placed.map(|c| (c - position).abs().max_element());
                    let margin = 2.0 * f32::EPSILON * position.abs().max_element()
                        + 2.0 * self.box_slack * reach.into_iter().fold(0.0, f32::max);
                    ids.push([index, primitive]);
                    triangles.push((placed, margin, mesh.may_cut(part)));
                }
            }
        }
        let boxes = triangles.iter().map(|&(corners, margin, _)| box_around(corners).grown(margin));
        self.tree = Tree::refined((0..).zip(boxes), TRIANGLES_PER_LEAF, |item| {
            let (corners, margin, may_cut) = triangles[item as usize];
            may_cut.then(|| divisible(corners, margin))
        });
        let contents = self.tree.order.iter_mut().map(|item| {
            let [member, primitive] = ids[*item as usize];
            *item = member;
            (self.members[member as usize].mesh, primitive)
        });
        contents.collect()
    }

    pub fn root(&self) -> u32 {
        if self.tree.nodes.is_empty() { NONE } else { 0 }
    }

    pub fn depth(&self) -> u32 {
        self.tree.depth
    }

    pub fn size(&self) -> Extent {
        Extent { nodes: self.tree.nodes.len(), triangles: self.tree.order.len(), words: 0 }
    }

    /// Starts the tables with its nodes, and with slots for its meshes to fill.
    pub(super) fn write(&self, patch: &mut Patch) {
        patch.nodes.extend(&self.tree.nodes);
        patch.triangles.resize(self.tree.order.len(), Default::default());
    }

    /// Notes in each triangle the member that it belongs to, once the meshes have written them.
    pub(super) fn label(&self, patch: &mut Patch) {
        for (triangle, member) in patch.triangles.iter_mut().zip(&self.tree.order) {
            triangle.part |= MERGED_TRIANGLE | member << MERGED_PART_BITS;
        }
    }

    /// The meshes of the members that are no longer as they were merged.
    pub(super) fn moved<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = MeshId> + 'a {
        let is_in_place = |member: &Member| {
            scene.visible_instance(member.instance).is_some_and(|now| {
                (now.geometry, now.transform) == (Geometry::Mesh(member.mesh), member.transform)
                    && now.motion.is_empty()
            })
        };
        self.members.iter().filter(move |m| !is_in_place(m)).map(|member| member.mesh)
    }

    /// Whether the tree still shows its meshes wherever the scene places them.
    pub(super) fn fits(&self, scene: &Scene) -> bool {
        let merged: BTreeSet<_> = self.members.iter().map(|member| member.mesh).collect();
        let placed = scene.visible_instances().filter(
            |(_, instance)| matches!(instance.geometry, Geometry::Mesh(id) if merged.contains(&id)),
        );
        self.moved(scene).next().is_none()
            && placed.count() == self.members.len()
            && render_space(scene) == self.space
    }
}

fn render_space(scene: &Scene) -> Space {
    Space::fitting(scene.swept_bounds())
}

/// In the maximum norm: 1 with no rotation or stretch, and at most 3 for a rotation.
fn condition(matrix: DMat3) -> f64 {
    let norm = |m: DMat3| (m.x_axis.abs() + m.y_axis.abs() + m.z_axis.abs()).max_element();
    matrix.try_inverse().map_or(f64::INFINITY, |inverse| norm(matrix) * norm(inverse))
}
