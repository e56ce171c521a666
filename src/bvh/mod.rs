//! Builds compressed 8-wide BVHs (Ylitie, Karras and Laine 2017).

mod binary;
mod binned;
mod collapse;
mod node;
mod refit;
mod reinsertion;
mod spatial;

use binary::BinaryTree;
use binned::Item;
pub(crate) use node::{Aabb, Node};
pub(crate) use refit::refit;
pub(crate) use spatial::Divisible;

#[derive(Default)]
pub(crate) struct Tree {
    /// The root comes first; no nodes means no items.
    pub nodes: Vec<Node>,
    /// The items in the order in which leaves refer to them. One that was cut comes more than once.
    pub order: Vec<u32>,
    /// The most nodes on a path from the root, which bounds the traversal stack.
    pub depth: u32,
}

impl Tree {
    /// Builds over `(item, box)` pairs, with up to `leaf_size` (1 to 3) items a leaf.
    pub fn build(items: impl Iterator<Item = (u32, Aabb)>, leaf_size: u32) -> Self {
        let items: Vec<_> = items.map(Item::new).collect();
        if items.is_empty() {
            return Self::default();
        }
        collapse::widen(BinaryTree::over(items, 0), leaf_size)
    }

    /// As [`Tree::build`], with spatial splits and reinsertion. It takes two or three times as long,
    /// and a ray then visits a quarter fewer nodes. Only items that have a triangle are cut.
    pub fn refined(
        items: impl Iterator<Item = (u32, Aabb)>,
        leaf_size: u32,
        triangle_of: impl Fn(u32) -> Option<Divisible> + Sync,
    ) -> Self {
        let items: Vec<_> = items.map(Item::new).collect();
        if items.is_empty() {
            return Self::default();
        }
        collapse::widen(reinsertion::improve(spatial::build(items, triangle_of)), leaf_size)
    }

    /// The nodes as they must read when stored from `first_node`, with items from `first_item`.
    pub fn rebased(&self, first_node: u32, first_item: u32) -> impl Iterator<Item = Node> {
        self.nodes.iter().copied().map(move |mut node| {
            node.first_child += first_node;
            node.first_item += first_item;
            node
        })
    }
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
            let mut tree = build((0..count).map(|_| Aabb::around([point(), point()])));
            tree.order.sort_unstable();
            assert_eq!(tree.order, (0..count).collect::<Vec<_>>());
        }
    }

    /// Checks that each child's box holds what is below it, and lists the items that it reaches.
    fn reached(tree: &Tree, index: u32, boxes: &[Aabb]) -> Vec<u32> {
        let node = tree.nodes[index as usize];
        let below = |slot: usize| {
            let items = match node.child(slot) {
                Some(node::Child::Items(slots)) => {
                    slots.map(|slot| tree.order[slot as usize]).collect()
                }
                Some(node::Child::Node(child)) => reached(tree, child, boxes),
                None => Vec::new(),
            };
            let Aabb { min, max } = node.child_box(slot);
            for item in items.iter().map(|&item| boxes[item as usize]) {
                assert!((min - 1e-6).cmple(item.min).all() && (max + 1e-6).cmpge(item.max).all());
            }
            items
        };
        (0..8).flat_map(below).collect()
    }

    #[test]
    fn built_and_refitted_trees_hold_every_item() {
        let mut random = fastrand::Rng::with_seed(2);
        let mut small_box = |_| {
            let corner = Vec3A::new(random.f32(), random.f32(), random.f32());
            Aabb::around([corner, corner + 0.01])
        };
        for leaf_size in 1..=3 {
            let [before, after] = [0, 1].map(|_| (0..3000).map(&mut small_box).collect::<Vec<_>>());
            let mut tree = Tree::build((0..).zip(before.clone()), leaf_size);
            let mut items = reached(&tree, 0, &before);
            refit(&mut tree.nodes, 0, |slot| after[tree.order[slot as usize] as usize]);
            assert_eq!(reached(&tree, 0, &after), items);
            items.sort_unstable();
            assert_eq!(items, (0..3000).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_refined_tree_keeps_every_item_within_bounds_of_size_and_depth() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut point = || Vec3A::new(random.f32(), random.f32(), random.f32());
        let slanted = [Vec3A::X, Vec3A::Y, Vec3A::Z];
        let crossing: Vec<_> = (0..3000).map(|_| [point(), point(), point()]).collect();
        let nested = (0..3000).map(|i| slanted.map(|corner| corner * 0.98f32.powi(i))).collect();
        for triangles in [crossing, nested, vec![slanted; 3000], vec![slanted]] {
            let boxes = (0..).zip(triangles.iter().copied().map(Aabb::around));
            let mut tree = Tree::refined(boxes, 3, |item| {
                Some(Divisible { corners: triangles[item as usize], margin: 1e-6 })
            });
            assert!(2 * tree.order.len() <= 3 * triangles.len(), "{}", tree.order.len());
            assert!(tree.depth <= binned::HALVE_FROM_DEPTH + 16, "{}", tree.depth);
            tree.order.sort_unstable();
            tree.order.dedup();
            assert_eq!(tree.order, (0..triangles.len() as u32).collect::<Vec<_>>());
        }
    }

    #[test]
    fn degenerate_input_gives_a_shallow_tree() {
        let unit = Aabb::around([Vec3A::ZERO, Vec3A::ONE]);
        let copies = build(std::iter::repeat_n(unit, 50_000));
        assert!(copies.depth <= 8, "{}", copies.depth);
        let shrinking = |i| Aabb::around([Vec3A::ZERO, Vec3A::splat(0.98f32.powi(i))]);
        let nested = build((0..4000).map(shrinking));
        assert!(nested.depth <= binned::HALVE_FROM_DEPTH + 12, "{}", nested.depth);
    }
}
