//! An environment together with where it came from, so that it can be shown and saved.

use glam::Vec3;

use super::Imported;
use crate::error::Result;
use crate::scene::{Camera, Environment, EnvironmentMap};

/// What a [`Sky`] is made from.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum SkySource {
    /// Whatever the model has, which is often black.
    Model,
    /// The built-in studio.
    Studio,
    /// Daylight, with the sun's elevation and azimuth in radians.
    Daylight([f32; 2]),
    /// The same radiance from everywhere.
    Constant(Vec3),
    /// The map in this file.
    Map(String),
}

/// The environment as a user chooses it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sky {
    source: SkySource,
    base: Environment,
    /// Multiplies the radiance.
    pub strength: f32,
    /// In radians counter-clockwise, seen from above.
    pub rotation: f32,
}

impl Sky {
    /// The default elevation and azimuth of the sun.
    pub const MORNING_SUN: [f32; 2] = [35f32.to_radians(), -25f32.to_radians()];

    pub(super) fn new(source: SkySource, base: Environment) -> Self {
        Self { source, base, strength: 1.0, rotation: 0.0 }
    }

    /// See [`Environment::studio`].
    pub fn studio(camera: &Camera) -> Self {
        Self::new(SkySource::Studio, Environment::studio(camera))
    }

    /// See [`Environment::sun_and_sky`].
    pub fn daylight(sun: [f32; 2]) -> Result<Self> {
        Ok(Self::new(SkySource::Daylight(sun), Environment::sun_and_sky(sun[0], sun[1])?))
    }

    /// See [`Environment::constant`].
    pub fn constant(radiance: Vec3) -> Self {
        Self::new(SkySource::Constant(radiance), Environment::constant(radiance))
    }

    /// A map that was read from `file`.
    pub fn map(file: &str, map: EnvironmentMap) -> Self {
        Self::new(SkySource::Map(file.into()), Environment::from_map(map))
    }

    /// What it is made from.
    pub fn source(&self) -> &SkySource {
        &self.source
    }

    /// The environment to give a scene.
    pub fn environment(&self) -> Environment {
        Environment {
            radiance: self.base.radiance * self.strength,
            rotation: self.base.rotation + self.rotation,
            ..self.base.clone()
        }
    }

    /// The rotation that gives this very sky if it is made anew for another camera, since the
    /// studio turns to face one.
    pub fn rotation_for(&self, camera: &Camera) -> f32 {
        match self.source {
            SkySource::Studio => self.rotation + self.base.rotation - camera.heading(),
            _ => self.rotation,
        }
    }
}

impl Imported {
    /// The sky that a scene file chooses; else a staged scene's own; else the studio.
    pub fn sky(&self, camera: &Camera) -> Sky {
        match self.origin.sky() {
            Some(chosen) => chosen.clone(),
            None if self.scene.is_staged() => self.own_sky(),
            None => Sky::studio(camera),
        }
    }

    /// The sky that came with the model.
    pub fn own_sky(&self) -> Sky {
        let own = self.origin.own_environment().unwrap_or(self.scene.environment());
        Sky::new(SkySource::Model, own.clone())
    }
}
