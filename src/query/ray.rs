//! The rays and hits of ray queries.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

use crate::error::{Result, require};
use crate::layout::{CUT_SHORT, NONE};
use crate::scene::InstanceId;

/// A ray whose hits lie in `(t_min, t_max]`, where t counts lengths of the direction. In a buffer
/// it is these eight floats, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub origin: Vec3,
    /// Hits at or before this are ignored.
    pub t_min: f32,
    /// Of any length but zero.
    pub direction: Vec3,
    /// Hits beyond this are ignored. It may be infinite.
    pub t_max: f32,
}

impl Ray {
    /// A ray that goes on for ever.
    pub fn new(origin: Vec3, direction: Vec3) -> Self {
        Self { origin, t_min: 0.0, direction, t_max: f32::INFINITY }
    }

    /// The same ray with another interval.
    pub fn within(self, t_min: f32, t_max: f32) -> Self {
        Self { t_min, t_max, ..self }
    }

    pub(super) fn validate(&self, index: usize) -> Result<()> {
        let Self { origin, direction, .. } = self;
        require!(origin.is_finite(), "ray {index} has the origin {origin}");
        let usable = direction.is_finite() && direction.abs().max_element().is_normal();
        require!(usable, "ray {index} has the direction {direction}");
        require!(
            !self.t_min.is_nan() && !self.t_max.is_nan(),
            "ray {index} has NaN in its interval"
        );
        Ok(())
    }
}

/// Which of a ray's hits is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Query {
    /// The nearest. At equal t the lowest (instance, primitive) wins.
    Closest,
    /// Whichever is found first, which is quicker.
    Any,
}

/// A point that a ray meets. In a buffer it is these five words, in this order.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
#[non_exhaustive]
pub struct Hit {
    /// Infinite for a miss.
    pub t: f32,
    /// On a triangle, the point is (1 - u - v) a + u b + v c. Both are 0 on a shape or a cloud.
    pub u: f32,
    /// See `u`.
    pub v: f32,
    /// The triangle or point, counted through the mesh's parts; 0 on a shape, `u32::MAX` for a miss.
    pub primitive: u32,
    /// The instance's index in the scene; `u32::MAX` for a miss.
    pub instance: u32,
}

impl Hit {
    /// Whether the ray met nothing.
    pub fn is_miss(&self) -> bool {
        self.instance == NONE
    }

    /// The instance that it met, if any.
    pub fn instance_id(&self) -> Option<InstanceId> {
        (self.instance < CUT_SHORT).then_some(InstanceId(self.instance))
    }
}
