//! Joins neighbouring charts that also lie flat together, such as the strips of a tube.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;
use rayon::prelude::*;

use super::cancel::Cancel;
use super::chart::Chart;
use super::charting::{MAX_FACE_STRETCH, MAX_MEAN_STRETCH};
use super::flatten;
use super::surface::Surface;

/// A chart takes part in one attempt a round, so this bounds the work for each face.
const ROUNDS: usize = 10;
/// Larger charts have few seams for their faces already.
const MAX_FACES: usize = 2048;
/// In texels. Two charts that are both narrower cost more in margins than a crease is worth.
const NARROW: f64 = 1.0;

pub(super) fn merge(
    surface: &Surface,
    mut charts: Vec<Chart>,
    texel: f64,
    max_length: f64,
    cancel: &Cancel,
) -> Option<Vec<Chart>> {
    let mut tried = BTreeSet::new();
    for _ in 0..ROUNDS {
        cancel.check()?;
        let mut is_taken = vec![false; charts.len()];
        let mut pairs = neighbours(surface, &charts, texel);
        pairs.retain(|&[a, b]| {
            let is_chosen = !is_taken[a] && !is_taken[b] && tried.insert([a, b]);
            if is_chosen {
                (is_taken[a], is_taken[b]) = (true, true);
            }
            is_chosen
        });
        if pairs.is_empty() {
            break;
        }
        let attempt = |pair: &[usize; 2]| joined(surface, pair.map(|i| &charts[i]), texel, cancel);
        let attempts: Vec<_> = pairs.par_iter().map(attempt).collect();
        for (pair, chart) in pairs.into_iter().zip(attempts) {
            if let Some(chart) = chart.filter(|chart| chart.size.x <= max_length) {
                pair.into_iter().for_each(|index| charts[index] = Chart::default());
                charts.push(chart);
            }
        }
    }
    charts.retain(|chart| !chart.faces.is_empty());
    cancel.check().map(|()| charts)
}

/// The pairs that may be joined, beginning with those whose seam is longest for their size.
fn neighbours(surface: &Surface, charts: &[Chart], texel: f64) -> Vec<[usize; 2]> {
    let small = || charts.iter().enumerate().filter(|(_, chart)| chart.faces.len() < MAX_FACES);
    let mut owners = vec![None; surface.faces.len()];
    for (index, chart) in small() {
        chart.faces.iter().for_each(|&face| owners[face as usize] = Some(index));
    }
    let is_narrow = |index: usize| charts[index].size.y < NARROW * texel;
    let mut seams = BTreeMap::<_, f64>::new();
    for (one, chart) in small() {
        for (length, link) in chart.faces.iter().flat_map(|&face| surface.sides(face)) {
            if let Some(link) = link
                && let Some(other) = owners[link.face as usize].filter(|&other| other > one)
                && (!link.is_crease || is_narrow(one) && is_narrow(other))
            {
                *seams.entry([one, other]).or_default() += length;
            }
        }
    }
    let share = |(pair, length): ([usize; 2], f64)| {
        let [one, other] = pair.map(|index| charts[index].size.element_sum());
        (pair, length / one.min(other))
    };
    let mut shares: Vec<_> = seams.into_iter().map(share).collect();
    shares.sort_by(|a, b| b.1.total_cmp(&a.1));
    shares.into_iter().map(|(pair, _)| pair).collect()
}

/// None if the two would stretch, overlap or sprawl.
fn joined(surface: &Surface, pair: [&Chart; 2], texel: f64, cancel: &Cancel) -> Option<Chart> {
    let [one, other] = pair;
    let in_both = |(&vertex, &uv): (&u32, &DVec2)| Some([uv, other.uv_of(vertex)?]);
    let seam: Vec<_> = one.vertices.iter().zip(&one.uvs).filter_map(in_both).collect();
    // The rigid motion that brings the two sides of the seam closest.
    let [to, from] =
        [0, 1].map(|i| seam.iter().map(|uvs| uvs[i]).sum::<DVec2>() / seam.len() as f64);
    let turns =
        seam.iter().map(|&[a, b]| DVec2::new((b - from).dot(a - to), (b - from).perp_dot(a - to)));
    let rotation = turns.sum::<DVec2>().try_normalize()?;
    let moved = |uv: DVec2| to + rotation.rotate(uv - from);
    let gap = seam.iter().map(|&[a, b]| a.distance(moved(b))).fold(0.0, f64::max);
    if gap > 0.25 * one.size.y.max(other.size.y) {
        return None;
    }

    let mut faces = [one.faces.as_slice(), &other.faces].concat();
    faces.sort_unstable();
    let mut chart = Chart::new(surface, faces);
    for (uv, &vertex) in chart.uvs.iter_mut().zip(&chart.vertices) {
        *uv = match (one.uv_of(vertex), other.uv_of(vertex).map(moved)) {
            (Some(a), Some(b)) => a.lerp(b, other.area / chart.area),
            (a, b) => a.or(b)?,
        };
    }
    let stretch = flatten::relax(surface, &mut chart, cancel)?;
    chart.align();
    let room = |chart: &Chart| (chart.size + 3.0 * texel).element_product();
    let is_good = stretch.mean <= MAX_MEAN_STRETCH
        && stretch.by_face.iter().all(|&own| own <= MAX_FACE_STRETCH)
        && room(&chart) <= 1.15 * (room(one) + room(other))
        && !chart.overlaps_itself(surface);
    is_good.then_some(chart)
}
