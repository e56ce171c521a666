//! Boxes, and the 80-byte node that `wgsl/traversal/node.wgsl` reads.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Vec3, Vec3A};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3A::MAX, max: Vec3A::MIN };

    pub fn around<const N: usize>(points: [Vec3A; N]) -> Self {
        points
            .into_iter()
            .fold(Self::EMPTY, |all, point| all.union(Self { min: point, max: point }))
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(super) fn overlap(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// Twice the centre.
    pub(super) fn middle(self) -> Vec3A {
        self.min + self.max
    }

    /// Half the surface.
    pub fn area(self) -> f32 {
        use glam::Vec3Swizzles;
        let size = self.max - self.min;
        size.dot(size.yzx())
    }
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Node {
    corner: Vec3,
    /// The size of the grid's cells on each axis, as an f32's biased exponent.
    exponents: [u8; 3],
    /// A bit for each slot that holds a node.
    inner: u8,
    pub(super) first_child: u32,
    pub(super) first_item: u32,
    /// A leaf has its item count in unary in the top three bits, and its first item's offset in the
    /// low five. A node has 1 in the top three, and 24 plus its slot in the low five.
    slots: [u8; 8],
    /// By axis, the low and the high plane of each slot.
    planes: [[[u8; 8]; 2]; 3],
}

pub(super) enum Child {
    Node(u32),
    Items(Range<u32>),
}

impl Node {
    pub(super) fn set_inner(&mut self, slot: usize) {
        self.inner |= 1 << slot;
        self.slots[slot] = 1 << 5 | (24 + slot as u8);
    }

    /// One to three items, among the 24 from `first_item`.
    pub(super) fn set_leaf(&mut self, slot: usize, items: Range<u32>) {
        self.slots[slot] = (((1 << items.len()) - 1) << 5 | (items.start - self.first_item)) as u8;
    }

    pub(super) fn child(&self, slot: usize) -> Option<Child> {
        let (count, first) = (
            (self.slots[slot] >> 5).count_ones(),
            self.first_item + u32::from(self.slots[slot] & 31),
        );
        let earlier = (self.inner & ((1 << slot) - 1)).count_ones();
        match self.inner >> slot & 1 {
            0 => (count > 0).then_some(Child::Items(first..first + count)),
            _ => Some(Child::Node(self.first_child + earlier)),
        }
    }

    pub(super) fn set_boxes(&mut self, whole: Aabb, children: [Option<Aabb>; 8]) {
        let least_cell = (whole.max - whole.min).max(Vec3A::splat(1e-20)) / 255.0;
        self.exponents = least_cell.to_array().map(|cell| cell.to_bits().div_ceil(1 << 23) as u8);
        self.corner = whole.min.into();
        let per_cell = self.cell().recip();
        for (slot, child) in children.iter().enumerate() {
            let Some(Aabb { min, max }) = *child else { continue };
            let (low, high) =
                (((min - whole.min) * per_cell).floor(), ((max - whole.min) * per_cell).ceil());
            for (axis, planes) in self.planes.iter_mut().enumerate() {
                (planes[0][slot], planes[1][slot]) = (low[axis] as u8, high[axis] as u8);
            }
        }
    }

    fn cell(&self) -> Vec3A {
        self.exponents.map(|exponent| f32::from_bits(u32::from(exponent) << 23)).into()
    }

    #[cfg(test)]
    pub(super) fn child_box(&self, slot: usize) -> Aabb {
        let cells =
            |side: usize| Vec3A::from(self.planes.map(|planes| f32::from(planes[side][slot])));
        Aabb::around([0, 1].map(|side| Vec3A::from(self.corner) + cells(side) * self.cell()))
    }
}
