//! Shading normals cause no black rims, light leaks or faceted terminators.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, Vec3, vec3};

use super::harness::*;
use crate::*;

fn normal_mapped(texel: [u8; 4], material: Material, part: Part, transform: DAffine3) -> Scene {
    let mut scene = Scene::new();
    let textures = [(TextureSlot::Normal, scene.texture([1, 1], &[texel]))].into();
    scene.with_part(part, Material { textures, ..material }, transform)
}

#[test]
fn a_coarse_smooth_ball_has_no_dark_rim() {
    for material in [grey(1.0), Material::metal(Vec3::ONE, 0.0), Material::metal(Vec3::ONE, 0.3)] {
        let scene =
            Scene::new().with_part(smooth_ball(4), material, DAffine3::IDENTITY).with_sky(1.0);
        let image = Setup::front().size(24, 24).samples(256).of(&scene);
        assert_near(image.mean(), [1.0; 3], 0.01);
        assert!(image.pixels().iter().all(|pixel| pixel.x > 0.9));
    }
}

#[test]
fn the_terminator_follows_the_smooth_surface() {
    let light = vec3(1.0, 0.35, 0.2).normalize();
    let scene = Scene::new()
        .with_part(smooth_ball(7), grey(1.0), DAffine3::IDENTITY)
        .with_light(Light::directional(-light, Vec3::splat(PI)));
    let image = Setup::parallel([0.0, 0.0, 4.0], 1.2).size(48, 48).samples(4).bounces(1).of(&scene);
    for (index, pixel) in image.pixels().iter().enumerate() {
        let [x, y] = [index % 48, 47 - index / 48].map(|i| (i as f32 + 0.5) / 40.0 - 0.6);
        let want = vec3(x, y, (1.0 - x * x - y * y).sqrt()).dot(light).max(0.0);
        assert!((pixel.x - want).abs() < 0.05, "{} at {x}, {y} should be {want}", pixel.x);
    }
}

#[test]
fn bent_normals_let_no_light_through() {
    let from_behind = Light::directional(vec3(-5.0, 0.0, 0.5), Vec3::splat(10.0));
    let wall = normal_mapped([250, 128, 160, 255], grey(0.8), square(500.0), DAffine3::IDENTITY);
    assert_eq!(Setup::front().of(&wall.with_light(from_behind)).mean(), Vec3::ZERO);
    let room = normal_mapped(
        [250, 128, 160, 255],
        Material::default(),
        smooth_ball(3),
        DAffine3::from_scale(DVec3::splat(9.0)),
    );
    assert_eq!(Setup::front().bounces(8).of(&room.with_sky(1000.0)).mean(), Vec3::ZERO);
}

#[test]
fn generated_tangents_tilt_normals_right_and_up_also_when_mirrored() {
    let lit = |transform, light: Vec3| {
        let scene = normal_mapped([191, 204, 207, 255], grey(1.0), square(2.0), transform);
        Setup::front()
            .samples(1)
            .bounces(1)
            .of(&scene.with_light(Light::directional(-light, Vec3::splat(PI))))
            .mean()
    };
    let normal = vec3(0.498, 0.6, 0.624).normalize();
    assert_near(lit(DAffine3::IDENTITY, normal), [1.0; 3], 1e-3);
    let mirror = vec3(-1.0, 1.0, 1.0);
    assert_near(lit(DAffine3::from_scale(mirror.as_dvec3()), normal * mirror), [1.0; 3], 1e-3);
}
