//! The segments of curves, which are stored among the triangles as `wgsl/scene/curves.wgsl` reads them.

use glam::{DVec3, IVec3, Vec3};

use crate::bvh::Aabb;
use crate::layout::{CURVE_MARK, CURVE_PART_BITS, Triangle};
use crate::math::Space;
use crate::scene::{Mesh, Part};

/// A bend's coordinates count in ten bits, in units of 2^-7 or up to 15 halvings of that.
const BEND_STEPS: f64 = 511.0;
const COARSEST_UNIT: f64 = 1.0 / 128.0;
const MOST_HALVINGS: u32 = 15;
/// A radius keeps ten bits of its significand, and exponents from -30 up.
const RADIUS_BIAS: u32 = 97 << 23;
const RADIUS_SHIFT: u32 = 13;
const MOST_PIECES: u32 = 16;
/// The radians that a segment may turn from one piece to the next. The corners of a thick one show sooner.
const THIN_TURN: f64 = 0.2;
const THICK_TURN: f64 = 0.08;
const THICK_RADIUS: f64 = 0.02;

/// A segment as it is stored.
pub(super) struct Curve {
    ends: [Vec3; 2],
    bends: [IVec3; 2],
    halvings: u32,
    radii: [u32; 2],
    pieces: u32,
    has_width: bool,
}

impl Curve {
    pub fn new(part: &Part, index: usize, space: &Space) -> Self {
        let segment = part.segment(index);
        let [a, b, c, d] = segment.points.map(|point| space.point(point));
        let bends = [b - (2.0 * a + d) / 3.0, c - (a + 2.0 * d) / 3.0];
        let longest = bends[0].abs().max(bends[1].abs()).max_element();
        let halvings = ((BEND_STEPS * COARSEST_UNIT / longest).log2() as u32).min(MOST_HALVINGS);
        let unit = COARSEST_UNIT / f64::from(1 << halvings);

        // The second derivative at each end, without what only changes the speed.
        let along = (d - a).normalize_or_zero();
        let across = |bend: DVec3| 6.0 * (bend - bend.dot(along) * along).length();
        let length = a.distance(b) + b.distance(c) + c.distance(d);
        let turn =
            across(bends[1] - 2.0 * bends[0]).max(across(bends[0] - 2.0 * bends[1])) / length;
        let is_thick = segment.widest_radius() * space.scale > THICK_RADIUS * length;
        let pieces = (turn / if is_thick { THICK_TURN } else { THIN_TURN }).ceil() as u32;
        let radius = |radius: f64| {
            let bits = ((radius * space.scale) as f32).to_bits() + (1 << (RADIUS_SHIFT - 1));
            (bits.saturating_sub(RADIUS_BIAS) >> RADIUS_SHIFT).min(0x7fff)
        };
        Self {
            ends: [a, d].map(DVec3::as_vec3),
            bends: bends.map(|bend| {
                (bend / unit).round().map(|v| v.clamp(-BEND_STEPS, BEND_STEPS)).as_ivec3()
            }),
            halvings,
            radii: segment.radii.map(radius),
            pieces: pieces.clamp(1, MOST_PIECES),
            has_width: segment.widest_radius() > 0.0,
        }
    }

    /// In each of the mesh's shapes. They all get the same pieces, so that they can be blended.
    pub fn through_time(
        mesh: &Mesh,
        part: usize,
        index: usize,
        space: &Space,
    ) -> impl Iterator<Item = Self> {
        let all = mesh.shapes().map(move |shape| Self::new(&shape.parts()[part], index, space));
        let later = (!mesh.motion().is_empty()).then(|| all.clone().map(|own| own.pieces).max());
        all.map(move |own| Self { pieces: later.flatten().unwrap_or(own.pieces), ..own })
    }

    /// Its `primitive` and `vertices` are not set.
    pub fn record(&self, part: u32) -> Triangle {
        let [first, second] =
            self.bends.map(|bend| (bend + 512).as_uvec3().dot(glam::uvec3(1, 1 << 10, 1 << 20)));
        // The exponent's top bits make each word a normal float, which no GPU flushes or changes.
        let float = |word: u32| f32::from_bits(word & 0x1fff_ffff | 1 << 29 | word >> 29 << 31);
        Triangle {
            a: self.ends[0],
            b: self.ends[1],
            c: [first, second, self.radii[0] | self.radii[1] << 15].map(float).into(),
            part: CURVE_MARK | ((self.pieces - 1) << 4 | self.halvings) << CURVE_PART_BITS | part,
            ..Triangle::default()
        }
    }

    /// The centre and radius of the sphere at one of the pieces' ends.
    fn joint(&self, index: u32) -> (Vec3, f32) {
        let u = index as f32 / self.pieces as f32;
        let unit = COARSEST_UNIT as f32 / (1 << self.halvings) as f32;
        let bend = self.bends[0].as_vec3().lerp(self.bends[1].as_vec3(), u) * unit;
        let [first, last] =
            self.radii.map(|code| f32::from_bits((code << RADIUS_SHIFT) + RADIUS_BIAS));
        (
            self.ends[0].lerp(self.ends[1], u) + 3.0 * u * (1.0 - u) * bend,
            first + (last - first) * u,
        )
    }

    /// With room for rounding.
    pub fn bounds(&self) -> Aabb {
        let around = |(centre, radius): (Vec3, f32)| {
            let rounding = 8.0 * f32::EPSILON * (centre.abs().max_element() + radius);
            Aabb::around([centre.into()]).grown(radius + rounding)
        };
        (0..=self.pieces).map(|index| around(self.joint(index))).fold(Aabb::EMPTY, Aabb::union)
    }

    pub fn has_width(&self) -> bool {
        self.has_width
    }
}

/// The centre and radius, in the mesh's own space, of the sphere that a ray met at `u` along a segment.
pub(crate) fn sphere_on_curve(mesh: &Mesh, part: usize, index: usize, u: f32) -> (DVec3, f64) {
    let space = mesh.stored_space();
    let Some(curve) = Curve::through_time(mesh, part, index, &space).next() else {
        return Default::default();
    };
    let place = u * curve.pieces as f32;
    let piece = (place as u32).min(curve.pieces - 1);
    let [before, after] = [piece, piece + 1]
        .map(|index| curve.joint(index))
        .map(|(at, radius)| at.extend(radius).as_dvec4());
    let sphere = before.lerp(after, f64::from(place - piece as f32)) / space.scale;
    (sphere.truncate() + space.origin, sphere.w)
}
