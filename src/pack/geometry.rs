//! The meshes' trees, flattened into shared node, triangle and attribute tables.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::Arc;

use glam::DMat3;
use rayon::prelude::*;

use super::attributes::Vertices;
use super::merged::Merged;
use super::mesh::{PackedMesh, Patch};
use super::trees::{self, Effort};
use crate::bvh::{Node, Tree};
use crate::error::{Error, Result};
use crate::layout::{NONE, Triangle};
use crate::scene::{Geometry, Instance, InstanceId, Mesh, Part, Scene};

/// Copies for flattening transforms, which a small file can ask for without end.
const MAX_COPIED_TRIANGLES: usize = 1 << 26;

/// All that [`Meshes`] depend on, whatever their effort.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Recipe {
    revision: u64,
    /// For each material, the UV set that its tangents follow; none for bare geometry.
    tangent_sets: Option<Vec<Option<u32>>>,
    /// Instances whose transform has no usable inverse. Each gets a transformed copy of its mesh.
    flattened: Vec<(InstanceId, Geometry, DMat3)>,
}

/// What edits have changed so far, and so are likely to change again. It is neither merged nor cut,
/// so that the next such edit is quick.
#[derive(Clone, Default)]
pub(crate) struct Dynamic {
    meshes: BTreeSet<usize>,
    instances: BTreeSet<InstanceId>,
}

#[derive(Default)]
pub(crate) struct Meshes {
    pub recipe: Recipe,
    pub effort: Effort,
    pub merged: Option<Merged>,
    pub nodes: Vec<Node>,
    pub triangle_count: usize,
    pub word_count: usize,
    /// Taken when they are uploaded.
    pub patches: Vec<Patch>,
    packed: Vec<PackedMesh>,
    flattened: BTreeMap<InstanceId, usize>,
    /// For each material, whether its triangles may have been cut.
    may_cut: Vec<bool>,
    dynamic: Dynamic,
}

impl Meshes {
    pub fn recipe(scene: &Scene, with_attributes: bool) -> Recipe {
        let flattened = scene
            .instances()
            .filter(|(_, i)| {
                matches!(i.geometry, Geometry::Mesh(_)) && flattens(&i.transform.matrix3)
            })
            .map(|(id, instance)| (id, instance.geometry, instance.transform.matrix3));
        let tangent_sets = || scene.materials().map(|(_, m)| m.tangent_uv_set()).collect();
        Recipe {
            revision: scene.revisions.meshes,
            tangent_sets: with_attributes.then(tangent_sets),
            flattened: flattened.collect(),
        }
    }

    pub fn new(scene: &Scene, recipe: Recipe, effort: Effort, dynamic: Dynamic) -> Result<Self> {
        let may_cut = recipe.cuttable_materials(scene);
        let mut meshes = Self { recipe, effort, may_cut, dynamic, ..Self::default() };
        meshes.gather(scene)?;
        let Self { packed, recipe, may_cut, dynamic, .. } = &mut meshes;
        let merged = (effort == Effort::Merged).then(|| {
            Merged::plan(scene, |instance, mesh| {
                !dynamic.instances.contains(&instance) && !dynamic.meshes.contains(&mesh.index())
            })
        });
        let merged = merged.flatten();
        for member in merged.iter().flat_map(|merged| &merged.members) {
            packed[member.mesh.index()].is_merged = true;
        }

        let tree_of = |index: usize, mesh: &PackedMesh| match effort {
            _ if mesh.is_merged => Tree::default(),
            Effort::Quick => trees::quick_tree(&mesh.source),
            _ => trees::refined_tree(&mesh.source, |material| {
                may_cut[material] && !dynamic.meshes.contains(&index)
            }),
        };
        let build = |(index, mesh): (usize, &PackedMesh)| {
            rayon::join(|| tree_of(index, mesh), || vertices_of(&mesh.source, recipe))
        };
        let (built, merged_tree): (Vec<_>, _) = rayon::join(
            || packed.par_iter().enumerate().map(build).collect(),
            || merged.as_ref().map(|merged| merged.tree(packed, may_cut)),
        );
        meshes.merged = merged;
        meshes.lay_out(built, merged_tree.unwrap_or_default());
        Ok(meshes)
    }

    /// Lists the scene's meshes, and then the copies for flattening transforms.
    fn gather(&mut self, scene: &Scene) -> Result<()> {
        let meshes = scene.shared_meshes().iter();
        self.packed = meshes.map(|mesh| PackedMesh::new(mesh.clone(), false)).collect();
        let mut copied = 0;
        for &(id, geometry, matrix) in &self.recipe.flattened {
            let Geometry::Mesh(mesh) = geometry else { continue };
            copied += scene.mesh(mesh).triangle_count();
            if copied > MAX_COPIED_TRIANGLES {
                return Err(Error::Limit(format!(
                    "instances that are scaled flat have more than {MAX_COPIED_TRIANGLES} triangles"
                )));
            }
            self.flattened.insert(id, self.packed.len());
            self.packed.push(PackedMesh::new(transformed(scene.mesh(mesh), matrix)?.into(), true));
        }
        Ok(())
    }

    /// Gives each node and triangle its place, and makes the patch that holds them all.
    fn lay_out(&mut self, built: Vec<(Tree, Vec<Vertices>)>, (tree, ids): (Tree, Vec<[u32; 2]>)) {
        let (nodes, stored) = self.place(&tree);
        let in_merged = || stored.clone().zip(tree.order.iter().map(|&item| ids[item as usize]));
        if let Some(merged) = &mut self.merged {
            merged.root = if nodes.is_empty() { NONE } else { nodes.start as u32 };
            (merged.depth, merged.stored) = (tree.depth, stored.clone());
            for (slot, [member, primitive]) in in_merged() {
                self.packed[merged.members[member as usize].mesh.index()].add_slot(primitive, slot);
            }
        }

        let count = built.iter().map(|(tree, _)| tree.order.len()).sum::<usize>() + stored.len();
        let mut patch = Patch { triangles: vec![Triangle::default(); count], ..Patch::default() };
        for (index, (tree, vertices)) in built.into_iter().enumerate() {
            let (nodes, stored) = self.place(&tree);
            let mesh = &mut self.packed[index];
            stored.clone().zip(tree.order).for_each(|(slot, item)| mesh.add_slot(item, slot));
            mesh.root = if nodes.is_empty() { NONE } else { nodes.start as u32 };
            (mesh.depth, mesh.nodes, mesh.stored) = (tree.depth, nodes, stored);
            mesh.write(vertices, &mut patch);
            mesh.words = self.word_count..patch.words.len();
            self.word_count = patch.words.len();
        }
        for (slot, [member, _]) in in_merged() {
            Merged::label(&mut patch.triangles[slot as usize], member);
        }
        patch.nodes = 0..self.nodes.len();
        self.patches = vec![patch];
    }

    /// Takes a tree's nodes. Returns where they and its triangles go.
    fn place(&mut self, tree: &Tree) -> (Range<usize>, Range<u32>) {
        let (first_node, first_slot) = (self.nodes.len(), self.triangle_count as u32);
        self.nodes.extend(tree.rebased(first_node as u32, first_slot));
        self.triangle_count += tree.order.len();
        (first_node..self.nodes.len(), first_slot..self.triangle_count as u32)
    }

    /// Notes what the scene has moved or deformed since these were built, and returns all that has
    /// been noted. Other meshes altogether start with nothing.
    pub fn note_edits(&mut self, scene: &Scene) -> Dynamic {
        let sources = scene.shared_meshes();
        if sources.len() + self.flattened.len() != self.packed.len() {
            return Dynamic::default();
        }
        for (index, (packed, source)) in self.packed.iter().zip(sources).enumerate() {
            if !Arc::ptr_eq(&packed.source, source) {
                if !packed.has_topology_of(source) {
                    return Dynamic::default();
                }
                self.dynamic.meshes.insert(index);
                // A refit gives each piece of a triangle the box of the whole.
                if packed.has_cut_triangles() {
                    self.effort = Effort::Quick;
                }
            }
        }
        self.dynamic.instances.extend(self.merged.iter().flat_map(|merged| merged.moved(scene)));
        self.dynamic.clone()
    }

    /// Whether cutting and merging would still give right answers for the scene.
    pub fn still_suit(&self, scene: &Scene) -> bool {
        let may_cut = self.recipe.cuttable_materials(scene);
        let is_sound = |mesh: &PackedMesh| {
            let mut materials = mesh.source.parts().iter().map(|part| part.material.index());
            !mesh.has_cut_triangles()
                || materials.all(|index| !self.may_cut[index] || may_cut.get(index) == Some(&true))
        };
        self.packed.iter().all(is_sound) && self.merged.iter().all(|merged| merged.fits(scene))
    }

    /// Follows meshes whose vertices have moved, keeping their trees. None if more has changed.
    pub fn refitted(mut self, scene: &Scene, recipe: &Recipe) -> Option<Self> {
        self.recipe.revision = recipe.revision;
        let sources = scene.shared_meshes();
        if self.recipe != *recipe || sources.len() + self.flattened.len() != self.packed.len() {
            return None;
        }
        let is_moved = |index: usize| !Arc::ptr_eq(&self.packed[index].source, &sources[index]);
        let has_stale_copy = recipe.flattened.iter().any(
            |(_, geometry, _)| matches!(geometry, Geometry::Mesh(mesh) if is_moved(mesh.index())),
        );
        if has_stale_copy {
            return None;
        }
        for (packed, source) in self.packed.iter_mut().zip(sources) {
            if !Arc::ptr_eq(&packed.source, source) {
                let nodes = &mut self.nodes[packed.nodes.clone()];
                self.patches.push(packed.refit(source, nodes, || vertices_of(source, recipe))?);
            }
        }
        Some(self)
    }

    /// None for an analytic shape.
    pub fn of(&self, id: InstanceId, instance: &Instance) -> Option<&PackedMesh> {
        let Geometry::Mesh(mesh) = instance.geometry else { return None };
        Some(&self.packed[self.flattened.get(&id).copied().unwrap_or(mesh.index())])
    }
}

impl Recipe {
    /// Bare geometry has no alpha.
    fn cuttable_materials(&self, scene: &Scene) -> Vec<bool> {
        let opaque = trees::opaque_materials(scene).into_iter();
        opaque.map(|is_opaque| is_opaque || self.tangent_sets.is_none()).collect()
    }
}

fn vertices_of(mesh: &Mesh, recipe: &Recipe) -> Vec<Vertices> {
    let pack = |part: &Part| match &recipe.tangent_sets {
        Some(sets) => Vertices::new(part, sets[part.material.index()]),
        None => Vertices::default(),
    };
    mesh.parts().par_iter().map(pack).collect()
}

/// Whether the matrix keeps areas, but squashes volumes too far for f32 to undo.
fn flattens(m: &DMat3) -> bool {
    let axes = [m.x_axis, m.y_axis, m.z_axis];
    let longest = axes.iter().map(|axis| axis.length()).fold(0.0, f64::max);
    let widest = (0..3).map(|i| axes[i].cross(axes[(i + 1) % 3]).length()).fold(0.0, f64::max);
    m.determinant().abs() < 1e-6 * longest * widest
}

fn transformed(mesh: &Mesh, matrix: DMat3) -> Result<Mesh> {
    let parts = mesh.parts().iter().map(|part| Part {
        positions: part.positions.iter().map(|p| (matrix * p.as_dvec3()).as_vec3()).collect(),
        normals: Vec::new(),
        tangents: Vec::new(),
        ..part.clone()
    });
    Mesh::new(parts.collect())
}
