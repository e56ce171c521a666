//! A BVH for each mesh, flattened into shared node, triangle and attribute tables.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DAffine3, DMat3, Vec3};
use rayon::prelude::*;

use super::attributes::Vertices;
use crate::bvh::{Aabb, Node, Tree};
use crate::error::Result;
use crate::layout::{self, NONE, Triangle};
use crate::math::Space;
use crate::scene::{Geometry, Instance, InstanceId, Mesh, Part, Scene};

const TRIANGLES_PER_LEAF: u32 = 3;

pub(crate) struct PackedMesh {
    /// NONE if no triangle has an area.
    pub root: u32,
    pub depth: u32,
    /// From the stored vertices to the space that the instance's transform expects.
    pub unpacking: DAffine3,
    /// Whether the instance's linear part is already in the vertices.
    pub flattened: bool,
    /// Where each primitive is stored; NONE if it has no area.
    pub slots: Vec<u32>,
    /// All of those.
    pub stored: Range<u32>,
    pub parts: Vec<layout::Part>,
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
    pub triangles: Vec<Triangle>,
    pub attributes: Vec<u32>,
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
        let mut copies = Vec::new();
        for &(id, geometry, matrix) in &recipe.flattened {
            if let Geometry::Mesh(mesh) = geometry {
                meshes.flattened.insert(id, scene.meshes().len() + copies.len());
                copies.push(transformed(scene.mesh(mesh), matrix)?);
            }
        }
        let sources: Vec<&Mesh> = scene.meshes().map(|(_, mesh)| mesh).chain(&copies).collect();
        let built: Vec<_> = sources.par_iter().map(|mesh| Built::new(mesh, &recipe)).collect();
        for (index, built) in built.into_iter().enumerate() {
            meshes.append(built, index >= scene.meshes().len());
        }
        Ok(Self { recipe, ..meshes })
    }

    /// None for an analytic shape.
    pub fn of(&self, id: InstanceId, instance: &Instance) -> Option<&PackedMesh> {
        let Geometry::Mesh(mesh) = instance.geometry else { return None };
        Some(&self.packed[self.flattened.get(&id).copied().unwrap_or(mesh.index())])
    }

    fn append(&mut self, built: Built, flattened: bool) {
        let Built { tree, space, triangles, vertices } = built;
        let root = if tree.nodes.is_empty() { NONE } else { self.nodes.len() as u32 };
        self.nodes.extend(tree.rebased(root, self.triangles.len() as u32));

        let (mut parts, mut first_offsets, mut first_primitive) = (Vec::new(), Vec::new(), 0);
        for (count, vertices) in &vertices {
            let attributes = vertices.present;
            parts.push(layout::Part { attributes, first_primitive, ..Default::default() });
            first_offsets.push(vertices.append_to(&mut self.attributes));
            first_primitive += count;
        }

        let first_slot = self.triangles.len() as u32;
        let mut slots = vec![NONE; triangles.len()];
        for primitive in tree.order {
            let triangle = triangles[primitive as usize];
            let within = primitive - parts[triangle.part as usize].first_primitive;
            let vertices =
                first_offsets[triangle.part as usize].wrapping_add(within.wrapping_mul(3));
            slots[primitive as usize] = self.triangles.len() as u32;
            self.triangles.push(Triangle { primitive, vertices, ..triangle });
        }
        let unpacking = space.entering().inverse();
        self.packed.push(PackedMesh {
            root,
            depth: tree.depth,
            unpacking,
            flattened,
            slots,
            stored: first_slot..self.triangles.len() as u32,
            parts,
        });
    }
}

/// One mesh, not yet placed in the shared tables.
struct Built {
    tree: Tree,
    space: Space,
    /// In primitive order.
    triangles: Vec<Triangle>,
    /// Each part's triangle count and vertices.
    vertices: Vec<(u32, Vertices)>,
}

impl Built {
    fn new(mesh: &Mesh, recipe: &Recipe) -> Self {
        let space = Space::fitting(mesh.bounds());
        let mut triangles = Vec::with_capacity(mesh.triangle_count());
        for (index, part) in (0..).zip(mesh.parts()) {
            triangles.extend((0..part.triangles.len()).map(|triangle| {
                let [a, b, c] = part.corners(triangle).map(|p| space.point(p.as_dvec3()).as_vec3());
                Triangle { a, b, c, part: index, ..Default::default() }
            }));
        }
        let boxes = (0..).zip(&triangles).filter(|(_, t)| has_area(t)).map(|(primitive, t)| {
            (primitive, Aabb::from_points(&[t.a.into(), t.b.into(), t.c.into()]))
        });
        let pack_part = |part: &Part| {
            let sets = recipe.tangent_sets.as_ref();
            let vertices = sets.map(|sets| Vertices::new(part, sets[part.material.index()]));
            (part.triangles.len() as u32, vertices.unwrap_or_default())
        };
        let (tree, vertices) = rayon::join(
            || Tree::build(boxes, TRIANGLES_PER_LEAF),
            || mesh.parts().par_iter().map(pack_part).collect(),
        );
        Self { tree, space, triangles, vertices }
    }
}

fn has_area(triangle: &Triangle) -> bool {
    let [a, b, c] = [triangle.a, triangle.b, triangle.c].map(Vec3::as_dvec3);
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
