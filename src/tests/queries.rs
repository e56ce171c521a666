//! Ray queries against worked values, and watertightness.

use glam::{DAffine3, DVec3, Vec3, vec3};
use pollster::block_on;

use super::harness::*;
use crate::layout::ShaderVariant;
use crate::query::QueryPass;
use crate::trace::specialised;
use crate::*;

fn cast(scene: &Scene, rays: &[Ray]) -> Vec<Hit> {
    let caster = RayCaster::new(gpu(), scene).unwrap();
    let hits = block_on(caster.closest_hits(rays)).unwrap();
    let blocked: Vec<_> = hits.iter().map(|hit| !hit.is_miss()).collect();
    assert_eq!(block_on(caster.any_hits(rays)).unwrap(), blocked);
    hits
}

fn hit(scene: &Scene, origin: [f32; 3], direction: impl Into<Vec3>) -> Hit {
    cast(scene, &[Ray::new(origin.into(), direction.into())])[0]
}

fn one(shape: Shape, transform: DAffine3) -> Scene {
    Scene::new().with_shape(shape, grey(0.5), transform)
}

#[track_caller]
fn assert_t(hit: Hit, want: f64, tolerance: f64) {
    assert!((f64::from(hit.t) / want - 1.0).abs() <= tolerance, "t is {}, not {want}", hit.t);
}

#[test]
fn spheres() {
    let scene = one(sphere(1.0), at(0.0, 0.0, -5.0));
    assert_t(hit(&scene, [0.0; 3], Vec3::NEG_Z), 4.0, 1e-6);
    let miss = hit(&scene, [2.0, 0.0, 0.0], Vec3::NEG_Z);
    assert_eq!((miss.t, miss.primitive, miss.instance), (f32::INFINITY, u32::MAX, u32::MAX));
    assert_t(hit(&scene, [1.0, 0.0, 0.0], Vec3::NEG_Z), 5.0, 1e-6);
    assert_t(hit(&scene, [0.0, 0.0, -5.5], Vec3::NEG_Z), 0.5, 1e-6);

    let scene = scene.with_shape(sphere(0.5), grey(0.5), at(0.0, 0.0, -3.0)).with_shape(
        sphere(1.0),
        grey(0.5),
        at(2.0, 0.0, -5.0),
    );
    let nearest = hit(&scene, [0.0; 3], Vec3::NEG_Z);
    assert_t(nearest, 2.5, 1e-6);
    assert_eq!(nearest.instance, 1);

    assert_t(
        hit(&one(sphere(2.0), at(0.0, 0.0, -10.0)), [0.0, 1.0, 0.0], Vec3::NEG_Z),
        10.0 - 3f64.sqrt(),
        1e-6,
    );
}

#[test]
fn sphere_roots_do_not_cancel() {
    let direction = vec3(0.6, 0.0, 0.8);
    for radius in [1024.0, 1000.0] {
        let (origin, d) = (DVec3::new(0.0, 0.0, -radius - 0.5), direction.as_dvec3());
        let (a, b, c) = (d.dot(d), origin.dot(d), origin.dot(origin) - radius * radius);
        let scene = one(sphere(radius as f32), DAffine3::IDENTITY);
        assert_t(
            hit(&scene, origin.as_vec3().into(), direction),
            (-b - (b * b - a * c).sqrt()) / a,
            2e-6,
        );
    }
}

#[test]
fn a_small_distant_sphere_keeps_its_outline() {
    let scene = one(sphere(0.01), at(0.0, 0.0, -1e4));
    assert_t(hit(&scene, [0.0099, 0.0, 0.0], Vec3::NEG_Z), 1e4, 1e-6);
    assert!(hit(&scene, [0.0101, 0.0, 0.0], Vec3::NEG_Z).is_miss());
}

#[test]
fn planes() {
    let scene = one(Shape::Plane, DAffine3::IDENTITY);
    assert_t(hit(&scene, [0.0, 2.0, 0.0], vec3(0.0, -1.0, -1.0).normalize()), 8f64.sqrt(), 1e-6);
    assert_t(hit(&scene, [1e6, -2.0, 0.0], Vec3::Y), 2.0, 1e-6);
    assert!(hit(&scene, [0.0, 2.0, 0.0], Vec3::NEG_Z).is_miss());
    assert!(hit(&scene, [0.0, 0.0, 0.0], Vec3::X).is_miss());
    assert!(hit(&scene, [0.0, 2.0, 0.0], Vec3::Y).is_miss());
}

#[test]
fn triangles() {
    let part =
        Part::new(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![[0, 0, 1], [0, 1, 2]], MaterialId(0));
    let scene = Scene::new().with_part(part, grey(0.5), DAffine3::IDENTITY);
    let inside = hit(&scene, [0.25, 0.5, 2.0], Vec3::NEG_Z);
    assert!(
        vec3(inside.t, inside.u, inside.v).abs_diff_eq(vec3(2.0, 0.25, 0.5), 1e-6),
        "{inside:?}"
    );
    assert_eq!(inside.primitive, 1, "the degenerate triangle still counts");
    assert!(hit(&scene, [0.8, 0.8, 2.0], Vec3::NEG_Z).is_miss());
    assert!(hit(&scene, [-1.0, 0.25, 0.0], Vec3::X).is_miss());
    let corner = hit(&scene, [1.0, 0.0, -2.0], Vec3::Z);
    assert!(
        vec3(corner.t, corner.u, corner.v).abs_diff_eq(vec3(2.0, 1.0, 0.0), 1e-6),
        "{corner:?}"
    );
}

#[test]
fn slabs_take_zeros_of_either_sign_and_origins_on_faces() {
    let boxes = (0..3).fold(Scene::new(), |scene, i| {
        scene.with_shape(cuboid(2.0, 2.0, 2.0), grey(0.5), at(4.0 * f64::from(i), 0.0, 0.0))
    });
    let squares = (0..3).fold(Scene::new(), |scene, i| {
        scene.with_part(square(1.0), grey(0.5), at(4.0 * f64::from(i), 0.0, 1.0))
    });
    for scene in [&boxes, &squares] {
        for zero in [0.0, -0.0] {
            for [x, y] in [[1.0, 0.0], [-1.0, 1.0], [3.0, -1.0], [9.0, 1.0]] {
                assert_t(hit(scene, [x, y, 3.0], [zero, zero, -1.0]), 2.0, 1e-6);
            }
            assert!(hit(scene, [1.001, 0.0, 3.0], [zero, zero, -1.0]).is_miss());
        }
    }
    assert_t(hit(&boxes, [0.0, 0.0, 1.0], Vec3::NEG_Z), 2.0, 1e-6);
}

#[test]
fn the_interval_is_open_below_and_closed_above_for_any_direction_length() {
    let scene = Scene::new().with_part(square(1.0), grey(0.5), at(0.0, 0.0, -4.0));
    for length in [1.0, 2f32.powi(-100), 2f32.powi(100)] {
        let (ray, t) = (Ray::new(vec3(0.5, 0.25, 0.0), Vec3::NEG_Z * length), 4.0 / length);
        let backwards = Ray { direction: -ray.direction, ..ray }.within(f32::NEG_INFINITY, 0.0);
        let rays = [
            ray,
            ray.within(0.0, t),
            ray.within(0.0, t * 0.999),
            ray.within(t, f32::INFINITY),
            backwards,
        ];
        let found: Vec<_> = cast(&scene, &rays).iter().map(|hit| hit.t).collect();
        assert_eq!(found, [t, t, f32::INFINITY, f32::INFINITY, -t]);
    }
}

#[test]
fn ties_go_to_the_lowest_id() {
    let part = Part { triangles: square(1.0).triangles.repeat(40), ..square(1.0) };
    let scene = (0..12).fold(Scene::new(), |scene, _| {
        scene.with_part(part.clone(), grey(0.5), DAffine3::IDENTITY)
    });
    let mut random = fastrand::Rng::with_seed(1);
    let mut ray = || {
        Ray::new(vec3(random.f32(), random.f32(), 2.0), vec3(-random.f32(), -random.f32(), -2.0))
    };
    let rays: Vec<_> = (0..200).map(|_| ray()).collect();
    assert!(cast(&scene, &rays).iter().all(|hit| hit.instance == 0 && hit.primitive < 2));
}

#[test]
fn a_flattened_instance_is_hit_and_a_vanished_one_is_not() {
    let scaled = |x, y, z| {
        Scene::new().with_part(
            ball(8),
            grey(0.5),
            at(0.0, 0.0, -3.0) * DAffine3::from_scale(DVec3::new(x, y, z)),
        )
    };
    assert_t(hit(&scaled(1.0, 1.0, 0.0), [0.3, 0.2, 0.0], Vec3::NEG_Z), 3.0, 1e-6);
    assert!(hit(&scaled(0.0, 0.0, 0.0), [0.0; 3], Vec3::NEG_Z).is_miss());
    assert!(hit(&Scene::new(), [0.0; 3], Vec3::NEG_Z).is_miss());
}

#[test]
fn the_stack_fits_a_very_deep_tree() {
    // Nested triangles that all lie across the ray, so that every level holds something back.
    let size = |i: u32| 0.97f32.powi(i as i32);
    let corners = |i| {
        [vec3(-1.0, -1.0, 1.0), vec3(2.0, -1.0, 1.0), vec3(-1.0, 2.0, 1.0)].map(|p| p * size(i))
    };
    let part = Part::new(
        (0..600).flat_map(corners).collect(),
        (0..600).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect(),
        MaterialId(0),
    );
    let scene = Scene::new().with_part(part, grey(0.5), DAffine3::IDENTITY);
    let rays: Vec<_> =
        (0..600).map(|i| Ray::new(Vec3::ZERO, Vec3::Z).within(size(i) * 0.99, 2.0)).collect();
    assert_eq!(
        cast(&scene, &rays).iter().map(|hit| hit.primitive).collect::<Vec<_>>(),
        (0..600).collect::<Vec<_>>()
    );
}

#[test]
fn a_traversal_that_the_driver_cuts_short_is_an_error() {
    let part = Part { triangles: vec![[0, 1, 2]; 80_000], ..square(1.0) };
    let caster =
        RayCaster::new(gpu(), &Scene::new().with_part(part, grey(0.5), DAffine3::IDENTITY))
            .unwrap();
    match block_on(caster.closest_hits(&[Ray::new(vec3(0.5, 0.0, 1.0), Vec3::NEG_Z)])) {
        Ok(hits) => assert_eq!((hits[0].t, hits[0].primitive), (1.0, 0)),
        Err(error) => assert!(error.to_string().contains("65,535"), "{error}"),
    }
}

#[test]
fn a_users_shader_is_told_of_a_traversal_that_the_driver_cuts_short() {
    let part = Part { triangles: vec![[0, 1, 2]; 80_000], ..square(1.0) };
    let source = "//import scene/library
        fn compute(index: u32) -> vec4f {
            let hit = rayfront_closest_hit(RayfrontRay(given[0].xyz, 0.0, given[1].xyz, 9.0));
            return vec4f(f32(hit.instance == CUT_SHORT), f32(work_done.y), 0.0, 0.0);
        }";
    let scene = Scene::new().with_part(part, grey(0.5), DAffine3::IDENTITY);
    let counting =
        |variant| ShaderVariant { counts_work: true, has_coincident_faces: false, ..variant };
    let ray = [vec3(0.5, 0.0, 1.0), Vec3::NEG_Z].map(|half| half.extend(0.0));
    let [is_marked, tested, ..] = Probe::new(&scene, source, counting).run(1, &ray)[0].to_array();
    assert_eq!(is_marked == 1.0, tested < 80_000.0, "{tested} triangles were tested");
}

#[test]
fn bad_rays_are_refused_by_number() {
    let caster = RayCaster::new(gpu(), &Scene::new()).unwrap();
    let good = Ray::new(Vec3::ZERO, Vec3::X);
    for bad in
        [Ray::new(Vec3::ZERO, Vec3::ZERO), Ray::new(Vec3::NAN, Vec3::X), good.within(f32::NAN, 1.0)]
    {
        assert!(
            block_on(caster.closest_hits(&[good, bad]))
                .unwrap_err()
                .to_string()
                .starts_with("ray 1 ")
        );
    }
    assert_eq!(block_on(caster.closest_hits(&[])).unwrap(), []);
}

/// Real GPUs fuse multiplies and adds, and software ones do not, so the second run forces it.
#[test]
fn no_ray_escapes_a_closed_mesh_with_or_without_fused_arithmetic() {
    const FUSED: &str = "
        fn cross(a: vec3f, b: vec3f) -> vec3f { return fma(a.yzx, b.zxy, -(a.zxy * b.yzx)); }
        fn dot3(a: vec3f, b: vec3f) -> f32 { return fma(a.x, b.x, fma(a.y, b.y, a.z * b.z)); }";
    let mut random = fastrand::Rng::with_seed(2);
    for (scale, offset) in [(1.0, 0.0), (1e-12, 0.0), (1e12, 0.0), (1.0, 10.0), (1.0, 300.0)] {
        let mut part = ball(24);
        part.positions
            .iter_mut()
            .for_each(|p| *p = *p * (0.98 + 0.04 * random.f32()) * scale + offset);
        let mut aim = |index: usize| {
            let [a, b, _] = part.corners(index % part.triangles.len());
            let target = a
                .as_dvec3()
                .lerp(b.as_dvec3(), if index.is_multiple_of(3) { 0.0 } else { random.f64() });
            let origin =
                (vec3(random.f32(), random.f32(), random.f32()) - 0.5) * 0.6 * scale + offset;
            Ray::new(origin, (target - origin.as_dvec3()).as_vec3())
        };
        let rays: Vec<_> = (0..60_000).map(&mut aim).collect();
        let caster =
            RayCaster::new(gpu(), &Scene::new().with_part(part, grey(0.5), DAffine3::IDENTITY))
                .unwrap();
        let variant = caster.gpu_scene.variant;
        let mut fused = specialised("query", &variant);
        let triangle_test = include_str!("../../wgsl/traversal/triangle.wgsl").replace('\r', "");
        assert!(fused.text.contains(&triangle_test));
        fused.text =
            fused.text.replace(&triangle_test, &triangle_test.replace("dot(", "dot3(")) + FUSED;
        for shader in [specialised("query", &variant), fused] {
            let hits = block_on(
                QueryPass::with_shader(gpu(), variant, shader)
                    .answer(caster.bind_group().unwrap(), &rays),
            )
            .unwrap();
            assert_eq!(
                hits.iter().filter(|hit| hit.is_miss()).count(),
                0,
                "at scale {scale}, offset {offset}"
            );
        }
    }
}

#[test]
fn recentred_rays_keep_their_precision_at_map_coordinates() {
    let wall = at(431_207.35, 0.0, 5_412_880.6) * DAffine3::from_rotation_y(0.6);
    let scene = Scene::new().with_part(square(5.0), grey(0.5), wall);
    let mut caster = RayCaster::new(gpu(), &scene).unwrap();
    let centre = caster.recentre();
    let origin = (wall.transform_point3(glam::dvec3(1.3, 0.7, 0.01)) - centre).as_vec3();
    let normal = wall.matrix3.z_axis.as_vec3();
    // The edit moves the scene's own centre.
    let wider = scene.clone().with_part(square(5.0), grey(0.5), wall * at(40.0, 0.0, 0.0));
    for scene in [scene, wider] {
        caster.sync(&scene).unwrap();
        let rays = [Ray::new(origin, normal), Ray::new(origin, -normal)];
        let hits = block_on(caster.closest_hits(&rays)).unwrap();
        assert!(hits[0].is_miss() && (hits[1].t - 0.01).abs() < 1e-5, "{hits:?}");
    }
}
