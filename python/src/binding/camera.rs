//! Cameras, as the fields of Python's `Camera`.

use pyo3::prelude::*;
use rayfront::glam::{DMat3, DQuat};
use rayfront::{Camera, Projection};

use super::arrays::{Rows, degrees, radians, rows_of, transform_of};
use super::errors::{Failure, Result, invalid};

#[derive(FromPyObject, IntoPyObject)]
pub struct CameraFields {
    position: [f64; 3],
    orientation: [f64; 4],
    projection: String,
    fov: f64,
    height: f32,
    shift: [f32; 2],
    pixel_aspect: f32,
    skew: f32,
    two_point: bool,
    aperture: f32,
    focus: f32,
    name: String,
    relative_motion: Vec<Rows>,
}

impl TryFrom<CameraFields> for Camera {
    type Error = Failure;

    fn try_from(fields: CameraFields) -> Result<Self> {
        let mut camera = Self::default();
        camera.projection = match &*fields.projection {
            "perspective" => Projection::Perspective { fov: radians(fields.fov) },
            "orthographic" => Projection::Orthographic { height: fields.height },
            "equirectangular" => Projection::Equirectangular,
            other => return Err(invalid(format!("projection: there is no '{other}'"))),
        };
        (camera.name, camera.position) = (fields.name, fields.position.into());
        camera.orientation = DQuat::from_array(fields.orientation);
        (camera.shift, camera.two_point) = (fields.shift.into(), fields.two_point);
        (camera.pixel_aspect, camera.skew) = (fields.pixel_aspect, fields.skew);
        (camera.aperture_radius, camera.focus_distance) = (fields.aperture, fields.focus);
        camera.motion = fields.relative_motion.into_iter().map(transform_of).collect();
        camera.validate()?;
        Ok(camera)
    }
}

impl From<&Camera> for CameraFields {
    fn from(camera: &Camera) -> Self {
        let (projection, fov, height) = match camera.projection {
            Projection::Perspective { fov } => ("perspective", degrees(fov), 1.0),
            Projection::Orthographic { height } => ("orthographic", 40.0, height),
            _ => ("equirectangular", 40.0, 1.0),
        };
        Self {
            position: camera.position.into(),
            orientation: camera.orientation.to_array(),
            projection: projection.into(),
            fov,
            height,
            shift: camera.shift.into(),
            pixel_aspect: camera.pixel_aspect,
            skew: camera.skew,
            two_point: camera.two_point,
            aperture: camera.aperture_radius,
            focus: camera.focus_distance,
            name: camera.name.clone(),
            relative_motion: camera.motion.iter().copied().map(rows_of).collect(),
        }
    }
}

/// Checks a camera, and levels it if its projection does that.
#[pyfunction]
pub fn as_rendered(camera: CameraFields) -> Result<CameraFields> {
    Ok((&Camera::try_from(camera)?.as_rendered()).into())
}

/// Of a rotation matrix, given row by row.
#[pyfunction]
pub fn quaternion(rows: [[f64; 3]; 3]) -> [f64; 4] {
    DQuat::from_mat3(&DMat3::from_cols_array_2d(&rows).transpose()).normalize().to_array()
}
