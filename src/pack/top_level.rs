//! The BVH over instances, and each instance's transforms in render space.

use glam::{DAffine3, DVec3};

use super::Meshes;
use crate::bvh::{self, Aabb, Node, Tree};
use crate::error::{Error, Result};
use crate::layout::{self, NONE, Placement};
use crate::math::{Bounds, Space};
use crate::scene::{Geometry, Scene};

/// Infinite shapes are tested as the items of one node, which has room for 24.
const MAX_INFINITE_SHAPES: usize = 24;

pub(crate) struct TopLevel {
    /// Render space.
    pub space: Space,
    pub diameter: f32,
    /// To be stored right after the meshes' nodes.
    pub nodes: Vec<Node>,
    pub root: u32,
    pub loose_placements: u32,
    /// Loose ones first, then in the tree's order. Their flags are not set.
    pub placements: Vec<Placement>,
    /// By id. Their `first_part` is not set.
    pub instances: Vec<layout::Instance>,
    /// By id: from stored vertices or a shape's own space to render space. None if invisible.
    pub transforms: Vec<Option<DAffine3>>,
    pub stack_size: u32,
    hierarchy: Hierarchy,
}

/// The tree, kept so that a move need only refit it.
#[derive(Default)]
struct Hierarchy {
    tree: Tree,
    /// The nodes that a ray could expect to visit when it was built.
    first_cost: f32,
}

impl Hierarchy {
    /// How much dearer a refitted tree may be.
    const DECAY: f32 = 1.1;

    fn over(mut self, boxes: &[Aabb]) -> Self {
        let fit = |Tree { nodes, order, .. }: &mut Tree| {
            bvh::refit(nodes, 0, |slot| boxes[order[slot as usize] as usize])
        };
        if self.tree.order.len() == boxes.len()
            && fit(&mut self.tree) <= Self::DECAY * self.first_cost
        {
            return self;
        }
        let mut tree = Tree::build((0..).zip(boxes.iter().copied()), 1);
        Self { first_cost: fit(&mut tree), tree }
    }
}

impl TopLevel {
    /// Takes over what it can from an earlier one.
    pub fn new(scene: &Scene, meshes: &Meshes, earlier: Option<Self>) -> Result<Self> {
        let hierarchy = earlier.map(|earlier| earlier.hierarchy).unwrap_or_default();
        let in_world: Vec<_> =
            scene.instances().map(|(_, instance)| scene.bounds_of(instance)).collect();
        let world = in_world.iter().flatten().copied().fold(Bounds::EMPTY, Bounds::union);
        let space = Space::fitting(world);
        let count = in_world.len();
        let (mut instances, mut transforms) =
            (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut bounded, mut boxes) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut loose, mut deepest_mesh) = (Vec::new(), 0);
        for (id, instance) in scene.instances() {
            let mesh = meshes.of(id, instance);
            let placing = match mesh {
                Some(mesh) if mesh.flattened => {
                    DAffine3::from_translation(instance.transform.translation)
                }
                _ => instance.transform,
            };
            let transform =
                space.entering() * placing * mesh.map_or(DAffine3::IDENTITY, |m| m.unpacking());
            let record = instance_record(&transform, instance.geometry);
            let visible =
                record.inverse_determinant.is_normal() && mesh.is_none_or(|m| m.root != NONE);
            instances.push(record);
            transforms.push(visible.then_some(transform));
            if !visible {
                continue;
            }
            deepest_mesh = deepest_mesh.max(mesh.map_or(0, |mesh| mesh.depth));
            let rows = transform.matrix3.inverse().transpose().as_mat3();
            let placement = Placement {
                row_x: rows.x_axis,
                row_y: rows.y_axis,
                row_z: rows.z_axis,
                position: record.position,
                root: mesh.map_or(NONE, |mesh| mesh.root),
                instance: id.0,
                shape: record.shape,
                flags: 0,
            };
            match in_world[id.index()] {
                Some(bounds) => {
                    bounded.push(placement);
                    boxes.push(padded(bounds, &space, &transform));
                }
                None => loose.push(placement),
            }
        }

        if loose.len() > MAX_INFINITE_SHAPES {
            return Err(Error::Limit(format!(
                "the scene has {} infinite planes, and at most {MAX_INFINITE_SHAPES} are supported",
                loose.len()
            )));
        }
        // A tree over one instance would only add a step to every ray.
        if bounded.len() == 1 && loose.len() < MAX_INFINITE_SHAPES {
            loose.append(&mut bounded);
            boxes.clear();
        }
        let hierarchy = hierarchy.over(&boxes);
        let tree = &hierarchy.tree;
        let first_node = meshes.nodes.len() as u32;
        let in_tree = tree.order.iter().map(|&index| bounded[index as usize]);
        Ok(Self {
            space,
            diameter: (world.size().length() * space.scale) as f32,
            nodes: tree.rebased(first_node, loose.len() as u32).collect(),
            root: if tree.nodes.is_empty() { NONE } else { first_node },
            loose_placements: (1 << loose.len()) - 1,
            placements: loose.into_iter().chain(in_tree).collect(),
            instances,
            transforms,
            // Each level holds back one entry, and entering an instance one more. Rounding up
            // saves recompiling after most edits.
            stack_size: (tree.depth + deepest_mesh + 2).next_multiple_of(4),
            hierarchy,
        })
    }
}

fn instance_record(transform: &DAffine3, geometry: Geometry) -> layout::Instance {
    let (shape, size) = match geometry {
        Geometry::Mesh(_) => Default::default(),
        Geometry::Shape(shape, _) => shape.encoded(),
    };
    let axes = transform.matrix3.as_mat3();
    layout::Instance {
        x_axis: axes.x_axis,
        y_axis: axes.y_axis,
        z_axis: axes.z_axis,
        position: transform.translation.as_vec3(),
        inverse_determinant: transform.matrix3.determinant().recip() as f32,
        shape,
        size,
        ..Default::default()
    }
}

/// The box in render space, grown by what rounding the transform to f32 can move the instance.
fn padded(world: Bounds, space: &Space, transform: &DAffine3) -> Aabb {
    let (min, max) = (space.point(world.min), space.point(world.max));
    let reach = min.abs().max(max.abs()).max(transform.translation.abs()).max_element();
    let pad = DVec3::splat(4.0 * f64::from(f32::EPSILON) * reach);
    Aabb { min: (min - pad).as_vec3a(), max: (max + pad).as_vec3a() }
}
