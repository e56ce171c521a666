//! Counting and listing all the hits of rays.

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Vec3, vec3, vec4};
use pollster::block_on;

use super::harness::*;
use super::large_scenes::device_with;
use super::oracle::{crossings, pose, random_scene, vector};
use crate::*;

/// Meshes, shapes and clouds, all sheared and some mirrored.
pub fn mixed_scene(random: &mut Rng) -> Scene {
    let centres = (0..30).map(|_| vector(random).as_vec3()).collect();
    let mut cloud = Part::points(centres, 0.25, MaterialId(0));
    cloud.uvs[0] = cloud.positions.iter().map(|centre| centre.truncate()).collect();
    let turned = DAffine3::from_rotation_translation(DQuat::from_rotation_x(1.0), DVec3::ONE * 2.0);
    let scene = random_scene(random, 14).with_part(cloud.clone(), grey(0.5), pose(random));
    scene.with_part(cloud, grey(0.5), turned)
}

pub fn random_rays(random: &mut Rng, count: u32) -> Vec<Ray> {
    let ray = |index: u32| {
        let origin = vector(random) * 5.0;
        let ray = Ray::new(origin.as_vec3(), (vector(random) * 4.0 - origin).as_vec3());
        if index.is_multiple_of(2) { ray } else { ray.within(-random.f32(), random.f32()) }
    };
    (0..count).map(ray).collect()
}

/// Every (t, instance, primitive), in order.
fn brute_force(scene: &Scene, ray: &Ray) -> Vec<(f64, u32, u32)> {
    let mut hits = Vec::new();
    for (id, instance) in scene.instances() {
        let inverse = instance.transform.inverse();
        let origin = inverse.transform_point3(ray.origin.as_dvec3());
        let direction = inverse.transform_vector3(ray.direction.as_dvec3());
        let own = crossings(scene, instance.geometry, origin, direction);
        hits.extend(own.into_iter().map(|(t, primitive)| (t, id.0, primitive)));
        let Geometry::Mesh(mesh) = instance.geometry else { continue };
        for (point, (centre, radius)) in (0..).zip(scene.mesh(mesh).parts()[0].spheres()) {
            let ball = Geometry::Shape(sphere(radius as f32), MaterialId(0));
            let own = crossings(scene, ball, origin - centre, direction);
            hits.extend(own.into_iter().map(|(t, _)| (t, id.0, point)));
        }
    }
    hits.retain(|hit| hit.0 > ray.t_min.into() && hit.0 <= ray.t_max.into());
    hits.sort_by(|a, b| a.0.total_cmp(&b.0));
    hits
}

fn assert_agrees(caster: &RayCaster, scene: &Scene, rays: &[Ray]) -> HitLists {
    let lists = block_on(caster.all_hits(rays)).unwrap();
    let counts = block_on(caster.count_hits(rays)).unwrap();
    assert_eq!((lists.iter().len(), counts.len()), (rays.len(), rays.len()));
    for ((ray, hits), count) in rays.iter().zip(lists.iter()).zip(counts) {
        let want = brute_force(scene, ray);
        assert_eq!((hits.len(), count as usize), (want.len(), want.len()), "{ray:?}");
        assert!(hits.is_sorted_by_key(|hit| hit.t), "{hits:?}");
        for (t, instance, primitive) in want {
            let is_it = |hit: &Hit| {
                (hit.instance, hit.primitive) == (instance, primitive)
                    && (f64::from(hit.t) - t).abs() < 1e-3 * t.abs() + 1e-4
            };
            assert!(hits.iter().any(is_it), "{hits:?} lacks {:?}", (t, instance, primitive));
        }
    }
    lists
}

fn of_part(part: Part) -> Scene {
    Scene::new().with_part(part, grey(0.5), DAffine3::IDENTITY)
}

#[test]
fn all_hits_agree_with_brute_force_and_begin_with_the_closest() {
    let random = &mut Rng::with_seed(1);
    let (scene, rays) = (mixed_scene(random), random_rays(random, 4200));
    let caster = RayCaster::new(gpu(), &scene).unwrap();
    let lists = assert_agrees(&caster, &scene, &rays);
    assert!(lists.iter().any(|hits| hits.len() > 5) && lists.iter().any(<[Hit]>::is_empty));
    // Alone, a ray leaves most lanes without work.
    assert_agrees(&caster, &scene, &rays[..1]);
    for (hits, closest) in lists.iter().zip(block_on(caster.closest_hits(&rays)).unwrap()) {
        let first = hits.first().map(|hit| (hit.instance, hit.primitive));
        assert_eq!(first, closest.instance_id().map(|id| (id.0, closest.primitive)));
        let numbers = |hit: &Hit| vec3(hit.t, hit.u, hit.v);
        assert!(hits.first().is_none_or(|hit| numbers(hit).abs_diff_eq(numbers(&closest), 1e-5)));
    }
}

#[test]
fn a_triangle_in_several_leaves_counts_once() {
    let random = &mut Rng::with_seed(2);
    // Spatial splits cut large triangles among small ones. There are so many that a ray forgets some.
    let corners = |nth: u32| {
        let (centre, size) = (vector(random) * 3.0, if nth < 150 { 5.0 } else { 0.05 });
        [0; 3].map(|_| (centre + vector(random) * size).as_vec3())
    };
    let positions = (0..2000).flat_map(corners).collect();
    let triangles = (0..2000).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    let scene = of_part(Part::new(positions, triangles, MaterialId(0)));
    let caster = RayCaster::new(gpu(), &scene).unwrap();
    let (id, instance) = scene.instances().next().unwrap();
    let stored = caster.gpu_scene.built.as_ref().unwrap().meshes.of(id, instance).unwrap().stored();
    assert!(stored.len() > 2300, "only {} slots", stored.len());
    let lists = assert_agrees(&caster, &scene, &random_rays(random, 1000));
    assert!(lists.iter().any(|hits| hits.len() > 15));
}

#[test]
fn a_ray_through_an_edge_or_a_vertex_crosses_once() {
    let random = &mut Rng::with_seed(3);
    for (scale, offset) in [(1.0, 0.0), (1e-12, 0.0), (1e12, 0.0), (1.0, 300.0)] {
        let mut part = ball(12);
        part.positions.iter_mut().for_each(|p| *p = *p * scale + offset);
        let aim = |index: usize| {
            let [a, b, _] = part.corners(index % part.triangles.len()).map(Vec3::as_dvec3);
            let target = a.lerp(b, [0.0, 0.5, random.f64(), 1.0, 0.0][index % 5]);
            let spread = if index < 3000 { 0.0 } else { 0.4 };
            let origin = vector(random).as_vec3() * spread * scale + offset;
            Ray::new(origin, (target - origin.as_dvec3()).as_vec3())
        };
        let rays: Vec<_> = (0..30_000).map(aim).collect();
        let caster = RayCaster::new(gpu(), &of_part(part)).unwrap();
        let counts = block_on(caster.count_hits(&rays)).unwrap();
        let wrong = counts.iter().filter(|&&count| count != 1).count();
        assert_eq!(wrong, 0, "at scale {scale}, offset {offset}");
    }
}

#[test]
fn a_line_that_grazes_a_closed_mesh_crosses_it_an_even_number_of_times() {
    let (random, part) = (&mut Rng::with_seed(4), ball(4));
    // Along edges, through pairs of vertices, and in the planes of faces.
    let line = |index: usize| {
        let [a, b, c] = part.corners(random.usize(..part.triangles.len()));
        let any = part.positions[random.usize(..part.positions.len())];
        let toward = [b, any + Vec3::X * f32::from(any == a), b.lerp(c, random.f32())][index % 3];
        Ray::new(a + (a - toward) * (index % 4) as f32, toward - a).within(-100.0, 100.0)
    };
    let rays: Vec<_> = (0..30_000).map(line).collect();
    let counts =
        block_on(RayCaster::new(gpu(), &of_part(part)).unwrap().count_hits(&rays)).unwrap();
    assert_eq!(counts.iter().filter(|&count| count % 2 == 1).count(), 0);
    assert!(counts.contains(&0) && counts.contains(&2));
}

#[test]
fn an_edge_function_has_its_exact_sign_where_its_products_round_alike() {
    let random = &mut Rng::with_seed(5);
    let factors = |nth: u32| {
        let mut number = || (random.f32() - 0.5) * 2f32.powi(random.i32(-12..12));
        let [a, b, c] = [number(), number(), number()];
        if nth.is_multiple_of(10) { vec4(a, b, 2.0 * b, 0.5 * a) } else { vec4(a, b, c, a * b / c) }
    };
    let given: Vec<_> = (0..4000).map(factors).filter(|f| f.x * f.y == f.z * f.w).collect();
    let source = "//import traversal/crossing
        fn compute(index: u32) -> vec4f {
            let f = given[index];
            return exact_difference(f.xxx, f.yyy, f.zzz, f.www).xxxx;
        }";
    let found = Probe::new(&Scene::new(), source, |v| v).run(given.len() as u32, &given);
    assert!(given.len() > 2000);
    for (f, found) in given.iter().map(|f| f.as_dvec4()).zip(found) {
        assert_eq!(found.x, (f.x * f.y - f.z * f.w) as f32, "{f}");
    }
}

#[test]
fn rays_and_lists_may_outgrow_a_binding() {
    let (sheet, sheets) = (square(1.0), 1500);
    let lifted = |nth: u32| sheet.positions.iter().map(move |&p| p + Vec3::Z * nth as f32 / 1024.0);
    let shifted = |nth: u32| sheet.triangles.iter().map(move |own| own.map(|i| i + 4 * nth));
    let (positions, triangles) = ((0..sheets).flat_map(lifted), (0..sheets).flat_map(shifted));
    let scene = of_part(Part::new(positions.collect(), triangles.collect(), MaterialId(0)));
    let caster = RayCaster::new(&device_with(60_000, 8192), &scene).unwrap();
    assert!(caster.gpu_scene.variant.triangles_overflow);
    // Each goes through the edges that halve the sheets.
    let wanted: Vec<_> = (0..3000).map(|i| if i % 700 == 3 { sheets } else { i % 3 }).collect();
    let ray = |&count: &u32| {
        Ray::new(vec3(0.5, 0.5, -1.0 / 1024.0), Vec3::Z / 1024.0).within(0.5, count as f32 + 0.5)
    };
    let rays: Vec<_> = wanted.iter().map(ray).collect();
    assert_eq!(block_on(caster.count_hits(&rays)).unwrap(), wanted);
    for (hits, count) in block_on(caster.all_hits(&rays)).unwrap().iter().zip(wanted) {
        let found = hits.iter().map(|hit| (hit.primitive / 2, hit.t.round() as u32));
        assert!(found.eq((0..count).zip(1..)));
    }
}

#[test]
fn bad_rays_are_refused_and_no_rays_are_answered() {
    let caster = RayCaster::new(gpu(), &Scene::new()).unwrap();
    let rays = [Ray::new(Vec3::ZERO, Vec3::X), Ray::new(Vec3::NAN, Vec3::X)];
    let errors = [
        block_on(caster.count_hits(&rays)).unwrap_err(),
        block_on(caster.all_hits(&rays)).unwrap_err(),
        block_on(caster.surfaces(&rays)).unwrap_err(),
    ];
    assert!(errors.iter().all(|error| error.to_string().starts_with("ray 1 ")), "{errors:?}");
    assert_eq!(block_on(caster.all_hits(&[])).unwrap().offsets, [0]);
    assert!(block_on(caster.count_hits(&[])).unwrap().is_empty());
}
