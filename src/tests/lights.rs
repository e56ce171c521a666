//! Lights against closed forms, and every sampling strategy against the others.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, Vec3, vec3};

use super::harness::*;
use crate::*;

/// What a white Lambertian floor shows at the origin: the irradiance over pi.
fn at_origin(scene: Scene) -> Vec3 {
    Setup::parallel([0.0, 0.01, 0.0], 1e-3)
        .bounces(1)
        .of(&scene.with_shape(Shape::Plane, grey(1.0), DAffine3::IDENTITY))
        .mean()
}

#[test]
fn punctual_lights_have_the_stated_units_at_any_size() {
    let lit = |light| at_origin(Scene::new().with_light(light));
    let bulb = Light::point(DVec3::new(0.0, 2.0, 0.0), Vec3::splat(12.0));
    let sun = Light::directional(vec3(3f32.sqrt(), -1.0, 0.0), Vec3::splat(4.0));
    for radius in [0.0, 0.004, 0.4] {
        assert_near(lit(Light { radius, ..bulb.clone() }), [3.0 / PI; 3], 0.002);
        assert_near(lit(Light { radius, ..sun.clone() }), [2.0 / PI; 3], 0.005);
    }
    let spot = |tilt: f32| {
        let kind = LightKind::Spot { inner_angle: 0.3, outer_angle: 0.5 };
        lit(Light { kind, direction: vec3(tilt.sin(), -tilt.cos(), 0.0), ..bulb.clone() })
    };
    let fade = ((0.4f32.cos() - 0.5f32.cos()) / (0.3f32.cos() - 0.5f32.cos())).powi(2);
    assert_near(spot(0.29), [3.0 / PI; 3], 0.002);
    assert_near(spot(0.4), [fade * 3.0 / PI; 3], 0.002);
    assert_near(spot(0.51), [0.0; 3], 1e-6);
}

#[test]
fn many_point_lights_add_up() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut scene, mut want) = (Scene::new(), 0.0);
    for _ in 0..200 {
        let position = DVec3::new(random.f64() - 0.5, random.f64() - 0.2, random.f64() - 0.5) * 8.0;
        let intensity = 10f32.powf(random.f32() * 3.0 - 3.0);
        want += intensity * (position.y.max(0.0) / position.length().powi(3)) as f32 / PI;
        scene = scene.with_light(Light::point(position, Vec3::splat(intensity)));
    }
    assert_near(at_origin(scene), [want; 3], 0.01);
}

#[test]
fn area_lights_give_their_form_factors() {
    let lamp = || Material::lamp(Vec3::splat(10.0));
    assert_near(
        at_origin(Scene::new().with_shape(sphere(0.5), lamp(), at(0.0, 2.0, 0.0))),
        [10.0 / 16.0; 3],
        0.003,
    );
    // A square of side 2 at height 1.
    let factor = 4.0 / PI * 0.5f32.sqrt() * 0.5f32.sqrt().atan();
    let overhead = at(0.0, 1.0, 0.0) * DAffine3::from_rotation_x(std::f64::consts::FRAC_PI_2);
    assert_near(
        at_origin(Scene::new().with_part(square(1.0), lamp(), overhead)),
        [10.0 * factor; 3],
        0.005,
    );
    assert_near(
        at_origin(Scene::new().with_shape(cuboid(2.0, 1.0, 2.0), lamp(), at(0.0, 1.5, 0.0))),
        [10.0 * factor; 3],
        0.005,
    );
    let mirrored = overhead * DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
    let one_sided = Material { double_sided: false, ..lamp() };
    assert_near(
        at_origin(Scene::new().with_part(square(1.0), one_sided, mirrored)),
        [10.0 * factor; 3],
        0.005,
    );
}

fn under(map: EnvironmentMap, rotation: f32) -> Scene {
    let mut scene = Scene::new();
    scene.set_environment(Environment { rotation, ..Environment::from_map(map) }).unwrap();
    scene
}

#[test]
fn environment_maps_face_and_turn_as_documented() {
    let seen = |rotation, towards: Vec3| {
        let scene =
            under(EnvironmentMap::from_fn([128, 64], |direction| direction + 1.0), rotation);
        Setup::parallel((-towards.as_dvec3()).into(), 1.0).samples(1).of(&scene).mean()
    };
    for direction in [Vec3::X, Vec3::NEG_X, Vec3::Z, vec3(0.0, 0.8, -0.6), vec3(0.6, -0.8, 0.0)] {
        assert_near(seen(0.0, direction), direction + 1.0, 0.02);
    }
    assert_near(seen(PI / 2.0, Vec3::X), Vec3::Z + 1.0, 0.02);
    let map = EnvironmentMap::from_fn([4, 3], |direction| direction);
    assert!(
        map.pixels()[0].y > 0.8
            && map.pixels()[5].x > 0.7
            && map.pixels()[6].z > 0.7
            && map.pixels()[7].z > 0.7
    );
}

#[test]
fn awkward_environment_maps_light_correctly() {
    assert_near(
        at_origin(under(EnvironmentMap::new([1, 1], vec![vec3(1.0, 2.0, 3.0)]).unwrap(), 0.0)),
        [1.0, 2.0, 3.0],
        0.01,
    );
    let broken = vec![vec3(f32::NAN, -5.0, f32::INFINITY); 8];
    assert_near(
        at_origin(under(EnvironmentMap::new([4, 2], broken).unwrap(), 0.0)),
        [0.0, 0.0, 1.0],
        0.01,
    );
    assert_near(
        at_origin(under(EnvironmentMap::new([4, 2], vec![Vec3::ZERO; 8]).unwrap(), 0.0)),
        [0.0; 3],
        1e-6,
    );

    // One texel beside the pole. It fills its half-height cell, and fades over the next.
    let mut pixels = vec![Vec3::ZERO; 256 * 128];
    pixels[40] = Vec3::splat(1e6);
    let drop = |rows: f64| 1.0 - (rows * std::f64::consts::PI / 128.0).cos();
    let want = 1e6 * 2.0 / 256.0 * (drop(0.5) + drop(1.5)) / 2.0;
    assert_near(
        at_origin(under(EnvironmentMap::new([256, 128], pixels).unwrap(), 0.0)),
        [want as f32; 3],
        0.01,
    );
}

#[test]
fn light_sampling_bsdf_sampling_and_mis_find_one_image() {
    let mut scene =
        under(EnvironmentMap::from_fn([16, 8], |d| Vec3::splat(0.1 + d.x.max(0.0).powi(4))), 0.5);
    let pattern = [(
        TextureSlot::Emission,
        scene.texture([2, 1], &[[255, 40, 40, 255], [60, 255, 255, 255]]),
    )]
    .into();
    let lamp = Material::lamp(Vec3::splat(3.0));
    let glossy = Material {
        roughness: 0.5,
        clearcoat: 0.5,
        clearcoat_roughness: 0.4,
        ..Material::default()
    };
    let tilted = DAffine3::from_rotation_x(1.2) * DAffine3::from_scale(DVec3::new(-1.0, 0.7, 1.0));
    let scene = scene
        .with_shape(Shape::Plane, glossy, at(0.0, -1.0, 0.0))
        .with_part(
            smooth_ball(6),
            Material::metal(vec3(0.9, 0.7, 0.4), 0.6),
            at(-0.5, -0.5, 0.0) * DAffine3::from_scale(DVec3::splat(0.5)),
        )
        .with_shape(sphere(0.45), Material::glass(1.5, 0.9), at(0.55, -0.5, 0.0))
        .with_part(
            square(1.0),
            Material {
                textures: pattern,
                alpha: 0.7,
                alpha_mode: AlphaMode::Blend,
                ..lamp.clone()
            },
            at(0.0, 2.0, 0.0) * tilted,
        )
        .with_shape(sphere(0.8), lamp.clone(), at(-2.5, 0.0, 0.0) * tilted)
        .with_shape(cuboid(1.0, 1.0, 1.0), lamp, at(2.5, 0.0, 0.0) * tilted)
        .with_light(Light { radius: 0.5, ..Light::directional(vec3(0.0, -1.0, -1.0), Vec3::ONE) });
    let setup = Setup::parallel([0.0, 2.0, 4.0], 2.4).size(3, 3).samples(32768).bounces(4);
    assert_strategies_agree(&setup, &scene);
}
