//! Analytic shapes. A new one needs a variant here and a case in `wgsl/scene/shapes.wgsl`.

use glam::{DVec3, Vec3};

use crate::error::{Result, require};
use crate::math::Bounds;

/// A shape about its own origin; an instance's transform places it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A sphere.
    Sphere {
        /// Greater than zero.
        radius: f32,
    },
    /// The infinite plane y = 0, facing +Y.
    Plane,
    /// A box with its edges along the axes.
    Box {
        /// The length of its edges, each greater than zero.
        size: Vec3,
    },
}

impl Shape {
    /// The shape's case in WGSL, and the lengths that the case reads.
    pub(crate) fn encoded(self) -> (u32, Vec3) {
        match self {
            Self::Sphere { radius } => (1, Vec3::splat(radius)),
            Self::Plane => (2, Vec3::ONE),
            Self::Box { size } => (3, size / 2.0),
        }
    }

    /// None if the shape is infinite.
    pub(crate) fn bounds(self) -> Option<Bounds> {
        let reach = self.encoded().1.as_dvec3();
        (self != Self::Plane).then(|| Bounds::around([-reach, reach]))
    }

    /// The area as a share of the area of `bounds`, which is enough to weigh an emitter.
    pub(crate) fn share_of_bounds_area(self) -> f64 {
        match self {
            Self::Sphere { .. } => std::f64::consts::PI / 6.0,
            Self::Plane | Self::Box { .. } => 1.0,
        }
    }

    pub(crate) fn contains(self, point: DVec3) -> bool {
        match self {
            Self::Sphere { radius } => point.length() < radius.into(),
            Self::Plane => point.y < 0.0,
            Self::Box { size } => point.abs().cmplt(size.as_dvec3() / 2.0).all(),
        }
    }

    pub(crate) fn validate(self) -> Result<()> {
        let lengths = self.encoded().1;
        require!(lengths.is_finite() && lengths.min_element() > 0.0, "{self:?} has no volume");
        Ok(())
    }
}
