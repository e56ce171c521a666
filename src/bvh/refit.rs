//! Fits a tree's boxes to items that have moved.

use super::node::Child;
use super::{Aabb, Node};

/// `nodes` are stored from `first_node`, and `box_of` takes an item's place in the leaves' order.
/// Returns the nodes that a ray through the root may expect to visit.
pub(crate) fn refit(nodes: &mut [Node], first_node: u32, box_of: impl Fn(u32) -> Aabb) -> f32 {
    let mut exact = vec![Aabb::EMPTY; nodes.len()];
    // Children come after their parents.
    for (index, node) in nodes.iter_mut().enumerate().rev() {
        let children: [_; 8] = std::array::from_fn(|slot| match node.child(slot)? {
            Child::Items(items) => items.map(&box_of).reduce(Aabb::union),
            Child::Node(child) => Some(exact[(child - first_node) as usize]),
        });
        exact[index] = children.into_iter().flatten().fold(Aabb::EMPTY, Aabb::union);
        node.set_boxes(exact[index], children);
    }
    exact.iter().map(|bounds| bounds.area() / exact[0].area()).sum()
}
