//! Splits items in two by the binned surface area heuristic (Wald 2007).

use glam::{Vec3A, Vec4};

use super::Aabb;

/// From this depth on, ranges are halved, which bounds the depth whatever the input.
pub(super) const HALVE_FROM_DEPTH: u32 = 40;
/// Keeps an index from being a subnormal float, on which arithmetic is slow.
const NORMAL_BIT: u32 = 1 << 30;

/// A box, with its index in a lane that the box leaves free.
#[derive(Clone, Copy)]
pub(super) struct Item {
    min_and_index: Vec4,
    max: Vec3A,
}

impl Item {
    pub fn new((index, bounds): (u32, Aabb)) -> Self {
        Self {
            min_and_index: bounds.min.extend(f32::from_bits(index | NORMAL_BIT)),
            max: bounds.max,
        }
    }

    pub fn bounds(&self) -> Aabb {
        Aabb { min: Vec3A::from_vec4(self.min_and_index), max: self.max }
    }

    pub fn index(&self) -> u32 {
        self.min_and_index.w.to_bits() & !NORMAL_BIT
    }
}

/// Moves the left side of two or more items to the front, and returns its length.
pub(super) fn split(items: &mut [Item], depth: u32) -> usize {
    let found = match items.len() {
        _ if depth >= HALVE_FROM_DEPTH => None,
        2 => None,
        3 => Some(odd_one_out(items)),
        ..12 => partition::<4>(items),
        12..96 => partition::<8>(items),
        _ => partition::<32>(items),
    };
    found.unwrap_or(items.len() / 2)
}

fn odd_one_out(items: &mut [Item]) -> usize {
    let boxes = [0, 1, 2].map(|index| items[index].bounds());
    let [a, b, c] = [0, 1, 2].map(|alone| {
        boxes[alone].area() + 2.0 * boxes[(alone + 1) % 3].union(boxes[(alone + 2) % 3]).area()
    });
    items.swap(0, if a <= b.min(c) { 0 } else { 1 + usize::from(c < b) });
    1
}

/// Of three numbers from 0 up to `BINS`, quicker than a cast.
pub(super) fn whole_parts<const BINS: usize>(places: Vec3A) -> [usize; 3] {
    // Adding 1.5 * 2^23 leaves a small number's nearest integer in the low bits.
    (places - 0.4999 + 12_582_912.0).to_array().map(|place| place.to_bits() as usize % BINS)
}

/// None if all centres coincide.
fn partition<const BINS: usize>(items: &mut [Item]) -> Option<usize> {
    let middles = items
        .iter()
        .fold(Aabb::EMPTY, |all, item| all.union(Aabb::around([item.bounds().middle()])));
    let scale = BINS as f32 * 0.9999 / (middles.max - middles.min).max(Vec3A::splat(1e-30));
    let bin_of = |item: &Item| whole_parts::<BINS>((item.bounds().middle() - middles.min) * scale);

    let (mut boxes, mut counts) = ([[Aabb::EMPTY; BINS]; 3], [[0u32; BINS]; 3]);
    for item in items.iter() {
        for (axis, bin) in bin_of(item).into_iter().enumerate() {
            boxes[axis][bin] = boxes[axis][bin].union(item.bounds());
            counts[axis][bin] += 1;
        }
    }

    let (mut least_cost, mut best, total) = (f32::INFINITY, (0, 0), items.len() as u32);
    for axis in 0..3 {
        let (mut right, mut right_areas) = (Aabb::EMPTY, [0.0; BINS]);
        for boundary in (1..BINS).rev() {
            right = right.union(boxes[axis][boundary]);
            right_areas[boundary] = right.area();
        }
        let (mut left, mut count) = (Aabb::EMPTY, 0);
        for boundary in 1..BINS {
            (left, count) =
                (left.union(boxes[axis][boundary - 1]), count + counts[axis][boundary - 1]);
            let cost = left.area() * count as f32 + right_areas[boundary] * (total - count) as f32;
            // An empty side has an infinite area and no items, so its cost is no number.
            (least_cost, best) =
                if cost < least_cost { (cost, (axis, boundary)) } else { (least_cost, best) };
        }
    }

    let ((axis, boundary), mut split) = (best, 0);
    for index in 0..items.len() {
        let goes_left = bin_of(&items[index])[axis] < boundary;
        items.swap(index, split);
        split += usize::from(goes_left);
    }
    (1..items.len()).contains(&split).then_some(split)
}
