//! A large interior to time a device with, made from the demo's knot.

use anyhow::{Context, Result};
use rayfront::glam::{Affine3A, DAffine3, Vec3, dvec3, vec3};
use rayfront::{Camera, Environment, Geometry, Instance, Material, Mesh, Part, Projection, Scene};

pub fn knot() -> Result<Part> {
    let demo = Scene::demo();
    Ok(demo.meshes().next().context("the demo has no mesh")?.1.parts()[0].clone())
}

/// 276,000 grey triangles in one mesh: a floor, four walls and six stacks of knots, under a white sky.
pub fn courtyard() -> Result<(Scene, Camera)> {
    let (mut scene, knot) = (Scene::new(), knot()?);
    let stone = scene.add_material(Material::matte(Vec3::splat(0.7)))?;
    let corner = |index: u32| {
        vec3(-2.5, 0.0, -5.0)
            + vec3(5.0, 6.0, 10.0) * Vec3::from([1, 2, 4].map(|bit| (index / bit % 2) as f32))
    };
    let sides = [[0, 1, 5, 4], [0, 2, 3, 1], [1, 3, 7, 5], [5, 7, 6, 4], [4, 6, 2, 0]];
    let mut part = Part::new(
        (0..8).map(corner).collect(),
        sides.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect(),
        stone,
    );
    for index in 0..24 {
        let [side, row, level] = [index % 2, index / 2 % 3, index / 6].map(|step| step as f32);
        let place =
            Affine3A::from_translation(vec3(2.6 * side - 1.3, 0.7 + 1.3 * level, 2.5 * row - 3.5))
                * Affine3A::from_rotation_y(index as f32);
        let first = part.positions.len() as u32;
        part.positions.extend(knot.positions.iter().map(|&point| place.transform_point3(point)));
        part.triangles
            .extend(knot.triangles.iter().map(|corners| corners.map(|corner| first + corner)));
    }
    let mesh = scene.add_mesh(Mesh::new(vec![part])?)?;
    scene.add_instance(Instance::new(Geometry::Mesh(mesh), DAffine3::IDENTITY))?;
    scene.set_environment(Environment::constant(Vec3::splat(4.0)))?;
    let mut camera = Camera::looking(dvec3(0.0, 1.7, 4.5), dvec3(0.0, 2.2, 0.0))?;
    camera.projection = Projection::Perspective { fov: 1.0 };
    Ok((scene, camera))
}
