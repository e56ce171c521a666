//! The shape `curve`: round curves, or a strip of triangles for a ribbon.

use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::parameters::Parameters;
use super::{SceneBuilder, tessellation};
use crate::error::{Result, require};
use crate::import::text::quoted;
use crate::import::{invalid, limits};
use crate::scene::{CurveBasis, MaterialId, Part};

const RIBBON_STEPS_PER_SEGMENT: usize = 4;

/// A Bézier curve or a uniform B-spline, of degree 2 or 3.
struct Strand<'a> {
    points: &'a [[f64; 3]],
    degree: usize,
    is_spline: bool,
    segments: usize,
    /// At its two ends.
    radii: [f32; 2],
}

impl<'a> Strand<'a> {
    fn new(given: &'a Parameters) -> Result<Self> {
        let points = given.tuples("P")?;
        let degree = given.number_or("degree", 3.0) as usize;
        require!(matches!(degree, 2 | 3), "a curve's degree must be 2 or 3");
        let is_spline = match given.word("basis").unwrap_or("bezier") {
            "bezier" => false,
            "bspline" => true,
            other => {
                return Err(invalid(format!(
                    "the basis {} is not bezier or bspline",
                    quoted(other)
                )));
            }
        };
        let stride = if is_spline { 1 } else { degree };
        let spare = points.len().checked_sub(degree + 1).filter(|spare| spare % stride == 0);
        require!(spare.is_some(), "{} points make no curve of degree {degree}", points.len());
        let width = given.number_or("width", 1.0);
        let radii = ["width0", "width1"].map(|name| given.number_or(name, width).abs() / 2.0);
        Ok(Self { points, degree, is_spline, segments: spare.unwrap_or(0) / stride + 1, radii })
    }

    /// One segment's points as a cubic Bézier curve, which holds each kind exactly.
    fn segment(&self, index: usize) -> [DVec3; 4] {
        let first = if self.is_spline { index } else { index * self.degree };
        let point = |step: usize| DVec3::from(self.points[first + step]);
        let [a, b, c, d] = [0, 1, 2, self.degree].map(point);
        let raised =
            |from: DVec3, to: DVec3| [from, (from + 2.0 * b) / 3.0, (to + 2.0 * b) / 3.0, to];
        match (self.degree, self.is_spline) {
            (2, false) => raised(a, c),
            (2, true) => raised(a.midpoint(b), b.midpoint(c)),
            (_, false) => [a, b, c, d],
            (_, true) => [
                (a + 4.0 * b + c) / 6.0,
                (2.0 * b + c) / 3.0,
                (b + 2.0 * c) / 3.0,
                (b + 4.0 * c + d) / 6.0,
            ],
        }
    }

    /// `along` runs from 0 to 1 over the whole strand.
    fn radius(&self, along: f32) -> f32 {
        self.radii[0] * (1.0 - along) + self.radii[1] * along
    }

    fn round(&self) -> Result<Part> {
        let count = 3 * self.segments + 1;
        let later = (0..self.segments).flat_map(|index| self.segment(index).into_iter().skip(1));
        let positions = [self.segment(0)[0]].into_iter().chain(later).map(|at| at.as_vec3());
        let radii = (0..count).map(|point| self.radius(point as f32 / (count - 1) as f32));
        Part::curves(
            positions.collect(),
            radii.collect(),
            &[count],
            CurveBasis::Bezier,
            MaterialId(0),
        )
    }

    /// `normals` are at the ends of the segments.
    fn ribbon(&self, normals: &[Vec3]) -> Part {
        let locate = |along: f32| {
            let along = along.clamp(0.0, 1.0) * self.segments as f32;
            let segment = (along as usize).min(self.segments - 1);
            (segment, along - segment as f32)
        };
        let centre = |along: f32| {
            let (segment, share) = locate(along);
            let ([a, b, c, d], u, v) =
                (self.segment(segment), f64::from(share), f64::from(1.0 - share));
            ((a * v + 3.0 * b * u) * v * v + (3.0 * c * v + d * u) * u * u).as_vec3()
        };
        let rows = (self.segments * RIBBON_STEPS_PER_SEGMENT) as u32;
        let step = 0.25 / rows as f32;
        tessellation::grid(rows, 1, |u, v| {
            let (segment, share) = locate(u);
            let tangent = (centre(u + step) - centre(u - step)).normalize_or(Vec3::Z);
            let [from, to] = [segment, segment + 1].map(|i| normals[i].normalize_or(Vec3::Z));
            let across = from.slerp(to, share).cross(tangent).normalize_or_zero();
            (centre(u) + across * self.radius(u) * (2.0 * v - 1.0), tangent.cross(across))
        })
    }
}

impl SceneBuilder<'_> {
    pub fn curve(&mut self, given: &Parameters) -> Result<Part> {
        given.mark_used("splitdepth");
        let strand = Strand::new(given)?;
        match given.word("type").unwrap_or("flat") {
            "flat" | "cylinder" => {}
            "ribbon" => {
                let (normals, needed) = (given.vectors("N")?, strand.segments + 1);
                require!(normals.len() == needed, "the ribbon needs {needed} normals");
                self.warn("'ribbon' curves are replaced by strips of triangles");
                let triangles = 2 * RIBBON_STEPS_PER_SEGMENT * strand.segments;
                limits::TESSELLATED.spend(&mut self.tessellated, triangles)?;
                return Ok(strand.ribbon(&normals));
            }
            other => self.warn(format!("curves of the type {} are round", quoted(other))),
        }
        limits::POINTS.spend(&mut self.curve_points, 3 * strand.segments + 1)?;
        strand.round()
    }
}

/// In pbrt, u runs from 0 to 1 along each segment, so no two can share a point.
pub(super) fn add_uvs(part: &mut Part) {
    let points = part.segments.as_flattened();
    part.positions = points.iter().map(|&index| part.positions[index as usize]).collect();
    part.radii = points.iter().map(|&index| part.radii[index as usize]).collect();
    let along = [0.0, 1.0, 2.0, 3.0].map(|step| Vec2::new(step / 3.0, 0.5));
    part.uvs[0] = along.repeat(part.segments.len());
    (0..).zip(part.segments.as_flattened_mut()).for_each(|(number, point)| *point = number);
}

/// pbrt's estimate: the length of the control polygon, times the mean width.
pub(super) fn area(part: &Part, transform: &DAffine3) -> f64 {
    let scale = transform.matrix3.determinant().abs().cbrt();
    let area = |index: usize| {
        let segment = part.segment(index);
        let length: f64 = segment.points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
        length * (segment.radii[0] + segment.radii[1])
    };
    scale * scale * (0..part.segments.len()).map(area).sum::<f64>()
}
