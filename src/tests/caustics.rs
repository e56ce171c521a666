//! The light that photons carry.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, Vec3, vec3};
use pollster::block_on;

use super::harness::*;
use crate::*;

fn wall(albedo: f32) -> Scene {
    Scene::new().with_part(square(20.0), grey(albedo), DAffine3::IDENTITY)
}

fn facing_the_wall(width: f32) -> Setup {
    Setup::parallel([0.0, 0.0, 0.2], width).size(24, 24)
}

/// A sky that is black but for a spot that light from (0.6, 0, 0.8) comes from.
fn hard_sky() -> Environment {
    let spot = |direction: Vec3| {
        Vec3::splat(if direction.dot(vec3(0.6, 0.0, 0.8)) > 0.998 { 100.0 } else { 0.0 })
    };
    Environment::from_map(EnvironmentMap::from_fn([128, 64], spot))
}

#[test]
fn a_mirror_adds_the_light_of_each_lamps_image() {
    let (place, strength) = (DVec3::new(0.5, 0.0, 1.0), Vec3::splat(10.0));
    let (lamp, spot) =
        (Material::lamp(strength * 100.0), LightKind::Spot { inner_angle: 0.5, outer_angle: 1.6 });
    let skewed = DAffine3::from_rotation_z(0.5) * DAffine3::from_scale(DVec3::new(-1.0, 1.6, 0.7));
    // Each adds a light to a scene, or its image in the plane x = 1.
    let lights: [&dyn Fn(Scene, DAffine3) -> Scene; 5] = [
        &|scene, to| {
            scene.with_light(Light {
                radius: 0.05,
                ..Light::point(to.transform_point3(place), strength)
            })
        },
        &|scene, to| {
            let direction = to.transform_vector3(DVec3::new(0.6, 0.0, -0.8)).as_vec3();
            scene.with_light(Light {
                kind: spot,
                direction,
                ..Light::point(to.transform_point3(place), strength)
            })
        },
        &|scene, to| scene.with_shape(sphere(0.03), lamp.clone(), to * at(0.5, -0.3, 1.0) * skewed),
        &|scene, to| {
            scene.with_shape(
                cuboid(0.02, 0.05, 0.08),
                lamp.clone(),
                to * at(0.5, 0.3, 1.0) * skewed,
            )
        },
        &|scene, to| {
            let small = DAffine3::from_scale(DVec3::splat(0.03));
            scene.with_part(ball(3), lamp.clone(), to * at(0.5, 0.6, 1.0) * skewed * small)
        },
    ];
    let mirror = at(1.0, 0.0, 1.0) * DAffine3::from_rotation_y(std::f64::consts::FRAC_PI_2);
    let reflected = at(2.0, 0.0, 0.0) * DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
    let setup = facing_the_wall(1.0).samples(128).bounces(2);
    // With all of them at once, the sources share the photons.
    let all = |scene, to| lights.iter().fold(scene, |scene, light| light(scene, to));
    let with_mirror = all(wall(0.5), DAffine3::IDENTITY).with_part(
        square(1.0),
        Material::metal(Vec3::ONE, 0.0),
        mirror,
    );
    let mean = |setup: &Setup, scene: &Scene| setup.of(scene).mean();
    let thrown = mean(&setup, &with_mirror) - mean(&setup.clone().bounces(1), &with_mirror);
    assert_near(thrown, mean(&setup.clone().bounces(1), &all(wall(0.5), reflected)), 0.015);
}

#[test]
fn photons_and_plain_paths_find_the_same_picture() {
    // Just small enough to send photons, so that plain paths find them too.
    let sun = Light { radius: 0.12, ..Light::directional(vec3(-0.3, 0.0, -1.0), Vec3::splat(2.0)) };
    let volume = Volume {
        attenuation_colour: vec3(0.9, 0.7, 0.5),
        attenuation_distance: 1.0,
        ..Volume::default()
    };
    let glass = Material { volume: Some(volume), ..Material::glass(1.5, 0.0) };
    let upright = at(-0.7, 0.0, 0.5) * DAffine3::from_rotation_y(1.4);
    let scene = wall(0.7)
        .with_part(
            smooth_ball(12),
            glass,
            at(0.3, 0.0, 0.7) * DAffine3::from_scale(DVec3::splat(0.4)),
        )
        .with_part(square(0.5), Material::metal(vec3(1.0, 0.8, 0.4), 0.15), upright)
        .with_shape(cuboid(3.0, 3.0, 0.01), Material::glass(1.5, 0.0), at(0.0, 0.0, 1.3))
        .with_shape(sphere(0.1), Material::lamp(Vec3::splat(30.0)), at(0.0, 0.6, 1.7))
        .with_light(sun);
    let setup = Setup::parallel([0.0, 0.0, 1.2], 1.6).size(16, 16).bounces(8);
    let with = setup.clone().samples(512).of(&scene);
    let without = setup.samples(4096).caustics(Caustics::Off).guiding(Guiding::Off).of(&scene);
    assert_near(with.mean(), without.mean(), 0.015);
    let quarter = |image: &Image, n: u32| {
        (0..64).map(|i| image.at(n % 2 * 8 + i % 8, n / 2 * 8 + i / 8)).sum::<Vec3>()
    };
    (0..4).for_each(|n| assert_near(quarter(&with, n), quarter(&without, n), 0.04));
}

#[test]
fn a_pool_floor_shows_the_sun_of_a_map_and_photons_lose_no_light() {
    let lit = |mut scene: Scene| {
        scene.set_environment(hard_sky()).unwrap();
        Setup::parallel([0.0, 0.0, 3.0], 1.0).samples(256).of(&scene).mean()
    };
    let pool = |ior| {
        wall(0.2).with_shape(cuboid(4.0, 4.0, 0.4), Material::glass(ior, 0.0), at(0.0, 0.0, 0.1))
    };
    let open = lit(wall(0.2));
    // Water that bends nothing must change nothing.
    assert_near(lit(pool(1.0)), open, 0.015);
    let turned_back =
        (0..1000).map(|i| (i as f32 + 0.5) / 1000.0).map(|c| c * fresnel(c, 1.0 / 1.33));
    let passing = (1.0 - fresnel(0.8, 1.33)) * (1.0 - fresnel(1.0, 1.33)) / 1.33f32.powi(2);
    assert_near(
        lit(pool(1.33)),
        open * passing / (1.0 - 0.2 * turned_back.sum::<f32>() / 500.0),
        0.02,
    );
}

#[test]
fn a_prism_parts_the_colours_and_a_catcher_shows_them() {
    let prism = Material { dispersion: 4.0, ..Material::glass(1.5, 0.0) };
    let corners = (0..6).map(|i| {
        vec3([-0.3, 0.3, 0.3][i % 3], if i < 3 { -1.0 } else { 1.0 }, [0.0, 0.0, 0.3][i % 3])
    });
    let faces = vec![
        [0, 1, 2],
        [3, 5, 4],
        [0, 3, 4],
        [0, 4, 1],
        [1, 4, 5],
        [1, 5, 2],
        [2, 5, 3],
        [2, 3, 0],
    ];
    let scene = Scene::new()
        .with_part(square(20.0), Material { shadow_catcher: true, ..grey(0.5) }, DAffine3::IDENTITY)
        .with_part(Part::new(corners.collect(), faces, MaterialId(0)), prism, at(-1.0, 0.0, 4.0))
        .with_light(Light::directional(Vec3::NEG_Z, Vec3::splat(PI)))
        .with_sky(0.01);
    let image = facing_the_wall(1.4).of(&scene);
    let middle_of = |channel: usize| {
        let gained = |x: u32| (0..24).map(|y| image.at(x, y)[channel] - 0.01).sum::<f32>();
        (0..24).map(|x| x as f32 * gained(x)).sum::<f32>() / (0..24).map(gained).sum::<f32>()
    };
    // Blue is bent furthest, towards the prism's base.
    assert!(middle_of(2) > middle_of(1) + 0.5 && middle_of(1) > middle_of(0) + 0.5);
}

fn focused() -> (Scene, Setup) {
    let scene = wall(0.7)
        .with_shape(sphere(0.4), Material::glass(1.5, 0.0), at(0.0, 0.0, 0.7))
        .with_shape(cuboid(0.1, 2.0, 2.0), grey(0.7), at(-1.0, 0.0, 1.0))
        .with_light(Light::point(DVec3::new(1.0, 0.0, 3.0), Vec3::splat(9.0)));
    (scene, Setup::parallel([0.0, 0.5, 2.0], 2.0).size(48, 48).samples(12).bounces(4))
}

#[test]
fn pools_regions_parts_and_pauses_agree_with_photons_and_guiding() {
    let (scene, setup) = focused();
    let mut setup = setup.guiding(Guiding::On);
    setup.settings.guides = true;
    let whole = setup.of(&scene);
    assert_eq!(
        setup.on(&mut Renderer::with_pool(gpu(), 1 << 11).unwrap(), &scene).unwrap().pixels,
        whole.pixels
    );

    let mut region = setup.clone();
    region.settings.region = Some(Region::new([16, 20], [8, 4]));
    let region = region.of(&scene);
    (0..32).for_each(|i| assert_eq!(region.at(i % 8, i / 8), whole.at(16 + i % 8, 20 + i / 8)));

    let part = |samples: std::ops::Range<u32>| {
        let mut part = setup.clone();
        let share = samples.len() as f32 / 12.0;
        part.criteria.part = Some(samples);
        part.of(&scene).pixels.iter().map(|pixel| *pixel * share).collect::<Vec<_>>()
    };
    for ((early, late), want) in part(0..5).into_iter().zip(part(5..12)).zip(&whole.pixels) {
        assert_near(early + late, *want, 1e-4);
    }

    // It pauses often, in the training too. Once it goes on with a renderer that knows nothing.
    let (mut checkpoint, mut renderer) = (Checkpoint::default(), Renderer::new(gpu()).unwrap());
    let (Setup { camera, settings, criteria }, mut has_moved) = (&setup, false);
    while !checkpoint.is_finished() {
        let (mut done, mut steps) = (0.0, 0);
        let pause = |share| {
            (done, steps) = (share, steps + 1);
            if steps < 6 { ControlFlow::Continue } else { ControlFlow::Pause }
        };
        block_on(renderer.resume(&scene, camera, settings, criteria, &mut checkpoint, pause))
            .unwrap();
        if done > 0.0 && !std::mem::replace(&mut has_moved, true) {
            renderer = Renderer::new(gpu()).unwrap();
        }
    }
    assert!(has_moved);
    assert_eq!(checkpoint.into_result().unwrap().image.pixels, whole.pixels);
}

#[test]
fn a_render_that_was_begun_without_caustics_goes_on_without_them() {
    let (scene, setup) = focused();
    let (plain, renderer) =
        (setup.clone().caustics(Caustics::Off), &mut Renderer::new(gpu()).unwrap());
    let mut resume =
        |Setup { camera, settings, criteria }: &Setup, checkpoint: &mut Checkpoint, next| {
            block_on(renderer.resume(&scene, camera, settings, criteria, checkpoint, |_| next))
        };
    let mut checkpoint = Checkpoint::default();
    resume(&plain, &mut checkpoint, ControlFlow::Pause).unwrap();
    assert_eq!(checkpoint.metadata().get("caustics"), None);
    resume(&setup, &mut checkpoint, ControlFlow::Continue).unwrap();
    assert_eq!(checkpoint.into_result().unwrap().image.pixels, plain.of(&scene).pixels);

    let mut checkpoint = Checkpoint::default();
    resume(&setup, &mut checkpoint, ControlFlow::Pause).unwrap();
    let error = resume(&plain, &mut checkpoint, ControlFlow::Continue).unwrap_err();
    assert!(error.to_string().contains("its caustics is on"), "{error}");
}
