//! Volumes from grids: closed forms, furnaces, fire, edits, and their size on the device.

use std::f32::consts::PI;
use std::sync::Arc;

use glam::{DAffine3, DVec3, IVec3, Vec3, vec3};
use rayon::prelude::*;

use super::harness::*;
use crate::scene::GridBuilder;
use crate::*;

/// Fills the cube from -1 to 1 with this many voxels along a side.
fn grid(side: i32, value_at: impl Fn(Vec3) -> f32) -> Arc<Grid> {
    let size = 2.0 / f64::from(side);
    let transform = DAffine3::from_translation(DVec3::splat(size / 2.0 - 1.0))
        * DAffine3::from_scale(DVec3::splat(size));
    let value_of = |voxel: IVec3| value_at(transform.transform_point3(voxel.into()).as_vec3());
    GridBuilder::sampled(IVec3::splat(side), value_of).unwrap().finish(transform).unwrap().into()
}

/// Lumpy, with holes and with blocks that are filled evenly.
fn lumps(at: Vec3) -> f32 {
    if at.x < -0.2 { 0.5 } else { (9.0 * at.x).sin() + (7.0 * at.y).cos() * (11.0 * at.z).sin() }
}

fn medium(density: Vec3, albedo: f32) -> GridMedium {
    GridMedium { density, albedo: Vec3::splat(albedo), ..GridMedium::default() }
}

impl Scene {
    fn with_volume(self, grids: VolumeGrids, medium: GridMedium, transform: DAffine3) -> Self {
        self.with_part(Part::volume(grids, MaterialId(0)), Material::smoke(medium), transform)
    }

    /// The optical depth along z through (x, y), by the midpoint rule.
    fn depth_at(&self, x: f64, y: f64, from: f64) -> Vec3 {
        let of_instance = |(id, instance): (InstanceId, &Instance)| {
            let Geometry::Mesh(mesh) = instance.geometry else { return None };
            let grid = self.mesh(mesh).parts()[0].grids()?.density.as_ref()?;
            let inverse = instance.transform.inverse();
            let points = (0..400).map(|step| DVec3::new(x, y, from - 0.0125 * (0.5 + step as f64)));
            let sum: f32 = points.map(|point| grid.value_at(inverse.transform_point3(point))).sum();
            Some(self.material(self.rendered_materials(id)[0]).grid_medium?.density * sum * 0.0125)
        };
        self.instances().filter_map(of_instance).sum()
    }
}

/// Two volumes of different colours that overlap, one of them sheared and mirrored.
fn overlapping(albedo: f32) -> Scene {
    let askew = at(0.3, 0.1, 0.2)
        * DAffine3::from_rotation_y(0.5)
        * DAffine3::from_scale(DVec3::new(-0.7, 0.9, 0.5));
    let [first, second] = [vec3(0.4, 1.0, 1.6), vec3(2.0, 0.0, 0.7)].map(|own| medium(own, albedo));
    Scene::new()
        .with_volume(VolumeGrids::of_density(grid(100, lumps)), first, DAffine3::IDENTITY)
        .with_volume(VolumeGrids::of_density(grid(13, |at| 1.0 + at.y)), second, askew)
}

#[test]
fn a_grid_blends_its_voxels_and_refuses_what_it_cannot_hold() {
    let small = Grid::new([2, 1, 2], &[0.0, 1.0, 4.0, -3.0], at(1.0, 0.0, 0.0)).unwrap();
    assert_eq!([small.voxel(IVec3::Z), small.voxel(IVec3::X), small.max_value()], [1.0, 4.0, 4.0]);
    assert_eq!(small.value_at(DVec3::new(1.5, 0.5, 0.5)), 0.625);
    assert_eq!((small.voxel_count(), small.bounds().max), (2, DVec3::new(3.0, 1.0, 2.0)));

    let mut far_apart = GridBuilder::default();
    [0, 1 << 20].into_iter().for_each(|x| far_apart.fill(IVec3::X * x, 8, 1.0).unwrap());
    for (error, cause) in [
        (Grid::new([2, 2, 2], &[0.0; 7], DAffine3::IDENTITY).err(), "7 values for 2x2x2"),
        (
            Grid::new([1, 1, 2], &[0.0, f32::NAN], DAffine3::IDENTITY).err(),
            "[0, 0, 1] has the value NaN",
        ),
        (Grid::new([1; 3], &[1.0], DAffine3::from_scale(DVec3::X)).err(), "flattens"),
        (far_apart.finish(DAffine3::IDENTITY).err(), "past the limit of 32768"),
        (GridBuilder::default().fill(IVec3::ZERO, 4096, 1.0).err(), "at most"),
    ] {
        assert!(error.as_ref().is_some_and(|error| error.to_string().contains(cause)), "{error:?}");
    }
}

#[test]
fn camera_rays_and_shadow_rays_follow_beer_and_lambert() {
    let (mut renderer, smoke) = (Renderer::new(gpu()).unwrap(), overlapping(0.0));
    let sun = Light::directional(Vec3::NEG_Z, Vec3::splat(PI));
    // Under the sun, a white wall behind the smoke shows its shadow. Its own sky is black.
    let walled =
        smoke.clone().with_part(square(9.0), grey(1.0), at(0.0, 0.0, -3.0)).with_light(sun);
    // The second camera is inside both volumes, and the third between them and the wall.
    for (scene, camera_z, from) in [
        (smoke.clone().with_sky(1.0), 40.0, 2.5),
        (smoke.clone().with_sky(1.0), 0.2, 0.2),
        (walled, -2.0, 2.5),
    ] {
        for (x, y) in [(-0.7, 0.3), (-0.21, -0.5), (0.4, 0.45), (0.99, 0.1), (1.5, 0.0)] {
            let mut setup =
                Setup::parallel([0.0, 0.0, 1.0], 1e-3).size(4, 4).samples(2048).bounces(1);
            setup.camera.position = DVec3::new(x, y, camera_z);
            let expected = (-smoke.depth_at(x, y, from)).exp();
            assert_near(setup.on(&mut renderer, &scene).unwrap().mean(), expected, 0.04);
        }
    }
}

#[test]
fn a_surface_hides_the_smoke_behind_it_from_traced_and_rasterised_rays() {
    let even = VolumeGrids::of_density(grid(16, |_| 1.0));
    let scene = Scene::new()
        .with_volume(even, medium(Vec3::ONE, 0.0), DAffine3::IDENTITY)
        .with_part(square(2.0), Material::lamp(Vec3::ONE), at(0.0, 0.0, 0.5));
    for primary in [Primary::Traced, Primary::Rasterised] {
        let mut setup = Setup::parallel([0.0, 0.0, 4.0], 1.0).size(4, 4).samples(1024).bounces(0);
        setup.settings.primary = primary;
        assert_near(setup.of(&scene).mean(), [(-0.5f32).exp(); 3], 0.02);
    }
}

#[test]
fn white_smoke_loses_nothing_in_any_colour_and_its_bits_do_not_depend_on_the_pool() {
    let mut scene = overlapping(1.0).with_sky(1.0);
    let forward = GridMedium { anisotropy: 0.7, ..medium(vec3(3.0, 4.0, 5.0), 1.0) };
    scene.set_material(MaterialId(0), Material::smoke(forward)).unwrap();
    let setup = Setup::front().samples(128).bounces(256);
    let image = setup.of(&scene);
    assert_near(image.mean(), [1.0; 3], 0.015);
    let small = setup.on(&mut Renderer::with_pool(gpu(), 4096).unwrap(), &scene).unwrap();
    assert_eq!(small.pixels(), image.pixels());
}

#[test]
fn an_even_grid_scatters_as_fog_does_and_the_two_add_up() {
    let albedo = vec3(0.9, 0.6, 0.3);
    let cube = Arc::new(
        Grid::new(
            [2; 3],
            &[1.0; 8],
            at(-1.0, -1.0, -1.0) * DAffine3::from_scale(DVec3::splat(2.0)),
        )
        .unwrap()
        .cropped(DVec3::ZERO, DVec3::ONE),
    );
    let [even, half] = [2.0, 1.0].map(|density| GridMedium {
        albedo,
        anisotropy: 0.4,
        ..medium(Vec3::splat(density), 0.0)
    });
    let [fog, thin_fog] = [0.5, 1.0].map(|path| {
        let mut fog = Material::fog(albedo, path);
        fog.volume.as_mut().unwrap().scattering_anisotropy = 0.4;
        fog
    });
    // A ball stands half in the volume, and a lamp beside it.
    let stage = Scene::new()
        .with_shape(sphere(0.5), grey(0.7), at(0.5, 0.0, 1.0))
        .with_light(Light::point(DVec3::new(-2.0, 1.5, 0.5), Vec3::splat(10.0)));
    let boxed =
        |scene: Scene, fog| scene.with_shape(cuboid(2.0, 2.0, 2.0), fog, DAffine3::IDENTITY);
    let filled = |medium| {
        stage.clone().with_volume(VolumeGrids::of_density(cube.clone()), medium, DAffine3::IDENTITY)
    };
    let setup = Setup::front().size(2, 2).samples(16384);
    let expected = setup.of(&boxed(stage.clone(), fog));
    // A speck of fog keeps the shaders the same.
    let with_speck = filled(even).with_shape(sphere(0.01), thin_fog.clone(), at(0.0, 3.0, 0.0));
    for scene in [with_speck, boxed(filled(half), thin_fog)] {
        let pixels = setup.of(&scene).pixels().to_vec();
        pixels
            .into_iter()
            .zip(expected.pixels())
            .for_each(|(got, &want)| assert_near(got, want, 0.04));
    }
}

#[test]
fn fire_glows_by_its_emission_or_its_temperature() {
    let mut renderer = Renderer::new(gpu()).unwrap();
    let mut glow = |grids, medium| {
        let scene = Scene::new().with_volume(grids, medium, DAffine3::IDENTITY);
        let setup = Setup::parallel([0.0, 0.0, 4.0], 0.5).size(4, 4).samples(256).bounces(0);
        setup.on(&mut renderer, &scene).unwrap().mean()
    };
    let (even, ramp) = (Some(grid(32, |_| 1.0)), Some(grid(20, |at| 1.0 + at.z)));
    let fire = GridMedium { emission: vec3(1.0, 2.0, 0.5), ..medium(vec3(0.5, 1.0, 2.0), 0.0) };
    let flame = VolumeGrids { emission: ramp.clone(), ..VolumeGrids::default() };
    assert_near(glow(flame.clone(), fire), fire.emission * 2.0, 0.005);
    // What both emits and absorbs tends to the ratio of the two.
    let sooty = VolumeGrids { density: ramp, ..flame.clone() };
    assert_near(
        glow(sooty, fire),
        fire.emission / fire.density * (1.0 - (-2.0 * fire.density).exp()),
        0.03,
    );

    // Planck's law and the CIE's observer give this colour at 2000 K.
    let (colour, hot) =
        (vec3(2.52, 0.646, 0.02), GridMedium { temperature: 2000.0, ..GridMedium::default() });
    let heat = VolumeGrids { temperature: even.clone(), ..VolumeGrids::default() };
    assert_near(glow(heat.clone(), hot) / 32.0 + 0.5, colour + 0.5, 0.03);
    assert_near(
        glow(VolumeGrids { temperature: even, ..flame }, hot) / 2.0 + 0.5,
        colour + 0.5,
        0.05,
    );
    assert_eq!(glow(heat, GridMedium { temperature: 300.0, ..hot }), Vec3::ZERO);
}

/// A flame with a radiance of `radiance`, in smoke of this optical depth.
fn flame(radiance: f32, depth: f32) -> Scene {
    let even = Some(grid(32, |_| 1.0));
    let grids = VolumeGrids { density: even.clone(), emission: even, ..VolumeGrids::default() };
    let smoke = medium(Vec3::splat(depth / 2.0), 0.2);
    let fire = GridMedium { emission: Vec3::splat(radiance / 2.0), ..smoke };
    Scene::new().with_volume(grids, fire, DAffine3::IDENTITY)
}

#[test]
fn a_flame_is_exposed_by_its_own_light_however_thin_its_smoke() {
    let mut setup = Setup::parallel([0.0, 0.0, 4.0], 0.5).size(32, 32).samples(32).bounces(0);
    setup.settings.guides = true;
    for depth in [0.0, 0.01, 0.1] {
        let stops = setup.of(&flame(8.8, depth)).auto_exposure();
        assert!((stops + 3.0).abs() < 0.3, "{stops} stops at a depth of {depth}");
    }
}

#[test]
fn a_flame_shows_over_a_background_and_in_a_transparent_picture() {
    let mut setup = Setup::parallel([0.0, 0.0, 4.0], 0.5).size(4, 4).samples(256).bounces(0);
    setup.settings.transparent = true;
    let mut grounded = flame(0.5, 0.0).with_sky(1.0);
    let catcher = Material { shadow_catcher: true, ..grey(0.5) };
    grounded = grounded.with_part(square(9.0), catcher, at(0.0, 0.0, -2.0));
    for scene in [flame(0.5, 0.0), flame(0.5, 0.02), grounded] {
        let (image, grade) = (setup.of(&scene), image::Grade::new(0.0, ToneCurve::Linear));
        assert!(image.channel("A").unwrap().iter().all(|&alpha| alpha < 0.05));
        for pixel in image.display_pixels(&grade).collect::<Vec<_>>() {
            assert_near(pixel.truncate().map(math::srgb_to_linear) * pixel.w, [0.5; 3], 0.06);
        }
    }
}

#[test]
fn edits_give_the_bits_of_a_scene_built_afresh() {
    let (mut scene, setup) = (overlapping(0.8).with_sky(1.0), Setup::front().samples(4));
    let mut renderer = Renderer::new(gpu()).unwrap();
    let other = Part::volume(VolumeGrids::of_density(grid(9, lumps)), MaterialId(0));
    type Edit<'a> = &'a dyn Fn(&mut Scene) -> Result<()>;
    let edits: [Edit; 5] = [
        &|_| Ok(()),
        &|scene| scene.set_material(MaterialId(1), Material::smoke(medium(Vec3::splat(5.0), 0.2))),
        &|scene| {
            scene.set_instance(
                InstanceId(1),
                Instance::new(Geometry::Mesh(MeshId(1)), at(0.5, 0.0, 0.0)),
            )
        },
        &|scene| scene.set_mesh(MeshId(0), Mesh::new(vec![other.clone()])?),
        &|scene| {
            scene.cut(&Section {
                planes: vec![SectionPlane { normal: DVec3::X, distance: Some(0.0) }],
                ..Section::default()
            })
        },
    ];
    let mut before = Vec::new();
    for edit in edits {
        edit(&mut scene).unwrap();
        let image = setup.on(&mut renderer, &scene).unwrap();
        assert!(image.pixels() == setup.of(&scene).pixels() && image.pixels() != before);
        before = image.pixels().into();
    }
    assert_eq!(before[14 * 16 - 2], Vec3::ONE, "what is cut away shows the sky");
}

#[test]
fn the_device_holds_only_what_varies() {
    let bytes_of = |grid: Arc<Grid>| {
        let scene = Scene::new().with_volume(
            VolumeGrids::of_density(grid),
            GridMedium::default(),
            DAffine3::IDENTITY,
        );
        let prepared = PreparedScene::new(&scene, 8192).unwrap();
        size_of_val(&prepared.voxels.words[..]) as u64
    };
    // At this size most leaves are on the ball's surface.
    let ball = grid(128, |at| 0.576 - at.length());
    assert!(bytes_of(ball.clone()) < 4 * ball.voxel_count());
    let mut solid = GridBuilder::default();
    solid.fill(IVec3::ZERO, 128, 1.0).unwrap();
    assert!(bytes_of(solid.finish(DAffine3::IDENTITY).unwrap().into()) < 128 * 128 * 128);
}

#[test]
fn no_density_or_scale_stalls_a_march() {
    let mut renderer = Renderer::new(gpu()).unwrap();
    let cases = [(1e30, 1e30, 1.0, 0.0), (1e-30, 1e-9, 1e6, 1.0), (1.0, 1e5, 1e-5, (-2f32).exp())];
    for (value, density, scale, passing) in cases {
        let speckled = VolumeGrids::of_density(grid(16, |at| value * lumps(at).max(0.0).round()));
        let scaling = DAffine3::from_scale(DVec3::splat(scale));
        let scene = Scene::new().with_volume(speckled, medium(Vec3::splat(density), 0.0), scaling);
        let setup =
            Setup::parallel([0.0, 0.0, 4.0 * scale], 1.6 * scale as f32).size(4, 4).samples(256);
        // The grid is 1 all along this pixel's rays.
        let even = setup.on(&mut renderer, &scene.with_sky(1.0)).unwrap().at(0, 1);
        assert_near(even, [passing; 3], 0.1);
    }
}
