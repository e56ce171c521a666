//! Bounds, exact changes of scale, and colour helpers.

use glam::{DAffine3, DMat3, DVec3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    pub(crate) const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub(crate) fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, p| bounds.union(Self { min: p, max: p }))
    }

    pub(crate) fn union_of(boxes: impl IntoIterator<Item = Self>) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }

    /// Whether the box holds no point.
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The middle of the box.
    pub fn centre(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    /// The length of the box along each axis.
    pub fn size(&self) -> DVec3 {
        (self.max - self.min).max(DVec3::ZERO)
    }

    /// The box around both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub(crate) fn contains(&self, point: DVec3) -> bool {
        self.min.cmple(point).all() && self.max.cmpge(point).all()
    }

    /// Bit 0 of a corner's index picks the high x, bit 1 y and bit 2 z.
    pub fn corners(self) -> [DVec3; 8] {
        let high = |i: usize| glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0);
        std::array::from_fn(|i| DVec3::select(high(i), self.max, self.min))
    }

    pub(crate) fn transformed(self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return self;
        }
        Self::around(self.corners().map(|corner| transform.transform_point3(corner)))
    }
}

/// A change of origin and scale that brings content to about unit size near zero, so that f32
/// neither overflows nor runs out of digits. It is exact for f32 points inside the content: the
/// scale is a power of two, and the origin moves only along axes where Sterbenz's lemma holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Space {
    pub origin: DVec3,
    pub scale: f64,
}

impl Space {
    pub const IDENTITY: Self = Self { origin: DVec3::ZERO, scale: 1.0 };

    /// Content counts as far out beyond this many times its size. Nearer content keeps its origin,
    /// so that meshes which share a seam round a ray alike.
    const FAR_OUT: f64 = 16.0;

    pub fn fitting(bounds: Bounds) -> Self {
        let size = bounds.size().max_element();
        if size == 0.0 {
            return Self::IDENTITY;
        }
        let centre = bounds.centre().as_vec3().as_dvec3();
        let far_out = centre.abs().cmpgt(DVec3::splat(Self::FAR_OUT * size));
        let exponent = size.log2().round().clamp(-100.0, 100.0) as i32;
        Self { origin: DVec3::select(far_out, centre, DVec3::ZERO), scale: 2f64.powi(-exponent) }
    }

    pub fn point(&self, point: DVec3) -> DVec3 {
        (point - self.origin) * self.scale
    }

    /// The transform that leads into this space.
    pub fn entering(&self) -> DAffine3 {
        let scale = DMat3::from_diagonal(DVec3::splat(self.scale));
        DAffine3::from_mat3_translation(scale, -self.origin * self.scale)
    }
}

/// The value that this share of them lies below. None if there are none.
pub(crate) fn percentile(values: impl Iterator<Item = f32>, share: f32) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get((values.len() as f32 * share) as usize).copied()
}

pub(crate) fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let x = ((value - from) / (to - from)).clamp(0.0, 1.0);
    x * x * (3.0 - 2.0 * x)
}

pub(crate) fn srgb_to_linear(value: f32) -> f32 {
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

pub(crate) fn linear_to_srgb(value: f32) -> f32 {
    if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
}

/// Rounds a value in 0..=1 to a byte; anything outside saturates.
pub(crate) fn to_byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

/// From XYZ to the cone responses of the Bradford transform (Lam 1985).
pub(crate) const BRADFORD: DMat3 = DMat3::from_cols_array(&[
    0.8951, -0.7502, 0.0389, 0.2664, 1.7135, -0.0685, -0.1614, 0.0367, 1.0296,
]);

pub(crate) fn luminance(colour: glam::Vec3) -> f32 {
    colour.dot(glam::vec3(0.2126, 0.7152, 0.0722))
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    #[test]
    fn a_fitted_space_is_exact_for_the_points_inside() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let size = 10f32.powi(random.i32(-12..12));
            let offset = size * 10f32.powi(random.i32(-2..5));
            let mut coordinate = || offset + size * random.f32();
            let points: Vec<DVec3> = (0..20)
                .map(|_| Vec3::new(coordinate(), -coordinate(), coordinate()).as_dvec3())
                .collect();
            let space = Space::fitting(Bounds::around(points.iter().copied()));
            for moved in points.iter().map(|&p| space.point(p)) {
                assert_eq!(moved.as_vec3().as_dvec3(), moved);
                assert!(moved.abs().max_element() < 32.0);
            }
        }
    }
}
