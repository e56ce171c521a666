//! Motion blur: how long each pixel is covered, shadows and lamps that move, and the trees' slices.

use std::f32::consts::PI;
use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DVec3, Vec3, vec3};

use super::harness::*;
use crate::*;

/// Half a metre wide and four high, about this x.
fn bar(x: f32) -> Part {
    let part = square(1.0);
    Part {
        positions: part.positions.iter().map(|p| vec3(x + 0.25 * p.x, 2.0 * p.y, 0.0)).collect(),
        ..part
    }
}

impl Scene {
    /// For its last instance.
    fn with_motion(mut self, motion: &[DAffine3]) -> Self {
        let (id, instance) = self.instances().last().unwrap();
        self.set_instance(id, Instance { motion: motion.into(), ..instance.clone() }).unwrap();
        self
    }

    /// For its last mesh.
    fn with_shapes(mut self, shapes: impl IntoIterator<Item = Part>) -> Self {
        let (id, mesh) = self.meshes().last().unwrap();
        let shapes = shapes.into_iter().map(|part| Mesh::new(vec![part]).unwrap()).collect();
        self.set_mesh(id, mesh.clone().with_motion(shapes).unwrap()).unwrap();
        self
    }
}

/// Has every kind of thing that can move, out of sight, so that all the scenes below share their shaders.
fn stage() -> Scene {
    let wire = |x: f32| {
        Part::curves(
            vec![Vec3::X * x, Vec3::Y],
            vec![0.1; 2],
            &[2],
            CurveBasis::Linear,
            MaterialId(0),
        )
        .unwrap()
    };
    Scene::new()
        .with_part(wire(0.0), grey(0.0), at(0.0, 9.0, 0.0))
        .with_shapes([wire(1.0)])
        .with_part(Part::points(vec![Vec3::ZERO], 0.1, MaterialId(0)), grey(0.0), at(0.0, 8.0, 0.0))
        .with_shape(sphere(0.1), grey(0.0), at(0.0, 7.0, 0.0))
        .with_sky(1.0)
}

/// Eight pixels across the four metres from x = -2.
fn strip() -> Setup {
    Setup::parallel([0.0, 0.0, 4.0], 0.5).size(8, 1).samples(1024).bounces(0)
}

#[track_caller]
fn assert_coverage(image: &Image, expected: &[f32]) {
    let got: Vec<_> = image.pixels().iter().map(|pixel| 1.0 - pixel.x).collect();
    assert!(got.iter().zip(expected).all(|(got, want)| (got - want).abs() < 0.02), "{got:?}");
}

#[test]
fn whatever_moves_covers_each_pixel_for_its_share_of_the_time() {
    let mut renderer = Renderer::new(gpu()).unwrap();
    let (start, way) = (at(-1.0, 0.0, 0.0), [at(2.0, 0.0, 0.0)]);
    let rod = |x: f32| {
        Part::curves(
            vec![vec3(x, -2.0, 0.0), vec3(x, 2.0, 0.0)],
            vec![0.25; 2],
            &[2],
            CurveBasis::Linear,
            MaterialId(0),
        )
        .unwrap()
    };
    let still = |part| stage().with_part(part, grey(0.0), start);
    // Each is half a metre wide, and its middle goes from -1 to 1.
    let even = [0.0, 1.0 / 32.0, 7.0 / 32.0, 0.25, 0.25, 7.0 / 32.0, 1.0 / 32.0, 0.0];
    for scene in [
        still(bar(0.0)).with_motion(&way),
        stage().with_shape(cuboid(0.5, 4.0, 1.0), grey(0.0), start).with_motion(&way),
        still(bar(0.0)).with_shapes([bar(2.0)]),
        still(bar(0.0))
            .with_shapes([1, 2, 3].map(|step| bar(step as f32 / 3.0)))
            .with_motion(&[at(1.0, 0.0, 0.0)]),
        still(rod(0.0)).with_shapes([rod(2.0)]),
        // The same tree is refitted, and then stored once again.
        still(bar(0.0)).with_shapes([bar(1.0), bar(2.0)]),
    ] {
        assert_coverage(&strip().on(&mut renderer, &scene).unwrap(), &even);
    }
    let waiting = still(bar(0.0)).with_motion(&[DAffine3::IDENTITY, way[0]]);
    let uneven: Vec<_> =
        (0..8).map(|x| even[x] / 2.0 + if x == 1 || x == 2 { 0.25 } else { 0.0 }).collect();
    assert_coverage(&strip().on(&mut renderer, &waiting).unwrap(), &uneven);

    // The rasteriser draws what stands still, and rays find the rest.
    let mut drawn = strip();
    drawn.settings.primary = Primary::Rasterised;
    let both =
        still(bar(0.0)).with_motion(&way).with_part(bar(0.0), grey(0.0), at(-1.75, 0.0, 1.0));
    assert_coverage(&drawn.on(&mut renderer, &both).unwrap(), &[&[1.0], &even[1..]].concat());

    let mut panning = strip();
    (panning.camera.position.x, panning.camera.motion) = (1.0, vec![at(-2.0, 0.0, 0.0)]);
    let scene = stage().with_part(bar(0.0), grey(0.0), DAffine3::IDENTITY);
    let image = panning.on(&mut renderer, &scene).unwrap();
    assert_coverage(&image, &even);
    // The rasteriser cannot draw it, and no batch's size changes it.
    panning.settings.primary = Primary::Rasterised;
    let again = panning.on(&mut Renderer::with_pool(gpu(), 4096).unwrap(), &scene).unwrap();
    assert_eq!(again.pixels(), image.pixels());
}

#[test]
fn a_wheel_blurs_along_its_arc() {
    // A ball at the rim goes half way round, in two steps whose chords pass well inside its path.
    let ball = Part::points(vec![Vec3::X], 0.1, MaterialId(0));
    let turns = [1.0, 2.0].map(|quarters| DAffine3::from_rotation_z(quarters * FRAC_PI_2));
    let scene = stage().with_part(ball, grey(0.0), DAffine3::IDENTITY).with_motion(&turns);
    let mut renderer = Renderer::new(gpu()).unwrap();
    let on_path = 4.0 * 0.05f32.asin() / PI;
    for (x, y, expected) in
        [(0.6, 0.8, on_path), (-0.8, 0.6, on_path), (0.5, 0.5, 0.0), (0.6, -0.8, 0.0)]
    {
        let mut setup = Setup::parallel([0.0, 0.0, 4.0], 1e-3).size(1, 1).samples(4096).bounces(0);
        setup.camera.position = DVec3::new(x, y, 4.0);
        let covered = 1.0 - setup.on(&mut renderer, &scene).unwrap().mean().x;
        assert!((covered - expected).abs() < 1e-3, "{covered} at {x}, {y}");
    }
}

#[test]
fn moving_surfaces_shadow_others_and_not_themselves() {
    let mut renderer = Renderer::new(gpu()).unwrap();
    let tumbling = at(0.3, 0.1, 0.0)
        * DAffine3::from_rotation_x(2.0)
        * DAffine3::from_scale(DVec3::new(1.0, 2.0, 1.0));
    let swollen =
        Part { positions: ball(8).positions.iter().map(|p| *p * 1.5).collect(), ..ball(8) };
    let convex = stage()
        .with_part(ball(8), grey(0.5), DAffine3::IDENTITY)
        .with_shapes([swollen])
        .with_motion(&[tumbling]);
    let setup = Setup::parallel([0.0, 0.0, 4.0], 0.5).samples(16).bounces(1);
    assert_near(setup.on(&mut renderer, &convex).unwrap().mean(), [0.5; 3], 0.005);

    // The wall and the bar's shadow move together, so the camera sees the shadow pass.
    let sunlit = stage()
        .with_sky(0.0)
        .with_light(Light::directional(Vec3::NEG_Z, Vec3::splat(PI)))
        .with_part(square(5.0), grey(1.0), DAffine3::IDENTITY)
        .with_motion(&[at(2.0, 0.0, 0.0)])
        .with_part(bar(0.0), grey(0.0), at(-1.0, 0.0, 5.0))
        .with_shapes([bar(2.0)]);
    let image = strip().bounces(1).on(&mut renderer, &sunlit).unwrap();
    assert_coverage(
        &image,
        &[0.0, 1.0 / 32.0, 7.0 / 32.0, 0.25, 0.25, 7.0 / 32.0, 1.0 / 32.0, 0.0],
    );
}

#[test]
fn every_kind_of_primitive_is_blended_in_a_scene_that_moves() {
    let veil = Material { alpha: 0.1, alpha_mode: AlphaMode::Blend, ..grey(0.0) };
    let ends = vec![Vec3::NEG_X, Vec3::X];
    let wire = Part::curves(ends, vec![0.2; 2], &[2], CurveBasis::Linear, MaterialId(0)).unwrap();
    let point = Part::points(vec![Vec3::ZERO], 0.2, MaterialId(0));
    let scene = Scene::new()
        .with_light(Light::directional(Vec3::NEG_Z, Vec3::splat(PI)))
        .with_part(square(5.0), grey(1.0), DAffine3::IDENTITY)
        .with_part(square(5.0), veil.clone(), at(0.0, 0.0, 1.0))
        .with_part(wire, veil.clone(), at(0.0, 0.0, 2.0))
        .with_part(point, veil.clone(), at(0.0, 0.0, 3.0))
        .with_shape(cuboid(9.0, 9.0, 0.1), veil, at(0.0, 0.0, 4.0))
        .with_motion(&[at(1.0, 0.0, 0.0)]);
    // The point and the box have two faces each. The camera's ray and the sun's both cross all six.
    let image = Setup::parallel([0.0, 0.0, 5.0], 0.05).bounces(1).samples(256).of(&scene);
    assert_near(image.mean(), [0.9f32.powi(12); 3], 0.02);
}

#[test]
fn a_moving_lamp_and_moving_smoke_give_the_mean_of_their_moments() {
    let puff = Grid::new([2; 3], &[2.0; 8], DAffine3::from_scale(DVec3::splat(0.3))).unwrap();
    let puff = Part::volume(VolumeGrids::of_density(puff), MaterialId(0));
    let lamp = Material { double_sided: false, ..Material::lamp(Vec3::splat(20.0)) };
    // The lamp first faces away from the wall.
    let lamp_at =
        |time: f64| at(2.0 * time - 1.0, 1.5, 1.0) * DAffine3::from_rotation_y(3.0 * time);
    let scene_from = |time: f64, end: f64| {
        Scene::new()
            .with_light(Light::point(DVec3::new(0.0, -1.0, 2.0), Vec3::splat(0.5)))
            .with_part(square(3.0), grey(0.8), DAffine3::IDENTITY)
            .with_part(square(0.3), lamp.clone(), lamp_at(time))
            .with_motion(&[lamp_at(time).inverse() * lamp_at(end)])
            .with_part(
                puff.clone(),
                Material::smoke(GridMedium::default()),
                at(0.5 - time, 0.0, 0.5),
            )
            .with_motion(&[at(time - end, 0.0, 0.0)])
    };
    let (mut renderer, setup) =
        (Renderer::new(gpu()).unwrap(), Setup::front().size(2, 2).bounces(2));
    let mut mean = [Vec3::ZERO; 4];
    for time in (0..16).map(|step| (f64::from(step) + 0.5) / 16.0) {
        let moment =
            setup.clone().samples(1024).on(&mut renderer, &scene_from(time, time)).unwrap();
        mean.iter_mut().zip(moment.pixels()).for_each(|(sum, pixel)| *sum += pixel / 16.0);
    }
    let blurred = setup.samples(16384).on(&mut renderer, &scene_from(0.0, 1.0)).unwrap();
    blurred.pixels().iter().zip(mean).for_each(|(&got, want)| assert_near(got, want, 0.03));
}

#[test]
fn fast_motion_gets_slices_and_bad_motion_an_error() {
    let nodes_of = |shift: f32| {
        let moved = Part {
            positions: ball(16).positions.iter().map(|p| p + Vec3::X * shift).collect(),
            ..ball(16)
        };
        let scene =
            Scene::new().with_part(ball(16), grey(0.5), DAffine3::IDENTITY).with_shapes([moved]);
        PreparedScene::new(&scene, 8192).unwrap().meshes.end.nodes
    };
    let [slow, fast] = [0.001, 1.0].map(nodes_of);
    assert!(fast >= 16 * slow && fast % slow == 0, "{slow} and {fast}");

    let mesh = |part| Mesh::new(vec![part]).unwrap();
    let error = mesh(ball(4)).with_motion(vec![mesh(ball(5))]).unwrap_err();
    assert!(error.to_string().contains("step 0 of a mesh's motion has other primitives"));
    let endless = Camera { motion: vec![at(f64::NAN, 0.0, 0.0)], ..Camera::default() };
    assert!(endless.validate().unwrap_err().to_string().contains("not finite"));
}
