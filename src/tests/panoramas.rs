//! Equirectangular panoramas: their directions, and that their left and right edges meet.

use std::f32::consts::{PI, TAU};

use glam::{DAffine3, DVec3, Vec3};
use pollster::block_on;

use super::harness::*;
use super::neural::weights;
use crate::postprocess::{FilmSnapshot, ImageRequest, Levels};
use crate::*;

fn panorama(target: [f64; 3]) -> Setup {
    let camera = Camera::looking(DVec3::ZERO, target.into()).unwrap();
    Setup { camera: Camera { projection: Projection::Equirectangular, ..camera }, ..Setup::front() }
}

/// A ball lies across the edge of a panorama that faces -Z.
fn yard() -> Scene {
    Scene::new()
        .with_part(smooth_ball(8), grey(0.6), at(0.3, 0.0, 2.0))
        .with_shape(Shape::Plane, grey(0.5), at(0.0, -1.0, 0.0))
        .with_sky(0.5)
}

fn noisy() -> Setup {
    panorama([0.0, 0.0, -1.0]).size(256, 16).samples(2).bounces(2).denoised()
}

fn renderer(gpu: &Gpu) -> Renderer {
    let mut renderer = Renderer::new(gpu).unwrap();
    renderer.set_weights(Some(weights()));
    renderer
}

#[test]
fn each_pixel_sees_its_direction_whatever_the_cameras_tilt_lens_and_shape() {
    let scene = Scene::new().with_shape(sphere(3.0), grey(0.5), DAffine3::IDENTITY);
    let mut setup = panorama([1.0, 0.7, 0.0]).size(24, 16).samples(16).bounces(1).denoised();
    (setup.camera.aperture_radius, setup.camera.shift) = (0.5, glam::Vec2::ONE);
    (setup.criteria.layers, setup.settings.primary) = (true, Primary::Rasterised);
    let image = setup.of(&scene.with_part(square(1.0), grey(0.5), at(0.0, 9.0, 0.0)));
    for (x, y) in (0..24).flat_map(|x| (0..16).map(move |y| (x, y))) {
        let value = |name: &str| image.channel(name).unwrap()[y * 24 + x];
        let (turn, polar) = ((x as f32 - 11.5) / 24.0 * TAU, (y as f32 + 0.5) / 16.0 * PI);
        let want = Vec3::new(turn.cos() * polar.sin(), polar.cos(), turn.sin() * polar.sin());
        let normal = Vec3::from(["normal.X", "normal.Y", "normal.Z"].map(value));
        assert!(normal.distance(-want) < 0.02, "{normal} at {x},{y}");
        assert!((value("depth.Z") - 3.0).abs() < 1e-4);
    }
}

#[test]
fn the_denoisers_treat_the_edges_as_they_would_the_middle() {
    let (scene, mut setup, mut renderer) = (yard(), noisy(), renderer(gpu()));
    let (settings, criteria) = crate::renderer::thumbnail(&setup.settings);
    Setup { settings, criteria, ..setup.clone() }.on(&mut renderer, &scene).unwrap();
    let levels = block_on(Levels::of(&renderer.accumulation().unwrap().film)).unwrap();
    setup.criteria.denoise = Denoise::Off;
    setup.on(&mut renderer, &scene).unwrap();
    let whole = Region::whole([256, 16]);
    let samples =
        block_on(FilmSnapshot::of(&renderer.accumulation().unwrap().film, whole)).unwrap();
    let turned = samples.film(gpu(), Region::new([128, 0], [256, 16])).unwrap();

    for denoise in [Denoise::Filter, Denoise::Neural] {
        let request = ImageRequest {
            weights: Some(&weights()),
            levels: Some(levels),
            ..renderer.image_request(&setup.settings, denoise)
        };
        let want = block_on(request.image(&turned, whole)).unwrap();
        setup.criteria.denoise = denoise;
        let got = setup.on(&mut renderer, &scene).unwrap();
        for (x, y) in (112..144).flat_map(|x| (0..16).map(move |y| (x, y))) {
            assert_eq!(got.at((x + 128) % 256, y), want.at(x, y), "{denoise:?} at {x},{y}");
        }
    }
}

#[test]
fn regions_tiles_checkpoints_and_parts_give_the_same_panorama() {
    let (scene, setup) = (yard(), noisy());
    let want = setup.of(&scene);
    for left in [0, 250] {
        let (mut part, region) = (setup.clone(), Region::new([left, 4], [6, 8]));
        part.settings.region = Some(region);
        assert_eq!(part.of(&scene).pixels, want.window.crop(&want.pixels, region));
    }

    // The film that is stored runs past the frame.
    let folder = tempfile::tempdir().unwrap();
    let (path, mut renderer) = (folder.path().join("a.exr"), renderer(gpu()));
    let Setup { camera, settings, criteria } = &setup;
    let mut checkpoint = Checkpoint::default();
    while !checkpoint.is_finished() {
        let pause = |_| ControlFlow::Pause;
        block_on(renderer.resume(&scene, camera, settings, criteria, &mut checkpoint, pause))
            .unwrap();
        checkpoint.write(std::fs::File::create(&path).unwrap()).unwrap();
        checkpoint = Checkpoint::open(&path).unwrap();
    }
    assert_eq!(checkpoint.into_result().unwrap().image.pixels, want.pixels);

    let mut part = setup.clone();
    part.criteria.part = Some(0..2);
    part.of(&scene).write_exr(std::fs::File::create(&path).unwrap()).unwrap();
    let parts = PartialRenders::open(&[path]).unwrap();
    for capacity in [1 << 20, 2000] {
        let merged = block_on(parts.merge_within(capacity, gpu(), Denoise::Filter, None)).unwrap();
        assert_eq!(merged.pixels, want.pixels);
    }
}
