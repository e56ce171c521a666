//! Keeps the caps of solids that overlap out of one plane, where rounding would mix them.

use super::cutter::{Cutter, Remains};
use super::shells::Shell;
use crate::math::Bounds;

/// As a share of the size of all that is cut: far above rounding, and far below a pixel.
const STEP: f64 = 3e-5;
const MOST_STEPS: u32 = 24;
/// As a share of a solid's own size.
const DEEPEST: f64 = 2e-3;
/// Each box is compared with at most this many of the next smaller ones.
const MOST_COMPARED: usize = 1 << 12;

/// How far to sink the planes for the solid in each box, so that its caps lie under those of the
/// smaller ones that it overlaps. A bolt then shows in a hole that is too small for it.
pub(super) fn depths(boxes: &[Bounds]) -> Vec<f64> {
    let size = |index: usize| boxes[index].size().length();
    let step = STEP * Bounds::union_of(boxes.iter().copied()).size().length();
    let clash = |a: Bounds, b: Bounds| {
        let shared = a.max.min(b.max) - a.min.max(b.min);
        shared.cmpge(1e-4 * a.size().min(b.size())).all()
    };
    let mut order: Vec<_> = (0..boxes.len()).collect();
    order.sort_by(|&a, &b| size(a).total_cmp(&size(b)));
    let mut steps = vec![0; boxes.len()];
    for (place, &index) in order.iter().enumerate() {
        let smaller = order[place.saturating_sub(MOST_COMPARED)..place].iter();
        let above = smaller.filter(|&&other| clash(boxes[index], boxes[other]));
        steps[index] = above.map(|&other| steps[other] + 1).max().unwrap_or(0).min(MOST_STEPS);
    }
    let depth = |index: usize| (f64::from(steps[index]) * step).min(DEEPEST * size(index));
    (0..boxes.len()).map(depth).collect()
}

/// The cutter for each shell of one mesh. A cavity has that of the solid around it.
pub(super) fn shell_cutters(shells: &[Shell], cutter: &Cutter) -> Vec<Cutter> {
    let is_crossed = |shell: &Shell| {
        matches!(cutter.remains_of(shell.bounds.corners().into_iter()), Remains::Some(_))
    };
    let is_solid = |shell: &&Shell| shell.volume > 0.0 && is_crossed(shell);
    let boxes: Vec<_> = shells.iter().filter(is_solid).map(|shell| shell.bounds).collect();
    let solids: Vec<_> = boxes.iter().zip(depths(&boxes)).collect();
    let mut in_turn = solids.iter();
    let depth_of = |shell: &Shell| {
        let around = solids.iter().filter(|(solid, _)| solid.union(shell.bounds) == **solid);
        let solid = match is_crossed(shell) {
            false => None,
            true if shell.volume > 0.0 => in_turn.next(),
            true => around.min_by(|a, b| a.0.size().length().total_cmp(&b.0.size().length())),
        };
        solid.map_or(0.0, |&(_, depth)| depth)
    };
    shells.iter().map(depth_of).map(|depth| cutter.sunk(depth)).collect()
}
