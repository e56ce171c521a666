//! Traversal against brute force in f64, on random scenes of every kind of geometry.

use fastrand::Rng;
use glam::{DAffine3, DMat3, DVec3};
use pollster::block_on;

use super::harness::*;
use crate::*;

/// Every (t, primitive) at which a line meets the geometry.
pub fn crossings(
    scene: &Scene,
    geometry: Geometry,
    origin: DVec3,
    direction: DVec3,
) -> Vec<(f64, u32)> {
    match geometry {
        Geometry::Mesh(mesh) => {
            let parts = scene.mesh(mesh).parts().iter();
            let corners = parts.flat_map(|part| {
                (0..part.triangles.len()).map(|i| part.corners(i).map(|p| p.as_dvec3()))
            });
            let solve = |(primitive, [a, b, c]): (u32, [DVec3; 3])| {
                let [u, v, t] =
                    (DMat3::from_cols(b - a, c - a, -direction).inverse() * (origin - a)).into();
                (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then_some((t, primitive))
            };
            (0..).zip(corners).filter_map(solve).collect()
        }
        Geometry::Shape(Shape::Plane, _) => vec![(-origin.y / direction.y, 0)],
        Geometry::Shape(Shape::Sphere { radius }, _) => {
            let (a, b) = (direction.length_squared(), origin.dot(direction));
            let root = (b * b - a * (origin.length_squared() - f64::from(radius).powi(2))).sqrt();
            vec![((-b - root) / a, 0), ((-b + root) / a, 0)]
        }
        Geometry::Shape(Shape::Box { size }, _) => {
            let [low, high] = [-0.5, 0.5].map(|side| (size.as_dvec3() * side - origin) / direction);
            let (enter, leave) = (low.min(high).max_element(), low.max(high).min_element());
            if enter <= leave { vec![(enter, 0), (leave, 0)] } else { Vec::new() }
        }
    }
}

fn brute_force(scene: &Scene, ray: &Ray) -> Option<(f64, u32, u32)> {
    let hits = scene.instances().flat_map(|(id, instance)| {
        let inverse = instance.transform.inverse();
        let (origin, direction) = (
            inverse.transform_point3(ray.origin.as_dvec3()),
            inverse.transform_vector3(ray.direction.as_dvec3()),
        );
        crossings(scene, instance.geometry, origin, direction)
            .into_iter()
            .map(move |(t, primitive)| (t, id.0, primitive))
    });
    hits.filter(|hit| hit.0 > ray.t_min.into() && hit.0 <= ray.t_max.into())
        .min_by(|a, b| a.0.total_cmp(&b.0))
}

pub fn vector(random: &mut Rng) -> DVec3 {
    DVec3::new(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0
}

/// Sheared, stretched and as often as not mirrored.
pub fn pose(random: &mut Rng) -> DAffine3 {
    let axes = DMat3::from_cols(vector(random), vector(random), vector(random));
    if axes.determinant().abs() < 0.05 {
        pose(random)
    } else {
        DAffine3::from_mat3_translation(axes, vector(random) * 4.0)
    }
}

pub fn random_scene(random: &mut Rng, instances: usize) -> Scene {
    let mut scene = Scene::new();
    let material = scene.add_material(grey(0.5)).unwrap();
    let mut soup =
        Part::new(Vec::new(), (0..150).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect(), material);
    for _ in 0..150 {
        let centre = vector(random);
        soup.positions.extend([0; 3].map(|_| (centre + vector(random) * 0.3).as_vec3()));
    }
    let meshes = [vec![ball(6)], vec![soup, square(0.5)]]
        .map(|parts| Geometry::Mesh(scene.add_mesh(Mesh::new(parts).unwrap()).unwrap()));
    let shapes = [sphere(0.7), cuboid(1.0, 0.5, 2.0), Shape::Plane]
        .map(|shape| Geometry::Shape(shape, material));
    for index in 0..instances {
        let geometry = if index == 5 {
            shapes[2]
        } else {
            [meshes[1], meshes[0], shapes[0], shapes[1]][index % 4]
        };
        scene.add_instance(Instance::new(geometry, pose(random))).unwrap();
    }
    scene
}

fn assert_agrees(caster: &RayCaster, scene: &Scene, random: &mut Rng) {
    let mut ray = |index: u32| {
        let ray = Ray::new((vector(random) * 5.0).as_vec3(), (vector(random) * 3.0).as_vec3());
        if index.is_multiple_of(2) { ray } else { ray.within(random.f32(), 4.0 * random.f32()) }
    };
    let rays: Vec<_> = (0..4000).map(&mut ray).collect();
    let (closest, any) =
        (block_on(caster.closest_hits(&rays)).unwrap(), block_on(caster.any_hits(&rays)).unwrap());
    assert!(any.contains(&true) && any.contains(&false));
    for ((ray, hit), blocked) in rays.iter().zip(closest).zip(any) {
        let want = brute_force(scene, ray);
        assert_eq!((!hit.is_miss(), blocked), (want.is_some(), want.is_some()), "{ray:?}");
        if let Some((t, instance, primitive)) = want {
            assert_eq!((hit.instance, hit.primitive), (instance, primitive), "{ray:?}");
            assert!((f64::from(hit.t) - t).abs() < 1e-3 * t + 1e-4, "{hit:?} is not at {t}");
        }
    }
}

#[test]
fn traversal_agrees_with_brute_force_before_and_after_edits() {
    let mut random = Rng::with_seed(7);
    for instances in [1, 3, 80] {
        let mut scene = random_scene(&mut random, instances);
        let mut caster = RayCaster::new(gpu(), &scene).unwrap();
        assert_agrees(&caster, &scene, &mut random);

        let (id, first) = scene.instances().next().map(|(id, first)| (id, first.clone())).unwrap();
        scene.set_instance(id, Instance { transform: pose(&mut random), ..first.clone() }).unwrap();
        scene.add_instance(first).unwrap();
        caster.sync(&scene).unwrap();
        assert_agrees(&caster, &scene, &mut random);
    }
}
