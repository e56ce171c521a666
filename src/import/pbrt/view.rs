//! The camera and the film, and the change from pbrt's axes to rayfront's.

use glam::{DAffine3, DMat3, DVec3};

use super::syntax::Parameters;
use crate::error::{Result, require};
use crate::import::polygons::Z_UP_TO_Y_UP;
use crate::import::text::quoted;
use crate::import::{Imported, invalid};
use crate::scene::{Camera, Projection};

const DEFAULT_SIZE: [u32; 2] = [1280, 720];

#[derive(Default)]
pub(super) struct View {
    camera: Option<CameraParameters>,
    /// Whether `LookAt` has said that +Z is up.
    pub z_is_up: bool,
}

struct CameraParameters {
    to_world: DAffine3,
    is_orthographic: bool,
    /// Of the shorter side, in degrees.
    fov: f32,
    window_height: Option<f32>,
    radius: f32,
    focus_distance: f32,
}

/// From the world to the camera, whose axes are right, up and forward.
pub(super) fn look_at([x, y, z, to_x, to_y, to_z, up @ ..]: [f64; 9]) -> Result<DAffine3> {
    let eye = DVec3::new(x, y, z);
    let forward = (DVec3::new(to_x, to_y, to_z) - eye).normalize_or_zero();
    let right = DVec3::from(up).cross(forward).try_normalize();
    let right =
        right.ok_or_else(|| invalid("it has no direction, or looks along its up vector"))?;
    Ok(DAffine3::from_cols(right, forward.cross(right), forward, eye).inverse())
}

/// Returns the film's sensitivity.
pub(super) fn read_film(given: &Parameters, imported: &mut Imported) -> Result<f32> {
    given.mark_used("filename|savefp16|diagonal");
    let side = |name, default: u32| given.number_or(name, default as f32) as u32;
    let size = [side("xresolution", DEFAULT_SIZE[0]), side("yresolution", DEFAULT_SIZE[1])];
    require!(!size.contains(&0), "its resolution must be at least 1");
    imported.render.size = Some(size);
    imported.render.validate()?;
    Ok((given.number_or("iso", 100.0) / 100.0 * given.number_or("scale", 1.0)).max(0.0))
}

impl View {
    pub fn read_camera(
        &mut self,
        kind: &str,
        given: &Parameters,
        to_world: DAffine3,
        imported: &mut Imported,
    ) {
        if !matches!(kind, "perspective" | "orthographic") {
            imported.warn(format!("the {} camera is replaced by a perspective one", quoted(kind)));
        }
        given.mark_used("shutteropen|shutterclose");
        let window = given.numbers("screenwindow").first_chunk();
        self.camera = Some(CameraParameters {
            to_world,
            is_orthographic: kind == "orthographic",
            fov: given.number_or("fov", if kind == "realistic" { 40.0 } else { 90.0 }),
            window_height: window.map(|&[_, _, bottom, top]| (top - bottom).abs() as f32),
            radius: given.number_or("lensradius", 0.0),
            focus_distance: given.number_or("focaldistance|focusdistance", 1e6),
        });
    }

    /// From the file's world to ours. pbrt's camera is left-handed, so unless the file mirrors the
    /// camera, the world is mirrored instead.
    pub fn axes(&self) -> DAffine3 {
        let Some(camera) = &self.camera else { return DAffine3::IDENTITY };
        let turn = if self.z_is_up { Z_UP_TO_Y_UP } else { DMat3::IDENTITY };
        let handedness = -camera.to_world.matrix3.determinant().signum();
        DAffine3::from_mat3(DMat3::from_diagonal(DVec3::new(1.0, 1.0, handedness)) * turn)
    }

    pub fn camera(&self, size: Option<[u32; 2]>) -> Result<Option<Camera>> {
        let Some(camera) = &self.camera else { return Ok(None) };
        let [width, height] = size.unwrap_or(DEFAULT_SIZE).map(|side| side as f32);
        let window_height = camera.window_height.unwrap_or(2.0 * (height / width).max(1.0));
        let looking_down_z = DAffine3::from_scale(DVec3::new(1.0, 1.0, -1.0));
        let posed = Camera::posed(&(self.axes() * camera.to_world * looking_down_z))
            .ok_or_else(|| invalid("its transform has no inverse"))?;
        let rise = (camera.fov.to_radians() / 2.0).tan() * window_height / 2.0;
        let projection = match camera.is_orthographic {
            true => {
                let scale = camera.to_world.matrix3.y_axis.length() as f32;
                Projection::Orthographic { height: window_height * scale }
            }
            false => Projection::Perspective { fov: 2.0 * rise.atan() },
        };
        let (aperture_radius, focus_distance) = (camera.radius, camera.focus_distance.max(1e-6));
        Ok(Some(Camera {
            name: "Camera".into(),
            projection,
            aperture_radius,
            focus_distance,
            ..posed
        }))
    }
}
