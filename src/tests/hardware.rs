//! The device's ray queries give the images that our own traversal does.

use glam::{DAffine3, DVec3, Vec3};
use pollster::block_on;

use super::harness::*;
use crate::*;

#[test]
#[ignore = "needs an adapter with ray queries, such as lavapipe 26"]
fn hardware_traversal_renders_the_same_images() {
    let mirrored = DAffine3::from_scale(DVec3::new(-0.6, 0.8, 0.6));
    let plain = Scene::new()
        .with_part(smooth_ball(8), grey(0.6), at(0.7, 0.0, 0.0) * mirrored)
        .with_part(square(3.0), grey(0.4), at(0.0, 0.0, -1.0))
        .with_part(square(0.3), Material::lamp(Vec3::splat(9.0)), at(-0.8, 0.9, 0.5))
        .with_light(Light::point(DVec3::new(0.5, 1.0, 3.0), Vec3::splat(9.0)))
        .with_sky(0.3);
    let veil = Material { alpha: 0.4, alpha_mode: AlphaMode::Blend, ..grey(0.9) };
    let culled = Material { double_sided: false, ..grey(0.1) };
    let busy = plain
        .clone()
        .with_part(square(0.5), veil, at(0.0, 0.5, 1.0))
        .with_part(square(0.4), culled.clone(), at(0.5, -0.6, 1.0) * DAffine3::from_rotation_y(3.0))
        .with_part(square(0.4), culled, at(-0.9, 0.0, 1.0) * mirrored)
        .with_part(ball(6), Material::fog(Vec3::splat(0.8), 1.0), at(-0.6, -0.6, 0.0) * mirrored)
        .with_shape(sphere(0.4), Material::glass(1.5, 0.0), at(0.0, 0.0, 0.5))
        .with_shape(Shape::Plane, grey(0.5), at(0.0, -1.3, 0.0));
    let mut moved = busy.clone();
    let (id, ball) = busy.instances().next().unwrap();
    moved.set_instance(id, Instance { transform: at(0.0, 1.0, -0.5), ..ball.clone() }).unwrap();

    // A mesh that is compacted, and one that stops being opaque.
    let mut faded = moved.clone().with_part(smooth_ball(40), grey(0.7), at(-1.0, 1.0, -0.9));
    let dense = faded.clone();
    let ghost = Material { alpha: 0.5, alpha_mode: AlphaMode::Blend, ..grey(0.6) };
    faded.set_material(MaterialId(0), ghost).unwrap();

    // The structures that are kept must follow their meshes' triangles to new places.
    let mut thinned = faded.clone();
    thinned.remove_mesh(MeshId(0)).unwrap();
    thinned.set_mesh_hidden(MeshId(7), true).unwrap();
    thinned.set_instance_hidden(InstanceId(4), true).unwrap();
    thinned.set_material_overrides(InstanceId(1), &[Some(MaterialId(0))]).unwrap();

    // Meshes that are opaque to the device, and that some rays must pass.
    let softbox = Light::disc(DVec3::new(1.0, 2.0, 3.0), DVec3::ZERO, 1.0, Vec3::splat(9.0));
    let mut hidden = plain.clone().with_light(softbox);
    for (id, camera) in [(InstanceId(0), true), (InstanceId(2), false)] {
        let visibility = Visibility { camera, shadows: !camera, reflections: true };
        hidden.set_instance(id, Instance { visibility, ..plain.instance(id).clone() }).unwrap();
    }

    // On large faces, the device's test errs by more than rays are offset.
    let corners = [
        [-9.0, -2.0, 9.0],
        [9.0, -1.0, 7.0],
        [0.3, -1.3, -9.0],
        [0.1, 9.0, -7.0],
        [-9.0, -2.0, -9.0],
    ]
    .map(Vec3::from);
    let walls =
        Part::new(corners.into(), vec![[0, 1, 2], [1, 3, 2], [0, 2, 4], [2, 3, 4]], MaterialId(0));
    let room = Scene::new().with_part(walls, grey(0.8), at(0.0, 0.0, 0.0)).with_sky(1.0);

    // The device gets no mesh that has points or curves, and none that moves.
    let beads = Part::points(smooth_ball(4).positions, 0.15, MaterialId(0));
    let wire = Part::curves(corners.into(), vec![0.3; 5], &[5], CurveBasis::BSpline, MaterialId(0));
    let mut cloudy = plain.clone().with_part(beads, grey(0.7), at(0.0, 0.0, 0.0));
    cloudy = cloudy.with_part(wire.unwrap(), grey(0.7), DAffine3::from_scale(DVec3::splat(0.2)));
    cloudy.set_instance(id, Instance { motion: vec![at(1.0, 0.0, 0.0)], ..ball.clone() }).unwrap();

    let gpu = block_on(Gpu::open_for(None, Traversal::Hardware)).unwrap();
    let mut renderer = Renderer::new(&gpu).unwrap();
    let empty = Scene::new().with_sky(1.0);
    for scene in [&plain, &busy, &moved, &dense, &faded, &thinned, &hidden, &room, &cloudy, &empty]
    {
        let mut setup = Setup::parallel([0.5, 0.6, 4.0], 3.0).size(32, 32).bounces(5);
        let software = setup.of(scene);
        setup.settings.traversal = Traversal::Hardware;
        let hardware = setup.on(&mut renderer, scene).unwrap();
        assert!(renderer.accumulation().unwrap().tracer.variant.uses_hardware);
        assert_near(hardware.mean(), software.mean(), 0.002);
        // Both draw the same numbers, so only a path that grazes an edge may differ.
        let pairs = hardware.pixels().iter().zip(software.pixels());
        let differing = pairs.filter(|(a, b)| !a.abs_diff_eq(**b, 0.002)).count();
        assert!(differing <= 20, "{differing} pixels differ");
    }
}

#[test]
fn a_device_without_ray_queries_says_so() {
    let mut setup = Setup::front();
    setup.settings.traversal = Traversal::Hardware;
    let error = setup.on(&mut Renderer::new(gpu()).unwrap(), &Scene::demo()).unwrap_err();
    assert!(error.to_string().contains("use software traversal"), "{error}");
}
