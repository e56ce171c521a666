//! Trees for things that move. One is stored for each slice of the shutter's time, with the same nodes
//! but boxes that fit the slice, so that a ray meets little more than it would in a still scene.

use glam::{DAffine3, DMat3, DVec3};
use rayon::prelude::*;

use crate::bvh::{self, Aabb, Node};
use crate::layout::Row;

const MOST_SLICES: u32 = 32;
/// In all slices of one tree: 40 MiB.
const MOST_SLICED_NODES: usize = 1 << 19;
/// There are enough slices once motion makes the items' boxes no more than this much larger.
const TOLERATED_GROWTH: f32 = 1.3;
/// How many items that is judged by.
pub(super) const SAMPLED_ITEMS: usize = 1024;

/// What an item covers during one of the slices. `keys` are its boxes at even steps through the time.
fn swept(keys: &[Aabb], slice: u32, slices: u32) -> Aabb {
    let steps = keys.len() - 1;
    let [start, end] =
        [slice, slice + 1].map(|edge| (edge as usize * steps) as f32 / slices as f32);
    let at = |place: f32| {
        let (before, after) = (keys[place as usize], keys[steps.min(place as usize + 1)]);
        let share = place.fract();
        Aabb { min: before.min.lerp(after.min, share), max: before.max.lerp(after.max, share) }
    };
    let between = &keys[start.ceil() as usize..end as usize + 1];
    let whole = between.iter().copied().fold(at(start).union(at(end)), Aabb::union);
    // Shaders round their blends differently.
    whole.grown(4.0 * f32::EPSILON * whole.min.abs().max(whole.max.abs()).max_element())
}

/// For a tree of this many nodes, given the boxes through time of some of its items.
pub(super) fn slice_count<'a>(
    nodes: usize,
    items: impl Iterator<Item = &'a [Aabb]> + Clone,
) -> u32 {
    let mean = |sum: f32, count: usize| sum / count as f32;
    let still: f32 =
        items.clone().map(|keys| mean(keys.iter().map(|own| own.area()).sum(), keys.len())).sum();
    let suffices = |&slices: &u32| {
        let area = |keys| {
            mean((0..slices).map(|slice| swept(keys, slice, slices).area()).sum(), slices as usize)
        };
        2 * slices as usize * nodes > MOST_SLICED_NODES
            || items.clone().map(area).sum::<f32>() <= TOLERATED_GROWTH * still
    };
    (0..MOST_SLICES.ilog2()).map(|power| 1 << power).find(suffices).unwrap_or(MOST_SLICES)
}

/// The copies of a tree, one after another, as if they were first in the tables. `keys_of` takes an
/// item's place in the leaves' order.
pub(super) fn sliced<'a>(
    nodes: &[Node],
    slices: u32,
    keys_of: impl Fn(u32) -> &'a [Aabb] + Sync,
) -> bvh::Tree {
    let fitted = |slice: u32| {
        let mut tree = bvh::Tree { nodes: nodes.into(), ..Default::default() };
        if !nodes.is_empty() {
            bvh::refit(&mut tree.nodes, 0, |slot| swept(keys_of(slot), slice, slices));
        }
        Vec::from_iter(tree.rebased(slice * nodes.len() as u32, 0))
    };
    bvh::Tree {
        nodes: (0..slices).into_par_iter().flat_map_iter(fitted).collect(),
        ..Default::default()
    }
}

/// As `wgsl/core/keyframes.wgsl` describes it.
pub(crate) fn transform_rows(matrix: DMat3, position: DVec3) -> [Row; 3] {
    [0, 1, 2]
        .map(|axis| matrix.col(axis).extend(position[axis]).as_vec4().to_array().map(f32::to_bits))
}

/// Replaces each key that has no usable inverse by a speck, since a ray could not be carried into it.
pub(super) fn keep_invertible(keys: &mut [DAffine3]) {
    let speck = keys[0].matrix3 * 1e-3;
    for key in keys.iter_mut().filter(|key| !(key.matrix3.determinant().recip() as f32).is_normal())
    {
        key.matrix3 = speck;
    }
}
