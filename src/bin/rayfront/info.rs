//! `rayfront info`.

use std::fmt::{self, Display};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Args;
use rayfront::{Camera, Geometry, Gpu, Grid, Mesh, Renderer, Scene, Settings};
use serde::Serialize;

use crate::AdapterChoice;
use crate::flags::{FileOptions, Flags};
use crate::load;
use crate::output::{printable, show, tell, warn_of_no_effect};
use crate::stats::{Memory, adapter_label};

/// Of each kind of name, in text.
const MOST_LISTED: usize = 30;

#[derive(Args)]
#[command(after_help = "\
Examples:
  rayfront info
  rayfront info model.glb --json")]
pub struct Info {
    /// A model, several that make an assembly, or a .toml scene file; without one, the adapters are listed
    #[arg(value_name = "SCENE")]
    files: Vec<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    adapter: AdapterChoice,
    #[command(flatten)]
    flags: Flags<FileOptions>,
}

impl Info {
    pub async fn run(self) -> Result<()> {
        match self.files[..] {
            [] => show(&self.adapters().await?, self.json),
            _ => show(&self.contents().await?, self.json),
        }
    }

    async fn adapters(&self) -> Result<Adapters> {
        let given = self.flags.overrides.values().given().map(|option| option.flag());
        for flag in given.chain(self.adapter.adapter.iter().map(|_| "adapter".into())) {
            warn_of_no_effect(&flag, "without a scene, all the adapters are listed");
        }
        let adapters = Gpu::adapters().await;
        if adapters.is_empty() {
            // Its error says what to install.
            self.adapter.open().await?;
        }
        let describe = |(index, adapter): (usize, &rayfront::wgpu::Adapter)| Adapter {
            index,
            name: adapter_label(&adapter.get_info()),
            kind: format!("{:?}", adapter.get_info().device_type),
            max_storage_binding_bytes: adapter.limits().max_storage_buffer_binding_size,
        };
        Ok(Adapters { adapters: adapters.iter().enumerate().map(describe).collect() })
    }

    async fn contents(&self) -> Result<Contents> {
        let (imported, _) = load::contents(&self.files, &self.flags.overrides)?;
        let (scene, name) = (&imported.scene, load::name(&self.files));
        let mut renderer = Renderer::new(&self.adapter.open().await?)?;
        let mut settings = Settings::default();
        settings.size = [1, 1];
        renderer.sync(scene, &Camera::default(), &settings).with_context(|| name.clone())?;
        for warning in &renderer.scene_stats().warnings {
            tell("warning", &format!("{name}: {warning}"));
        }
        let [triangles, placed_triangles] = unique_and_placed(scene, Mesh::triangle_count);
        let [points, placed_points] = unique_and_placed(scene, Mesh::point_count);
        let [segments, placed_segments] = unique_and_placed(scene, Mesh::segment_count);
        Ok(Contents {
            meshes: scene.meshes().len(),
            triangles,
            points,
            instances: scene.instances().len(),
            placed_triangles,
            placed_points,
            point_radii: point_radii(scene),
            segments,
            placed_segments,
            volumes: volumes(scene),
            materials: scene.materials().len(),
            images: scene.bitmaps().len(),
            lights: scene.lights().len(),
            object_names: by_number(
                scene.instances().map(|(id, object)| (id.index(), &object.name)),
            ),
            material_names: scene.materials().map(|(_, material)| material.name.clone()).collect(),
            light_names: by_number(scene.lights().map(|(id, light)| (id.index(), &light.name))),
            cameras: scene.cameras().iter().map(|camera| camera.name.clone()).collect(),
            bounds: [scene.bounds().min, scene.bounds().max].map(Into::into),
            memory: renderer.scene_stats().into(),
            variants: imported.variants,
            scenes: imported.scenes,
            animations: imported.clips,
            animation_seconds: imported.animation.map(|animation| animation.duration()),
        })
    }
}

/// The sum over the meshes, and over the instances.
fn unique_and_placed(scene: &Scene, count: fn(&Mesh) -> usize) -> [usize; 2] {
    let counts: Vec<usize> = scene.meshes().map(|(_, mesh)| count(mesh)).collect();
    let placed = |geometry| if let Geometry::Mesh(id) = geometry { counts[id.index()] } else { 0 };
    [counts.iter().sum(), scene.instances().map(|(_, instance)| placed(instance.geometry)).sum()]
}

/// The smallest and the largest, in metres.
fn point_radii(scene: &Scene) -> Option<[f32; 2]> {
    let join = |a: [f32; 2], b: [f32; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    let range = |(_, mesh): (_, &Mesh)| {
        let radii = mesh
            .parts()
            .iter()
            .filter(|part| part.curve_basis().is_none())
            .flat_map(|part| &part.radii);
        radii.filter(|&&radius| radius > 0.0).map(|&radius| [radius; 2]).reduce(join)
    };
    let ranges: Vec<_> = scene.meshes().map(range).collect();
    let placed = scene.instances().filter_map(|(_, instance)| {
        let Geometry::Mesh(id) = instance.geometry else { return None };
        let scale = instance.transform.matrix3.determinant().abs().cbrt() as f32;
        ranges[id.index()].map(|range| range.map(|radius| radius * scale))
    });
    placed.reduce(join)
}

/// One for each time that a volume is placed.
fn volumes(scene: &Scene) -> Vec<Volume> {
    // Counting voxels takes time, so each mesh is described once.
    let describe = |(_, mesh): (_, &Mesh)| {
        let volumes = mesh.parts().iter().filter_map(|part| part.grids());
        Vec::from_iter(volumes.map(|grids| {
            let kinds = [
                ("density", &grids.density),
                ("emission", &grids.emission),
                ("temperature", &grids.temperature),
            ];
            let present =
                kinds.into_iter().filter_map(|(kind, grid)| Some((kind, grid.as_deref()?)));
            Vec::from_iter(present.map(|(kind, grid)| GridSummary::of(kind, grid)))
        }))
    };
    let of_meshes: Vec<_> = scene.meshes().map(describe).collect();
    let placed = scene.instances().flat_map(|(id, instance)| {
        let own = match instance.geometry {
            Geometry::Mesh(mesh) => &of_meshes[mesh.index()][..],
            _ => &[],
        };
        own.iter().map(move |grids| Volume { object: id.index(), grids: grids.clone() })
    });
    placed.collect()
}

/// What a scene file removes keeps its number, in hits and layers too.
fn by_number<'a>(named: impl Iterator<Item = (usize, &'a String)>) -> Vec<String> {
    named.fold(Vec::new(), |mut names, (number, name)| {
        names.resize(number, "(removed)".into());
        names.push(name.clone());
        names
    })
}

#[derive(Serialize)]
struct Adapters {
    adapters: Vec<Adapter>,
}

#[derive(Serialize)]
struct Adapter {
    index: usize,
    name: String,
    kind: String,
    max_storage_binding_bytes: u64,
}

impl Display for Adapters {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.adapters.iter().try_for_each(
            |Adapter { index, name, kind, max_storage_binding_bytes }| {
                writeln!(
                    f,
                    "{index}: {name}, {kind}, bindings up to {} MiB",
                    max_storage_binding_bytes >> 20
                )
            },
        )
    }
}

#[derive(Serialize)]
struct Volume {
    object: usize,
    grids: Vec<GridSummary>,
}

#[derive(Clone, Serialize)]
struct GridSummary {
    kind: &'static str,
    /// Those above 0.
    voxels: u64,
    /// Before the volume is placed.
    voxel_size: [f32; 3],
    max_value: f32,
}

impl GridSummary {
    fn of(kind: &'static str, grid: &Grid) -> Self {
        let voxel_size = [0, 1, 2].map(|axis| grid.transform().matrix3.col(axis).length() as f32);
        Self { kind, voxels: grid.voxel_count(), voxel_size, max_value: grid.max_value() }
    }
}

impl Display for GridSummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { kind, voxels, voxel_size: [x, y, z], max_value } = self;
        let size = if x == y && y == z { x.to_string() } else { format!("{x}x{y}x{z}") };
        write!(f, "{kind} up to {max_value} in {voxels} voxels of size {size}")
    }
}

#[derive(Serialize)]
struct Contents {
    meshes: usize,
    triangles: usize,
    points: usize,
    instances: usize,
    placed_triangles: usize,
    placed_points: usize,
    point_radii: Option<[f32; 2]>,
    segments: usize,
    placed_segments: usize,
    volumes: Vec<Volume>,
    materials: usize,
    images: usize,
    lights: usize,
    object_names: Vec<String>,
    material_names: Vec<String>,
    light_names: Vec<String>,
    cameras: Vec<String>,
    variants: Vec<String>,
    scenes: Vec<String>,
    animations: Vec<String>,
    animation_seconds: Option<f64>,
    bounds: [[f64; 3]; 2],
    memory: Memory,
}

impl Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "meshes     {} with {} triangles", self.meshes, self.triangles)?;
        writeln!(f, "instances  {} with {} triangles", self.instances, self.placed_triangles)?;
        if let Some([least, most]) = self.point_radii {
            let upper = if most > least { format!(" to {most}") } else { String::new() };
            let Self { points, placed_points, .. } = self;
            writeln!(f, "points     {points} ({placed_points} placed) of radius {least}{upper}")?;
        }
        if self.segments > 0 {
            writeln!(f, "curves     {} segments ({} placed)", self.segments, self.placed_segments)?;
        }
        for Volume { object, grids } in self.volumes.iter().take(MOST_LISTED) {
            grids.iter().try_for_each(|grid| writeln!(f, "volume     object {object}: {grid}"))?;
        }
        if self.volumes.len() > MOST_LISTED {
            let more = self.volumes.len() - MOST_LISTED;
            writeln!(f, "volume     and {more} more, which --json lists")?;
        }
        writeln!(f, "materials  {} with {} images", self.materials, self.images)?;
        writeln!(f, "lights     {}", self.lights)?;
        for (what, names) in [
            ("object", &self.object_names),
            ("material", &self.material_names),
            ("light", &self.light_names),
            ("camera", &self.cameras),
            ("variant", &self.variants),
            ("scene", &self.scenes),
            ("animation", &self.animations),
        ] {
            names.iter().take(MOST_LISTED).enumerate().try_for_each(|(index, name)| {
                writeln!(f, "{what:11}{index} {}", printable(name))
            })?;
            if names.len() > MOST_LISTED {
                writeln!(f, "{what:11}and {} more, which --json lists", names.len() - MOST_LISTED)?;
            }
        }
        if let Some(seconds) = self.animation_seconds {
            writeln!(f, "duration   {} s", seconds as f32)?;
        }
        let [min, max] = self.bounds.map(|corner| corner.map(|value| value as f32));
        writeln!(f, "bounds     {min:?} to {max:?}")?;
        writeln!(f, "memory     {}", self.memory)
    }
}
