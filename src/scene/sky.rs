//! A procedural sun and sky, from scattering in a spherical atmosphere (Nishita et al. 1993).

use std::f32::consts::PI;
use std::sync::{Mutex, PoisonError};

use glam::{Vec2, Vec3};

use super::{Environment, EnvironmentMap, Light};
use crate::error::{Result, require};

// Lengths are in kilometres. Pairs hold air (Rayleigh) and then haze (Mie).
const GROUND: f32 = 6360.0;
const TOP: f32 = 6420.0;
const SCALE_HEIGHTS: Vec2 = Vec2::new(8.0, 1.2);
const AIR: Vec3 = Vec3::new(5.8e-3, 13.5e-3, 33.1e-3);
const HAZE: f32 = 8e-3;
const HAZE_ANISOTROPY: f32 = 0.76;
const GROUND_ALBEDO: f32 = 0.25;
/// Above the atmosphere. With it, white paper under a high sun shows about 1.
const SOLAR_IRRADIANCE: f32 = 3.6;
const SUN_RADIUS: f32 = 0.004_65;
/// An isotropic term that stands in for light scattered more than once.
const MULTIPLE_SCATTERING: f32 = 0.06;
const OBSERVER: Vec3 = Vec3::new(0.0, GROUND + 0.1, 0.0);

impl Environment {
    /// The end of civil twilight, in degrees. Later the sky is lit mostly by light that has scattered
    /// many times, which this model lacks.
    pub(crate) const LOWEST_SUN: f32 = -6.0;

    /// A clear sky and the sun that lights it. The elevation is the sun's angle above the horizon,
    /// the azimuth its angle from +Z towards +X, both in radians. Down to 6 degrees below the horizon,
    /// the sky is in twilight.
    pub fn sun_and_sky(elevation: f32, azimuth: f32) -> Result<Self> {
        require!(
            (Self::LOWEST_SUN.to_radians() - 1e-6..=PI / 2.0).contains(&elevation)
                && azimuth.is_finite(),
            "the sun's elevation must lie between {} and 90 degrees",
            Self::LOWEST_SUN
        );
        // A series of views asks for the same sky each time, and a renderer keeps a map that it has.
        static LAST: Mutex<Option<([f32; 2], Environment)>> = Mutex::new(None);
        let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last().clone().filter(|(sun, _)| *sun == [elevation, azimuth]);
        let sky = known.map_or_else(|| Self::daylight(elevation, azimuth), |(_, sky)| sky);
        *last() = Some(([elevation, azimuth], sky.clone()));
        Ok(sky)
    }

    fn daylight(elevation: f32, azimuth: f32) -> Self {
        let (height, level) = elevation.sin_cos();
        let sun = Vec3::new(level * azimuth.sin(), height, level * azimuth.cos());
        let is_up = !is_in_earths_shadow(OBSERVER, sun);
        let sunlight = SOLAR_IRRADIANCE * transmittance(air_mass(OBSERVER, sun));
        let ground = GROUND_ALBEDO * (sunlight * sun.y.max(0.0) / PI + 1.5 * sky(Vec3::Y, sun));
        let map = EnvironmentMap::from_fn([256, 128], |view| {
            let above = Vec3::new(view.x, view.y.max(0.0), view.z).normalize();
            sky(above, sun).lerp(ground, (-view.y * 20.0).clamp(0.0, 1.0))
        });
        let light = Light::directional(-sun, sunlight);
        Self { sun: is_up.then_some(Light { radius: SUN_RADIUS, ..light }), ..Self::from_map(map) }
    }
}

/// Points from `start` to the top of the atmosphere, closer together where the air is dense, each
/// with the air and haze in its step.
fn march(start: Vec3, direction: Vec3, steps: u32) -> impl Iterator<Item = (Vec3, Vec2)> {
    let along = start.dot(direction);
    let length = (along * along + TOP * TOP - start.length_squared()).max(0.0).sqrt() - along;
    (0..steps).map(move |step| {
        let x = (step as f32 + 0.5) / steps as f32;
        let point = start + direction * length * x * x;
        let density = ((GROUND - point.length()).min(0.0) / SCALE_HEIGHTS).map(f32::exp);
        (point, density * length * 2.0 * x / steps as f32)
    })
}

fn is_in_earths_shadow(point: Vec3, sun: Vec3) -> bool {
    point.dot(sun) < 0.0 && point.cross(sun).length() < GROUND
}

fn air_mass(start: Vec3, direction: Vec3) -> Vec2 {
    march(start, direction, 8).map(|(_, mass)| mass).sum()
}

fn transmittance(mass: Vec2) -> Vec3 {
    (-AIR * mass.x - 1.1 * HAZE * mass.y).map(f32::exp)
}

fn sky(view: Vec3, sun: Vec3) -> Vec3 {
    let (cos, g) = (view.dot(sun), HAZE_ANISOTROPY);
    let air_phase = 3.0 / (16.0 * PI) * (1.0 + cos * cos) + MULTIPLE_SCATTERING;
    let haze_phase = (1.0 - g * g) / (4.0 * PI * (1.0 + g * g - 2.0 * g * cos).powf(1.5));
    let (mut crossed, mut radiance) = (Vec2::ZERO, Vec3::ZERO);
    for (point, mass) in march(OBSERVER, view, 16) {
        let scattered = AIR * mass.x * air_phase + HAZE * mass.y * haze_phase;
        if !is_in_earths_shadow(point, sun) {
            radiance += scattered * transmittance(crossed + mass / 2.0 + air_mass(point, sun));
        }
        crossed += mass;
    }
    radiance * SOLAR_IRRADIANCE
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sky_is_blue_and_a_low_sun_is_red() {
        let [noon, evening] = [1.0, 0.05].map(|up| Environment::sun_and_sky(up, 0.0).unwrap());
        let (high, low) = (noon.sun.unwrap(), evening.sun.unwrap());
        let zenith = noon.map.unwrap().pixels()[0];
        assert!(zenith.z > 1.5 * zenith.x, "{zenith}");
        assert!(low.intensity.x > 4.0 * low.intensity.z, "{}", low.intensity);
        assert!(high.intensity.cmpgt(low.intensity).all());
    }

    #[test]
    fn twilight_has_no_sun_and_glows_where_it_set() {
        let [sunset, dusk] =
            [0f32, -5.0].map(|up| Environment::sun_and_sky(up.to_radians(), 0.0).unwrap());
        assert!(sunset.sun.is_some() && dusk.sun.is_none());
        let low_sky = |sky: &Environment, column: usize| {
            sky.map.as_ref().unwrap().pixels()[256 * 58 + column].element_sum()
        };
        assert!(low_sky(&dusk, 192) > 4.0 * low_sky(&dusk, 64));
        assert!((1e-3..0.3).contains(&(low_sky(&dusk, 192) / low_sky(&sunset, 192))));
        assert!(Environment::sun_and_sky(-0.2, 0.0).is_err());
    }
}
