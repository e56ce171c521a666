//! Light sampling through windows and bulbs.

use std::f32::consts::PI;

use glam::{DAffine3, DVec3, Vec3, vec3};

use super::harness::*;
use crate::layout::ShaderVariant;
use crate::pack::{Effort, PreparedScene, Tables};
use crate::*;

const ALBEDO: f32 = 0.02;
const TINT: Vec3 = vec3(1.0, 0.7, 0.3);

fn sheet() -> Material {
    Material { volume: None, ..Material::glass(1.5, 0.0) }
}

/// A dark wall in the plane z = 0. What comes back to it twice hardly counts.
fn wall(albedo: f32) -> Scene {
    Scene::new().with_part(square(20.0), grey(albedo), DAffine3::IDENTITY)
}

/// The middle of that wall, from so near that the glass is behind the camera.
fn close_up() -> Setup {
    Setup::parallel([0.0, 0.0, 0.2], 0.02).size(8, 8).caustics(Caustics::Windows)
}

/// A box as a mesh, which only its instance's scale makes thin.
fn cube() -> Part {
    let corner = |i: u32| vec3((i & 1) as f32, (i >> 1 & 1) as f32, (i >> 2) as f32) - 0.5;
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let triangles = faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Part::new((0..8).map(corner).collect(), triangles, MaterialId(0))
}

fn slab(z: f64, thickness: f64) -> DAffine3 {
    at(0.0, 0.0, z) * DAffine3::from_scale(DVec3::new(8.0, 8.0, thickness))
}

fn bulb(radius: f32) -> Part {
    let (mut outer, inner) = (smooth_ball(16), inside_out(smooth_ball(16)));
    let first = outer.positions.len() as u32;
    outer.positions.extend(inner.positions.iter().map(|point| *point * 0.96));
    outer.positions.iter_mut().for_each(|point| *point *= radius);
    outer.normals.extend(inner.normals.iter().map(|normal| -*normal));
    outer.triangles.extend(inner.triangles.iter().map(|triangle| triangle.map(|i| i + first)));
    outer
}

fn variant_of(scene: &Scene) -> ShaderVariant {
    Tables::new(scene, &PreparedScene::updated(None, scene, demand(Effort::Quick)).unwrap()).variant
}

fn sun() -> Light {
    Light::directional(vec3(-0.6, 0.0, -0.8), Vec3::splat(100.0 * PI))
}

#[test]
fn lights_with_no_size_lose_what_the_panes_reflect_and_absorb() {
    let lamp = Light::point(DVec3::new(3.0, 0.0, 4.0), Vec3::splat(2500.0 * PI));
    let volume =
        Volume { attenuation_colour: TINT, attenuation_distance: 0.02, ..Volume::default() };
    let glazed = wall(ALBEDO)
        .with_part(square(4.0), Material { base_colour: TINT, ..sheet() }, at(0.0, 0.0, 0.5))
        .with_part(cube(), Material { volume: Some(volume), ..sheet() }, slab(1.0, 0.02))
        .with_shape(cuboid(8.0, 8.0, 0.01), Material::glass(1.5, 0.0), at(0.0, 0.0, 1.5))
        .with_light(sun())
        .with_light(lamp);
    let inside = (1.0 - 0.36 / 2.25f32).sqrt();
    let passing = TINT * TINT.powf(1.0 / inside) * (1.0 - fresnel(0.8, 1.5)).powi(5);
    let lit = |bounces| close_up().bounces(bounces).of(&glazed).mean();
    assert_near(lit(6), passing * 200.0 * 0.8 * ALBEDO, 0.005);
    // Each of the five faces is a scattering event. A trace still comes from the wall beside the panes.
    assert!(lit(5).x < 0.002 * lit(6).x);
    assert!(close_up().caustics(Caustics::Off).of(&glazed).mean().x < 0.002 * lit(6).x);
}

#[test]
fn a_white_wall_behind_panes_vanishes_in_a_furnace() {
    let scene = wall(1.0)
        .with_part(square(4.0), sheet(), at(0.0, 0.0, 0.5))
        .with_part(
            cube(),
            Material::glass(1.5, 0.0),
            slab(1.0, 0.02) * DAffine3::from_rotation_z(0.3),
        )
        .with_sky(1.0);
    assert_near(close_up().samples(512).bounces(64).of(&scene).mean(), [1.0; 3], 0.006);
}

#[test]
fn shadow_rays_and_scattered_rays_find_the_same_light_through_panes() {
    let coloured = Material { base_colour: TINT, transmission: 0.8, specular: 0.6, ..sheet() };
    let catcher = Material { shadow_catcher: true, ..grey(0.5) };
    for floor in [grey(0.5), catcher] {
        let scene = Scene::new()
            .with_part(square(20.0), floor, DAffine3::IDENTITY)
            .with_part(
                square(4.0),
                coloured.clone(),
                at(0.0, 0.0, 0.5) * DAffine3::from_rotation_x(0.05),
            )
            .with_part(cube(), Material::glass(1.7, 0.0), slab(1.0, 0.01))
            .with_part(square(1.0), Material::lamp(Vec3::splat(3.0)), at(1.0, 0.0, 2.0))
            .with_light(Light {
                radius: 0.4,
                ..Light::directional(vec3(0.6, 0.0, -0.8), Vec3::ONE)
            })
            .with_sky(0.3);
        let mean = |caustics| close_up().samples(2048).caustics(caustics).of(&scene).mean();
        let (with, without) = (mean(Caustics::Windows), mean(Caustics::Off));
        if scene.materials().any(|(_, material)| material.shadow_catcher) {
            // A catcher's shadow takes the tint only from shadow rays. Plain paths never find its lamps.
            assert!(with.x > 1.3 * with.z && with.max_element() < 0.3, "{with}");
        } else {
            assert_near(with, without, 0.015);
        }
    }
}

#[test]
fn direct_light_and_shafts_in_haze_come_through_a_window() {
    let hazy = |scene: Scene| {
        let haze = Material::fog(Vec3::splat(0.1), 4.0);
        scene.with_shape(cuboid(1.0, 1.0, 0.3), haze, at(0.0, 0.0, 0.2)).with_light(sun())
    };
    let window = |scene: Scene| scene.with_part(square(4.0), sheet(), at(0.0, 0.0, 0.5));
    let passing = 1.0 - fresnel(0.8, 1.5);
    let mut setup = close_up().samples(256);
    let open = setup.of(&hazy(wall(0.0))).mean();
    assert!(open.x > 0.05);
    assert_near(setup.of(&window(hazy(wall(0.0)))).mean(), open * passing, 0.01);

    setup.settings.mode = Mode::Direct;
    let under_sky = window(wall(0.5).with_sky(1.0));
    let cosines = (0..1000).map(|step| (step as f32 + 0.5) / 1000.0);
    let (near, far): (Vec<_>, Vec<_>) = cosines.partition(|&cosine| cosine > 0.11);
    // The sheet covers the sky down to about that cosine.
    let seen =
        near.iter().map(|&c| c * (1.0 - fresnel(c, 1.5))).sum::<f32>() + far.iter().sum::<f32>();
    assert_near(setup.of(&under_sky).mean(), [0.5 * seen / 500.0; 3], 0.015);
}

#[test]
fn a_bulb_lets_out_all_its_lamps_light() {
    let lamp = Light::point(DVec3::Z, Vec3::splat(100.0 * PI));
    let scene = wall(ALBEDO)
        .with_part(bulb(0.1), Material::glass(1.5, 0.0), at(0.0, 0.0, 1.0))
        .with_light(lamp.clone());
    assert_near(close_up().of(&scene).mean(), [100.0 * ALBEDO * 0.96 * 0.96; 3], 0.002);
    let wide = Setup::parallel([0.0, 0.0, 0.2], 2.0).samples(256);
    assert_near(wide.of(&scene).mean(), wide.of(&wall(ALBEDO).with_light(lamp)).mean(), 0.01);
}

#[test]
fn only_glass_that_leaves_a_direction_alone_is_a_pane() {
    let glass = Material::glass(1.5, 0.0);
    let lamp = |z| Light::point(DVec3::Z * z, Vec3::ONE);
    let mut wedge = cube();
    wedge.positions[5].z += 0.5;
    let cases = [
        ("a sheet", ball(4), sheet(), at(0.0, 0.0, 1.0), true),
        ("a slab", cube(), glass.clone(), DAffine3::from_rotation_x(0.4) * slab(1.0, 0.2), true),
        ("a bulb", bulb(0.1), glass.clone(), at(0.0, 0.0, 3.0), true),
        ("an empty bulb", bulb(0.1), glass.clone(), at(0.0, 0.0, 1.0), false),
        ("a ball around a lamp", ball(8), glass.clone(), at(0.0, 0.0, 3.0), false),
        ("a block", cube(), glass.clone(), slab(1.0, 0.3), false),
        ("a wedge", wedge, glass, slab(1.0, 0.1), false),
        ("frosted glass", cube(), Material::glass(1.5, 0.1), slab(1.0, 0.01), false),
    ];
    for (name, part, material, place, is_pane) in cases {
        let variant = variant_of(&wall(0.5).with_part(part, material, place).with_light(lamp(3.0)));
        assert_eq!((variant.has_panes, variant.has_photons), (is_pane, true), "{name}");
    }
    let polished = Material { roughness: 0.0, clearcoat: 1.0, ..Material::default() };
    for material in [polished, Material::metal(Vec3::ONE, 0.3), Material::fog(Vec3::ONE, 1.0)] {
        let variant =
            variant_of(&wall(0.5).with_part(cube(), material, slab(1.0, 0.01)).with_light(sun()));
        assert!(!variant.has_panes && !variant.has_photons);
    }
    let softly_lit = wall(0.5).with_part(ball(8), Material::glass(1.5, 0.0), at(0.0, 0.0, 1.0));
    let softly_lit =
        softly_lit.with_part(square(1.0), Material::lamp(Vec3::ONE), at(0.0, 0.0, 3.0));
    assert!(!variant_of(&softly_lit.with_sky(1.0)).has_photons);
}

#[test]
fn instances_of_one_mesh_are_panes_or_not_as_edits_shape_them() {
    let mut scene = wall(ALBEDO)
        .with_part(cube(), Material::glass(1.5, 0.0), at(9.0, 0.0, 3.0))
        .with_light(sun());
    let geometry = scene.instance(InstanceId(1)).geometry;
    let window = scene.add_instance(Instance::new(geometry, slab(1.0, 0.01))).unwrap();
    let renderer = &mut Renderer::new(gpu()).unwrap();
    let lit = 80.0 * ALBEDO * (1.0 - fresnel(0.8, 1.5)).powi(2);
    assert_near(close_up().on(renderer, &scene).unwrap().mean(), [lit; 3], 0.005);
    scene.set_instance(window, Instance::new(geometry, slab(1.0, 0.5))).unwrap();
    assert!(close_up().on(renderer, &scene).unwrap().mean().x < 0.002 * lit);
}
