//! A parallel, top-down binary builder with the binned surface area heuristic (Wald 2007).
//!
//! `obvhs` has a bottom-up builder, but its time is quadratic and its depth unbounded when many
//! boxes are alike, as in regular or duplicated geometry.

use glam::Vec3A;
use obvhs::aabb::Aabb;
use obvhs::bvh2::Bvh2;
use obvhs::bvh2::node::Bvh2Node;

const BINS: usize = 16;
/// From this depth on, ranges are halved, which bounds the depth whatever the input.
pub(super) const HALVE_FROM_DEPTH: u32 = 40;
const PARALLEL_FROM_ITEMS: usize = 2048;

#[derive(Clone, Copy)]
pub(super) struct Item {
    bounds: Aabb,
    index: u32,
}

impl Item {
    pub fn new((index, bounds): (u32, Aabb)) -> Self {
        Self { bounds, index }
    }

    fn centre(&self) -> Vec3A {
        self.bounds.center()
    }
}

/// Splits the items as a tree would, until no branch has more than `most`. Each comes with its depth.
pub(super) fn branches(items: &mut [Item], most: usize, depth: u32) -> Vec<(&mut [Item], u32)> {
    if items.len() <= most {
        return vec![(items, depth)];
    }
    let split = split(items, depth);
    let (left, right) = items.split_at_mut(split);
    let (mut left, right) =
        rayon::join(|| branches(left, most, depth + 1), || branches(right, most, depth + 1));
    left.extend(right);
    left
}

/// A tree with one item in each leaf. There must be some.
pub(super) fn build(items: &mut [Item], depth: u32) -> Bvh2 {
    let mut nodes = vec![Bvh2Node::default(); 2 * items.len() - 1];
    nodes[0] = subtree(items, 0, &mut nodes[1..], 1, depth);
    let primitive_indices = items.iter().map(|item| item.index).collect();
    Bvh2 { nodes, primitive_indices, ..Bvh2::default() }
}

/// Moves the left side to the front, and returns its length.
fn split(items: &mut [Item], depth: u32) -> usize {
    let worth_weighing = items.len() > 2 && depth < HALVE_FROM_DEPTH;
    worth_weighing.then(|| partition(items)).flatten().unwrap_or(items.len() / 2)
}

/// Returns the root over `items`, and fills `below` with its 2n - 2 descendants.
fn subtree(
    items: &mut [Item],
    first_item: u32,
    below: &mut [Bvh2Node],
    first_node: u32,
    depth: u32,
) -> Bvh2Node {
    if let [item] = items {
        return Bvh2Node::new(item.bounds, 1, first_item);
    }
    let (count, split) = (items.len(), split(items, depth));
    let (left_items, right_items) = items.split_at_mut(split);
    let (children, rest) = below.split_at_mut(2);
    let (left_nodes, right_nodes) = rest.split_at_mut(2 * split - 2);
    let (right_item, right_node) = (first_item + split as u32, first_node + 2 * split as u32);
    let mut left = || subtree(left_items, first_item, left_nodes, first_node + 2, depth + 1);
    let mut right = || subtree(right_items, right_item, right_nodes, right_node, depth + 1);
    (children[0], children[1]) =
        if count >= PARALLEL_FROM_ITEMS { rayon::join(left, right) } else { (left(), right()) };
    Bvh2Node::new(children[0].aabb().union(children[1].aabb()), 0, first_node)
}

#[derive(Clone, Copy)]
struct Bin {
    bounds: Aabb,
    count: u32,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Aabb { min: Vec3A::MAX, max: Vec3A::MIN }, count: 0 };

    fn absorb(&mut self, other: &Self) {
        *self = Self { bounds: self.bounds.union(&other.bounds), count: self.count + other.count };
    }

    fn cost(&self) -> f32 {
        self.bounds.half_area() * self.count as f32
    }
}

/// Moves the left side of the cheapest split to the front and returns its length. None if all
/// centres coincide.
fn partition(items: &mut [Item]) -> Option<usize> {
    let (low, high) = items.iter().fold((Vec3A::MAX, Vec3A::MIN), |(low, high), item| {
        (low.min(item.centre()), high.max(item.centre()))
    });
    let used = items.len().min(BINS);
    let scale = used as f32 * 0.9999 / (high - low).max(Vec3A::splat(1e-30));
    let bin_of = |item: &Item| ((item.centre() - low) * scale).as_uvec3();

    let mut bins = [[Bin::EMPTY; BINS]; 3];
    for item in items.iter() {
        let (index, single) = (bin_of(item), Bin { bounds: item.bounds, count: 1 });
        for (axis, bins) in bins.iter_mut().enumerate() {
            bins[index[axis] as usize % BINS].absorb(&single);
        }
    }

    let (mut least_cost, mut best) = (f32::INFINITY, None);
    for (axis, bins) in bins.iter().enumerate() {
        let (mut right, mut right_costs) = (Bin::EMPTY, [0.0; BINS]);
        for boundary in (1..used).rev() {
            right.absorb(&bins[boundary]);
            right_costs[boundary] = right.cost();
        }
        let mut left = Bin::EMPTY;
        for boundary in 1..used {
            left.absorb(&bins[boundary - 1]);
            let cost = left.cost() + right_costs[boundary];
            if cost < least_cost && left.count > 0 && (left.count as usize) < items.len() {
                (least_cost, best) = (cost, Some((axis, boundary as u32)));
            }
        }
    }

    let (axis, boundary) = best?;
    let mut split = 0;
    for index in 0..items.len() {
        let goes_left = bin_of(&items[index])[axis] < boundary;
        items.swap(index, split);
        split += usize::from(goes_left);
    }
    Some(split)
}
