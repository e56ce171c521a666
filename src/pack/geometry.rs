//! A BVH for each mesh, flattened into shared node, triangle and attribute tables.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{DAffine3, DMat3, Vec3};
use rayon::prelude::*;

use super::attributes::Vertices;
use crate::bvh::{self, Aabb, Node, Tree};
use crate::error::{Error, Result};
use crate::layout::{self, NONE, Triangle};
use crate::math::Space;
use crate::scene::{Geometry, Instance, InstanceId, Mesh, Part, Scene};

const TRIANGLES_PER_LEAF: u32 = 3;
/// Copies for flattening transforms, which a small file can ask for without end.
const MAX_COPIED_TRIANGLES: usize = 1 << 26;

pub(crate) struct PackedMesh {
    /// NONE if no triangle has an area.
    pub root: u32,
    pub depth: u32,
    /// Whether the instance's linear part is already in the vertices.
    pub flattened: bool,
    /// Where each primitive is stored; NONE if it has no area.
    pub slots: Vec<u32>,
    /// All of those.
    pub stored: Range<u32>,
    pub parts: Vec<layout::Part>,
    source: Arc<Mesh>,
    space: Space,
    nodes: Range<usize>,
    words: Range<usize>,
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

/// All that [`Meshes`] depend on.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Recipe {
    revision: u64,
    /// For each material, the UV set that its tangents follow; none for bare geometry.
    tangent_sets: Option<Vec<Option<u32>>>,
    /// Instances whose transform has no usable inverse. Each gets a transformed copy of its mesh.
    flattened: Vec<(InstanceId, Geometry, DMat3)>,
}

#[derive(Default)]
pub(crate) struct Meshes {
    pub recipe: Recipe,
    pub nodes: Vec<Node>,
    pub triangle_count: usize,
    pub word_count: usize,
    /// Taken when they are uploaded.
    pub patches: Vec<Patch>,
    packed: Vec<PackedMesh>,
    flattened: BTreeMap<InstanceId, usize>,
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

    pub fn new(scene: &Scene, recipe: Recipe) -> Result<Self> {
        let mut meshes = Self::default();
        let (mut sources, mut copied) = (scene.shared_meshes().to_vec(), 0);
        for &(id, geometry, matrix) in &recipe.flattened {
            let Geometry::Mesh(mesh) = geometry else { continue };
            copied += scene.mesh(mesh).triangle_count();
            if copied > MAX_COPIED_TRIANGLES {
                return Err(Error::Limit(format!(
                    "instances that are scaled flat have more than {MAX_COPIED_TRIANGLES} triangles"
                )));
            }
            meshes.flattened.insert(id, sources.len());
            sources.push(transformed(scene.mesh(mesh), matrix)?.into());
        }
        let build =
            |mesh: &Arc<Mesh>| rayon::join(|| tree_over(mesh), || vertices_of(mesh, &recipe));
        let built: Vec<_> = sources.par_iter().map(build).collect();
        let mut patch = Patch::default();
        patch.triangles.reserve(built.iter().map(|(tree, _)| tree.order.len()).sum());
        for (index, (source, (tree, vertices))) in sources.into_iter().zip(built).enumerate() {
            let mut packed = meshes.place(source, tree, index >= scene.meshes().len());
            packed.write(vertices, &mut patch);
            packed.words = meshes.word_count..patch.words.len();
            meshes.word_count = patch.words.len();
            meshes.packed.push(packed);
        }
        patch.nodes = 0..meshes.nodes.len();
        Ok(Self { recipe, patches: vec![patch], ..meshes })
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
                self.patches.push(packed.refit(source, nodes, recipe)?);
            }
        }
        Some(self)
    }

    /// None for an analytic shape.
    pub fn of(&self, id: InstanceId, instance: &Instance) -> Option<&PackedMesh> {
        let Geometry::Mesh(mesh) = instance.geometry else { return None };
        Some(&self.packed[self.flattened.get(&id).copied().unwrap_or(mesh.index())])
    }

    /// Takes the tree's nodes, and gives each triangle its slot.
    fn place(&mut self, source: Arc<Mesh>, tree: Tree, flattened: bool) -> PackedMesh {
        let (first_node, first_slot) = (self.nodes.len(), self.triangle_count as u32);
        self.nodes.extend(tree.rebased(first_node as u32, first_slot));
        self.triangle_count += tree.order.len();
        let mut slots = vec![NONE; source.triangle_count()];
        (first_slot..)
            .zip(&tree.order)
            .for_each(|(slot, &primitive)| slots[primitive as usize] = slot);
        PackedMesh {
            root: if tree.nodes.is_empty() { NONE } else { first_node as u32 },
            depth: tree.depth,
            flattened,
            slots,
            stored: first_slot..self.triangle_count as u32,
            parts: Vec::new(),
            space: Space::fitting(source.bounds()),
            source,
            nodes: first_node..self.nodes.len(),
            words: 0..0,
        }
    }
}

impl PackedMesh {
    /// From the stored vertices to the space that the instance's transform expects.
    pub fn unpacking(&self) -> DAffine3 {
        self.space.entering().inverse()
    }

    /// A triangle's vertices as they are stored.
    pub fn corners(&self, part: usize, triangle: usize) -> [Vec3; 3] {
        stored_corners(&self.source.parts()[part], triangle, &self.space)
    }

    /// Adds its triangles and attributes to the patch, which must have reached its first slot.
    fn write(&mut self, vertices: Vec<Vertices>, patch: &mut Patch) {
        patch
            .triangles
            .resize(self.stored.end as usize - patch.first_triangle, Triangle::default());
        self.parts.clear();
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
                    patch.triangles[slot as usize - patch.first_triangle] =
                        Triangle { a, b, c, primitive, part: index as u32, vertices };
                }
            }
        }
        // Tables are written in whole rows.
        patch.words.resize(patch.words.len().next_multiple_of(4), 0);
    }

    /// None unless the same triangles have an area, and their attributes fit where they were.
    fn refit(&mut self, source: &Arc<Mesh>, nodes: &mut [Node], recipe: &Recipe) -> Option<Patch> {
        fn topology(mesh: &Mesh) -> impl Iterator<Item = &Vec<[u32; 3]>> {
            mesh.parts().iter().map(|part| &part.triangles)
        }
        let is_stored = self.slots.iter().map(|&slot| slot != NONE);
        if !topology(source).eq(topology(&self.source))
            || !triangles_of(source).map(has_area).eq(is_stored)
        {
            return None;
        }
        (self.source, self.space) = (source.clone(), Space::fitting(source.bounds()));
        let (first_triangle, first_word) = (self.stored.start as usize, self.words.start);
        let mut patch =
            Patch { nodes: self.nodes.clone(), first_triangle, first_word, ..Patch::default() };
        self.write(vertices_of(source, recipe), &mut patch);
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

/// As they are stored, in primitive order.
fn triangles_of(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    let space = Space::fitting(mesh.bounds());
    mesh.parts().iter().flat_map(move |part| {
        (0..part.triangles.len()).map(move |triangle| stored_corners(part, triangle, &space))
    })
}

fn tree_over(mesh: &Mesh) -> Tree {
    let solid = (0..).zip(triangles_of(mesh)).filter(|&(_, corners)| has_area(corners));
    Tree::build(
        solid.map(|(primitive, corners)| (primitive, box_around(corners))),
        TRIANGLES_PER_LEAF,
    )
}

fn vertices_of(mesh: &Mesh, recipe: &Recipe) -> Vec<Vertices> {
    let pack = |part: &Part| match &recipe.tangent_sets {
        Some(sets) => Vertices::new(part, sets[part.material.index()]),
        None => Vertices::default(),
    };
    mesh.parts().par_iter().map(pack).collect()
}

fn box_around(corners: [Vec3; 3]) -> Aabb {
    Aabb::around(corners.map(Into::into))
}

fn has_area(corners: [Vec3; 3]) -> bool {
    let [a, b, c] = corners.map(Vec3::as_dvec3);
    (b - a).cross(c - a).length_squared() > 0.0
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
