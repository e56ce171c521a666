//! A focus of light as the CPU fits it: an ellipsoid, and the density of the directions towards it.

use std::f64::consts::PI;

use glam::{DMat3, DVec3, Vec2};

use super::Ray;
use crate::layout;

#[derive(Clone, Copy)]
pub(super) struct Focus {
    pub centre: DVec3,
    pub covariance: DMat3,
    /// Lower triangular. It makes a unit sphere of the ellipsoid.
    pub whitening: DMat3,
}

impl Focus {
    /// None if the covariance is not positive definite.
    pub fn new(centre: DVec3, covariance: DMat3) -> Option<Self> {
        // Cholesky's factor, by columns.
        let x = covariance.x_axis / covariance.x_axis.x.sqrt();
        let y = (covariance.y_axis - x * x.y).with_x(0.0);
        let y = y / y.y.sqrt();
        let z = DVec3::Z * (covariance.z_axis.z - x.z * x.z - y.z * y.z).sqrt();
        let whitening = DMat3::from_cols(x, y, z).inverse();
        let focus = Self { centre, covariance, whitening };
        (centre.is_finite() && focus.record().determinant.is_normal()).then_some(focus)
    }

    /// As `focus_pdf` in `wgsl/guiding/foci.wgsl`.
    pub fn pdf(&self, ray: &Ray) -> f64 {
        let (towards, distance) =
            (self.whitening * (self.centre - ray.origin)).normalize_and_length();
        let (direction, stretch) = (self.whitening * ray.direction).normalize_and_length();
        let spread = (2.0 / (distance * distance)).clamp(1e-6, 100.0);
        let falloff = 1.0 / (stretch * (spread + 1.0 - direction.dot(towards)));
        (spread * (spread + 2.0)).powi(2) / (4.0 * PI * (spread + 1.0))
            * self.determinant()
            * falloff.powi(3)
    }

    fn determinant(&self) -> f64 {
        self.whitening.x_axis.x * self.whitening.y_axis.y * self.whitening.z_axis.z
    }

    pub fn record(&self) -> layout::Focus {
        let rows = self.whitening.transpose().as_mat3();
        layout::Focus {
            centre: self.centre.as_vec3(),
            determinant: self.determinant() as f32,
            row_x: rows.x_axis.x,
            row_y: rows.y_axis.truncate(),
            row_z: rows.z_axis,
            unused: Vec2::ZERO,
        }
    }
}
