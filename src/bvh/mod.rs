//! Builds compressed 8-wide BVHs (Ylitie, Karras and Laine 2017).
//!
//! A binary tree is split by the surface area heuristic, and `obvhs` collapses it to wide nodes.

mod binned;

pub(crate) use obvhs::aabb::Aabb;
use obvhs::cwbvh::bvh2_to_cwbvh::bvh2_to_cwbvh;
use obvhs::cwbvh::node::CwBvhNode;

/// An 80-byte node, as `wgsl/scene/node.wgsl` reads it.
pub(crate) type Node = CwBvhNode;

#[derive(Default)]
pub(crate) struct Tree {
    /// The root comes first; no nodes means no items.
    pub nodes: Vec<Node>,
    /// The items in the order in which leaves refer to them.
    pub order: Vec<u32>,
    /// The most nodes on a path from the root, which bounds the traversal stack.
    pub depth: u32,
}

impl Tree {
    /// Builds over `(item, box)` pairs, with up to `leaf_size` (1 to 3) items a leaf.
    pub fn build(items: impl Iterator<Item = (u32, Aabb)>, leaf_size: u32) -> Self {
        let Some(binary) = binned::build(items) else { return Self::default() };
        let wide = bvh2_to_cwbvh(&binary, leaf_size, true, false);
        let depth = depth_below(&wide.nodes, 0);
        Self { nodes: wide.nodes, order: wide.primitive_indices, depth }
    }

    /// The nodes as they must read when stored from `first_node`, with items from `first_item`.
    pub fn rebased(&self, first_node: u32, first_item: u32) -> impl Iterator<Item = Node> {
        self.nodes.iter().map(move |node| Node {
            child_base_idx: node.child_base_idx + first_node,
            primitive_base_idx: node.primitive_base_idx + first_item,
            ..*node
        })
    }
}

fn depth_below(nodes: &[Node], index: u32) -> u32 {
    let node = &nodes[index as usize];
    let children = (0..node.imask.count_ones()).map(|child| node.child_base_idx + child);
    1 + children.map(|child| depth_below(nodes, child)).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use glam::Vec3A;

    use super::*;

    fn build(boxes: impl Iterator<Item = Aabb>) -> Tree {
        Tree::build((0..).zip(boxes), 3)
    }

    #[test]
    fn every_item_lands_in_one_leaf() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in [0, 1, 2, 3, 4, 25, 9000] {
            let mut point = || Vec3A::new(random.f32(), random.f32(), random.f32());
            let mut tree = build((0..count).map(|_| Aabb::from_points(&[point(), point()])));
            tree.order.sort_unstable();
            assert_eq!(tree.order, (0..count).collect::<Vec<_>>());
        }
    }

    #[test]
    fn degenerate_input_gives_a_shallow_tree() {
        let unit = Aabb::new(Vec3A::ZERO, Vec3A::ONE);
        let copies = build(std::iter::repeat_n(unit, 50_000));
        assert!(copies.depth <= 8, "{}", copies.depth);
        let shrinking = |i| Aabb::new(Vec3A::ZERO, Vec3A::splat(0.98f32.powi(i)));
        let nested = build((0..4000).map(shrinking));
        assert!(nested.depth <= binned::HALVE_FROM_DEPTH + 12, "{}", nested.depth);
    }
}
