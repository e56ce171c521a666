//! Closest points against brute force in f64, and which points are inside.

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec3, dvec3, vec3};
use pollster::block_on;

use super::crossings::mixed_scene;
use super::harness::*;
use super::oracle::{pose, vector};
use crate::*;

/// A primitive in its instance's space.
#[derive(Clone, Copy)]
enum Primitive {
    Triangle([DVec3; 3]),
    Ball(DVec3, f64),
    Plane,
    /// Half its size.
    Box(DVec3),
}

fn primitives(scene: &Scene, id: InstanceId) -> Vec<Primitive> {
    let of_part = |part: &Part| {
        let corners = (0..part.triangles.len()).map(|i| part.corners(i).map(Vec3::as_dvec3));
        let balls = part.spheres().map(|(centre, radius)| Primitive::Ball(centre, radius));
        corners.map(Primitive::Triangle).chain(balls).collect::<Vec<_>>()
    };
    match scene.instance(id).geometry {
        Geometry::Mesh(mesh) => scene.mesh(mesh).parts().iter().flat_map(of_part).collect(),
        Geometry::Shape(shape, _) => vec![match shape {
            Shape::Sphere { radius } => Primitive::Ball(DVec3::ZERO, radius.into()),
            Shape::Plane => Primitive::Plane,
            Shape::Box { size } => Primitive::Box(size.as_dvec3() / 2.0),
        }],
    }
}

/// The front's unit normal at a point that is on the primitive.
pub fn normal_at(scene: &Scene, id: InstanceId, primitive: u32, point: DVec3) -> DVec3 {
    let inverse = scene.instance(id).transform.inverse();
    let point = inverse.transform_point3(point);
    let local = match primitives(scene, id)[primitive as usize] {
        Primitive::Triangle([a, b, c]) => (b - a).cross(c - a),
        Primitive::Ball(centre, _) => point - centre,
        Primitive::Plane => DVec3::Y,
        Primitive::Box(half) => DVec3::AXES[(point / half).abs().max_position()] * point,
    };
    (inverse.matrix3.transpose() * local).normalize()
}

fn to_triangle([a, b, c]: [DVec3; 3], point: DVec3) -> f64 {
    let (normal, edges) = ((b - a).cross(c - a).normalize(), [(a, b), (b, c), (c, a)]);
    if edges.iter().all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0) {
        return (point - a).dot(normal).abs();
    }
    let to_edge = |(from, to): (DVec3, DVec3)| {
        let along = (point - from).dot(to - from) / from.distance_squared(to);
        from.lerp(to, along.clamp(0.0, 1.0)).distance(point)
    };
    edges.map(to_edge).into_iter().fold(f64::INFINITY, f64::min)
}

/// By a random search of the surface, in steps that shrink. So it may be a little too large.
fn to_ellipsoid(surface: impl Fn(DVec3) -> DVec3, point: DVec3) -> f64 {
    let (random, mut best, mut least) = (&mut Rng::with_seed(0), DVec3::X, f64::INFINITY);
    for step in 0..1500 {
        let tried = (best + vector(random) * 8.0 * 0.99f64.powi(step)).normalize();
        if surface(tried).distance(point) < least {
            (best, least) = (tried, surface(tried).distance(point));
        }
    }
    least
}

impl Primitive {
    /// It may be infinite instead, where it is over `limit`.
    fn distance(self, transform: DAffine3, point: DVec3, limit: f64) -> f64 {
        let place = |local| transform.transform_point3(local);
        match self {
            Self::Triangle(corners) => to_triangle(corners.map(place), point),
            Self::Ball(centre, radius) => {
                let stretch = transform.matrix3.to_cols_array().map(|v| v * v).iter().sum::<f64>();
                match place(centre).distance(point) - radius * stretch.sqrt() > limit {
                    true => f64::INFINITY,
                    false => to_ellipsoid(|unit| place(centre + radius * unit), point),
                }
            }
            Self::Plane => {
                let normal = transform.matrix3.x_axis.cross(transform.matrix3.z_axis).normalize();
                (point - transform.translation).dot(normal).abs()
            }
            Self::Box(half) => {
                let corners = Bounds { min: -half, max: half }.corners().map(place);
                let faces = [[0, 1, 2], [0, 2, 4], [0, 4, 1], [7, 6, 5], [7, 5, 3], [7, 3, 6]];
                let halves = faces.into_iter().flat_map(|[a, b, c]| [[a, b, c], [a ^ b ^ c, b, c]]);
                let distances = halves.map(|own| to_triangle(own.map(|i| corners[i]), point));
                distances.fold(f64::INFINITY, f64::min)
            }
        }
    }
}

fn random_points(random: &mut Rng, count: usize, reach: f64) -> Vec<Vec3> {
    (0..count).map(|_| (vector(random) * reach).as_vec3()).collect()
}

/// Each answer must lie on the primitive that it names, and no primitive may be closer.
fn assert_closest(scene: &Scene, points: &[Vec3], found: &[ClosestPoint]) {
    let all: Vec<_> = scene.instances().map(|(id, _)| primitives(scene, id)).collect();
    for (point, found) in points.iter().map(|point| point.as_dvec3()).zip(found) {
        let (id, on_surface) = (found.instance_id().unwrap(), found.point.as_dvec3());
        let (own, transform) =
            (all[id.index()][found.primitive as usize], scene.instance(id).transform);
        let distance = f64::from(found.distance);
        assert!((on_surface.distance(point) - distance).abs() < 1e-5, "{found:?}");
        let local = transform.inverse().transform_point3(on_surface);
        let (off_surface, weights) = match own {
            Primitive::Ball(centre, radius) => ((local.distance(centre) - radius) / 10.0, None),
            Primitive::Triangle([a, b, c]) => {
                let weighted = a + f64::from(found.u) * (b - a) + f64::from(found.v) * (c - a);
                (own.distance(transform, on_surface, 1.0), Some(weighted))
            }
            _ => (own.distance(transform, on_surface, 1.0), None),
        };
        assert!(off_surface.abs() < 1e-5, "{found:?} is {off_surface} off its primitive");
        let is_there = |local| transform.transform_point3(local).distance(on_surface) < 1e-4;
        assert!(weights.map_or((found.u, found.v) == (0.0, 0.0), is_there), "{found:?}");
        // On a box's edge, either face's normal will do.
        let is_on_edge = matches!(own, Primitive::Box(half)
            if (local / half).abs().cmpgt(DVec3::splat(0.999)).bitmask().count_ones() > 1);
        let normal = normal_at(scene, id, found.primitive, on_surface).as_vec3();
        assert!(is_on_edge || found.normal.abs_diff_eq(normal, 5e-3), "{found:?}, not {normal}");
        for ((_, instance), primitives) in scene.instances().zip(&all) {
            for primitive in primitives {
                let other = primitive.distance(instance.transform, point, distance);
                assert!(other > distance - 1e-5, "{point}: {found:?}, but one is at {other}");
            }
        }
    }
}

#[test]
fn closest_points_agree_with_brute_force() {
    let random = &mut Rng::with_seed(1);
    let (scene, mut points) = (mixed_scene(random), random_points(random, 5000, 5.0));
    // The centres of ellipsoids have no single closest point.
    for (nth, (_, instance)) in scene.instances().enumerate() {
        points[nth] = instance.transform.translation.as_vec3();
    }
    let caster = RayCaster::new(gpu(), &scene).unwrap();
    let found = block_on(caster.closest_points(&points)).unwrap();
    assert_closest(&scene, &points[..700], &found);
    assert!(scene.instances().all(|(id, _)| found[..700].iter().any(|f| f.instance == id.0)));
    let distances = block_on(caster.distances(&points)).unwrap();
    assert!(found.iter().map(|found| found.distance).eq(distances));
    // So few are not sorted, and start from other bounds.
    assert_eq!(block_on(caster.closest_points(&points[..3000])).unwrap(), found[..3000]);
}

#[test]
fn slivers_and_stretched_meshes_keep_their_distances() {
    let random = &mut Rng::with_seed(2);
    let sliver = |nth: i32| {
        let [a, b] = [vector(random), vector(random)];
        let c = a.lerp(b, 3.0 * random.f64() - 1.0) + vector(random) * 0.1f64.powi(nth % 9);
        [a, b, c].map(|corner| corner.as_vec3())
    };
    let positions = (0..200).flat_map(sliver).collect();
    let triangles = (0..200).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
    let slivers = Part::new(positions, triangles, MaterialId(0));
    let stretch = DAffine3::from_rotation_z(0.5) * DAffine3::from_scale(dvec3(-2.0, 0.01, 0.5));
    for (part, transform) in [(slivers, DAffine3::IDENTITY), (ball(10), stretch)] {
        let scene = Scene::new().with_part(part, grey(0.5), transform);
        let points = random_points(random, 1000, 1.5);
        let found = block_on(RayCaster::new(gpu(), &scene).unwrap().distances(&points)).unwrap();
        let all = primitives(&scene, InstanceId(0));
        for (point, distance) in points.into_iter().zip(found) {
            let each = all.iter().map(|own| own.distance(transform, point.as_dvec3(), 0.0));
            let want = each.fold(f64::INFINITY, f64::min);
            assert!((f64::from(distance) - want).abs() < 2e-6, "{point}: {distance}, not {want}");
        }
    }
}

#[test]
fn distances_hold_at_any_scale_and_at_map_coordinates() {
    for (scale, offset) in [(1e-12, 0.0), (1e12, 0.0), (1.0, 5_412_880.6)] {
        let transform = at(offset, 0.0, offset) * DAffine3::from_scale(DVec3::splat(scale));
        let scene = Scene::new().with_part(ball(8), grey(0.5), transform);
        let mut caster = RayCaster::new(gpu(), &scene).unwrap();
        let centre = caster.recentre();
        let place = |y| (transform.transform_point3(dvec3(0.0, y, 0.0)) - centre).as_vec3();
        let points = [place(1.5), place(0.999)];
        let signed = block_on(caster.signed_distances(&points)).unwrap();
        let signed = signed.iter().map(|&distance| f64::from(distance) / scale);
        assert!(signed.zip([0.5, -0.00098]).all(|(got, want)| (got - want).abs() < 2e-6));
        let pole = block_on(caster.closest_points(&points)).unwrap()[0];
        assert!(pole.point.abs_diff_eq(place(1.0), 1e-6 * scale as f32), "{pole:?}");
    }
}

/// `depth` is how far inside a point is, roughly; those within 0.05 of the surface are left out.
fn wrong_signs(scene: &Scene, points: &[Vec3], depth: impl Fn(DVec3) -> f64) -> usize {
    let inside = block_on(RayCaster::new(gpu(), scene).unwrap().contains(points)).unwrap();
    let depths: Vec<_> = points.iter().map(|point| depth(point.as_dvec3())).collect();
    assert!(depths.iter().any(|&depth| depth < -0.05));
    let is_wrong = |&(depth, inside): &(f64, bool)| depth.abs() > 0.05 && inside != (depth > 0.0);
    depths.into_iter().zip(inside).filter(is_wrong).count()
}

fn moved(mut part: Part, scale: f32, offset: Vec3) -> Part {
    part.positions.iter_mut().for_each(|position| *position = *position * scale + offset);
    part
}

fn of_parts(parts: Vec<Part>) -> Scene {
    let mut scene = Scene::new();
    scene.add_material(grey(0.5)).unwrap();
    let mesh = scene.add_mesh(Mesh::new(parts).unwrap()).unwrap();
    scene.add_instance(Instance::new(Geometry::Mesh(mesh), DAffine3::IDENTITY)).unwrap();
    scene
}

#[test]
fn one_mesh_may_overlap_itself_be_hollow_or_be_wound_wrongly() {
    let random = &mut Rng::with_seed(3);
    let (points, round) = (random_points(random, 4000, 1.5), ball(12));
    let in_ball = |point: DVec3| 1.0 - point.length();
    let pair = vec![round.clone(), moved(round.clone(), 1.0, Vec3::X)];
    let in_pair = |point| in_ball(point).max(in_ball(point - DVec3::X));
    assert_eq!(wrong_signs(&of_parts(pair), &points, in_pair), 0);
    let hollow = vec![round.clone(), inside_out(moved(round.clone(), 0.6, Vec3::ZERO))];
    let in_wall = |point: DVec3| in_ball(point).min(point.length() - 0.6);
    assert_eq!(wrong_signs(&of_parts(hollow), &points, in_wall), 0);
    assert_eq!(wrong_signs(&of_parts(vec![inside_out(round.clone())]), &points, in_ball), 0);
    let mut jumbled = round;
    jumbled.triangles.iter_mut().filter(|_| random.bool()).for_each(|own| own.reverse());
    assert_eq!(wrong_signs(&of_parts(vec![jumbled]), &points, in_ball), 0);
}

#[test]
fn small_holes_and_open_sheets_leave_the_sign_alone() {
    let random = &mut Rng::with_seed(4);
    let (points, mut holed) = (random_points(random, 20_000, 1.5), ball(40));
    holed.triangles.retain(|_| random.f32() > 0.02);
    let in_ball = |point: DVec3| 1.0 - point.length();
    assert_eq!(wrong_signs(&of_parts(vec![holed.clone()]), &points, in_ball), 0);
    assert_eq!(wrong_signs(&of_parts(vec![square(9.0)]), &points, |_| -1.0), 0);
    // Hardly a line misses the floor, so this is the hard case.
    let on_floor = of_parts(vec![holed]).with_part(square(50.0), grey(0.5), at(0.0, 0.0, -1.0));
    let wrong = wrong_signs(&on_floor, &points, in_ball);
    assert!(wrong < 10, "{wrong}");
}

#[test]
fn a_solid_may_be_made_of_several_instances() {
    let points = random_points(&mut Rng::with_seed(5), 2000, 1.5);
    let walls = [DVec3::AXES, DVec3::AXES.map(|axis| -axis)].concat().into_iter().map(|outward| {
        let turn = glam::DQuat::from_rotation_arc(DVec3::Z, outward);
        DAffine3::from_rotation_translation(turn, outward)
    });
    let scene =
        walls.fold(Scene::new(), |scene, wall| scene.with_part(square(1.0), grey(0.5), wall));
    assert_eq!(wrong_signs(&scene, &points, |point| 1.0 - point.abs().max_element()), 0);
}

#[test]
fn signed_distances_are_negative_in_the_union_of_all_solids() {
    let random = &mut Rng::with_seed(6);
    let cloud = Part::points(random_points(random, 20, 1.0), 0.3, MaterialId(0));
    let mut scene = Scene::new().with_shape(Shape::Plane, grey(0.5), at(0.0, -2.0, 0.0));
    for _ in 0..3 {
        let mut near = || DAffine3 { translation: vector(random), ..pose(random) };
        scene = scene
            .with_part(ball(6), grey(0.5), near())
            .with_part(inside_out(ball(6)), grey(0.5), near())
            .with_part(cloud.clone(), grey(0.5), near())
            .with_shape(sphere(0.7), grey(0.5), near())
            .with_shape(cuboid(1.0, 0.5, 2.0), grey(0.5), near());
    }
    let solids: Vec<_> = (scene.instances())
        .map(|(id, instance)| (instance.transform.inverse(), primitives(&scene, id)))
        .collect();
    let contains = |(inverse, primitives): &(DAffine3, Vec<Primitive>), point: Vec3| {
        let point = inverse.transform_point3(point.as_dvec3());
        let is_within = |primitive: &Primitive| match *primitive {
            Primitive::Triangle([a, b, c]) => {
                let normal = (b - a).cross(c - a);
                point.dot(normal) / a.dot(normal) < 1.0
            }
            Primitive::Ball(centre, radius) => point.distance(centre) < radius,
            Primitive::Plane => point.y < 0.0,
            Primitive::Box(half) => point.abs().cmplt(half).all(),
        };
        // The meshes are convex.
        match primitives[0] {
            Primitive::Triangle(_) => primitives.iter().all(is_within),
            _ => primitives.iter().any(is_within),
        }
    };
    let (caster, points) =
        (RayCaster::new(gpu(), &scene).unwrap(), random_points(random, 4200, 2.2));
    let distances = block_on(caster.distances(&points)).unwrap();
    let signed = block_on(caster.signed_distances(&points)).unwrap();
    // Alone, a point leaves most lanes without work.
    assert_eq!(block_on(caster.signed_distances(&points[..1])).unwrap(), signed[..1]);
    let mut overlaps = 0;
    for ((point, distance), signed) in points.into_iter().zip(distances).zip(signed) {
        let around = solids.iter().filter(|solid| contains(solid, point)).count();
        assert_eq!(signed, if around > 0 { -distance } else { distance }, "{point}");
        overlaps += u32::from(around > 1);
    }
    assert!(overlaps > 100, "{overlaps}");
}

#[test]
fn an_empty_scene_is_infinitely_far_and_bad_points_are_refused_by_number() {
    let caster = RayCaster::new(gpu(), &Scene::new()).unwrap();
    let found = block_on(caster.closest_points(&[Vec3::X])).unwrap()[0];
    assert_eq!((found.distance, found.primitive, found.instance), (f32::INFINITY, !0, !0));
    assert_eq!((found.point, found.normal, found.instance_id()), (Vec3::X, Vec3::ZERO, None));
    assert_eq!(block_on(caster.signed_distances(&[Vec3::X])).unwrap(), [f32::INFINITY]);
    assert!(block_on(caster.contains(&[])).unwrap().is_empty());
    for bad in [vec3(0.0, f32::NAN, 0.0), Vec3::INFINITY, Vec3::splat(1e30)] {
        let error = block_on(caster.signed_distances(&[Vec3::X, bad])).unwrap_err();
        assert!(error.to_string().starts_with("point 1 "), "{error}");
    }
}

#[test]
fn work_that_the_driver_cuts_short_is_done_again_or_is_an_error() {
    let few_lanes = gpu().with_tuning(Tuning { filling_lanes: 64, ..*gpu().tuning() }).unwrap();
    let caster = |copies| {
        let pile = Part { triangles: vec![[0, 1, 2]; copies], ..square(1.0) };
        RayCaster::new(&few_lanes, &of_parts(vec![pile])).unwrap()
    };
    let point = vec3(0.5, 0.0, 1.0);
    // An old lavapipe has enough iterations for one of these points, but not for an invocation's share.
    assert_eq!(block_on(caster(10_000).distances(&[point; 512])).unwrap(), [1.0; 512]);
    let too_many = caster(80_000);
    match block_on(too_many.closest_points(&[point])) {
        Ok(found) => assert_eq!((found[0].distance, found[0].primitive), (1.0, 0)),
        Err(error) => assert!(error.to_string().contains("65,535"), "{error}"),
    }
    match block_on(too_many.count_hits(&[Ray::new(point, Vec3::NEG_Z)])) {
        Ok(counts) => assert_eq!(counts, [80_000]),
        Err(error) => assert!(error.to_string().contains("65,535"), "{error}"),
    }
    match block_on(too_many.contains(&[point.with_z(1e-4)])) {
        Ok(inside) => assert_eq!(inside, [false]),
        Err(error) => assert!(error.to_string().contains("65,535"), "{error}"),
    }
}
