//! Runs of the node, triangle and attribute tables.

use std::iter::Sum;
use std::ops::Add;

use crate::bvh::Node;
use crate::layout::Triangle;

/// A length or a position in each of the three tables.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Extent {
    pub nodes: usize,
    pub triangles: usize,
    pub words: usize,
}

impl Extent {
    pub(super) fn max(self, other: Self) -> Self {
        self.combined(other, usize::max)
    }

    /// For each table.
    pub fn bytes(self) -> [u64; 3] {
        let Self { nodes, triangles, words } = self;
        [(nodes, size_of::<Node>()), (triangles, size_of::<Triangle>()), (words, size_of::<u32>())]
            .map(|(count, size)| count as u64 * size as u64)
    }

    fn combined(self, other: Self, combine: fn(usize, usize) -> usize) -> Self {
        Self {
            nodes: combine(self.nodes, other.nodes),
            triangles: combine(self.triangles, other.triangles),
            words: combine(self.words, other.words),
        }
    }
}

impl Add for Extent {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combined(other, usize::add)
    }
}

impl Sum for Extent {
    fn sum<I: Iterator<Item = Self>>(extents: I) -> Self {
        extents.fold(Self::default(), Self::add)
    }
}

/// What the device must be sent: a run of each table.
pub(crate) struct Patch {
    pub start: Extent,
    pub nodes: Vec<Node>,
    pub triangles: Vec<Triangle>,
    pub words: Vec<u32>,
}

impl Patch {
    /// An empty one, with room for `size`.
    pub(super) fn new(start: Extent, size: Extent) -> Self {
        Self {
            start,
            nodes: Vec::with_capacity(size.nodes),
            triangles: Vec::with_capacity(size.triangles),
            words: Vec::with_capacity(size.words),
        }
    }

    pub(super) fn end(&self) -> Extent {
        let Self { start, nodes, triangles, words } = self;
        *start + Extent { nodes: nodes.len(), triangles: triangles.len(), words: words.len() }
    }
}
