//! What the demo is too small to show of a device: a large interior, traced in each way that the
//! device offers, and the cost of building and editing. The scenes are made from the demo's knot.

use std::fmt::{self, Display};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rayfront::glam::{Affine3A, DAffine3, DVec3, Vec3, dvec3, vec3};
use rayfront::{
    Camera, Environment, Error, Geometry, Gpu, Instance, Material, Mesh, Part, Primary, Projection,
    Renderer, Scene, Settings, Traversal,
};
use serde::Serialize;

use super::figures::{Figures, Subject};
use crate::AdapterChoice;

const INSTANCES: u32 = 10_000;

#[derive(Serialize)]
pub struct Suite {
    courtyard: Vec<Figures>,
    /// The best of five builds of the courtyard, with packing and upload.
    build_mtriangles_per_second: f64,
    /// The median time on the CPU to move one of 10,000 instances.
    move_instance_seconds: f64,
}

impl Suite {
    pub async fn measure(
        gpu: &Gpu,
        adapter: &AdapterChoice,
        settings: &Settings,
        samples: u32,
    ) -> Result<Self> {
        let demo = Scene::demo();
        let knot = &demo.meshes().next().context("the demo has no mesh")?.1.parts()[0];
        let (scene, camera) = courtyard(knot)?;
        let subject = Subject {
            name: "a courtyard",
            scene: &scene,
            camera: &camera,
            load_time: Duration::ZERO,
        };
        let hardware = match adapter.open_for(Traversal::Hardware).await {
            Err(Error::NoAdapter(_)) => None,
            opened => Some((opened?, Primary::Traced, Traversal::Hardware)),
        };
        let software = [Primary::Traced, Primary::Rasterised]
            .map(|primary| (gpu.clone(), primary, Traversal::Software));
        let (mut courtyard, mut settings) = (Vec::new(), settings.clone());
        for (gpu, primary, traversal) in software.into_iter().chain(hardware) {
            (settings.primary, settings.traversal) = (primary, traversal);
            courtyard.push(Figures::measure(&gpu, subject, &settings, samples).await?);
        }

        (settings.size, settings.primary, settings.traversal) =
            ([1, 1], Primary::Traced, Traversal::Software);
        let mut fastest = Duration::MAX;
        for _ in 0..5 {
            let mut renderer = Renderer::new(gpu)?;
            renderer.sync(&scene, &camera, &settings)?;
            fastest = fastest.min(renderer.scene_stats().build_time);
        }
        let triangles: usize = scene.meshes().map(|(_, mesh)| mesh.triangle_count()).sum();
        Ok(Self {
            courtyard,
            build_mtriangles_per_second: triangles as f64 / fastest.as_secs_f64() / 1e6,
            move_instance_seconds: time_to_move(gpu, knot, &settings)?.as_secs_f64(),
        })
    }
}

/// 276,000 grey triangles in one mesh: a floor, four walls and six stacks of knots, under a white sky.
fn courtyard(knot: &Part) -> Result<(Scene, Camera)> {
    let mut scene = Scene::new();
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

fn time_to_move(gpu: &Gpu, knot: &Part, settings: &Settings) -> Result<Duration> {
    let (mut scene, mut part) = (Scene::new(), knot.clone());
    part.material = scene.add_material(Material::default())?;
    let mesh = Geometry::Mesh(scene.add_mesh(Mesh::new(vec![part])?)?);
    let at = |index: u32, lift: f64| {
        Instance::new(
            mesh,
            DAffine3::from_translation(
                2.0 * dvec3((index % 100).into(), 0.0, (index / 100).into()) + lift * DVec3::Y,
            ),
        )
    };
    let ids = (0..INSTANCES)
        .map(|index| scene.add_instance(at(index, 0.0)))
        .collect::<Result<Vec<_>, _>>()?;
    let (mut renderer, mut times) = (Renderer::new(gpu)?, Vec::new());
    for step in 0..41 {
        let start = Instant::now();
        scene.set_instance(ids[5050], at(5050, step.into()))?;
        renderer.sync(&scene, &Camera::default(), settings)?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[times.len() / 2])
}

impl Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.courtyard.iter().try_for_each(|figures| write!(f, "\n{figures}"))?;
        writeln!(
            f,
            "\nbuilding {:.2} million triangles a second",
            self.build_mtriangles_per_second
        )?;
        writeln!(
            f,
            "moving one of {INSTANCES} instances takes {:.2} ms",
            self.move_instance_seconds * 1e3
        )
    }
}
