//! Path guiding changes the noise, and not the picture.

use glam::{DVec3, Vec3};
use pollster::block_on;

use super::harness::*;
use crate::*;

/// A room whose only light comes through a slit, from a sky.
fn cellar(albedo: f32) -> (Scene, Setup) {
    let walls = [
        (cuboid(2.2, 0.1, 2.2), at(0.0, -1.0, 0.0)),
        (cuboid(1.1, 0.1, 2.2), at(-0.6, 1.0, 0.0)),
        (cuboid(1.1, 0.1, 2.2), at(0.6, 1.0, 0.0)),
        (cuboid(0.1, 2.06, 2.16), at(-1.0, 0.0, 0.0)),
        (cuboid(0.1, 2.06, 2.16), at(1.0, 0.0, 0.0)),
        (cuboid(2.14, 2.04, 0.1), at(0.0, 0.0, -1.0)),
        (cuboid(2.14, 2.04, 0.1), at(0.0, 0.0, 1.0)),
    ];
    let scene = walls
        .into_iter()
        .fold(Scene::new(), |scene, (shape, place)| scene.with_shape(shape, grey(albedo), place));
    let camera = Camera::looking(DVec3::new(0.0, 0.5, 0.8), DVec3::new(0.0, -1.0, -0.5)).unwrap();
    (scene.with_sky(1.0), Setup { camera, ..Setup::front().size(32, 32).bounces(4) })
}

fn is_guided(setup: &Setup, scene: &Scene) -> bool {
    let renderer = &mut Renderer::new(gpu()).unwrap();
    block_on(renderer.render(scene, &setup.camera, &setup.settings, &setup.criteria)).unwrap();
    renderer.accumulation().unwrap().tracer.variant.is_guided
}

#[test]
fn guided_paths_find_the_same_light_with_less_noise() {
    let (scene, setup) = cellar(0.6);
    let [guided, plain] = [Guiding::On, Guiding::Off].map(|guiding| {
        let mut setup = setup.clone().samples(256).guiding(guiding);
        let first = setup.of(&scene);
        setup.settings.seed = 1;
        let second = setup.of(&scene);
        let squares = first.pixels.iter().zip(&second.pixels).map(|(a, b)| (a.x - b.x).powi(2));
        (first.mean() + second.mean(), squares.sum::<f32>())
    });
    assert_near(guided.0 * 100.0, plain.0 * 100.0, 0.025);
    assert!(guided.1 < plain.1 / 1.5, "{guided:?} against {plain:?}");
}

#[test]
fn a_white_room_vanishes_in_a_furnace_when_paths_split_and_are_guided() {
    let scene = Scene::new()
        .with_shape(cuboid(2.2, 2.2, 0.1), grey(1.0), at(0.0, 0.0, 0.0))
        .with_shape(cuboid(2.2, 2.2, 0.1), grey(1.0), at(0.0, 0.0, 0.6))
        .with_sky(1.0);
    let setup = Setup::parallel([0.0, 0.0, 0.3], 2.0).size(32, 32).samples(256).bounces(128);
    assert_near(setup.guiding(Guiding::On).of(&scene).mean(), Vec3::ONE, 0.01);
}

#[test]
fn guiding_turns_itself_on_only_where_it_pays() {
    let (cellar, mut setup) = cellar(0.6);
    assert!(!is_guided(&setup, &cellar), "a short render");
    // The choice is for the whole frame, whatever part of it is rendered.
    setup = setup.size(512, 512).samples(8);
    setup.settings.region = Some(Region::new([0, 0], [2, 2]));
    assert!(is_guided(&setup, &cellar));
    let open =
        Scene::new().with_shape(cuboid(9.0, 0.1, 9.0), grey(0.6), at(0.0, -1.0, 0.0)).with_sky(1.0);
    assert!(!is_guided(&setup, &open));
}
