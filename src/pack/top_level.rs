//! The BVH over instances, and each instance's transforms in render space.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{DAffine3, DVec3};

use super::mesh::PackedMesh;
use super::{Meshes, motion};
use crate::bvh::{self, Aabb, Node, Tree};
use crate::error::{Error, Result};
use crate::layout::{self, InstanceMotion, NONE, Row, TlasInstance};
use crate::math::{Bounds, Space};
use crate::scene::{Geometry, Instance, InstanceId, Scene};

/// Every ray tests every infinite shape.
const MAX_INFINITE_SHAPES: usize = 24;
/// Up to this many bounded shapes are also tested by every ray, which is quicker than a tree.
const MAX_LOOSE_SHAPES: usize = 4;

pub(crate) struct TopLevel {
    /// Render space.
    pub space: Space,
    pub diameter: f32,
    /// To be stored right after the meshes' nodes.
    pub nodes: Vec<Node>,
    pub root: u32,
    /// How many copies of the tree the nodes are. There are several only if instances move.
    pub slices: u32,
    /// The rows that each instance's `motion` counts.
    pub motions: Vec<Row>,
    /// The TLAS instances of the shapes that are in no tree.
    pub loose_shapes: Range<u32>,
    /// If there is only one mesh, its TLAS instance, which is then in no tree. Otherwise NONE.
    pub only_mesh: u32,
    /// The merged tree's members, those in no tree, and then the rest in this tree's order. Their
    /// flags are not set.
    pub tlas_instances: Vec<TlasInstance>,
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
    /// The tree is built again once refitting has raised its cost by this factor.
    const MAX_COST_GROWTH: f32 = 1.1;

    fn over(mut self, boxes: &[Aabb]) -> Self {
        let fit = |Tree { nodes, order, .. }: &mut Tree| {
            bvh::refit(nodes, 0, |slot| boxes[order[slot as usize] as usize])
        };
        if self.tree.order.len() == boxes.len()
            && fit(&mut self.tree) <= Self::MAX_COST_GROWTH * self.first_cost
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
        let count = scene.instance_numbers();
        let mut in_world = vec![None; count];
        for (id, instance) in scene.visible_instances() {
            in_world[id.index()] = scene.swept_bounds_of(instance);
        }
        let world = Bounds::union_of(in_world.iter().flatten().copied());
        let space = Space::fitting(world);
        let (mut instances, mut transforms) =
            (vec![layout::Instance::default(); count], vec![None; count]);
        let (mut bounded, mut boxes) = (Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut tlas_instances, mut loose) = (Vec::new(), Vec::new());
        let mut motions = bytemuck::cast_slice(&[InstanceMotion::default()]).to_vec();
        // By their places in `boxes`, the boxes through time of the instances that move.
        let mut moving = BTreeMap::new();
        let mut deepest_mesh = meshes.merged.as_ref().map_or(0, |merged| merged.depth());
        for (id, instance) in scene.visible_instances() {
            let mesh = meshes.of(id, instance);
            let placing = match mesh {
                Some(mesh) if mesh.is_flattened() => {
                    DAffine3::from_translation(instance.transform.translation)
                }
                _ => instance.transform,
            };
            let transform =
                space.entering() * placing * mesh.map_or(DAffine3::IDENTITY, |m| m.unpacking());
            let mut record = instance_record(&transform, instance.geometry);
            let mut keys = Vec::new();
            if scene.moves(instance) && !mesh.is_some_and(|mesh| mesh.is_flattened()) {
                keys = keys_in(&space, instance);
                record.motion = motions.len() as u32;
                add_motion(&mut motions, &keys, mesh);
            }
            let is_merged = mesh.is_some_and(|mesh| mesh.is_merged);
            let has_hits = record.inverse_determinant.is_normal();
            let visible = is_merged || (has_hits && mesh.is_none_or(|mesh| mesh.root() != NONE));
            instances[id.index()] = record;
            transforms[id.index()] = visible.then_some(transform);
            if !visible {
                continue;
            }
            deepest_mesh = deepest_mesh.max(mesh.map_or(0, |mesh| mesh.depth()));
            let rows = transform.matrix3.inverse().transpose().as_mat3();
            let tlas_instance = TlasInstance {
                row_x: rows.x_axis,
                row_y: rows.y_axis,
                row_z: rows.z_axis,
                position: record.position,
                root: mesh.map_or(NONE, |mesh| mesh.root()),
                instance: id.0,
                shape: record.shape,
                flags: 0,
            };
            match in_world[id.index()] {
                _ if is_merged => tlas_instances.push(tlas_instance),
                Some(_) if !keys.is_empty() => {
                    let through_time = boxes_at(&keys, scene, instance, mesh);
                    bounded.push(tlas_instance);
                    boxes.push(through_time[keys.len() / 2]);
                    moving.insert(boxes.len() as u32 - 1, through_time);
                }
                Some(bounds) => {
                    bounded.push(tlas_instance);
                    boxes.push(padded(
                        Bounds { min: space.point(bounds.min), max: space.point(bounds.max) },
                        &transform,
                    ));
                }
                None => loose.push(tlas_instance),
            }
        }

        if loose.len() > MAX_INFINITE_SHAPES {
            return Err(Error::Limit(format!(
                "the scene has {} infinite planes, and at most {MAX_INFINITE_SHAPES} are supported",
                loose.len()
            )));
        }
        // With no tree here, traversal needs no second level.
        let mesh_count = bounded.iter().filter(|tlas_instance| tlas_instance.shape == 0).count();
        let is_flat = mesh_count + usize::from(meshes.merged.is_some()) <= 1
            && bounded.len() - mesh_count <= MAX_LOOSE_SHAPES;
        if is_flat {
            bounded.sort_by_key(|tlas_instance| tlas_instance.shape == 0);
            loose.append(&mut bounded);
            boxes.clear();
            moving.clear();
        }
        let (first_loose, has_only_mesh) =
            (tlas_instances.len() as u32, is_flat && mesh_count == 1);
        tlas_instances.append(&mut loose);
        let loose_shapes = first_loose..tlas_instances.len() as u32 - u32::from(has_only_mesh);
        let hierarchy = hierarchy.over(&boxes);
        let tree = &hierarchy.tree;
        let first_node = meshes.end.nodes as u32;
        let in_tree = tree.order.iter().map(|&index| bounded[index as usize]);
        let keys_of = |item: u32| {
            moving.get(&item).map_or(std::slice::from_ref(&boxes[item as usize]), Vec::as_slice)
        };
        let sliced = (!moving.is_empty()).then(|| {
            let slices = motion::slice_count(
                tree.nodes.len(),
                moving
                    .values()
                    .step_by(moving.len() / motion::SAMPLED_ITEMS + 1)
                    .map(Vec::as_slice),
            );
            (motion::sliced(&tree.nodes, slices, |slot| keys_of(tree.order[slot as usize])), slices)
        });
        let (stored, slices) = sliced.as_ref().map_or((tree, 1), |(tree, slices)| (tree, *slices));
        Ok(Self {
            space,
            slices,
            motions,
            diameter: (world.size().length() * space.scale) as f32,
            nodes: stored.rebased(first_node, tlas_instances.len() as u32).collect(),
            root: if tree.nodes.is_empty() { NONE } else { first_node },
            only_mesh: if has_only_mesh { loose_shapes.end } else { NONE },
            loose_shapes,
            tlas_instances: tlas_instances.into_iter().chain(in_tree).collect(),
            instances,
            transforms,
            // Each level holds back one entry, and entering an instance one more. Rounding up
            // saves recompiling after most edits.
            stack_size: (tree.depth + deepest_mesh + 2 * u32::from(!is_flat))
                .max(1)
                .next_multiple_of(4),
            hierarchy,
        })
    }

    /// `INSTANCE_MOVES` and `INSTANCE_DEFORMS`, where they hold.
    pub(super) fn motion_flags(&self, id: InstanceId) -> u32 {
        let rows = &self.motions[self.instances[id.index()].motion as usize..];
        let motion: InstanceMotion = bytemuck::cast([rows[0], rows[1]]);
        (u32::from(motion.transform_steps > 0) * layout::INSTANCE_MOVES)
            | (u32::from(motion.shape_steps > 0) * layout::INSTANCE_DEFORMS)
    }
}

/// From an instance's own space to render space, at even steps through the shutter's time.
fn keys_in(space: &Space, instance: &Instance) -> Vec<DAffine3> {
    let mut keys: Vec<_> =
        instance.motion_keys().into_iter().map(|key| space.entering() * key).collect();
    motion::keep_invertible(&mut keys);
    keys
}

fn add_motion(rows: &mut Vec<Row>, keys: &[DAffine3], mesh: Option<&PackedMesh>) {
    let shapes = mesh.map(PackedMesh::motion).unwrap_or_default();
    let record = InstanceMotion { transform_steps: keys.len() as u32 - 1, ..shapes };
    rows.extend_from_slice(bytemuck::cast_slice(&[record]));
    let stored =
        keys.iter().map(|key| *key * mesh.map_or(DAffine3::IDENTITY, PackedMesh::unpacking));
    rows.extend(stored.flat_map(|key| motion::transform_rows(key.matrix3, key.translation)));
}

/// The box of a bounded instance at each of its keys.
fn boxes_at(
    keys: &[DAffine3],
    scene: &Scene,
    instance: &Instance,
    mesh: Option<&PackedMesh>,
) -> Vec<Aabb> {
    let unplaced = Instance::new(instance.geometry, DAffine3::IDENTITY);
    let own = scene.swept_bounds_of(&unplaced).unwrap_or(Bounds::EMPTY);
    let unpacking = mesh.map_or(DAffine3::IDENTITY, PackedMesh::unpacking);
    keys.iter().map(|key| padded(own.transformed(key), &(*key * unpacking))).collect()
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

/// A box in render space, grown by what rounding the transform to f32 can move the instance.
fn padded(Bounds { min, max }: Bounds, transform: &DAffine3) -> Aabb {
    let reach = min.abs().max(max.abs()).max(transform.translation.abs()).max_element();
    let pad = DVec3::splat(4.0 * f64::from(f32::EPSILON) * reach);
    Aabb { min: (min - pad).as_vec3a(), max: (max + pad).as_vec3a() }
}
