//! The built-in studio: three soft boxes, a grey backdrop, and a ground for shadows.

use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DVec3, Vec2, Vec3};

use super::{
    Camera, Environment, EnvironmentMap, Geometry, Instance, InstanceId, Material, Scene, Shape,
};
use crate::error::{Result, require};
use crate::math::smoothstep;

/// A rectangular light, for a camera that looks along -Z.
struct SoftBox {
    towards: Vec3,
    /// Tangents of its half width and half height.
    reach: Vec2,
    radiance: Vec3,
}

/// Key, fill and top light. All stay out of a level camera's view.
const SOFT_BOXES: [SoftBox; 3] = [
    SoftBox {
        towards: Vec3::new(-0.62, 0.55, 0.56),
        reach: Vec2::new(0.36, 0.28),
        radiance: Vec3::new(7.2, 6.9, 6.5),
    },
    SoftBox {
        towards: Vec3::new(0.9, 0.2, 0.35),
        reach: Vec2::new(0.22, 0.45),
        radiance: Vec3::new(2.1, 2.25, 2.5),
    },
    SoftBox {
        towards: Vec3::new(0.1, 0.95, -0.25),
        reach: Vec2::new(0.5, 0.25),
        radiance: Vec3::splat(3.2),
    },
];

impl SoftBox {
    fn radiance(&self, direction: Vec3) -> Vec3 {
        let axis = self.towards.normalize();
        let across = Vec3::Y.cross(axis).normalize();
        let on_panel = Vec2::new(direction.dot(across), direction.dot(axis.cross(across)));
        let outward = on_panel.abs() / (self.reach * direction.dot(axis).max(1e-6));
        self.radiance * smoothstep(1.1, 0.85, outward.x) * smoothstep(1.1, 0.85, outward.y)
    }
}

impl Environment {
    /// Studio lighting for a product shot, turned to suit this camera.
    pub fn studio(camera: &Camera) -> Self {
        static MAP: OnceLock<Arc<EnvironmentMap>> = OnceLock::new();
        let map = || {
            EnvironmentMap::from_fn([256, 128], |direction| {
                let backdrop = 0.12 + 0.24 * smoothstep(-0.85, 0.15, direction.y);
                let lights: Vec3 = SOFT_BOXES.iter().map(|light| light.radiance(direction)).sum();
                Vec3::new(0.98, 1.0, 1.04) * backdrop + lights
            })
        };
        Self { rotation: camera.heading(), ..Self::from_kept_map(&MAP, map) }
    }
}

impl Scene {
    /// Adds a level plane under all that can be seen, which shows only the shadows that fall on it.
    pub fn add_ground(&mut self) -> Result<InstanceId> {
        let bounds = self.seen_bounds();
        require!(!bounds.is_empty(), "there is nothing to put a ground under");
        let material = self.add_material(Material {
            name: "Ground".into(),
            shadow_catcher: true,
            double_sided: false,
            ..Material::matte(Vec3::splat(0.35))
        })?;
        // Just clear of a flat underside.
        let drop = bounds.size().y / 2.0 + 1e-4 * bounds.size().length();
        let place = DAffine3::from_translation(bounds.centre() - DVec3::Y * drop);
        let ground = Instance::new(Geometry::Shape(Shape::Plane, material), place);
        self.add_instance(Instance { name: "Ground".into(), ..ground })
    }
}
