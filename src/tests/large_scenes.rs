//! Scenes past the device's limits, on devices whose limits are lowered, and meshes that deform.

use glam::{DAffine3, Vec3};

use super::harness::*;
use crate::pack::{Effort, PreparedScene};
use crate::*;

pub fn device_with(binding_bytes: u64, texture_side: u32) -> Gpu {
    gpu_with(wgpu::Limits {
        max_storage_buffer_binding_size: binding_bytes,
        max_texture_dimension_2d: texture_side,
        ..Default::default()
    })
}

/// A dense, tinted ball among many small ones, lit by a lamp behind the camera.
pub fn crowd() -> Scene {
    let mut dense = smooth_ball(70);
    dense.colours = dense.positions.iter().map(|position| position.abs().extend(1.0)).collect();
    let mut scene = Scene::new()
        .with_part(square(1.0), Material::lamp(Vec3::splat(9.0)), at(0.0, 0.0, 5.0))
        .with_part(dense, grey(0.9), at(0.0, 0.0, -1.5))
        .with_part(ball(2), grey(0.5), at(0.0, 0.0, -9.0));
    for index in 0..900 {
        let [x, y] = [index % 30, index / 30].map(|step| f64::from(step) / 15.0 - 1.0);
        let small = at(x, y, 0.0) * DAffine3::from_scale([0.02; 3].into());
        scene.add_instance(Instance::new(Geometry::Mesh(MeshId(2)), small)).unwrap();
    }
    scene
}

#[test]
fn tables_that_outgrow_their_bindings_give_the_same_image() {
    let (scene, bytes) = (crowd(), 60_000);
    let mut renderer = Renderer::new(&device_with(bytes, 8192)).unwrap();
    let mut setup = Setup::front().size(24, 24).samples(2).bounces(2);
    for primary in [Primary::Traced, Primary::Rasterised] {
        setup.settings.primary = primary;
        let (spilled, whole) = (setup.on(&mut renderer, &scene).unwrap(), setup.of(&scene));
        assert!(whole.mean().min_element() > 0.01);
        assert!(spilled.pixels.iter().zip(whole.pixels).all(|(a, b)| a.abs_diff_eq(b, 1e-4)));
    }
    let stats = renderer.scene_stats();
    assert!(stats.node_bytes.min(stats.table_bytes) > 2 * bytes, "{stats:?}");
}

#[test]
fn a_scene_that_cannot_fit_gets_the_numbers_and_the_renderer_recovers() {
    let mut renderer = Renderer::new(&device_with(1 << 20, 2048)).unwrap();
    let dense = Scene::new().with_part(ball(100), grey(0.5), DAffine3::IDENTITY);
    let error = Setup::front().on(&mut renderer, &dense).unwrap_err();
    let numbers = "39600 unique triangles need 2 MiB, but this device has room for 1 MiB";
    assert!(matches!(&error, Error::Limit(text) if text.contains(numbers)), "{error}");
    let sky = Setup::front().on(&mut renderer, &Scene::new().with_sky(1.0));
    assert_eq!(sky.unwrap().mean(), Vec3::ONE);
}

#[test]
fn textures_that_do_not_fit_are_scaled_down_with_one_warning() {
    let mut scene = Scene::new();
    // Each takes a page of its own, and there are more of them than layers.
    for _ in 0..300 {
        let texture = scene.texture([40, 40], &[[255; 4]; 1600]);
        let textures = [(TextureSlot::BaseColour, texture)].into();
        scene.add_material(Material { textures, ..Material::default() }).unwrap();
    }
    assert_eq!(
        PreparedScene::new(&scene, 64).unwrap().atlases.warnings,
        ["image 0 was scaled down from 40x40 to 20x20 to fit the device, and 299 more likewise"]
    );
}

#[test]
fn a_deformed_mesh_is_refitted_and_looks_as_if_built_anew() {
    let bent = |amount: f32| {
        let mut part = smooth_ball(12);
        part.positions.iter_mut().for_each(|p| *p = *p * 0.5 + Vec3::X * amount * p.y * p.y);
        part.normals.iter_mut().for_each(|normal| *normal += Vec3::Y * amount);
        part
    };
    let mut scene = Scene::new()
        .with_part(square(3.0), grey(0.5), at(0.0, 0.0, -1.0))
        .with_part(bent(0.0), Material { emission: Vec3::X, ..grey(0.8) }, DAffine3::IDENTITY)
        .with_sky(0.5);
    let (setup, mut renderer) =
        (Setup::front().samples(4).bounces(2), Renderer::new(gpu()).unwrap());
    let mut before = setup.on(&mut renderer, &scene).unwrap();
    let collapsed = Part { positions: vec![Vec3::ZERO; bent(0.0).positions.len()], ..bent(0.0) };
    for (part, refits) in
        [(bent(0.7), true), (bent(-3.0), true), (collapsed, false), (ball(5), false)]
    {
        let mut built = PreparedScene::updated(None, &scene, demand(Effort::Quick)).unwrap();
        built.fresh = Default::default();
        let mesh = Mesh::new(vec![Part { material: MaterialId(1), ..part }]).unwrap();
        scene.set_mesh(MeshId(1), mesh).unwrap();
        let built = PreparedScene::updated(Some(built), &scene, demand(Effort::Quick)).unwrap();
        assert_eq!(built.fresh.meshes, !refits);

        let after = setup.on(&mut renderer, &scene).unwrap();
        assert_ne!(after.pixels, before.pixels);
        assert_eq!(after.pixels, setup.of(&scene).pixels);
        before = after;
    }
}

#[test]
fn a_table_keeps_its_meshes_as_it_grows_past_its_binding_and_shrinks() {
    let mut scene = Scene::new();
    let mut caster = RayCaster::new(&device_with(60_000, 8192), &scene).unwrap();
    let ray = |index: u32| Ray::new(Vec3::new(3.0 * index as f32 + 0.1, 0.2, 5.0), Vec3::NEG_Z);
    let rays: Vec<_> = (0..5).map(ray).collect();
    for (step, count) in [1, 2, 3, 4, 5, 4, 3, 2, 1].into_iter().enumerate() {
        if step < 5 {
            scene = scene.with_part(ball(16), grey(0.5), at(3.0 * step as f64, 0.0, 0.0));
        } else {
            scene.remove_mesh(MeshId(count)).unwrap();
        }
        caster.sync(&scene).unwrap();
        let hits = pollster::block_on(caster.closest_hits(&rays)).unwrap();
        for (index, hit) in (0..).zip(hits) {
            assert_eq!(hit.instance_id(), (index < count).then_some(InstanceId(index)), "{step}");
        }
        assert_eq!(caster.gpu_scene.variant.triangles_overflow, count > 1, "{step}");
    }
}
