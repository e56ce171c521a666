//! Finds the cheapest wide tree within a binary one (Ylitie, Karras and Laine 2017).

use std::ops::Range;

use super::binary::{BinaryTree, both};
use super::binned::Item;
use super::{Aabb, Node, Tree};

/// Testing an item, where visiting a node costs 1. It is low, since a step of traversal does both.
const ITEM_COST: f32 = 0.2;

/// An inner node of the binary tree. Those of its left branch follow it, and then the right's.
#[derive(Clone, Copy)]
struct Fork {
    bounds: Aabb,
    left_items: u32,
    /// When it may fill i + 1 slots, how many of them go to the left. With 0 it is best kept whole.
    left_slots: [u8; 8],
    is_leaf: bool,
}

/// A branch's box, and its cost when it may fill one to seven slots of a wide node.
type Costs = (Aabb, [f32; 7]);

/// A branch of the binary tree. One with a single item has no fork.
#[derive(Clone, Default)]
struct Branch {
    fork: u32,
    items: Range<u32>,
}

pub(super) fn widen(BinaryTree { items, left_counts }: BinaryTree, leaf_size: u32) -> Tree {
    let fork =
        |left_items| Fork { bounds: Aabb::EMPTY, left_items, left_slots: [0; 8], is_leaf: false };
    let mut forks: Vec<_> = left_counts.into_iter().map(fork).collect();
    weigh(&items, &mut forks, leaf_size as usize);
    let tree =
        Tree { nodes: vec![Node::default()], order: Vec::with_capacity(items.len()), depth: 0 };
    let mut writer = Writer { items: &items, forks: &forks, tree };
    writer.write(0, Branch { fork: 0, items: 0..items.len() as u32 }, 1);
    writer.tree
}

/// Fills in the forks of a branch.
fn weigh(items: &[Item], forks: &mut [Fork], leaf_size: usize) -> Costs {
    let Some((fork, below)) = forks.split_first_mut() else {
        return (items[0].bounds(), [ITEM_COST * items[0].bounds().area(); 7]);
    };
    let (count, middle) = (items.len(), fork.left_items as usize);
    let (left_forks, right_forks) = below.split_at_mut(middle - 1);
    let (left, right) = both(
        count,
        || weigh(&items[..middle], left_forks, leaf_size),
        || weigh(&items[middle..], right_forks, leaf_size),
    );

    // Costs are not negative, so their bits sort as they do. The lowest three carry the choice.
    let mut shared = [u32::MAX; 8];
    for (on_left, left_cost) in (1..).zip(left.1) {
        for (best, right_cost) in shared[on_left..].iter_mut().zip(right.1) {
            *best = (*best).min((left_cost + right_cost).to_bits() & !7 | on_left as u32);
        }
    }
    let bounds = left.0.union(right.0);
    let as_node = f32::from_bits(shared[7]) + bounds.area();
    let as_leaf = ITEM_COST * count as f32 * bounds.area();
    let is_leaf = count <= leaf_size && as_leaf <= as_node;
    let whole = (if is_leaf { as_leaf } else { as_node }).to_bits() & !7;
    shared[..7].iter_mut().for_each(|best| *best = whole.min(*best));
    *fork = Fork { bounds, left_slots: shared.map(|best| best as u8 & 7), is_leaf, ..*fork };
    (bounds, std::array::from_fn(|slots| f32::from_bits(shared[slots])))
}

struct Writer<'a> {
    items: &'a [Item],
    forks: &'a [Fork],
    tree: Tree,
}

impl Writer<'_> {
    fn fork(&self, branch: &Branch) -> Option<&Fork> {
        (branch.items.len() > 1).then(|| &self.forks[branch.fork as usize])
    }

    fn bounds(&self, branch: &Branch) -> Aabb {
        self.fork(branch)
            .map_or_else(|| self.items[branch.items.start as usize].bounds(), |fork| fork.bounds)
    }

    /// Cuts the branch into at most `slots` children.
    fn cut(&self, branch: Branch, slots: u8, add: &mut impl FnMut(Branch)) {
        let Some(fork) =
            self.fork(&branch).filter(|fork| fork.left_slots[usize::from(slots) - 1] > 0)
        else {
            return add(branch);
        };
        let (middle, on_left) =
            (branch.items.start + fork.left_items, fork.left_slots[usize::from(slots) - 1]);
        self.cut(Branch { fork: branch.fork + 1, items: branch.items.start..middle }, on_left, add);
        self.cut(
            Branch { fork: branch.fork + fork.left_items, items: middle..branch.items.end },
            slots - on_left,
            add,
        );
    }

    fn write(&mut self, index: usize, branch: Branch, depth: u32) {
        let (whole, mut children, mut count) = (self.bounds(&branch), <[Branch; 8]>::default(), 0);
        self.cut(branch, 8, &mut |child| {
            children[count] = child;
            count += 1;
        });
        let boxes: [_; 8] =
            std::array::from_fn(
                |child| if child < count { self.bounds(&children[child]) } else { whole },
            );
        let in_slots = arranged(whole, &boxes[..count]);

        let mut node = Node::default();
        (node.first_child, node.first_item) =
            (self.tree.nodes.len() as u32, self.tree.order.len() as u32);
        node.set_boxes(whole, in_slots.map(|child| Some(boxes[child?])));
        let mut inner = [None; 8];
        for (slot, child) in in_slots.into_iter().enumerate() {
            let Some(branch) = child.map(|child| &children[child]) else { continue };
            if self.fork(branch).is_none_or(|fork| fork.is_leaf) {
                let first = self.tree.order.len() as u32;
                self.tree
                    .order
                    .extend(branch.items.clone().map(|item| self.items[item as usize].index()));
                node.set_leaf(slot, first..self.tree.order.len() as u32);
            } else {
                node.set_inner(slot);
                self.tree.nodes.push(Node::default());
                inner[slot] = child;
            }
        }
        (self.tree.nodes[index], self.tree.depth) = (node, self.tree.depth.max(depth));
        for (place, child) in (node.first_child as usize..).zip(inner.into_iter().flatten()) {
            self.write(place, children[child].clone(), depth + 1);
        }
    }
}

/// Puts each box in the slot of the corner that it is nearest to, the most outlying first. A slot's
/// bits are 4, 2 and 1 for the high side in x, y and z, so a ray's octant orders the slots.
fn arranged(whole: Aabb, boxes: &[Aabb]) -> [Option<usize>; 8] {
    // Each is the distance from the corner as bits, with the box and the slot in the lowest six.
    let mut keys = [[u32::MAX; 8]; 8];
    let reach = 2.0 * (whole.max - whole.min).element_sum();
    for (child, bounds) in boxes.iter().enumerate() {
        let [x, y, z] = (bounds.middle() - whole.middle()).to_array();
        keys[child] = std::array::from_fn(|slot| {
            let towards = |bit, offset: f32| if slot & bit == 0 { -offset } else { offset };
            (reach - towards(4, x) - towards(2, y) - towards(1, z)).to_bits() & !63
                | (child << 3 | slot) as u32
        });
    }
    let mut in_slots = [None; 8];
    for _ in boxes {
        let nearest =
            keys.as_flattened().iter().fold(u32::MAX, |least, &key| least.min(key)) as usize;
        let (child, slot) = (nearest >> 3 & 7, nearest & 7);
        (in_slots[slot], keys[child]) = (Some(child), [u32::MAX; 8]);
        keys.iter_mut().for_each(|row| row[slot] = u32::MAX);
    }
    in_slots
}
