//! Lights that are not part of the geometry.

use std::f32::consts::{FRAC_PI_2, PI};
use std::fmt;
use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};

use super::{LightProfile, Visibility};
use crate::error::{Result, require};

/// How a [`Light`] spreads.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// Evenly from its position.
    Point,
    /// From its position in a cone about its direction. Angles are from the axis, in radians.
    Spot {
        /// Where the light begins to fade.
        inner_angle: f32,
        /// Where it ends.
        outer_angle: f32,
    },
    /// Along its direction, from infinitely far away.
    Directional,
    /// A softbox: evenly from the face of a rectangle that is turned to its direction.
    Rectangle {
        /// Its width and height.
        size: Vec2,
    },
    /// A round or oval softbox.
    Disc {
        /// Its width and height.
        size: Vec2,
    },
}

impl LightKind {
    /// None unless it is a softbox.
    pub(crate) fn size(mut self) -> Option<Vec2> {
        self.size_mut().copied()
    }

    pub(crate) fn size_mut(&mut self) -> Option<&mut Vec2> {
        match self {
            Self::Rectangle { size } | Self::Disc { size } => Some(size),
            _ => None,
        }
    }

    /// Whether it is a point or spot light.
    pub(crate) fn is_from_a_point(self) -> bool {
        matches!(self, Self::Point | Self::Spot { .. })
    }
}

/// A point, spot or directional light, as in `KHR_lights_punctual`, or a softbox. No light blocks a ray.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// A label for people.
    pub name: String,
    /// How it spreads.
    pub kind: LightKind,
    /// Colour times intensity: irradiance for a directional light, radiance for a softbox, and else
    /// irradiance at one metre.
    pub intensity: Vec3,
    /// Where it is, unless it is directional.
    pub position: DVec3,
    /// The way that it shines. A point light has none, unless it has a profile.
    pub direction: Vec3,
    /// Softens shadows: in metres, or for a directional light its angular radius in radians. A
    /// softbox ignores it.
    pub radius: f32,
    /// Turns a softbox or a profile about the direction, in radians, anticlockwise as seen from
    /// behind. At 0 its width is level, and lies along X if it points straight up or down.
    pub roll: f32,
    /// Multiplies a point or spot light's intensity in each direction.
    pub profile: Option<Arc<LightProfile>>,
    /// Where it shows.
    pub visibility: Visibility,
}

/// Stored checkpoints and parts have a checksum of this text, so later fields are left out while
/// they have their defaults.
impl fmt::Debug for Light {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { name, kind, intensity, position, direction, radius, roll, profile, visibility } =
            self;
        let mut text = f.debug_struct("Light");
        text.field("name", name).field("kind", kind).field("intensity", intensity);
        text.field("position", position).field("direction", direction).field("radius", radius);
        if *roll != 0.0 || profile.is_some() || *visibility != Visibility::ALL {
            text.field("roll", roll).field("profile", profile).field("visibility", visibility);
        }
        text.finish()
    }
}

impl Light {
    /// A point light with hard shadows.
    pub fn point(position: DVec3, intensity: Vec3) -> Self {
        Self {
            name: String::new(),
            kind: LightKind::Point,
            intensity,
            position,
            direction: Vec3::NEG_Y,
            radius: 0.0,
            roll: 0.0,
            profile: None,
            visibility: Visibility::ALL,
        }
    }

    /// A directional light with hard shadows.
    pub fn directional(direction: Vec3, irradiance: Vec3) -> Self {
        Self { kind: LightKind::Directional, direction, ..Self::point(DVec3::ZERO, irradiance) }
    }

    /// A rectangular softbox that faces `look_at`, and that the camera does not see.
    pub fn rectangle(position: DVec3, look_at: DVec3, size: Vec2, radiance: Vec3) -> Self {
        Self {
            kind: LightKind::Rectangle { size },
            direction: (look_at - position).as_vec3(),
            visibility: Visibility { camera: false, ..Visibility::ALL },
            ..Self::point(position, radiance)
        }
    }

    /// As [`Light::rectangle`], but round.
    pub fn disc(position: DVec3, look_at: DVec3, diameter: f32, radiance: Vec3) -> Self {
        let size = Vec2::splat(diameter);
        Self {
            kind: LightKind::Disc { size },
            ..Self::rectangle(position, look_at, size, radiance)
        }
    }

    pub(crate) fn is_softbox(&self) -> bool {
        self.kind.size().is_some()
    }

    /// The area of its face; 0 unless it is a softbox.
    pub(crate) fn area(&self) -> f64 {
        let filled = if let LightKind::Disc { .. } = self.kind { PI / 4.0 } else { 1.0 };
        self.kind.size().map_or(0.0, |size| size.as_dvec2().element_product() * f64::from(filled))
    }

    /// Unit vectors to its right, to its top, and along its direction.
    pub(crate) fn axes(&self) -> [Vec3; 3] {
        let ahead = self.direction.normalize();
        let level = ahead.cross(Vec3::Y);
        // Rounding must not turn a light that points straight down.
        let level = if level.length() < 1e-5 { Vec3::X } else { level.normalize() };
        let right = level * self.roll.cos() + level.cross(ahead) * self.roll.sin();
        [right, right.cross(ahead), ahead]
    }

    /// With what its profile says of a lamp that is tilted as it is.
    pub(crate) fn tilted_intensity(&self) -> Vec3 {
        let tilt = self.direction.normalize().angle_between(Vec3::NEG_Y).to_degrees();
        self.intensity * self.profile.as_ref().map_or(1.0, |profile| profile.tilt_factor(tilt))
    }

    pub(super) fn validate(&self) -> Result<()> {
        let name = &self.name;
        require!(
            self.intensity.is_finite() && self.intensity.min_element() >= 0.0,
            "light '{name}': the intensity must be finite and not negative"
        );
        require!(self.position.as_vec3().is_finite(), "light '{name}': the position is not finite");
        require!(self.direction.try_normalize().is_some(), "light '{name}' has no direction");
        let most = if self.kind == LightKind::Directional { FRAC_PI_2 } else { f32::MAX };
        require!((0.0..=most).contains(&self.radius), "light '{name}': the radius is out of range");
        require!(self.roll.is_finite(), "light '{name}': the roll is not finite");
        require!(
            self.kind.size().is_none_or(|size| size.is_finite() && size.min_element() > 0.0),
            "light '{name}': the size must be finite and above 0"
        );
        require!(
            self.profile.is_none() || self.kind.is_from_a_point(),
            "light '{name}': only a point or spot light can have a profile"
        );
        if let LightKind::Spot { inner_angle, outer_angle } = self.kind {
            require!(
                (0.0..=PI).contains(&inner_angle) && (0.0..=PI).contains(&outer_angle),
                "light '{name}': cone angles must lie between 0 and pi"
            );
        }
        Ok(())
    }
}
