//! Lights that are not surfaces.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{DVec3, Vec3};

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
}

/// A point, spot or directional light, as in `KHR_lights_punctual`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// A label for people.
    pub name: String,
    /// How it spreads.
    pub kind: LightKind,
    /// Colour times intensity: irradiance for a directional light, else at one metre.
    pub intensity: Vec3,
    /// Where a point or spot light is.
    pub position: DVec3,
    /// The way that a spot or directional light shines.
    pub direction: Vec3,
    /// Softens shadows: in metres, or for a directional light its angular radius in radians.
    pub radius: f32,
}

impl Light {
    /// A point light with hard shadows.
    pub fn point(position: DVec3, intensity: Vec3) -> Self {
        let (name, kind) = (String::new(), LightKind::Point);
        Self { name, kind, intensity, position, direction: Vec3::NEG_Y, radius: 0.0 }
    }

    /// A directional light with hard shadows.
    pub fn directional(direction: Vec3, irradiance: Vec3) -> Self {
        Self { kind: LightKind::Directional, direction, ..Self::point(DVec3::ZERO, irradiance) }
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
        if let LightKind::Spot { inner_angle, outer_angle } = self.kind {
            require!(
                (0.0..=PI).contains(&inner_angle) && (0.0..=PI).contains(&outer_angle),
                "light '{name}': cone angles must lie between 0 and pi"
            );
        }
        Ok(())
    }
}
