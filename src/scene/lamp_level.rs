//! Estimates how brightly a scene's own lamps light it, so that an environment can be made to match.

use std::f64::consts::PI;

use glam::{DVec3, Vec3};

use super::extent::PlacedPart;
use super::{Environment, Light, LightKind, Material, Scene};
use crate::math::luminance;

/// What a white surface in the subject shows when it faces the lamps, with nothing in the way.
#[derive(Clone, Copy, Default)]
pub(crate) struct LampLevel {
    pub directional: f32,
    /// From point lights, spot lights, softboxes and emissive surfaces.
    pub local: f32,
}

impl LampLevel {
    pub fn total(self) -> f32 {
        self.directional + self.local
    }
}

impl Scene {
    /// It is that of the lights as the file has them, before [`Scene::light_strength`].
    pub(crate) fn lamp_level(&self) -> LampLevel {
        let (suns, mut lamps): (Vec<_>, Vec<_>) =
            self.visible_lights().cloned().partition(|l| l.kind == LightKind::Directional);
        lamps.extend(self.emitters_as_lights());
        let directional = suns.iter().map(|sun| luminance(sun.intensity)).sum::<f32>() / PI as f32;
        if lamps.is_empty() {
            return LampLevel { directional, local: 0.0 };
        }
        // The median of some points, so that a lamp right beside one of them does not decide.
        let bounds = self.subject_bounds();
        let mut levels = bounds.corners().map(|corner| {
            let point = corner.midpoint(bounds.centre());
            lamps.iter().map(|lamp| level_at(point, lamp)).sum::<f64>() as f32
        });
        levels.sort_by(f32::total_cmp);
        LampLevel { directional, local: if bounds.is_empty() { 0.0 } else { levels[4] } }
    }

    fn emitters_as_lights(&self) -> Vec<Light> {
        if !self.materials.iter().any(Material::is_lamp) {
            return Vec::new();
        }
        let emitters = self
            .parts_of(self.visible_instances())
            .into_iter()
            .filter(|part| part.material.is_lamp());
        let light = |part: PlacedPart| {
            let bounds = part.extent.bounds();
            // On average a convex body shows a quarter of its area.
            let intensity = part.material.emission * (part.extent.area / 4.0) as f32;
            let radius = (bounds.size().length() / 2.0) as f32;
            Light { radius, ..Light::point(bounds.centre(), intensity) }
        };
        emitters.map(light).collect()
    }
}

fn level_at(point: DVec3, lamp: &Light) -> f64 {
    let offset = point - lamp.position;
    if let LightKind::Spot { outer_angle, .. } = lamp.kind
        && offset.angle_between(lamp.direction.as_dvec3()) > outer_angle.into()
    {
        return 0.0;
    }
    let distance = offset.length().max(lamp.radius.into()).max(1e-9);
    let [right, up, ahead] = lamp.axes().map(|axis| offset.dot(axis.as_dvec3()) / distance);
    let level = f64::from(luminance(lamp.tilted_intensity())) / (PI * distance * distance);
    match &lamp.profile {
        Some(profile) => {
            let angles = [right.hypot(up).atan2(ahead), up.atan2(right)];
            let [polar, azimuth] = angles.map(|angle| angle.to_degrees() as f32);
            level * f64::from(profile.at(polar, azimuth))
        }
        // Exact on the axis of a disc.
        None if lamp.is_softbox() => {
            level * ahead.max(0.0) * lamp.area() / (1.0 + lamp.area() / (PI * distance * distance))
        }
        None => level,
    }
}

impl Environment {
    /// About what a white surface shows under it.
    pub(crate) fn level(&self) -> f32 {
        let mean = self.map.as_ref().map_or(Vec3::ONE, |map| {
            *map.mean.get_or_init(|| {
                let sum: DVec3 = map.pixels().iter().map(|pixel| pixel.as_dvec3()).sum();
                (sum / map.pixels().len() as f64).as_vec3()
            })
        });
        let sun = self.placed_sun().map_or(Vec3::ZERO, |sun| sun.intensity / PI as f32);
        luminance(mean * self.radiance + sun)
    }
}
