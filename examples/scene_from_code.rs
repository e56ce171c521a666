//! Builds a scene, renders it to `before.png`, edits it, and renders it to `after.png`.

use std::fs::File;

use rayfront::glam::{DAffine3, Vec3, dvec3, vec3};
use rayfront::{
    Camera, Environment, Geometry, Gpu, Instance, Material, Mesh, Part, Renderer, Scene, Settings,
    Shape, StoppingCriteria, ToneCurve,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let place =
        |geometry, x, y, z| Instance::new(geometry, DAffine3::from_translation(dvec3(x, y, z)));
    let mut scene = Scene::new();
    scene.set_environment(Environment::sun_and_sky(0.6, -0.9)?)?;
    let sand = scene.add_material(Material::matte(vec3(0.6, 0.55, 0.45)))?;
    scene.add_instance(place(Geometry::Shape(Shape::Plane, sand), 0.0, 0.0, 0.0))?;

    let paint = scene.add_material(Material::matte(vec3(0.7, 0.05, 0.03)))?;
    let corners = vec![Vec3::Y * 1.3, Vec3::Z, Vec3::X, Vec3::NEG_Z, Vec3::NEG_X];
    let sides = vec![[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1]];
    let pyramid = scene.add_mesh(Mesh::new(vec![Part::new(corners, sides, paint)])?)?;
    scene.add_instance(place(Geometry::Mesh(pyramid), -0.6, 0.0, 0.0))?;

    let steel = scene.add_material(Material::metal(Vec3::splat(0.9), 0.05))?;
    let sphere = Geometry::Shape(Shape::Sphere { radius: 0.5 }, steel);
    let ball = scene.add_instance(place(sphere, 1.0, 0.5, 0.0))?;

    let camera = Camera::looking(dvec3(0.5, 1.5, 3.6), dvec3(0.0, 0.5, 0.0))?;
    let mut settings = Settings::default();
    settings.size = [320, 180];
    let gpu = pollster::block_on(Gpu::open(None))?;
    let (mut renderer, goal) = (Renderer::new(&gpu)?, StoppingCriteria::suiting(&gpu));
    let mut render = |scene: &Scene, path| -> Result<(), Box<dyn std::error::Error>> {
        let still = pollster::block_on(renderer.render(scene, &camera, &settings, &goal))?;
        Ok(still.image.write_png(File::create(path)?, 0.0, ToneCurve::Neutral)?)
    };
    render(&scene, "before.png")?;

    // The mesh stays on the device: only a table and the top of the BVH are sent again.
    scene.set_material(paint, Material::matte(vec3(0.03, 0.15, 0.7)))?;
    scene.set_instance(ball, place(sphere, 1.0, 1.0, 0.0))?;
    render(&scene, "after.png")
}
