//! Fits a tree's boxes to items that have moved.

use glam::Vec3A;

use super::{Aabb, Node};

/// `nodes` are stored from `first_node`, and `box_of` takes an item's place in the leaves' order.
pub(crate) fn refit(nodes: &mut [Node], first_node: u32, box_of: impl Fn(u32) -> Aabb) {
    let mut exact = vec![Aabb::empty(); nodes.len()];
    // Children come after their parents.
    for (index, node) in nodes.iter_mut().enumerate().rev() {
        let child = |slot: usize| match node.is_leaf(slot) {
            true => {
                let (first, count) = node.child_primitives(slot);
                (first..first + count).map(&box_of).reduce(|a, b| a.union(&b))
            }
            false => Some(exact[(node.child_node_index(slot) - first_node) as usize]),
        };
        let children: [_; 8] = std::array::from_fn(child);
        exact[index] = children.iter().flatten().fold(Aabb::empty(), |all, one| all.union(one));
        quantise(node, exact[index], children);
    }
}

fn quantise(node: &mut Node, whole: Aabb, children: [Option<Aabb>; 8]) {
    let least_cell = (whole.max - whole.min).max(Vec3A::splat(1e-20)) / 255.0;
    let exponents = least_cell.to_array().map(|cell| cell.to_bits().div_ceil(1 << 23));
    let cell = Vec3A::from(exponents.map(|exponent| f32::from_bits(exponent << 23)));
    (node.p, node.e) = (whole.min.into(), exponents.map(|exponent| exponent as u8));
    for (slot, child) in children.iter().enumerate() {
        let Some(Aabb { min, max }) = child else { continue };
        let bytes = |cells: Vec3A| cells.to_array().map(|count| count as u8);
        [node.child_min_x[slot], node.child_min_y[slot], node.child_min_z[slot]] =
            bytes(((min - whole.min) / cell).floor());
        [node.child_max_x[slot], node.child_max_y[slot], node.child_max_z[slot]] =
            bytes(((max - whole.min) / cell).ceil());
    }
}
