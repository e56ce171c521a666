//! A light in a scene file: a whole one, or the changes to one of a model's.

use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::values::{Colour, Pair, exactly, invalid, tidy, unspanned};
use super::visibility::{Hideable, hideable};
use crate::error::{Result, require};
use crate::scene::{Light, LightKind, LightProfile, Visibility};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum LightName {
    Point,
    Spot,
    #[serde(alias = "sun")]
    Directional,
    Rectangle,
    #[serde(alias = "disk")]
    Disc,
}

/// A light, or the changes to one of a model's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct LightEntry {
    name: Option<String>,
    kind: Option<LightName>,
    #[serde(alias = "color")]
    colour: Option<Colour>,
    intensity: Option<f32>,
    #[serde(default, deserialize_with = "exactly")]
    position: Option<[f64; 3]>,
    #[serde(default, deserialize_with = "exactly")]
    direction: Option<[f32; 3]>,
    #[serde(default, deserialize_with = "exactly")]
    look_at: Option<[f64; 3]>,
    /// The inner and outer angle from the axis, in degrees.
    #[serde(default, deserialize_with = "exactly")]
    cone: Option<[f32; 2]>,
    radius: Option<f32>,
    /// A directional light's diameter, in degrees.
    angle: Option<f32>,
    /// A softbox's width and height.
    size: Option<Pair>,
    /// In degrees.
    roll: Option<f32>,
    /// An IES file.
    #[serde(alias = "ies")]
    pub profile: Option<Spanned<String>>,
    pub removed: Option<bool>,
    pub visible: Option<bool>,
    visible_to_camera: Option<bool>,
    visible_in_reflections: Option<bool>,
    casts_shadows: Option<bool>,
}

hideable!(LightEntry);

impl LightEntry {
    fn kind_over(&self, base: &Light) -> Result<LightKind> {
        let size = self.size.map(Vec2::from).or(base.kind.size()).unwrap_or(Vec2::ONE);
        let spot = |[inner, outer]: [f32; 2]| LightKind::Spot {
            inner_angle: inner.to_radians(),
            outer_angle: outer.to_radians(),
        };
        let mut kind = match (self.kind, self.cone) {
            (None, None) => base.kind,
            (Some(LightName::Spot), None) if matches!(base.kind, LightKind::Spot { .. }) => {
                base.kind
            }
            (Some(LightName::Point), None) => LightKind::Point,
            (Some(LightName::Directional), None) => LightKind::Directional,
            (Some(LightName::Rectangle), None) => LightKind::Rectangle { size },
            (Some(LightName::Disc), None) => LightKind::Disc { size },
            (Some(LightName::Spot) | None, cone) => spot(cone.unwrap_or([30.0, 45.0])),
            _ => return Err(invalid("only a spot light has a `cone`")),
        };
        match kind.size_mut() {
            Some(own) => {
                let is_sized = self.radius.is_none() && self.angle.is_none();
                require!(is_sized, "a softbox takes `size`, and no `radius` or `angle`");
                *own = size;
            }
            None => {
                require!(self.size.is_none(), "only a \"rectangle\" or a \"disc\" has a `size`");
            }
        }
        Ok(kind)
    }

    /// `base`, with whatever the entry gives. `profile` is the one that it names.
    pub fn over(&self, base: &Light, profile: Option<Arc<LightProfile>>) -> Result<Light> {
        let (kind, profile) = (self.kind_over(base)?, profile.or(base.profile.clone()));
        require!(
            self.roll.is_none() || kind.size().is_some() || profile.is_some(),
            "only a softbox or a light with a `profile` has a `roll`"
        );
        let is_sun = kind == LightKind::Directional;
        require!(
            if is_sun { self.radius } else { self.angle }.is_none(),
            "a directional light is softened by `angle`, and the others by `radius`"
        );
        require!(
            self.direction.is_none() || self.look_at.is_none(),
            "give either `direction` or `look_at`"
        );
        let position = self.position.map_or(base.position, DVec3::from);
        let aimed = self.look_at.map(|target| (DVec3::from(target) - position).as_vec3());
        require!(aimed != Some(Vec3::ZERO), "`look_at` must differ from `position`");
        let (colour, intensity) = split(base.intensity);
        // A sun's radius is an angle, and the others' a length.
        let keeps_radius = is_sun == (base.kind == LightKind::Directional);
        Ok(Light {
            name: self.name.clone().unwrap_or_else(|| base.name.clone()),
            kind,
            intensity: self.colour.map_or(colour, Vec3::from) * self.intensity.unwrap_or(intensity),
            position,
            direction: aimed.or(self.direction.map(Vec3::from)).unwrap_or(base.direction),
            radius: self
                .radius
                .or(self.angle.map(|angle| angle.to_radians() / 2.0))
                .unwrap_or(if keeps_radius { base.radius } else { 0.0 }),
            roll: self.roll.map_or(base.roll, f32::to_radians),
            profile,
            visibility: self.visibility(default_visibility(kind)),
        })
    }

    pub fn of(light: &Light) -> Result<Self> {
        let (kind, cone) = match light.kind {
            LightKind::Point => (LightName::Point, None),
            LightKind::Directional => (LightName::Directional, None),
            LightKind::Rectangle { .. } => (LightName::Rectangle, None),
            LightKind::Disc { .. } => (LightName::Disc, None),
            LightKind::Spot { inner_angle, outer_angle } => {
                (LightName::Spot, Some([inner_angle, outer_angle].map(f32::to_degrees)))
            }
        };
        let is_sun = kind == LightName::Directional;
        let (colour, intensity) = split(light.intensity);
        let file = light.profile.as_ref().map(|profile| {
            profile.file.clone().ok_or(invalid("a profile that is from no file cannot be saved"))
        });
        let can_roll = light.is_softbox() || light.profile.is_some();
        let mut entry = Self {
            name: Some(light.name.clone()).filter(|name| !name.is_empty()),
            kind: Some(kind),
            colour: Some(colour.into()),
            intensity: Some(intensity),
            position: (!is_sun).then(|| light.position.to_array().map(tidy)),
            direction: (kind != LightName::Point || can_roll).then_some(light.direction.into()),
            look_at: None,
            cone,
            radius: light.kind.is_from_a_point().then_some(light.radius),
            angle: is_sun.then_some(2.0 * light.radius.to_degrees()),
            size: light.kind.size().map(|size| Pair::Each(size.into())),
            roll: (can_roll && light.roll != 0.0).then_some(light.roll.to_degrees()),
            profile: file.transpose()?.map(unspanned),
            ..Self::default()
        };
        entry.record_visibility(default_visibility(light.kind), light.visibility);
        Ok(entry)
    }
}

/// No model's format can hide a light from some rays, so this is the base of every entry.
fn default_visibility(kind: LightKind) -> Visibility {
    Visibility { camera: kind.size().is_none(), ..Visibility::ALL }
}

/// A colour whose brightest channel is 1, and what multiplies it.
fn split(intensity: Vec3) -> (Vec3, f32) {
    let peak = intensity.max_element();
    (if peak > 0.0 { intensity / peak } else { Vec3::ONE }, peak)
}
