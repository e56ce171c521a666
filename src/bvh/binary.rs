//! A binary tree with one item a leaf, in the compact form that the builders pass on.

use super::binned::{Item, split};

pub(super) const PARALLEL_FROM_ITEMS: usize = 2048;

#[derive(Default)]
pub(super) struct BinaryTree {
    /// The leaves, from left to right.
    pub items: Vec<Item>,
    /// For each inner node, in preorder, the number of items in its left branch.
    pub left_counts: Vec<u32>,
}

impl BinaryTree {
    /// Splits by objects alone. There must be some items, and `depth` is that of the root.
    pub fn over(mut items: Vec<Item>, depth: u32) -> Self {
        let mut left_counts = vec![0; items.len() - 1];
        split_all(&mut items, &mut left_counts, depth);
        Self { items, left_counts }
    }

    /// Adds a branch whose parent is already here.
    pub fn append(&mut self, mut branch: Self) {
        self.items.append(&mut branch.items);
        self.left_counts.append(&mut branch.left_counts);
    }
}

fn split_all(items: &mut [Item], left_counts: &mut [u32], depth: u32) {
    let Some((left_count, below)) = left_counts.split_first_mut() else { return };
    let (count, middle) = (items.len(), split(items, depth));
    *left_count = middle as u32;
    let (left_items, right_items) = items.split_at_mut(middle);
    let (left_below, right_below) = below.split_at_mut(middle - 1);
    both(
        count,
        || split_all(left_items, left_below, depth + 1),
        || split_all(right_items, right_below, depth + 1),
    );
}

/// Works on the two branches of a node with `count` items, in parallel if that pays.
pub(super) fn both<T: Send>(
    count: usize,
    left: impl FnOnce() -> T + Send,
    right: impl FnOnce() -> T + Send,
) -> (T, T) {
    if count >= PARALLEL_FROM_ITEMS { rayon::join(left, right) } else { (left(), right()) }
}
