//! Spatial splits, reinsertion and merging make rays quicker, and change nothing that they hit.

use glam::{DAffine3, DQuat, DVec3, Vec3, vec3};
use pollster::block_on;

use super::harness::*;
use crate::pack::{Detail, Effort, PreparedScene};
use crate::query::QueryPass;
use crate::upload::GpuScene;
use crate::*;

fn cast(scene: &Scene, effort: Effort, rays: &[Ray]) -> (Vec<Hit>, GpuScene) {
    let mut gpu_scene = GpuScene::new(gpu(), Detail::Geometry).unwrap();
    gpu_scene.sync(scene, effort, false).unwrap();
    let pass = QueryPass::new(gpu(), gpu_scene.variant, Query::Closest);
    (block_on(pass.answer(&gpu_scene.query_bind_group(), rays)).unwrap(), gpu_scene)
}

fn point(random: &mut fastrand::Rng) -> Vec3 {
    2.0 * vec3(random.f32(), random.f32(), random.f32()) - 1.0
}

/// Long slanting triangles among small ones, which are well worth cutting.
fn splinters(random: &mut fastrand::Rng) -> Part {
    let triangle = |index: u32| {
        let (a, reach) = (point(random), if index < 30 { 1.5 } else { 0.05 });
        [a, a + reach * point(random), a + 0.1 * point(random)]
    };
    let positions = (0..600).flat_map(triangle).collect();
    Part::new(positions, (0..600).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect(), MaterialId(0))
}

fn placing(random: &mut fastrand::Rng) -> DAffine3 {
    let scale = (1.0 + 0.3 * point(random)).as_dvec3() * if random.bool() { 1.0 } else { -1.0 };
    let turn = DQuat::from_scaled_axis(2.0 * point(random).as_dvec3());
    DAffine3::from_scale_rotation_translation(scale, turn, 0.2 * point(random).as_dvec3())
}

fn triangle_count(gpu_scene: &GpuScene) -> usize {
    gpu_scene.built.as_ref().unwrap().meshes.end.triangles
}

#[test]
fn every_effort_finds_the_same_hits() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut scene = Scene::new().with_shape(sphere(0.3), grey(0.5), at(0.5, 0.0, 0.0));
    for _ in 0..4 {
        scene = scene.with_part(splinters(&mut random), grey(0.5), placing(&mut random));
    }
    // The first mesh stays out of the merged tree, and coincident squares tie.
    scene.add_instance(Instance::new(Geometry::Mesh(MeshId(0)), placing(&mut random))).unwrap();
    let scene = (0..3).fold(scene, |s, _| s.with_part(square(0.5), grey(0.5), at(0.0, 0.0, 0.1)));
    let ray = |_| {
        let origin = 2.0 * point(&mut random);
        Ray::new(origin, point(&mut random) - origin)
    };
    let rays: Vec<_> = (0..20_000).map(ray).collect();

    let (plain, quick) = cast(&scene, Effort::Quick, &rays);
    assert!(plain.iter().filter(|hit| !hit.is_miss()).count() > 3000);
    for effort in [Effort::Refined, Effort::Merged] {
        let (hits, gpu_scene) = cast(&scene, effort, &rays);
        assert!(triangle_count(&gpu_scene) > triangle_count(&quick), "nothing was cut");
        assert_eq!(gpu_scene.variant.has_merged, effort == Effort::Merged);
        assert_eq!(hits.iter().zip(&plain).position(|(a, b)| a != b), None, "{effort:?}");
    }
}

#[test]
fn no_ray_escapes_a_closed_mesh_in_the_merged_tree() {
    let mut random = fastrand::Rng::with_seed(2);
    for distance in [0.0, 30.0, 1000.0] {
        let (part, transform) = (ball(16), at(distance, 0.0, -distance) * placing(&mut random));
        let aim = |index: usize| {
            let [a, b, _] = part.corners(index % part.triangles.len()).map(Vec3::as_dvec3);
            let target = a.lerp(b, if index.is_multiple_of(3) { 0.0 } else { random.f64() });
            let origin = transform.transform_point3(0.3 * point(&mut random).as_dvec3()).as_vec3();
            Ray::new(origin, (transform.transform_point3(target) - origin.as_dvec3()).as_vec3())
        };
        let rays: Vec<_> = (0..30_000).map(aim).collect();
        let scene = Scene::new().with_part(part, grey(0.5), transform);
        let scene = scene.with_part(square(1.0), grey(0.5), at(0.0, 9.0, 0.0));
        let (hits, gpu_scene) = cast(&scene, Effort::Merged, &rays);
        assert!(gpu_scene.variant.has_merged);
        assert_eq!(hits.iter().filter(|hit| hit.instance != 0).count(), 0, "at {distance}");
    }
}

#[test]
fn a_triangle_that_lets_light_through_is_never_cut() {
    let part = splinters(&mut fastrand::Rng::with_seed(3));
    let mut scene = Scene::new().with_part(part, grey(0.5), DAffine3::IDENTITY);
    let built = PreparedScene::updated(None, &scene, demand(Effort::Refined)).unwrap();
    assert!(built.meshes.end.triangles > 600);
    let veil = Material { alpha: 0.5, alpha_mode: AlphaMode::Blend, ..grey(0.5) };
    scene.set_material(MaterialId(0), veil).unwrap();
    let built = PreparedScene::updated(Some(built), &scene, demand(Effort::Refined)).unwrap();
    assert_eq!(built.meshes.end.triangles, 600);
}

#[test]
fn only_the_first_move_or_deformation_builds_the_trees_again() {
    let part = splinters(&mut fastrand::Rng::with_seed(4));
    let mut scene = (0..4).fold(Scene::new(), |scene, index| {
        scene.with_part(part.clone(), grey(0.5), at(3.0 * f64::from(index), 0.0, 0.0))
    });
    let mut built = PreparedScene::updated(None, &scene, demand(Effort::Merged)).unwrap();
    for step in 0..6u8 {
        let shift = 0.01 * f32::from(step + 1);
        if step < 3 {
            let transform = at(3.0 + f64::from(shift), 0.0, 0.0);
            let moved = Instance::new(Geometry::Mesh(MeshId(1)), transform);
            scene.set_instance(InstanceId(1), moved).unwrap();
        } else {
            let positions = part.positions.iter().map(|&p| p * (1.0 - shift)).collect();
            let shrunk = Part { positions, material: MaterialId(2), ..part.clone() };
            scene.set_mesh(MeshId(2), Mesh::new(vec![shrunk]).unwrap()).unwrap();
        }
        built.fresh = Default::default();
        built = PreparedScene::updated(Some(built), &scene, demand(Effort::Merged)).unwrap();
        assert_eq!(built.fresh.meshes, step % 3 == 0, "at step {step}");
        assert!(built.meshes.merged.is_some());
    }
}

type Edit<'a> = &'a dyn Fn(&mut Scene) -> Result<()>;

/// The trees that each edit builds, after the first ones for four meshes.
fn builds_after(effort: Effort, edits: &[Edit]) -> Vec<usize> {
    let mut part = splinters(&mut fastrand::Rng::with_seed(6));
    part.uvs[0] = part.positions.iter().map(|position| position.truncate()).collect();
    // The sphere sets the bounds, so that render space stays the same.
    let scene =
        (0..4).fold(Scene::new(), |s, _| s.with_part(part.clone(), grey(0.5), at(0.0, 0.0, 0.0)));
    let mut scene = scene.with_shape(sphere(9.0), grey(0.5), DAffine3::IDENTITY);
    let mut built = Some(PreparedScene::updated(None, &scene, demand(effort)).unwrap());
    let count = |edit: &Edit| {
        edit(&mut scene).unwrap();
        let before = built.as_ref().unwrap().meshes.builds;
        let after = PreparedScene::updated(built.take(), &scene, demand(effort)).unwrap();
        built.insert(after).meshes.builds - before
    };
    edits.iter().map(count).collect()
}

fn add_ball(scene: &mut Scene) -> Result<()> {
    let mesh = scene.add_mesh(Mesh::new(vec![ball(4)])?)?;
    scene.add_instance(Instance::new(Geometry::Mesh(mesh), at(1.0, 0.0, 0.0))).map(drop)
}

#[test]
fn material_edits_build_no_tree_and_a_new_mesh_only_its_own() {
    let bumpy = |scene: &mut Scene| {
        let textures = [(TextureSlot::Normal, scene.texture([1, 1], &[[99, 128, 255, 255]]))];
        scene.set_material(MaterialId(1), Material { textures: textures.into(), ..grey(0.5) })
    };
    let edits: [Edit; _] = [
        &|scene| scene.add_material(grey(0.1)).map(drop),
        &|scene| scene.set_material(MaterialId(0), Material { anisotropy: 0.5, ..grey(0.5) }),
        &bumpy,
        &|scene| scene.set_material_overrides(InstanceId(2), &[Some(MaterialId(1))]),
        &|scene| scene.set_mesh(MeshId(3), scene.mesh(MeshId(2)).clone()),
        &add_ball,
        &|scene| scene.set_mesh(MeshId(4), Mesh::new(vec![ball(5)])?),
        &|scene| scene.remove_mesh(MeshId(4)),
    ];
    for effort in [Effort::Quick, Effort::Refined, Effort::Merged] {
        assert_eq!(builds_after(effort, &edits), [0, 0, 0, 0, 0, 1, 1, 0], "{effort:?}");
    }
}

#[test]
fn other_edits_build_at_most_the_tree_that_holds_their_mesh() {
    let veil = Material { alpha: 0.5, alpha_mode: AlphaMode::Blend, ..grey(0.5) };
    let flat = DAffine3::from_scale(DVec3::new(1.0, 1.0, 0.0));
    let edits: [Edit; _] = [
        &|scene| scene.set_material(MaterialId(0), veil.clone()),
        &|scene| scene.set_material(MaterialId(0), grey(0.5)),
        &|scene| scene.set_material_overrides(InstanceId(1), &[Some(MaterialId(4))]),
        &|scene| scene.set_material(MaterialId(4), veil.clone()),
        &|scene| scene.set_mesh(MeshId(3), Mesh::new(vec![ball(4)])?),
        &|scene| scene.add_instance(Instance::new(Geometry::Mesh(MeshId(3)), flat)).map(drop),
        &|scene| scene.set_instance_hidden(InstanceId(0), true),
        &|scene| scene.set_mesh_hidden(MeshId(1), true),
        &|scene| scene.set_mesh_hidden(MeshId(1), false),
        &|scene| scene.remove_instance(InstanceId(2)),
        &|scene| scene.remove_mesh(MeshId(0)),
    ];
    assert_eq!(builds_after(Effort::Quick, &edits), [0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0]);
    // A tree with cut triangles goes when they start to let light through.
    assert_eq!(builds_after(Effort::Refined, &edits), [1, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0]);
    // A mesh that leaves the merged tree gets its own, and the merged one is built without it.
    assert_eq!(builds_after(Effort::Merged, &edits[..6]), [1, 0, 0, 1, 2, 1]);
}

#[test]
fn a_longer_render_gets_better_trees_and_the_same_bits() {
    let mut random = fastrand::Rng::with_seed(5);
    let scene = Scene::new()
        .with_part(splinters(&mut random), grey(0.8), placing(&mut random))
        .with_part(smooth_ball(6), Material::lamp(Vec3::ONE), at(0.0, 2.0, 0.0))
        .with_part(square(2.0), grey(0.5), DAffine3::from_translation(DVec3::NEG_Z));
    let mut renderer = Renderer::new(&gpu().with_tuning(Tuning::CPU).unwrap()).unwrap();
    let brief = Setup::front().bounces(2).samples(2);
    let first = brief.on(&mut renderer, &scene).unwrap();
    assert!(!renderer.gpu_scene.variant.has_merged);
    brief.clone().samples(16).on(&mut renderer, &scene).unwrap();
    assert_eq!(brief.on(&mut renderer, &scene).unwrap().pixels, first.pixels);
    assert!(renderer.gpu_scene.variant.has_merged);
}
