//! Clips triangles to the texels of a map. Every texel that a triangle touches is baked.

use glam::{DAffine2, DVec2, UVec2, Vec2};
use rayon::prelude::*;

use super::footprints::{Anchor, Footprints};
use super::surfaces::{PlacedTriangle, Surfaces};
use super::walls::{Cover, covers};
use crate::error::{Result, require};
use crate::gpu::Gpu;
use crate::scene::{InstanceId, Part};
use crate::source::Fragment;

/// Less than this share of a texel, or of a smaller triangle, is only rounding.
const LEAST_SHARE: f64 = 1e-4;
/// Beside a texel's centre, which is often on the diagonal of a quad.
const MIDDLE: DVec2 = DVec2::new(0.503, 0.501);

/// The texels that have a surface.
pub(crate) struct Texels {
    pub footprints: Footprints,
    /// For each footprint, its texel's index in the map.
    pub(super) places: Vec<u32>,
    pub(super) covers: Vec<Cover>,
    pub(super) size: UVec2,
}

/// A triangle and its place on the map.
struct Mapped<'a> {
    instance: InstanceId,
    primitive: u32,
    part: &'a Part,
    nth: usize,
    uvs: &'a [Vec2; 3],
}

/// A fragment of one of those, and the texel that it is in.
struct Piece {
    texel: [u16; 2],
    triangle: u32,
    fragment: Fragment,
}

impl Texels {
    /// `uvs` has those of each triangle of each instance. None if `keep_going` said no.
    pub async fn new(
        gpu: &Gpu,
        surfaces: &Surfaces<'_>,
        uvs: &[Vec<[Vec2; 3]>],
        size: UVec2,
        keep_going: &mut dyn FnMut() -> bool,
    ) -> Result<Option<Self>> {
        let triangles = surfaces.instances.iter().zip(uvs).flat_map(|(&instance, uvs)| {
            let mapped =
                move |((primitive, part, nth), uvs)| Mapped { instance, primitive, part, nth, uvs };
            surfaces.triangles(instance).zip(uvs).map(mapped)
        });
        let triangles: Vec<_> = triangles.collect();
        let place = |own: &Mapped| surfaces.place(own.instance, own.part, own.nth);
        let solid = triangles.par_iter().enumerate().filter(|(_, own)| place(own).area() > 0.0);
        let mut pieces: Vec<_> =
            solid.flat_map_iter(|(index, own)| own.pieces(index as u32, size)).collect();
        require!(!pieces.is_empty(), "no triangle with an area lies on the map");
        // Down strips of 8 rows, as a film's pixels are, so that paths side by side start near each other.
        pieces.par_sort_by_key(|&Piece { texel: [x, y], .. }| (y / 8, x, y));

        let texels: Vec<_> = pieces.chunk_by(|a, b| a.texel == b.texel).collect();
        let anchor_of = |pieces: &&[Piece]| {
            let (piece, at) = middle_of(pieces, &triangles, size);
            let own = &triangles[piece.triangle as usize];
            let point = Fragment { corners: [at; 3], ..piece.fragment };
            (own.anchor(&place(own), at, size), point)
        };
        let (anchors, points): (Vec<_>, Vec<_>) = texels.par_iter().map(anchor_of).unzip();
        let Some(covers) = covers(gpu, surfaces.scene, &anchors, keep_going).await? else {
            return Ok(None);
        };

        let area: f64 = triangles.iter().map(|own| place(own).area()).sum();
        let mut footprints = Footprints::new((area / texels.len() as f64).sqrt());
        for (((pieces, anchor), point), cover) in
            texels.iter().zip(anchors).zip(points).zip(&covers)
        {
            match cover {
                // A sample elsewhere in the texel might be in the wall, or beyond it.
                Cover::Cut => footprints.push(&anchor, [point]),
                _ => footprints.push(&anchor, pieces.iter().map(|piece| piece.fragment)),
            }
        }
        let index = |[x, y]: [u16; 2]| u32::from(y) * size.x + u32::from(x);
        let places = texels.iter().map(|pieces| index(pieces[0].texel)).collect();
        Ok(Some(Self { footprints, places, covers, size }))
    }
}

/// The piece at a texel's middle, with the barycentrics there. Failing that, the middle of the largest.
fn middle_of<'a>(pieces: &'a [Piece], triangles: &[Mapped], size: UVec2) -> (&'a Piece, Vec2) {
    let middle = DVec2::from(pieces[0].texel.map(f64::from)) + MIDDLE;
    let covering = pieces.iter().find_map(|piece| {
        let at = triangles[piece.triangle as usize].to_map(size).inverse().transform_point2(middle);
        is_inside(at).then_some((piece, at.as_vec2()))
    });
    covering.unwrap_or_else(|| {
        let by_weight = |a: &&Piece, b: &&Piece| a.fragment.weight.total_cmp(&b.fragment.weight);
        let largest = pieces.iter().max_by(by_weight).unwrap_or(&pieces[0]);
        (largest, largest.fragment.corners.iter().sum::<Vec2>() / 3.0)
    })
}

fn is_inside(barycentrics: DVec2) -> bool {
    barycentrics.min_element() >= 0.0 && barycentrics.element_sum() <= 1.0
}

impl Mapped<'_> {
    /// From barycentrics to texels.
    fn to_map(&self, size: UVec2) -> DAffine2 {
        let [a, b, c] = self.uvs.map(|uv| uv.as_dvec2() * size.as_dvec2());
        DAffine2::from_cols(b - a, c - a, a)
    }

    fn anchor(&self, placed: &PlacedTriangle, at: Vec2, size: UVec2) -> Anchor {
        let steps = self.to_map(size).matrix2.inverse();
        Anchor::new(
            placed,
            at,
            [steps.x_axis, steps.y_axis].map(|step| placed.step(step.as_vec2())),
        )
    }

    fn pieces(&self, triangle: u32, size: UVec2) -> Vec<Piece> {
        let (to_map, mut pieces) = (self.to_map(size), Vec::new());
        let (area, from_map) = (to_map.matrix2.determinant().abs() / 2.0, to_map.inverse());
        if !(area as f32).is_normal() {
            return pieces;
        }
        let whole = [DVec2::ZERO, DVec2::X, DVec2::Y].map(|at| to_map.transform_point2(at));
        for (y, row) in slices(&whole, 1, size.y) {
            for (x, polygon) in slices(&row, 0, size.x) {
                let mut add = |corners: [DVec2; 3], is_parallelogram, weight: f64| {
                    let fragment = Fragment {
                        instance: self.instance.0,
                        primitive: self.primitive,
                        corners: corners.map(|at| from_map.transform_point2(at).as_vec2()),
                        is_parallelogram,
                        weight: weight as f32,
                    };
                    pieces.push(Piece { texel: [x as u16, y as u16], triangle, fragment });
                };
                let fan = polygon[1..].windows(2).map(|pair| [polygon[0], pair[0], pair[1]]);
                let fan = fan.map(|[a, b, c]| ([a, b, c], (b - a).perp_dot(c - a).abs() / 2.0));
                if fan.clone().map(|own| own.1).sum::<f64>() > 1.0 - LEAST_SHARE {
                    let corner = UVec2::new(x, y).as_dvec2();
                    add([corner, corner + DVec2::X, corner + DVec2::Y], true, 1.0);
                } else {
                    let kept = fan.filter(|own| own.1 > LEAST_SHARE * area.min(1.0));
                    kept.for_each(|(corners, area)| add(corners, false, area));
                }
            }
        }
        pieces
    }
}

/// The parts of a convex polygon between each whole number and the next along an axis, below `end`.
fn slices(polygon: &[DVec2], axis: usize, end: u32) -> impl Iterator<Item = (u32, Vec<DVec2>)> {
    let (low, high) = polygon.iter().fold((f64::MAX, f64::MIN), |(low, high), corner| {
        (low.min(corner[axis]), high.max(corner[axis]))
    });
    let slice = move |line: u32| {
        let above = clipped(polygon, |corner| corner[axis] - f64::from(line));
        (line, clipped(&above, |corner| f64::from(line + 1) - corner[axis]))
    };
    (low as u32..end.min(high.ceil() as u32)).map(slice).filter(|(_, own)| own.len() >= 3)
}

/// What has a height of 0 or more (Sutherland and Hodgman 1974).
fn clipped(polygon: &[DVec2], height: impl Fn(DVec2) -> f64) -> Vec<DVec2> {
    let mut kept = Vec::with_capacity(polygon.len() + 1);
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (before, after) = (height(from), height(to));
        kept.extend((before >= 0.0).then_some(from));
        kept.extend((before * after < 0.0).then(|| from.lerp(to, before / (before - after))));
    }
    kept
}
