//! The camera, and the change from pbrt's axes to rayfront's.

use glam::{DAffine3, DMat3, DVec3};

use super::motion::Motion;
use super::parameters::Parameters;
use crate::error::Result;
use crate::import::polygons::Z_UP_TO_Y_UP;
use crate::import::text::quoted;
use crate::import::{Imported, invalid};
use crate::scene::{Camera, Projection};

/// pbrt's camera looks along +Z, and rayfront's along -Z.
const LOOKING_DOWN_Z: DAffine3 = DAffine3::from_cols(DVec3::X, DVec3::Y, DVec3::NEG_Z, DVec3::ZERO);

#[derive(Default)]
pub(super) struct View {
    camera: Option<CameraParameters>,
    /// Whether `LookAt` has said that +Z is up.
    pub z_is_up: bool,
    /// The medium that the camera is in.
    pub medium: Option<usize>,
    /// From rayfront's camera to the file's world.
    pub motion: Option<Motion>,
}

struct CameraParameters {
    to_world: DAffine3,
    is_orthographic: bool,
    /// Of the shorter side, in degrees.
    fov: f32,
    /// Left, right, bottom and top.
    window: Option<[f32; 4]>,
    aspect: Option<f32>,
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

impl View {
    pub fn read_camera(
        &mut self,
        kind: &str,
        given: &Parameters,
        transforms @ [to_world, end]: [DAffine3; 2],
        times: [f64; 2],
        imported: &mut Imported,
    ) {
        self.motion =
            (to_world != end).then_some(Motion { transforms, times, local: LOOKING_DOWN_Z });
        let mut fov = given.number_or("fov", 90.0);
        if !matches!(kind, "perspective" | "orthographic") {
            imported.warn(format!("the {} camera is replaced by a perspective one", quoted(kind)));
            fov = if kind == "realistic" { 40.0 } else { fov };
            given.mark_all_used();
        }
        let window = given.numbers("screenwindow").first_chunk();
        self.camera = Some(CameraParameters {
            to_world,
            is_orthographic: kind == "orthographic",
            fov: given.positive("halffov").map_or(fov, |half| 2.0 * half),
            window: window.map(|edges| edges.map(|edge| edge as f32)),
            aspect: given.positive("frameaspectratio"),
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

    /// For a film of this size.
    pub fn camera(&self, size: [u32; 2], imported: &mut Imported) -> Result<Option<Camera>> {
        let Some(camera) = &self.camera else { return Ok(None) };
        let film_aspect = size[0] as f32 / size[1] as f32;
        let aspect = camera.aspect.unwrap_or(film_aspect);
        let (right, top) = (aspect.max(1.0), aspect.recip().max(1.0));
        let [left, right, bottom, top] = camera.window.unwrap_or([-right, right, -top, top]);

        // The window, the lens and its focus are in the camera's space, which may be scaled.
        let axes = camera.to_world.matrix3;
        let [across, up, forward] = [0, 1, 2].map(|axis| axes.col(axis).length() as f32);
        let (width, height) = ((right - left) * across, (top - bottom) * up);
        if (left + right).abs().max((bottom + top).abs()) > 1e-3 * (top - bottom).abs() {
            imported.warn("the camera's 'screenwindow' is centred on its axis".into());
        }
        if (width / height / film_aspect - 1.0).abs() > 0.01 || height < 0.0 {
            imported.warn("the camera's view is not stretched or flipped to fit the film".into());
        }
        let rise = (camera.fov.to_radians() / 2.0).tan() * height.abs() / (2.0 * forward);
        let projection = match camera.is_orthographic {
            true => Projection::Orthographic { height: height.abs() },
            false => Projection::Perspective { fov: 2.0 * rise.atan() },
        };
        let posed = Camera::posed(&(self.axes() * camera.to_world * LOOKING_DOWN_Z))
            .ok_or_else(|| invalid("its transform has no inverse"))?;
        Ok(Some(Camera {
            name: "Camera".into(),
            projection,
            aperture_radius: camera.radius.max(0.0) * up,
            focus_distance: (camera.focus_distance * forward).clamp(1e-6, f32::MAX),
            ..posed
        }))
    }
}
