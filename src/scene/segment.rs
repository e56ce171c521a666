//! The cubic segments that curves are made of.

use glam::DVec3;

use crate::math::Bounds;

/// How a strand follows its points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum CurveBasis {
    /// Straight from each point to the next.
    Linear,
    /// Smoothly through every point.
    #[default]
    CatmullRom,
    /// More smoothly, from the first point to the last and near those between.
    BSpline,
    /// Cubic Bézier segments that share their ends, so n of them take 3n + 1 points.
    Bezier,
}

/// One cubic piece of a strand.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    /// Those of a Bézier curve.
    pub points: [DVec3; 4],
    /// At its two ends.
    pub radii: [f64; 2],
}

impl Segment {
    pub fn point_at(&self, u: f64) -> DVec3 {
        let ([a, b, c, d], v) = (self.points, 1.0 - u);
        (a * v + 3.0 * b * u) * v * v + (3.0 * c * v + d * u) * u * u
    }

    pub fn widest_radius(&self) -> f64 {
        self.radii[0].max(self.radii[1])
    }

    pub fn bounds(&self) -> Bounds {
        let (hull, radius) = (Bounds::around(self.points), self.widest_radius());
        Bounds { min: hull.min - radius, max: hull.max + radius }
    }
}
