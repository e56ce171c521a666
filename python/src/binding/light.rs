//! Lights, as the fields of Python's `Light`.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use rayfront::{Light, LightKind, LightProfile, Visibility, import};

use super::arrays::{degrees, radians};
use super::errors::{Failure, Result, invalid};
use super::process::compute;

#[pyclass(frozen, from_py_object, module = "rayfront._native")]
#[derive(Clone)]
pub struct Profile(Arc<LightProfile>);

#[pymethods]
impl Profile {
    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> Result<Self> {
        compute(py, || Ok(Self(import::load_light_profile(path)?.into())))
    }
}

#[derive(FromPyObject, IntoPyObject)]
pub struct VisibilityFields {
    camera: bool,
    reflections: bool,
    shadows: bool,
}

impl From<VisibilityFields> for Visibility {
    fn from(VisibilityFields { camera, reflections, shadows }: VisibilityFields) -> Self {
        let mut own = Self::ALL;
        (own.camera, own.reflections, own.shadows) = (camera, reflections, shadows);
        own
    }
}

impl From<Visibility> for VisibilityFields {
    fn from(Visibility { camera, reflections, shadows, .. }: Visibility) -> Self {
        Self { camera, reflections, shadows }
    }
}

#[derive(FromPyObject, IntoPyObject)]
pub struct LightFields {
    kind: String,
    intensity: [f32; 3],
    position: [f64; 3],
    direction: [f32; 3],
    radius: f32,
    angle: f64,
    cone: [f64; 2],
    size: [f32; 2],
    roll: f64,
    profile: Option<Profile>,
    visibility: VisibilityFields,
    name: String,
}

impl TryFrom<LightFields> for Light {
    type Error = Failure;

    fn try_from(fields: LightFields) -> Result<Self> {
        let mut light = Self::point(fields.position.into(), fields.intensity.into());
        let ([inner_angle, outer_angle], size) = (fields.cone.map(radians), fields.size.into());
        light.kind = match &*fields.kind {
            "point" => LightKind::Point,
            "spot" => LightKind::Spot { inner_angle, outer_angle },
            "directional" => LightKind::Directional,
            "rectangle" => LightKind::Rectangle { size },
            "disc" => LightKind::Disc { size },
            other => return Err(invalid(format!("kind: there is no '{other}'"))),
        };
        let is_distant = light.kind == LightKind::Directional;
        light.radius = if is_distant { radians(fields.angle / 2.0) } else { fields.radius };
        (light.direction, light.roll) = (fields.direction.into(), radians(fields.roll));
        (light.name, light.visibility) = (fields.name, fields.visibility.into());
        light.profile = fields.profile.map(|profile| profile.0);
        Ok(light)
    }
}

impl From<&Light> for LightFields {
    fn from(light: &Light) -> Self {
        let mut fields = Self {
            kind: String::new(),
            intensity: light.intensity.into(),
            position: light.position.into(),
            direction: light.direction.into(),
            radius: light.radius,
            angle: 0.0,
            cone: [0.0, 45.0],
            size: [1.0; 2],
            roll: degrees(light.roll),
            profile: light.profile.clone().map(Profile),
            visibility: light.visibility.into(),
            name: light.name.clone(),
        };
        let kind = match light.kind {
            LightKind::Spot { inner_angle, outer_angle } => {
                fields.cone = [inner_angle, outer_angle].map(degrees);
                "spot"
            }
            LightKind::Directional => {
                (fields.radius, fields.angle) = (0.0, 2.0 * degrees(light.radius));
                "directional"
            }
            LightKind::Rectangle { size } => {
                fields.size = size.into();
                "rectangle"
            }
            LightKind::Disc { size } => {
                fields.size = size.into();
                "disc"
            }
            _ => "point",
        };
        Self { kind: kind.into(), ..fields }
    }
}
