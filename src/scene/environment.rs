//! Light from infinitely far away.

use std::f32::consts::{PI, TAU};
use std::sync::{Arc, OnceLock};

use glam::Vec3;
use rayon::prelude::*;

use super::bitmap::check_size;
use super::{Light, stamp};
use crate::error::{Result, require};

/// An equirectangular map of radiance. Its top row is +Y, its centre column +X, and three quarters
/// across is +Z.
#[derive(Debug)]
pub struct EnvironmentMap {
    size: [u32; 2],
    pixels: Vec<Vec3>,
    /// Tells it from every other map.
    pub(crate) stamp: u64,
    #[cfg_attr(not(feature = "import-core"), expect(dead_code))]
    pub(super) mean: OnceLock<Vec3>,
}

impl EnvironmentMap {
    /// Negative and NaN values become 0. Infinite ones, which are usually a sun that overflowed,
    /// become the brightest finite value.
    pub fn new(size: [u32; 2], mut pixels: Vec<Vec3>) -> Result<Self> {
        check_size(size, pixels.len())?;
        let values: &mut [f32] = bytemuck::cast_slice_mut(&mut pixels);
        let brightest = values.iter().copied().filter(|v| v.is_finite()).fold(1.0, f32::max);
        for value in values {
            *value = if *value > 0.0 { value.min(brightest).min(1e18) } else { 0.0 };
        }
        Ok(Self { size, pixels, stamp: stamp(), mean: OnceLock::new() })
    }

    /// Tabulates radiance as a function of the direction looked in.
    pub(crate) fn from_fn(size: [u32; 2], radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        let [width, height] = size;
        let texel = |index: u32| {
            let azimuth = (((index % width) as f32 + 0.5) / width as f32 - 0.5) * TAU;
            let (sin, cos) = (((index / width) as f32 + 0.5) / height as f32 * PI).sin_cos();
            radiance(Vec3::new(sin * azimuth.cos(), cos, sin * azimuth.sin()))
        };
        Self {
            size,
            pixels: (0..width * height).into_par_iter().map(texel).collect(),
            stamp: stamp(),
            mean: OnceLock::new(),
        }
    }

    /// Width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Radiance, row by row.
    pub fn pixels(&self) -> &[Vec3] {
        &self.pixels
    }
}

/// The sky: a constant radiance, or a map scaled by it. The default is black.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Environment {
    /// The radiance, or with a map its strength and tint.
    pub radiance: Vec3,
    /// How radiance varies with direction.
    pub map: Option<Arc<EnvironmentMap>>,
    /// Turns the map about +Y, in radians counter-clockwise seen from above.
    pub rotation: f32,
    /// A directional light that is scaled and turned with the map.
    pub sun: Option<Light>,
    /// Whether its light from above the horizon passes through the backs of one-sided surfaces.
    pub(crate) passes_backs: bool,
}

impl Environment {
    /// The same radiance from everywhere.
    pub fn constant(radiance: Vec3) -> Self {
        Self { radiance, ..Self::default() }
    }

    /// A map at its own strength.
    pub fn from_map(map: EnvironmentMap) -> Self {
        Self::from_shared_map(Arc::new(map))
    }

    pub(crate) fn from_shared_map(map: Arc<EnvironmentMap>) -> Self {
        Self { radiance: Vec3::ONE, map: Some(map), ..Self::default() }
    }

    /// A built-in map is made once, so a renderer that has it need not upload it again.
    pub(super) fn from_kept_map(
        kept: &OnceLock<Arc<EnvironmentMap>>,
        make: impl FnOnce() -> EnvironmentMap,
    ) -> Self {
        // Making it is parallel, which could deadlock within the lock.
        let map = kept.get().cloned().unwrap_or_else(|| make().into());
        Self::from_shared_map(kept.get_or_init(|| map).clone())
    }

    /// Whether the two give the same light, if their maps' rotations are left aside.
    pub(crate) fn is_alike_unturned(&self, other: &Self) -> bool {
        let light = |sky: &Self| {
            (
                sky.radiance,
                sky.map.as_ref().map(|map| map.stamp),
                sky.placed_sun(),
                sky.passes_backs,
            )
        };
        light(self) == light(other)
    }

    /// The sun as it shines on the scene.
    pub(crate) fn placed_sun(&self) -> Option<Light> {
        self.sun.clone().map(|sun| Light {
            intensity: sun.intensity * self.radiance,
            direction: sun.direction.rotate_y(self.rotation),
            ..sun
        })
    }

    pub(super) fn validate(&self) -> Result<()> {
        require!(
            self.radiance.is_finite() && self.radiance.min_element() >= 0.0,
            "the environment's radiance must be finite and not negative"
        );
        require!(self.rotation.is_finite(), "the environment's rotation is not finite");
        self.sun.iter().try_for_each(Light::validate)
    }
}
