//! Makes charts of regions, and cuts those that stretch, overlap or are too long.

use glam::DVec3;
use rayon::prelude::*;

use super::cancel::Cancel;
use super::chart::Chart;
use super::flatten::{self, Stretch};
use super::surface::Surface;

pub(super) const MAX_MEAN_STRETCH: f64 = 1.12;
pub(super) const MAX_FACE_STRETCH: f64 = 2.0;
/// Up to this share of a chart's area is cut out where it is bad, before the whole is cut in two.
const MAX_BAD_SHARE: f64 = 0.05;

pub(super) fn charts(
    surface: &Surface,
    regions: Vec<Vec<u32>>,
    max_length: f64,
    cancel: &Cancel,
) -> Option<Vec<Chart>> {
    let each = regions.into_par_iter().map(|faces| charts_of(surface, faces, max_length, cancel));
    Some(each.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}

/// What is tried again has at most about half the faces, and a single face always lies flat.
fn charts_of(
    surface: &Surface,
    faces: Vec<u32>,
    max_length: f64,
    cancel: &Cancel,
) -> Option<Vec<Chart>> {
    let mut chart = Chart::new(surface, faces);
    if chart.area == 0.0 {
        return Some(Vec::new());
    }
    flatten::project(surface, &mut chart);
    if chart.faces.len() == 1 {
        chart.align();
        return Some(vec![chart]);
    }
    let stretch = flatten::relax(surface, &mut chart, cancel)?;
    let [good, bad] = good_and_bad(&chart, &stretch);
    let bad_area: f64 = bad.iter().map(|&face| surface[face].area).sum();
    if stretch.mean <= MAX_MEAN_STRETCH
        && bad_area <= MAX_BAD_SHARE * chart.area
        && bad.len() <= good.len()
    {
        let mut kept = chart.part(surface, good);
        kept.align();
        if !kept.overlaps_itself(surface) {
            let mut all = charts(surface, surface.components(bad), max_length, cancel)?;
            shorten(surface, kept, max_length, &mut all);
            return Some(all);
        }
    }
    let halves = halves(surface, chart.faces).map(|half| surface.components(half));
    charts(surface, halves.concat(), max_length, cancel)
}

/// The faces around a flipped one are bad too, since they lie on top of each other.
fn good_and_bad(chart: &Chart, stretch: &Stretch) -> [Vec<u32>; 2] {
    let mut is_folded = vec![false; chart.vertices.len()];
    let each = || chart.triangles.iter().zip(&stretch.by_face);
    for (triangle, _) in each().filter(|(_, own)| own.is_infinite()) {
        triangle.iter().for_each(|&vertex| is_folded[vertex as usize] = true);
    }
    let mut faces = [Vec::new(), Vec::new()];
    for (&face, (triangle, &own)) in chart.faces.iter().zip(each()) {
        let is_good = own <= MAX_FACE_STRETCH && !triangle.iter().any(|&v| is_folded[v as usize]);
        faces[usize::from(!is_good)].push(face);
    }
    faces
}

/// Cuts across the direction in which the faces spread most.
fn halves(surface: &Surface, mut faces: Vec<u32>) -> [Vec<u32>; 2] {
    let centres: Vec<_> = faces.iter().map(|&face| surface.centre(face)).collect();
    let mean = centres.iter().sum::<DVec3>() / centres.len() as f64;
    let mut axis = DVec3::new(0.8, 0.5, 0.3);
    for _ in 0..8 {
        let next: DVec3 = centres.iter().map(|&c| (c - mean) * (c - mean).dot(axis)).sum();
        axis = next.normalize_or(axis);
    }
    let mut order: Vec<_> = centres.iter().map(|c| c.dot(axis)).zip(faces).collect();
    order.sort_by(|a, b| a.0.total_cmp(&b.0));
    faces = order.into_iter().map(|(_, face)| face).collect();
    let second = faces.split_off(faces.len() / 2);
    [faces, second]
}

/// Adds the chart to `charts`, in pieces if it is too long and its faces are short enough to help.
fn shorten(surface: &Surface, chart: Chart, max_length: f64, charts: &mut Vec<Chart>) {
    if chart.size.x > max_length {
        let mut sides = [Vec::new(), Vec::new()];
        for (index, &face) in chart.faces.iter().enumerate() {
            let centre = chart.corners(index).iter().map(|uv| uv.x).sum::<f64>() / 3.0;
            sides[usize::from(centre > chart.size.x / 2.0)].push(face);
        }
        let mut pieces = sides.map(|faces| chart.part(surface, faces));
        pieces.iter_mut().for_each(Chart::align);
        if pieces.iter().all(|piece| piece.area > 0.0 && piece.size.x < 0.8 * chart.size.x) {
            return pieces
                .into_iter()
                .for_each(|piece| shorten(surface, piece, max_length, charts));
        }
    }
    charts.push(chart);
}
