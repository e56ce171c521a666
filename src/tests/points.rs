//! Point clouds: ray queries against brute force, furnaces, edits and the rasteriser.

use glam::{DAffine3, DVec3, Vec3, vec3, vec4};
use pollster::block_on;

use super::harness::*;
use crate::*;

/// Points a unit apart in the plane z = 0.
fn sheet(side: i32, radius: f32) -> Part {
    let place =
        |nth: i32| vec3((nth % side - side / 2) as f32, (nth / side - side / 2) as f32, 0.0);
    Part::points((0..side * side).map(place).collect(), radius, MaterialId(0))
}

/// The t, instance and primitive of every point that the ray meets, and whether it grazes any.
fn brute_force(scene: &Scene, ray: &Ray) -> (Vec<(f64, u32, u32)>, bool) {
    let (mut hits, mut grazes) = (Vec::new(), false);
    for (id, instance) in scene.instances() {
        let (Geometry::Mesh(mesh), inverse) = (instance.geometry, instance.transform.inverse())
        else {
            continue;
        };
        let direction = inverse.transform_vector3(ray.direction.into());
        let parts = scene.mesh(mesh).parts();
        let first = parts[0].triangles.len() as u32;
        for (primitive, (&centre, &radius)) in
            (first..).zip(parts[1].positions.iter().zip(&parts[1].radii))
        {
            let origin = inverse.transform_point3(ray.origin.into()) - centre.as_dvec3();
            let middle = -origin.dot(direction) / direction.length_squared();
            let (radius, miss) = (f64::from(radius), (origin + middle * direction).length());
            grazes |= (miss - radius).abs() < 1e-3;
            let half = (radius * radius - miss * miss).sqrt() / direction.length();
            let ends = [middle - half, middle + half].into_iter().filter(|&t| t > 0.0);
            hits.extend(ends.map(|t| (t, id.0, primitive)));
        }
    }
    hits.sort_by(|a, b| a.partial_cmp(b).unwrap());
    (hits, grazes)
}

#[test]
fn rays_meet_the_nearest_point_through_edits() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut place = || vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
    let rays: Vec<_> = (0..400).map(|_| Ray::new(place() * 1.5, place())).collect();
    // Triangles come first in the numbering. These have no area.
    let collapsed = Part { positions: vec![Vec3::ZERO; 4], ..square(1.0) };
    let mut cloud = |hidden: usize| {
        let mut part = Part::points((0..150).map(|_| place()).collect(), 0.2, MaterialId(0));
        part.positions.extend_from_within(..50);
        part.radii.extend([0.2; 50]);
        part.radii[60..60 + hidden].fill(0.0);
        Mesh::new(vec![collapsed.clone(), part]).unwrap()
    };
    let mut scene = Scene::new();
    scene.add_material(grey(0.5)).unwrap();
    let mesh = scene.add_mesh(cloud(0)).unwrap();
    for transform in
        [at(0.0, 0.0, 0.0), at(1.0, 0.0, 0.5) * DAffine3::from_scale(DVec3::new(-0.5, 1.0, 2.0))]
    {
        scene.add_instance(Instance::new(Geometry::Mesh(mesh), transform)).unwrap();
    }

    let mut caster = RayCaster::new(gpu(), &scene).unwrap();
    // The first edit is a refit, and the second needs a new tree.
    for edit in [None, Some(cloud(0)), Some(cloud(40))] {
        edit.into_iter().for_each(|edited| scene.set_mesh(mesh, edited).unwrap());
        caster.sync(&scene).unwrap();
        let mut compared = 0;
        for (ray, hit) in rays.iter().zip(block_on(caster.closest_hits(&rays)).unwrap()) {
            let (all, false) = brute_force(&scene, ray) else { continue };
            let Some(&(t, instance, primitive)) = all.first() else {
                assert!(hit.is_miss());
                continue;
            };
            assert_eq!(
                (hit.instance, hit.primitive, hit.u, hit.v),
                (instance, primitive, 0.0, 0.0)
            );
            assert!((f64::from(hit.t) - t).abs() < 1e-4 * (1.0 + t), "{} is not {t}", hit.t);
            compared += 1;
        }
        assert!(compared > 100, "{compared}");
    }
}

#[test]
fn a_small_distant_point_keeps_its_outline() {
    let cloud = Part::points(vec![Vec3::ZERO, Vec3::NEG_Z * 1e4], 0.01, MaterialId(0));
    let scene = Scene::new().with_part(cloud, grey(0.5), at(0.0, 0.0, 0.0));
    // With two meshes, it shares the kernel of the test above.
    let scene = scene.with_part(sheet(1, 1.0), grey(0.5), at(9.0, 0.0, 0.0));
    let rays = [0.0099, 0.0101].map(|x| Ray::new(vec3(x, 0.0, -1.0), Vec3::NEG_Z));
    let hits = block_on(RayCaster::new(gpu(), &scene).unwrap().closest_hits(&rays)).unwrap();
    assert!(hits[0].primitive == 1 && (hits[0].t - 9999.0).abs() < 0.01 && hits[1].is_miss());
}

#[test]
fn points_show_their_colours_and_do_not_shadow_themselves() {
    let mut renderer = Renderer::new(gpu()).unwrap();
    let mut render = |setup: Setup, part, transform| {
        setup.on(&mut renderer, &Scene::new().with_part(part, grey(1.0), transform).with_sky(1.0))
    };
    // A convex body under a uniform sky shows its albedo, however far from its mesh's origin it is.
    for distance in [0.0, 1e3] {
        let mut lone = Part::points(vec![Vec3::X * distance, Vec3::ZERO], 2.0, MaterialId(0));
        (lone.colours, lone.radii[1]) = (vec![vec4(0.8, 0.4, 0.1, 1.0); 2], 1e-3);
        let image = render(Setup::front().samples(16), lone, at((-distance).into(), 0.0, 0.0));
        assert_near(image.unwrap().mean(), [0.8, 0.4, 0.1], 0.002);
    }
    // White spheres that overlap lose no light in their creases, even from far off.
    for distance in [4.0, 4e3] {
        let setup = Setup::parallel([0.0, 0.2 * distance, distance], 6.0).samples(32).bounces(64);
        assert_near(
            render(setup, sheet(15, 0.8), at(0.0, 0.0, 0.0)).unwrap().mean(),
            [1.0; 3],
            0.01,
        );
    }
}

#[test]
fn the_rasteriser_leaves_clouds_to_traced_rays() {
    let glow = |colour| Material::lamp(colour);
    let scene = Scene::new()
        .with_part(sheet(3, 0.4), glow(Vec3::X), at(0.0, 0.0, 0.0))
        .with_part(square(0.5), glow(Vec3::Y), at(1.0, 0.0, 1.0))
        .with_part(square(9.0), glow(Vec3::Z), at(0.0, 0.0, -1.0));
    let mut setup = Setup::parallel([0.0, 0.0, 4.0], 3.0).samples(64).bounces(0);
    setup.settings.primary = Primary::Rasterised;
    // The near square hides one of the nine points.
    let (red, green) = (8.0 * std::f32::consts::PI * 0.16 / 9.0, 1.0 / 9.0);
    assert_near(setup.of(&scene).mean(), [red, green, 1.0 - red - green], 0.03);
}

#[test]
fn stray_points_are_not_framed() {
    let mut cloud = sheet(101, 0.5);
    cloud.positions[7] = Vec3::splat(1e4);
    let scene = Scene::new().with_part(cloud, grey(0.5), at(0.0, 0.0, 0.0));
    assert_eq!(Bounds::union_of(scene.subject_boxes()).max, DVec3::new(50.5, 50.5, 0.5));
}

#[test]
fn a_part_is_triangles_or_points() {
    let both = Part { radii: vec![1.0; 4], ..square(1.0) };
    for (part, cause) in [(both, "both triangles and radii"), (sheet(2, -1.0), "radius -1")] {
        assert!(Mesh::new(vec![part]).unwrap_err().to_string().contains(cause));
    }
}
