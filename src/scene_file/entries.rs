//! The tables of a scene file, and their conversion to and from a scene's contents.

use std::collections::BTreeMap;

use glam::{DAffine3, DQuat, DVec3, EulerRot};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::DEMO;
use super::light::LightEntry;
use super::material::MaterialEntry;
use super::values::{Amount, Colour, Name, Triple, exactly, invalid, tidy, unspanned};
use super::visibility::{Hideable, hideable};
use super::volume::VolumeReading;
use crate::error::{Result, require};
use crate::options::RenderOptions;
use crate::scene::{Camera, Projection, Shape, Visibility, facing};
use crate::settings::{ProjectionKind, Up};

/// Tables by a name or an index.
pub(crate) type Named<T> = BTreeMap<String, Spanned<T>>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SceneFile {
    pub version: u32,
    pub render: Option<Spanned<RenderOptions>>,
    pub environment: Option<Spanned<EnvironmentEntry>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub camera: Vec<Spanned<CameraEntry>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub material: Named<MaterialEntry>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub model: Vec<Spanned<ModelEntry>>,
    /// Empty but while the text is read or written: in between, these are among the models.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub volume: Vec<Spanned<VolumeEntry>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shape: Vec<Spanned<ShapeEntry>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub light: Vec<Spanned<LightEntry>>,
}

impl SceneFile {
    /// Every path in the file but the background's, which is an option.
    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let (mut files, mut materials) = (Vec::new(), Vec::from_iter(self.material.values_mut()));
        let mut lights = Vec::from_iter(&mut self.light);
        for model in self.model.iter_mut().map(Spanned::get_mut) {
            lights.extend(model.lights.values_mut());
            files.extend(model.file.iter_mut().filter(|file| file.get_ref() != DEMO));
            materials.extend(model.materials.values_mut());
        }
        files.extend(lights.into_iter().flat_map(|light| &mut light.get_mut().profile));
        files.extend(self.environment.iter_mut().flat_map(|sky| &mut sky.get_mut().file));
        files.extend(
            materials.into_iter().flat_map(|material| material.get_mut().textures.values_mut()),
        );
        files.into_iter().map(Spanned::get_mut).filter(|path| !path.is_empty())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum EnvironmentKind {
    Model,
    Default,
    Studio,
    Product,
    #[serde(alias = "jewelry")]
    Jewellery,
    Metal,
    Sky,
    Constant,
    Map,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct EnvironmentEntry {
    pub kind: Option<EnvironmentKind>,
    pub file: Option<Spanned<String>>,
    #[serde(alias = "color")]
    pub colour: Option<Colour>,
    #[serde(default, deserialize_with = "exactly")]
    pub sun: Option<[f32; 2]>,
    pub strength: Option<f32>,
    pub rotation: Option<f32>,
}

pub(crate) trait Posed {
    fn transform(&self) -> Result<DAffine3>;
    fn set_transform(&mut self, transform: DAffine3);
}

/// A table with the keys that place and hide something. serde's `flatten` would lose lines and columns.
macro_rules! placed {
    ($($name:ident { $($(#[$note:meta])* $field:ident: $kind:ty,)* } then { $($table:ident: $entry:ty,)* })+) => {$(
        #[derive(Clone, Debug, Default, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct $name {
            $($(#[$note])* pub $field: $kind,)*
            #[serde(default, deserialize_with = "exactly")]
            pub position: Option<[f64; 3]>,
            #[serde(default, deserialize_with = "exactly")]
            pub rotation: Option<[f64; 3]>,
            pub scale: Option<Triple>,
            #[serde(default, deserialize_with = "exactly")]
            pub matrix: Option<[Row; 3]>,
            pub visible_to_camera: Option<bool>,
            pub visible_in_reflections: Option<bool>,
            pub casts_shadows: Option<bool>,
            $(#[serde(default, skip_serializing_if = "BTreeMap::is_empty")] pub $table: Named<$entry>,)*
        }

        hideable!($name);

        impl Posed for $name {
            fn transform(&self) -> Result<DAffine3> {
                let Self { position, rotation, scale, matrix, .. } = *self;
                Pose { position, rotation, scale, matrix }.transform()
            }

            fn set_transform(&mut self, transform: DAffine3) {
                Pose { position: self.position, rotation: self.rotation, scale: self.scale, matrix: self.matrix } =
                    Pose::of(transform);
            }
        }
    )+};
}

placed! {
    ShapeEntry {
        name: Option<String>,
        kind: Option<ShapeKind>,
        radius: Option<f32>,
        size: Option<Triple>,
        material: Option<Spanned<String>>,
        visible: Option<bool>,
    } then {}

    ModelEntry {
        name: Option<String>,
        file: Option<Spanned<String>>,
        up: Option<Up>,
        scene: Option<Name>,
        variant: Option<Name>,
        occlusion_maps: Option<bool>,
        smooth: Option<f32>,
        solid_glass: Option<bool>,
        point_radius: Option<f32>,
        animation: Option<Name>,
        at: Option<f64>,
        material: Option<Spanned<String>>,
        only: Option<Vec<Spanned<String>>>,
        cameras: Option<bool>,
        #[serde(skip)]
        volume: VolumeReading,
    } then {
        materials: MaterialEntry,
        nodes: NodeEntry,
        objects: ObjectEntry,
        lights: LightEntry,
    }

    VolumeEntry {
        name: Option<String>,
        file: Option<Spanned<String>>,
        up: Option<Up>,
        density_grid: Option<String>,
        emission_grid: Option<String>,
        temperature_grid: Option<String>,
        density: Option<Colour>,
        albedo: Option<Colour>,
        anisotropy: Option<f32>,
        emission: Option<Colour>,
        emission_strength: Option<Amount>,
        temperature: Option<Amount>,
        material: Option<Spanned<String>>,
        only: Option<Vec<Spanned<String>>>,
        visible: Option<bool>,
    } then {
        materials: MaterialEntry,
        nodes: NodeEntry,
        objects: ObjectEntry,
    }

    ObjectEntry {
        name: Option<String>,
        removed: Option<bool>,
        visible: Option<bool>,
        material: Option<Spanned<String>>,
    } then {
        materials: String,
    }
}

/// Changes to one of a model's nodes, which carry over to all below it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct NodeEntry {
    pub name: Option<String>,
    #[serde(default, deserialize_with = "exactly")]
    offset: Option<[f64; 3]>,
    #[serde(default, deserialize_with = "exactly")]
    rotation: Option<[f64; 3]>,
    scale: Option<Triple>,
    #[serde(default, deserialize_with = "exactly")]
    matrix: Option<[Row; 3]>,
}

impl NodeEntry {
    /// The node turns and scales about `origin`, which is its own.
    pub fn offset(&self, origin: DVec3) -> Result<DAffine3> {
        let Self { offset: position, rotation, scale, matrix, .. } = *self;
        let about_origin = Pose { position, rotation, scale, matrix }.transform()?;
        Ok(DAffine3::from_translation(origin) * about_origin * DAffine3::from_translation(-origin))
    }

    pub fn set_offset(&mut self, offset: DAffine3, origin: DVec3) {
        let about_origin =
            DAffine3::from_translation(-origin) * offset * DAffine3::from_translation(origin);
        Pose {
            position: self.offset,
            rotation: self.rotation,
            scale: self.scale,
            matrix: self.matrix,
        } = Pose::of(about_origin);
    }
}

impl ObjectEntry {
    /// Whether it replaces the object's transform. A table with no keys at all resets it.
    pub fn has_pose(&self) -> bool {
        let Self { position, rotation, scale, matrix, .. } = self;
        position.or(*rotation).is_some() || scale.is_some() || matrix.is_some() || self.is_empty()
    }

    pub fn is_empty(&self) -> bool {
        toml::to_string(self).is_ok_and(|keys| keys.is_empty())
    }
}

impl ModelEntry {
    /// Only the keys that decide what is read and which materials it has.
    pub fn unplaced(&self) -> Self {
        Self {
            file: self.file.clone(),
            up: self.up,
            scene: self.scene.clone(),
            variant: self.variant.clone(),
            occlusion_maps: self.occlusion_maps,
            smooth: self.smooth,
            solid_glass: self.solid_glass,
            point_radius: self.point_radius,
            animation: self.animation.clone(),
            at: self.at,
            material: self.material.clone(),
            materials: self.materials.clone(),
            volume: self.volume.clone(),
            ..Self::default()
        }
    }

    pub fn of_file(path: &str) -> Self {
        Self { file: Some(unspanned(path.into())), ..Self::default() }
    }

    /// Its own choices of what the model's file shows.
    pub fn options(&self) -> RenderOptions {
        let text = |name: &Option<Name>| name.as_ref().map(Name::to_string);
        RenderOptions {
            up: self.up,
            scene: text(&self.scene),
            variant: text(&self.variant),
            occlusion_maps: self.occlusion_maps,
            smooth: self.smooth,
            solid_glass: self.solid_glass,
            point_radius: self.point_radius,
            animation: text(&self.animation),
            at: self.at,
            ..RenderOptions::default()
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Row(#[serde(deserialize_with = "exactly")] [f64; 4]);

struct Pose {
    position: Option<[f64; 3]>,
    /// Degrees about X, then Y, then Z.
    rotation: Option<[f64; 3]>,
    scale: Option<Triple>,
    /// Rows, for what the other three cannot say, such as shear.
    matrix: Option<[Row; 3]>,
}

impl Pose {
    fn transform(&self) -> Result<DAffine3> {
        if let Some(rows) = self.matrix {
            let alone = self.position.is_none() && self.rotation.is_none() && self.scale.is_none();
            require!(alone, "give either `matrix`, or `position`, `rotation` and `scale`");
            let columns = std::array::from_fn(|column| rows.map(|row| row.0[column]));
            return Ok(DAffine3::from_cols_array_2d(&columns));
        }
        let [x, y, z] = self.rotation.unwrap_or_default().map(f64::to_radians);
        Ok(DAffine3::from_scale_rotation_translation(
            self.scale.map_or(DVec3::ONE, DVec3::from),
            DQuat::from_euler(EulerRot::XYZEx, x, y, z),
            self.position.unwrap_or_default().into(),
        ))
    }

    fn of(transform: DAffine3) -> Self {
        let (scale, rotation, position) = transform.to_scale_rotation_translation();
        let degrees = |angle: f64| (angle.to_degrees() * 1e9).round() / 1e9 + 0.0;
        let scale = scale.to_array().map(tidy);
        let split = Self {
            position: Some(position.to_array().map(tidy)),
            rotation: Some(<[f64; 3]>::from(rotation.to_euler(EulerRot::XYZEx)).map(degrees))
                .filter(|angles| *angles != [0.0; 3]),
            scale: Some(if scale == [scale[0]; 3] {
                Triple::All(scale[0])
            } else {
                Triple::Each(scale)
            })
            .filter(|scale| *scale != Triple::All(1.0)),
            matrix: None,
        };
        let tolerance = 1e-7 * DVec3::from(scale).abs().min_element();
        if split
            .transform()
            .is_ok_and(|again| again.matrix3.abs_diff_eq(transform.matrix3, tolerance))
        {
            return split;
        }
        let columns = transform.to_cols_array_2d();
        let rows = std::array::from_fn(|row| Row(columns.map(|column| column[row])));
        Self { position: None, rotation: None, scale: None, matrix: Some(rows) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ShapeKind {
    Sphere,
    Box,
    Plane,
}

impl ShapeEntry {
    pub fn shape(&self) -> Result<Shape> {
        match (self.kind, self.radius, self.size) {
            (Some(ShapeKind::Sphere), radius, None) => {
                Ok(Shape::Sphere { radius: radius.unwrap_or(1.0) })
            }
            (Some(ShapeKind::Box), None, size) => {
                Ok(Shape::Box { size: size.map_or(DVec3::ONE, DVec3::from).as_vec3() })
            }
            (Some(ShapeKind::Plane), None, None) => Ok(Shape::Plane),
            (None, ..) => Err(invalid("a shape needs `kind = \"sphere\"`, \"box\" or \"plane\"")),
            _ => Err(invalid("a sphere takes `radius`, a box `size`, and a plane neither")),
        }
    }

    pub fn set_shape(&mut self, shape: Shape) {
        (self.kind, self.radius, self.size) = match shape {
            Shape::Sphere { radius } => (Some(ShapeKind::Sphere), Some(radius), None),
            Shape::Box { size } => {
                // By way of text, so that 0.1 is not written as 0.10000000149.
                let size =
                    size.to_array().map(|side| side.to_string().parse().unwrap_or(side.into()));
                (Some(ShapeKind::Box), None, Some(Triple::Each(size)))
            }
            Shape::Plane => (Some(ShapeKind::Plane), None, None),
        };
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CameraEntry {
    pub name: Option<String>,
    #[serde(alias = "look_from")]
    #[serde(deserialize_with = "exactly")]
    position: [f64; 3],
    #[serde(deserialize_with = "exactly")]
    look_at: [f64; 3],
    #[serde(default, deserialize_with = "exactly")]
    up: Option<[f64; 3]>,
    projection: Option<ProjectionKind>,
    fov: Option<f32>,
    orthographic: Option<f32>,
    #[serde(default, deserialize_with = "exactly")]
    shift: Option<[f64; 2]>,
    two_point: Option<bool>,
    aperture: Option<f32>,
    focus: Option<f32>,
}

impl CameraEntry {
    pub fn camera(&self) -> Result<Camera> {
        let Self { position, look_at, fov, orthographic, aperture, focus, .. } = *self;
        let (look_from, look_at) = (Some(position), Some(look_at));
        let options = RenderOptions {
            look_from,
            look_at,
            fov,
            orthographic,
            aperture,
            focus,
            projection: self.projection,
            shift: self.shift,
            two_point: self.two_point,
            ..Default::default()
        };
        let upright = options.adjust_camera(Camera::default(), || DVec3::ZERO)?;
        let up = self.up.map_or(DVec3::Y, DVec3::from);
        Ok(Camera {
            name: self.name.clone().unwrap_or_default(),
            orientation: facing(upright.forward(), up).unwrap_or(upright.orientation),
            ..upright
        })
    }

    pub fn of(camera: &Camera) -> Self {
        let target = camera.position + camera.forward() * f64::from(camera.focus_distance);
        let upright = facing(camera.forward(), DVec3::Y).unwrap_or_default();
        let is_rolled = upright.angle_between(camera.orientation) > 1e-6;
        let (fov, orthographic) = match camera.projection {
            Projection::Perspective { fov } => (Some(fov.to_degrees()), None),
            Projection::Orthographic { height } => (None, Some(height)),
            Projection::Equirectangular => (None, None),
        };
        Self {
            name: Some(camera.name.clone()),
            position: camera.position.to_array().map(tidy),
            look_at: target.to_array().map(tidy),
            up: is_rolled.then(|| (camera.orientation * DVec3::Y).to_array().map(tidy)),
            fov,
            orthographic,
            projection: camera.is_panorama().then_some(ProjectionKind::Equirectangular),
            shift: Some(camera.shift.as_dvec2().to_array()).filter(|&shift| shift != [0.0; 2]),
            two_point: camera.two_point.then_some(true),
            aperture: Some(camera.aperture_radius).filter(|&radius| radius > 0.0),
            focus: None,
        }
    }
}
