//! The built-in demo scene.

use std::f32::consts::TAU;

use glam::{DAffine3, DQuat, DVec3, Vec3, dvec3, vec3};

use super::*;

impl Scene {
    /// A still life of glass, metal and lacquer under an area light, with its own camera.
    pub fn demo() -> Self {
        still_life().expect("the demo's values are valid")
    }
}

fn still_life() -> Result<Scene> {
    let mut scene = Scene::new();
    let at = |x, y, z| DAffine3::from_translation(dvec3(x, y, z));
    let turned = |degrees: f64| DAffine3::from_rotation_y(degrees.to_radians());
    let sphere = |radius| Shape::Sphere { radius };
    let block = |x, y, z| Shape::Box { size: vec3(x, y, z) };
    let plain = |base_colour, roughness| Material { base_colour, roughness, ..Material::default() };

    let lacquer = Material { clearcoat: 1.0, ..plain(vec3(0.62, 0.025, 0.015), 0.6) };
    let teal = Volume {
        attenuation_colour: vec3(0.12, 0.72, 0.68),
        attenuation_distance: 0.55,
        ..Volume::default()
    };
    let tinted = Material { volume: Some(teal), ..Material::glass(1.5, 0.12) };
    let steel = Material::metal(Vec3::splat(0.92), 0.0);
    let stone = plain(vec3(0.8, 0.77, 0.72), 0.7);
    let lamp = Material::lamp(vec3(15.0, 13.6, 11.6));
    let above_left = at(-3.6, 5.0, 1.6) * DAffine3::from_rotation_z(0.62);
    for (name, shape, material, transform) in [
        ("Floor", Shape::Plane, plain(vec3(0.2, 0.215, 0.25), 0.38), at(0.0, 0.0, 0.0)),
        ("Plinth", block(1.5, 0.4, 1.5), stone, at(0.0, 0.2, -0.5) * turned(28.0)),
        ("Glass ball", sphere(0.56), Material::glass(1.5, 0.0), at(-1.4, 0.561, 0.75)),
        ("Lacquer ball", sphere(0.34), lacquer, at(0.75, 0.34, 1.25)),
        ("Steel ball", sphere(0.2), steel, at(-0.2, 0.2, 1.6)),
        ("Tinted block", block(0.62, 1.0, 0.62), tinted, at(1.75, 0.501, 0.2) * turned(-24.0)),
        ("Lamp", block(2.6, 0.05, 2.6), lamp, above_left),
    ] {
        let material = scene.add_material(Material { name: name.into(), ..material })?;
        let geometry = Geometry::Shape(shape, material);
        scene.add_instance(Instance { name: name.into(), ..Instance::new(geometry, transform) })?;
    }

    let gold = Material { name: "Gold".into(), ..Material::metal(vec3(1.0, 0.74, 0.3), 0.24) };
    let gold = scene.add_material(gold)?;
    let knot = Geometry::Mesh(scene.add_mesh(trefoil(gold)?)?);
    let upright = at(0.0, 1.2, -0.5) * turned(14.0) * DAffine3::from_rotation_z(0.52);
    scene.add_instance(Instance { name: "Knot".into(), ..Instance::new(knot, upright) })?;
    for index in 0..9 {
        let angle = f64::from(index - 4) * 0.33;
        let transform = DAffine3::from_scale_rotation_translation(
            DVec3::splat(0.36),
            DQuat::from_rotation_y(-angle * 0.6) * DQuat::from_rotation_z(0.52),
            dvec3(4.0 * angle.sin(), 0.288, -0.6 - 3.2 * angle.cos()),
        );
        let name = format!("Small knot {}", index + 1);
        scene.add_instance(Instance { name, ..Instance::new(knot, transform) })?;
    }

    let mut camera = Camera::looking(dvec3(0.5, 2.1, 6.6), dvec3(0.05, 0.72, 0.1))?;
    camera.name = "Still life".into();
    camera.projection = Projection::Perspective { fov: 27f32.to_radians() };
    camera.aperture_radius = 0.05;
    let studio = Environment { radiance: vec3(0.22, 0.25, 0.32), ..Environment::studio(&camera) };
    scene.set_environment(studio)?;
    scene.add_camera(camera)?;
    Ok(scene)
}

/// A tube along a (2, 3) torus knot.
fn trefoil(material: MaterialId) -> Result<Mesh> {
    const RINGS: u32 = 240;
    const SIDES: u32 = 24;
    let spine = |t: f32| {
        let radius = 0.52 + 0.23 * (3.0 * t).cos();
        vec3(radius * (2.0 * t).cos(), radius * (2.0 * t).sin(), 0.25 * (3.0 * t).sin())
    };
    let mut part = Part::new(Vec::new(), Vec::new(), material);
    for ring in 0..RINGS {
        let t = ring as f32 / RINGS as f32 * TAU;
        let along = (spine(t + 0.01) - spine(t - 0.01)).normalize();
        let outward = along.cross(Vec3::Z).normalize();
        for side in 0..SIDES {
            let (sin, cos) = (side as f32 / SIDES as f32 * TAU).sin_cos();
            let normal = outward * cos + along.cross(outward) * sin;
            part.positions.push(spine(t) + normal * 0.135);
            part.normals.push(normal);
            let vertex = |r: u32, s: u32| (ring + r) % RINGS * SIDES + (side + s) % SIDES;
            part.triangles.push([vertex(0, 0), vertex(0, 1), vertex(1, 1)]);
            part.triangles.push([vertex(0, 0), vertex(1, 1), vertex(1, 0)]);
        }
    }
    Mesh::new(vec![part])
}
