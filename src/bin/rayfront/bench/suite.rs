//! What the demo is too small to show of a device: a large interior, traced in each way that the
//! device offers, and the cost of building and editing.

use std::fmt::{self, Display};
use std::time::{Duration, Instant};

use anyhow::Result;
use rayfront::glam::{DAffine3, DVec3, dvec3};
use rayfront::{
    Camera, Error, Geometry, Gpu, Instance, Material, Mesh, Primary, Renderer, Scene, Settings,
    Traversal,
};
use serde::Serialize;

use super::courtyard::{courtyard, knot};
use super::figures::{BenchScene, Figures};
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
        let (scene, camera) = courtyard()?;
        let subject = BenchScene {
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
            move_instance_seconds: time_to_move(gpu, &settings)?.as_secs_f64(),
        })
    }
}

fn time_to_move(gpu: &Gpu, settings: &Settings) -> Result<Duration> {
    let (mut scene, mut part) = (Scene::new(), knot()?);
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
