//! Builds compressed 8-wide BVHs (Ylitie, Karras and Laine 2017).
//!
//! A binary tree is split by the surface area heuristic, and `obvhs` collapses it to wide nodes.

mod binned;
mod refit;

pub(crate) use obvhs::aabb::Aabb;
use obvhs::cwbvh::bvh2_to_cwbvh::bvh2_to_cwbvh;
use obvhs::cwbvh::node::CwBvhNode;
use rayon::prelude::*;

use binned::Item;
pub(crate) use refit::refit;

/// Collapsing takes 350 bytes an item, so a large tree is made a branch at a time.
const BRANCH_ITEMS: usize = 1 << 16;
/// In a child's `child_meta`, with its slot added.
const INNER_CHILD: u8 = 0b0011_1000;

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
        Self::build_in_branches(items, leaf_size, BRANCH_ITEMS)
    }

    fn build_in_branches(
        items: impl Iterator<Item = (u32, Aabb)>,
        leaf_size: u32,
        most: usize,
    ) -> Self {
        let mut items: Vec<_> = items.map(Item::new).collect();
        if items.is_empty() {
            return Self::default();
        }
        let branches = binned::branches(&mut items, most, 0).into_par_iter();
        let mut branches: Vec<_> =
            branches.map(|(items, depth)| Self::collapsed(items, depth, leaf_size)).collect();
        drop(items);
        let mut tree = match branches.len() {
            1 => branches.remove(0).0,
            _ => Self::joined(&branches),
        };
        tree.depth = depth_below(&tree.nodes, 0);
        tree
    }

    /// The tree, whose depth is not set, and its box.
    fn collapsed(items: &mut [Item], depth: u32, leaf_size: u32) -> (Self, Aabb) {
        let binary = binned::build(items, depth);
        let mut wide = bvh2_to_cwbvh(&binary, leaf_size, true, false);
        wide.nodes.shrink_to_fit();
        (
            Self { nodes: wide.nodes, order: wide.primitive_indices, depth: 0 },
            *binary.nodes[0].aabb(),
        )
    }

    /// Builds a trunk over the branches, and puts the root of one in place of each of its leaves.
    fn joined(branches: &[(Self, Aabb)]) -> Self {
        let mut boxes: Vec<_> = (0..).zip(branches.iter().map(|b| b.1)).map(Item::new).collect();
        let trunk = Self::collapsed(&mut boxes, 0, 1).0;
        let mut tree = Self { nodes: vec![Node::default()], ..Self::default() };
        let mut waiting = vec![(0, trunk.nodes[0])];
        while let Some((place, node)) = waiting.pop() {
            let slots: Vec<_> = (0..8).filter(|&slot| !node.is_child_empty(slot)).collect();
            let first_child = tree.nodes.len();
            tree.nodes.resize(first_child + slots.len(), Node::default());
            tree.nodes[place] = Node { child_base_idx: first_child as u32, ..node };
            for (child, slot) in (first_child..).zip(slots) {
                tree.nodes[place].imask |= 1 << slot;
                tree.nodes[place].child_meta[slot] = INNER_CHILD + slot as u8;
                if !node.is_leaf(slot) {
                    waiting.push((child, trunk.nodes[node.child_node_index(slot) as usize]));
                    continue;
                }
                let branch =
                    &branches[trunk.order[node.child_primitives(slot).0 as usize] as usize].0;
                let mut nodes =
                    branch.rebased(tree.nodes.len() as u32 - 1, tree.order.len() as u32);
                tree.nodes[child] = nodes.next().unwrap_or_default();
                tree.nodes.extend(nodes);
                tree.order.extend(&branch.order);
            }
        }
        tree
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

    /// Checks that each child's box holds what is below it, and lists the items that it reaches.
    fn reached(tree: &Tree, index: u32, boxes: &[Aabb]) -> Vec<u32> {
        let node = tree.nodes[index as usize];
        let below = |slot: usize| {
            let (first, count) = node.child_primitives(slot);
            let items = match node.is_leaf(slot) {
                true => tree.order[first as usize..][..count as usize].to_vec(),
                false => reached(tree, node.child_node_index(slot), boxes),
            };
            let Aabb { min, max } = node.child_aabb(slot);
            for item in items.iter().map(|&item| boxes[item as usize]) {
                assert!((min - 1e-6).cmple(item.min).all() && (max + 1e-6).cmpge(item.max).all());
            }
            items
        };
        (0..8).filter(|&slot| !node.is_child_empty(slot)).flat_map(below).collect()
    }

    #[test]
    fn joined_and_refitted_trees_hold_every_item() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut small_box = |_| {
            let corner = Vec3A::new(random.f32(), random.f32(), random.f32());
            Aabb::new(corner, corner + 0.01)
        };
        for most in [1, 7, 300, 5000] {
            let [before, after] = [0, 1].map(|_| (0..3000).map(&mut small_box).collect::<Vec<_>>());
            let mut tree = Tree::build_in_branches((0..).zip(before.clone()), 3, most);
            let mut items = reached(&tree, 0, &before);
            refit(&mut tree.nodes, 0, |slot| after[tree.order[slot as usize] as usize]);
            assert_eq!(reached(&tree, 0, &after), items);
            items.sort_unstable();
            assert_eq!(items, (0..3000).collect::<Vec<_>>());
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
