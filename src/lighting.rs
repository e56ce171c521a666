//! The environment as a user chooses it, and what the lighting options do to a scene.

use std::path::Path;
use std::sync::Arc;

use glam::Vec3;

use crate::error::{Error, Result};
use crate::options::{EnvironmentChoice, RenderOptions};
use crate::scene::{Camera, Environment, EnvironmentMap, LightKind, Scene, Studio};

/// The level from which lamps would outshine a built-in sky, whose own level is about 1.
const STRONG_LAMPS: f32 = 4.0;
/// Daylight is made this much brighter than the lamps of a room, so that it does not look like dusk.
const DAYLIGHT_LEAD: f32 = 8.0;
const MAX_MATCHED_STOPS: f32 = 40.0;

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
    /// A built-in studio for one kind of subject.
    StudioFor(Studio),
}

impl SkySource {
    /// Whether it is one of the studios, whose lamps are placed for the camera.
    pub(crate) fn is_studio(&self) -> bool {
        matches!(self, Self::Studio | Self::StudioFor(_))
    }
}

/// An environment together with where it came from, so that it can be shown and saved.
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

    pub(crate) fn new(source: SkySource, base: Environment) -> Self {
        Self { source, base, strength: 1.0, rotation: 0.0 }
    }

    /// See [`Environment::studio`].
    pub fn studio(camera: &Camera) -> Self {
        Self::new(SkySource::Studio, Environment::studio(camera))
    }

    /// See [`Environment::studio_for`].
    pub fn studio_for(studio: Studio, camera: &Camera) -> Self {
        Self::new(SkySource::StudioFor(studio), Environment::studio_for(studio, camera))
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

    /// The lighting that nobody asked for: the studio, which also shines into a cut-away room.
    pub(crate) fn default_for(scene: &Scene, camera: &Camera) -> Self {
        let mut sky = Self::studio(camera).matched_to(scene);
        sky.base.passes_backs = !scene.has_first_defaults && scene.is_enclosed();
        sky
    }

    /// Whether it is the default lighting, and differs from the studio that can be asked for.
    pub(crate) fn passes_backs(&self) -> bool {
        self.base.passes_backs
    }

    /// The built-in skies have no unit, so they are strengthened to keep up with strong lamps, such
    /// as those in candela and lux.
    pub(crate) fn matched_to(self, scene: &Scene) -> Self {
        let lead = match self.source {
            SkySource::Studio | SkySource::StudioFor(_) => 1.0,
            SkySource::Daylight(_) => DAYLIGHT_LEAD,
            _ => return self,
        };
        let lamps = scene.lamp_level();
        if lamps.total() < STRONG_LAMPS || scene.has_first_defaults {
            return self;
        }
        // A power of two is the same on every machine that renders a part.
        let stops = (lamps.directional + lamps.local * lead).log2().floor();
        Self { strength: stops.min(MAX_MATCHED_STOPS).exp2(), ..self }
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

    /// The rotation that gives this very sky if it is made anew for another camera, since a
    /// studio turns to face one.
    pub fn rotation_for(&self, camera: &Camera) -> f32 {
        if self.source.is_studio() {
            self.rotation + self.base.rotation - camera.heading()
        } else {
            self.rotation
        }
    }
}

impl RenderOptions {
    /// The sky that the options choose, or else `own`, with their strength and rotation.
    pub(crate) fn sky_over(
        &self,
        own: impl FnOnce() -> Sky,
        scene: &Scene,
        camera: &Camera,
        read_map: impl FnOnce(&Path) -> Result<Arc<EnvironmentMap>>,
    ) -> Result<Sky> {
        let sun = self.sun.map(|degrees| degrees.map(|angle| angle.to_radians() as f32));
        let mut sky = match self.env.as_ref().or(sun.and(Some(&EnvironmentChoice::Daylight))) {
            None => own(),
            Some(EnvironmentChoice::Studio) => Sky::studio(camera).matched_to(scene),
            Some(EnvironmentChoice::StudioFor(studio)) => {
                Sky::studio_for(*studio, camera).matched_to(scene)
            }
            Some(EnvironmentChoice::Constant(radiance)) => Sky::constant(*radiance),
            Some(EnvironmentChoice::Map(path)) => {
                let map = read_map(path).map_err(|error| match path.extension() {
                    Some(_) => error,
                    // It is more likely a misspelt name than a file.
                    None => Error::Invalid(format!(
                        "{error}; --env takes a file, R,G,B, sky, studio, product, jewellery or metal"
                    )),
                })?;
                let source = SkySource::Map(path.to_string_lossy().into());
                Sky::new(source, Environment::from_shared_map(map))
            }
            Some(EnvironmentChoice::Daylight) => {
                Sky::daylight(sun.unwrap_or(Sky::MORNING_SUN))?.matched_to(scene)
            }
        };
        sky.strength = self.env_strength.unwrap_or(sky.strength);
        sky.rotation = self.env_rotation.map_or(sky.rotation, |turn| turn.to_radians() as f32);
        Ok(sky)
    }

    /// Takes out the options that [`RenderOptions::sky_over`] reads. None if none is set.
    pub(crate) fn take_sky(&mut self) -> Option<Self> {
        let taken = Self {
            env: self.env.take(),
            env_strength: self.env_strength.take(),
            env_rotation: self.env_rotation.take(),
            sun: self.sun.take(),
            ..Self::default()
        };
        (taken != Self::default()).then_some(taken)
    }

    /// Gives the lights the strength and the size that the options ask for.
    pub(crate) fn adjust_lights(&self, scene: &mut Scene) -> Result<()> {
        scene.set_light_strength(self.light_strength.unwrap_or(scene.light_strength()));
        let lights: Vec<_> = scene.lights().map(|(id, light)| (id, light.clone())).collect();
        for (id, mut light) in lights {
            let radius = match light.kind {
                LightKind::Directional => {
                    self.light_angle.map(|degrees| degrees.to_radians() / 2.0)
                }
                _ => self.light_radius,
            };
            if let Some(radius) = radius {
                light.radius = radius;
                scene.set_light(id, light)?;
            }
        }
        Ok(())
    }

    /// Adds the ground, if it is asked for.
    pub(crate) fn add_ground(&self, scene: &mut Scene, sky: &SkySource) -> Result<()> {
        if self.ground != Some(true) {
            return Ok(());
        }
        let id = scene.add_ground()?;
        let mut ground = scene.instance(id).clone();
        // Seen from above, upright metal mirrors what lies below the horizon. The ground would cover
        // the strips and cards that these studios have there, and leave it a flat grey.
        ground.visibility.reflections = !matches!(sky, SkySource::StudioFor(_));
        scene.set_instance(id, ground)
    }
}
