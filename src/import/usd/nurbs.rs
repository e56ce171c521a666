//! `NurbsCurves` as cubic Bézier segments.

use std::ops::Range;

use super::prim::Prim;
use super::strands::Blend;
use crate::error::{Result, require};
use crate::import::limits;

const MAX_ORDER: usize = 16;
/// For each span of a curve that one cubic cannot hold. A quarter circle is then right to 0.002%.
const PIECES: usize = 4;
/// From a cubic's values at 0, 1/3, 2/3 and 1 to its Bézier points, in sixths.
const FIT: [[f64; 4]; 4] =
    [[6.0, 0.0, 0.0, 0.0], [-5.0, 18.0, -9.0, 2.0], [2.0, -9.0, 18.0, -5.0], [0.0, 0.0, 0.0, 6.0]];

/// Each Bézier point is a fixed blend of control points, so it follows them when they move.
#[derive(Default)]
pub(super) struct BezierFit {
    pub segments: Vec<[u32; 4]>,
    /// For each Bézier point: its first control point, and where its shares are.
    points: Vec<(usize, Range<usize>)>,
    shares: Vec<f32>,
}

impl BezierFit {
    /// `strands` are the control points of each curve. `spent` counts towards the limit on points.
    pub fn new(prim: &Prim, strands: &[Range<usize>], spent: &mut u64) -> Result<Self> {
        let (orders, knots) = (prim.indices("order")?, prim.doubles("knots")?);
        let (ranges, weights) = (prim.doubles("ranges")?, prim.doubles("pointWeights")?);
        let count = strands.len();
        require!(orders.len() == count, "it has {} orders for {count} curves", orders.len());
        require!(weights.iter().all(|&weight| weight > 0.0), "its point weights must be above 0");
        let (mut fit, mut knots) = (Self::default(), &knots[..]);
        for (curve, (strand, order)) in strands.iter().zip(orders).enumerate() {
            let (points, order) = (strand.len(), order as usize);
            require!(
                (2..=MAX_ORDER.min(points)).contains(&order),
                "the order of curve {curve} must be from 2 to its {points} points, and at most {MAX_ORDER}"
            );
            let knots = knots.split_off(..points + order).unwrap_or_default();
            require!(
                !knots.is_empty() && knots.is_sorted(),
                "curve {curve} needs {} rising knots",
                points + order
            );
            let weights =
                weights.get(strand.clone()).filter(|own| own.iter().any(|&w| w != own[0]));
            let range = ranges.as_chunks().0.get(curve).copied().unwrap_or([f64::MIN, f64::MAX]);
            let pieces = if order <= 4 && weights.is_none() { 1 } else { PIECES };
            limits::POINTS.spend(spent, points as u64 * (pieces * order) as u64 * 4)?;
            for first in 0..=points - order {
                let (from, to) =
                    (knots[first + order - 1].max(range[0]), knots[first + order].min(range[1]));
                let (knots, weights) =
                    (&knots[first..first + 2 * order], weights.map(|all| &all[first..]));
                for piece in (0..pieces).filter(|_| from < to) {
                    let samples = [0.0, 1.0, 2.0, 3.0].map(|step| {
                        let share = (piece as f64 + step / 3.0) / pieces as f64;
                        basis(knots, weights, from + (to - from) * share)
                    });
                    fit.add_segment(strand.start + first, order, &samples);
                }
            }
        }
        Ok(fit)
    }

    fn add_segment(&mut self, first: usize, order: usize, samples: &[[f64; MAX_ORDER]; 4]) {
        self.segments.push([0, 1, 2, 3].map(|step| self.points.len() as u32 + step));
        for row in FIT {
            let share =
                |point: usize| (0..4).map(|at| row[at] * samples[at][point]).sum::<f64>() / 6.0;
            self.points.push((first, self.shares.len()..self.shares.len() + order));
            self.shares.extend((0..order).map(|point| share(point) as f32));
        }
    }

    /// From a value for each control point, or from none, to one for each Bézier point.
    pub fn blended<T: Blend>(&self, values: &[T]) -> Vec<T> {
        let blend = |(first, shares): &(usize, Range<usize>)| {
            let terms = values[*first..].iter().zip(&self.shares[shares.clone()]);
            terms.fold(T::default(), |sum, (&value, &share)| sum + value * share)
        };
        if values.is_empty() { Vec::new() } else { self.points.iter().map(blend).collect() }
    }

    /// As [`Self::blended`], for what cannot be: each point takes the value that has its largest share.
    pub fn nearest<T: Copy>(&self, values: &[T]) -> Vec<T> {
        let pick = |(first, shares): &(usize, Range<usize>)| {
            let terms = values[*first..].iter().zip(&self.shares[shares.clone()]);
            terms.max_by(|a, b| a.1.total_cmp(b.1)).map(|(&value, _)| value)
        };
        self.points.iter().filter_map(pick).collect()
    }
}

/// The share of each of a span's control points at a parameter, by the recurrence of Cox and de Boor.
/// The span lies between the middle two of its knots, of which it has twice its order.
fn basis(knots: &[f64], weights: Option<&[f64]>, parameter: f64) -> [f64; MAX_ORDER] {
    let order = knots.len() / 2;
    let mut shares = [0.0; MAX_ORDER];
    shares[order - 1] = 1.0;
    for degree in 1..order {
        for point in order - degree..order {
            let rise = (parameter - knots[point]) / (knots[point + degree] - knots[point]);
            shares[point - 1] += shares[point] * (1.0 - rise);
            shares[point] *= rise;
        }
    }
    shares.iter_mut().zip(weights.unwrap_or_default()).for_each(|(share, weight)| *share *= weight);
    let total: f64 = shares.iter().sum();
    shares.map(|share| share / total)
}
