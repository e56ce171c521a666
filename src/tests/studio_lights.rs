//! Softboxes, profiles, and what is hidden from some rays.

use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec2, Vec3, dvec3, vec2};

use super::harness::*;
use crate::*;

const UNSEEN: Visibility = Visibility { camera: false, ..Visibility::ALL };
const UNREFLECTED: Visibility = Visibility { reflections: false, ..Visibility::ALL };
const SHADOWLESS: Visibility = Visibility { shadows: false, ..Visibility::ALL };

impl Scene {
    /// Sets the visibility of the instance that was added last.
    fn shown(mut self, visibility: Visibility) -> Self {
        let (id, instance) = self.instances().last().unwrap();
        self.set_instance(id, Instance { visibility, ..instance.clone() }).unwrap();
        self
    }
}

fn floor() -> Scene {
    Scene::new().with_shape(Shape::Plane, grey(1.0), DAffine3::IDENTITY)
}

/// What the camera sees of the origin, from just above it.
fn at_origin(scene: &Scene) -> Vec3 {
    Setup::parallel([0.0, 0.01, 0.0], 1e-3).bounces(1).of(scene).mean()
}

fn overhead(height: f64, size: Vec2) -> Light {
    Light::rectangle(DVec3::Y * height, DVec3::ZERO, size, Vec3::ONE)
}

/// Of a rectangle that has a corner at a height of 1 over the point.
fn corner_factor(a: f32, b: f32) -> f32 {
    let term = |a: f32, b: f32| a / a.hypot(1.0) * (b / a.hypot(1.0)).atan();
    (term(a, b) + term(b, a)) / (2.0 * PI)
}

#[test]
fn softboxes_give_their_form_factors() {
    let lit = |light| at_origin(&floor().with_light(light));
    let square = 4.0 * corner_factor(1.0, 1.0);
    assert_near(lit(overhead(1.0, vec2(2.0, 2.0))), [square; 3], 0.003);
    assert_near(lit(overhead(50.0, vec2(1.0, 2.0))) * 1e3, [0.8 / PI; 3], 0.003);
    assert_near(lit(Light::disc(DVec3::Y, DVec3::ZERO, 4.0, Vec3::ONE)), [0.8; 3], 0.005);
    assert_eq!(lit(Light { direction: Vec3::Y, ..overhead(1.0, Vec2::ONE) }), Vec3::ZERO);
    // Its width lies along X until it is rolled.
    let strip = Light { position: dvec3(1.5, 1.0, 0.5), ..overhead(1.0, vec2(3.0, 1.0)) };
    assert_near(lit(strip.clone()), [corner_factor(3.0, 1.0); 3], 0.005);
    let rolled = Light { position: dvec3(0.5, 1.0, 1.5), roll: FRAC_PI_2, ..strip };
    assert_near(lit(rolled), [corner_factor(3.0, 1.0); 3], 0.005);

    // Enough tiles for both trees to have several levels.
    let tiles = (0..64).map(|index| Light {
        position: dvec3(f64::from(index % 8) - 3.5, 4.0, f64::from(index / 8) - 3.5) / 4.0,
        ..overhead(1.0, Vec2::splat(0.25))
    });
    assert_near(at_origin(&tiles.fold(floor(), Scene::with_light)), [square; 3], 0.005);
}

#[test]
fn a_softbox_shows_in_a_mirror_and_through_a_ball_but_not_through_a_window() {
    // From above, the camera looks at a softbox on the floor through each of these, and at a mirror.
    let flat = DAffine3::from_rotation_x(-f64::from(FRAC_PI_2));
    let sheet = Material { volume: None, ..Material::glass(1.5, 0.0) };
    let below = Light { direction: Vec3::Y, ..overhead(-2.0, vec2(20.0, 20.0)) };
    let above = Light { position: dvec3(6.0, 9.0, 0.0), ..overhead(9.0, vec2(0.5, 0.5)) };
    let seen = |x: f64, visibility| {
        let scene = Scene::new()
            .with_part(square(0.5), sheet.clone(), at(2.0, 0.0, 0.0) * flat)
            .with_shape(sphere(0.5), Material::glass(1.5, 0.0), at(4.0, 0.0, 0.0))
            .with_part(square(0.5), Material::metal(Vec3::ONE, 0.0), at(6.0, 0.0, 0.0) * flat)
            .with_light(Light { visibility, ..below.clone() })
            .with_light(Light { intensity: Vec3::splat(3.0), ..above.clone() });
        let mut setup =
            Setup::parallel([0.0, 4.0, 0.0], 1e-2).bounces(6).caustics(Caustics::Windows);
        setup.camera.position.x = x;
        setup.of(&scene).mean()
    };
    let through_glass = (1.0 - 0.04) / (1.0 + 0.04);
    assert_eq!([seen(0.0, UNSEEN), seen(2.0, UNSEEN)], [Vec3::ZERO; 2]);
    assert_near(seen(4.0, UNSEEN), [through_glass; 3], 0.01);
    assert_near(seen(6.0, UNSEEN), [3.0; 3], 0.002);
    assert_near(seen(0.0, Visibility::ALL), [1.0; 3], 1e-5);
    assert!(seen(2.0, Visibility::ALL).x > 0.9);
}

#[test]
fn a_profile_gives_its_candelas_in_every_direction() {
    let values = [9.0, 7.0, 1.0, 9.0, 5.0, 2.0, 9.0, 3.0, 0.0, 9.0, 1.0, 4.0];
    let mut profile =
        LightProfile::new(&[0.0, 30.0, 70.0], &[0.0, 90.0, 180.0, 270.0], &values).unwrap();
    profile.tilts = vec![[0.0, 1.0], [90.0, 0.5]];
    let profile = Arc::new(profile);
    let lit = |light: Light| {
        at_origin(&floor().with_light(Light { profile: Some(profile.clone()), ..light }))
    };
    for (polar, azimuth, roll) in [
        (0.0, 0.0, 0.0),
        (30.0, 90.0, 0.0),
        (50.0, 200.0, 0.0),
        (20.0, 340.0, 75.0),
        (75.0, 0.0, 0.0f32),
    ] {
        let [down, around] = [polar, azimuth + roll].map(f32::to_radians);
        let position = Vec3::new(-down.sin() * around.cos(), down.cos(), down.sin() * around.sin());
        let light = Light { roll: roll.to_radians(), ..Light::point(position.into(), Vec3::ONE) };
        assert_near(lit(light), [profile.at(polar, azimuth) * down.cos() / PI; 3], 0.003);
    }
    let aimed = Light {
        direction: Vec3::new(1.0, -1.0, 0.0),
        ..Light::point(dvec3(-1.0, 1.0, 0.0), Vec3::ONE)
    };
    assert_near(lit(aimed), [0.75 * 9.0 / 2.0 * 0.5f32.sqrt() / PI; 3], 0.003);
}

/// A floor that is matte at x = 0 and a mirror at x = 20, under a softbox of radiance 1. A black card
/// hangs over each of those points. Returns what is seen from between, at each, and from above the first.
fn under_cards(card: Visibility, light: Visibility, primary: Primary) -> [f32; 3] {
    let flat = DAffine3::from_rotation_x(-f64::from(FRAC_PI_2));
    let scene = Scene::new()
        .with_part(square(2.0), grey(1.0), flat)
        .with_part(square(2.0), Material::metal(Vec3::ONE, 0.0), at(20.0, 0.0, 0.0) * flat)
        .with_part(square(1.0), grey(0.0), at(0.0, 1.0, 0.0) * flat)
        .shown(card)
        .with_shape(cuboid(2.0, 0.1, 2.0), grey(0.0), at(20.0, 1.0, 0.0))
        .shown(card)
        // These keep every case in one shader variant.
        .with_part(square(0.1), grey(0.0), at(0.0, -1.0, 0.0))
        .shown(SHADOWLESS)
        .with_light(Light { visibility: SHADOWLESS, ..overhead(-5.0, Vec2::ONE) })
        .with_light(Light { visibility: light, ..overhead(4.0, Vec2::splat(400.0)) });
    [(0.0, 0.5), (20.0, 0.5), (0.0, 2.0)].map(|(x, height)| {
        let mut setup = Setup::parallel([0.0, height, 0.0], 1e-2).bounces(1).samples(128);
        (setup.camera.position.x, setup.settings.primary) = (x, primary);
        setup.of(&scene).mean().x
    })
}

#[test]
fn objects_and_lights_are_hidden_from_each_kind_of_ray_alone() {
    let (shadow, all) = (1.0 - 4.0 * corner_factor(1.0, 1.0), Visibility::ALL);
    for (card, light, primary, expected) in [
        (all, all, Primary::Traced, [shadow, 0.0, 0.0]),
        (UNSEEN, all, Primary::Traced, [shadow, 0.0, shadow]),
        (UNSEEN, all, Primary::Rasterised, [shadow, 0.0, shadow]),
        (UNREFLECTED, all, Primary::Traced, [shadow, 1.0, 0.0]),
        (SHADOWLESS, all, Primary::Traced, [1.0, 0.0, 0.0]),
        (all, SHADOWLESS, Primary::Traced, [1.0, 0.0, 0.0]),
        (UNREFLECTED, UNREFLECTED, Primary::Traced, [shadow, 0.0, 0.0]),
    ] {
        assert_near(under_cards(card, light, primary).into(), expected, 0.02);
    }
}

#[test]
fn a_lamp_that_casts_no_shadows_shines_as_brightly_as_before() {
    let lit = |visibility| {
        let lamp = Material::lamp(Vec3::splat(4.0));
        at_origin(&floor().with_part(ball(4), lamp, at(0.0, 1.5, 0.0)).shown(visibility))
    };
    assert_near(lit(SHADOWLESS), lit(Visibility::ALL), 0.02);
}

#[test]
fn every_strategy_finds_one_image_of_softboxes_and_hidden_objects() {
    let glossy = Material { roughness: 0.5, metallic: 0.5, ..Material::default() };
    let aimed = |x, y, z| Light::rectangle(dvec3(x, y, z), DVec3::ZERO, vec2(2.0, 3.0), Vec3::ONE);
    let scene = Scene::new()
        .with_sky(0.2)
        .with_shape(Shape::Plane, glossy.clone(), at(0.0, -1.0, 0.0))
        .with_shape(sphere(0.5), glossy, at(-0.6, -0.3, 0.0))
        .shown(UNREFLECTED)
        .with_shape(sphere(0.5), grey(0.3), at(0.6, -0.3, 0.0))
        .shown(SHADOWLESS)
        .with_light(Light { roll: 0.4, ..aimed(0.0, 1.0, -2.5) })
        .with_light(Light { visibility: UNREFLECTED, ..aimed(-2.0, 1.0, 0.0) })
        .with_light(Light { visibility: SHADOWLESS, ..aimed(2.0, 1.0, -1.0) })
        .with_light(Light::disc(DVec3::Y * 3.0, DVec3::ZERO, 2.0, Vec3::new(3.0, 2.0, 1.0)));
    let setup = Setup::parallel([0.0, 2.0, 4.0], 2.4).size(3, 3).samples(16384).bounces(3);
    assert_strategies_agree(&setup, &scene);
}

#[test]
fn stored_checksums_of_plain_lights_still_match() {
    assert_eq!(
        format!("{:?}", Light::point(DVec3::ZERO, Vec3::ONE)),
        "Light { name: \"\", kind: Point, intensity: Vec3(1.0, 1.0, 1.0), \
         position: DVec3(0.0, 0.0, 0.0), direction: Vec3(0.0, -1.0, 0.0), radius: 0.0 }"
    );
}
