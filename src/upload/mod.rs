//! The scene as it lives on the device. An edit redoes only what depends on it.

mod accelerator;
mod bindings;
mod table;

use std::time::Duration;

use web_time::Instant;
use wgpu::{TextureDimension, TextureFormat};

pub(crate) use accelerator::Accelerator;
use table::Table;

use crate::bvh::Node;
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::layout::{ALBEDO_SLICES, ALBEDO_STEPS, Row, SceneHeader, ShaderVariant, Triangle};
use crate::pack::{Atlas, Atlases, Demand, Detail, Effort, PreparedScene, SkyTables, Tables};
use crate::scene::Scene;

/// Half floats, written by `scripts/make-albedo-table`.
pub(crate) const ALBEDO_TABLE: &[u8] = include_bytes!("../../assets/albedo-table.f16");

/// When memory is short, textures shrink by at most this many halvings.
const MAX_TEXTURE_HALVINGS: u32 = 8;

/// What a scene takes on the device.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SceneStats {
    /// The time that the last change took to build and upload.
    pub build_time: Duration,
    /// Bytes of BVH nodes.
    pub node_bytes: u64,
    /// Bytes of triangles, points, curves and vertex attributes.
    pub triangle_bytes: u64,
    /// Bytes of instances, materials and lights.
    pub table_bytes: u64,
    /// Bytes of textures and the environment map.
    pub texture_bytes: u64,
    /// Bytes of the grids of volumes.
    pub grid_bytes: u64,
    /// What had to be reduced to fit the device.
    pub warnings: Vec<String>,
}

/// wgpu keeps a copy of every write until it is submitted, so a large scene goes in batches.
struct Uploader<'a> {
    gpu: &'a Gpu,
    waiting_bytes: usize,
}

impl<'a> Uploader<'a> {
    const BATCH_BYTES: usize = 16 << 20;

    fn new(gpu: &'a Gpu) -> Self {
        Self { gpu, waiting_bytes: 0 }
    }

    fn wrote(&mut self, bytes: usize) -> Result<()> {
        self.waiting_bytes += bytes;
        if self.waiting_bytes < Self::BATCH_BYTES {
            return Ok(());
        }
        self.waiting_bytes = 0;
        self.gpu.flush();
        self.gpu.check()
    }
}

pub(crate) struct GpuScene {
    gpu: Gpu,
    detail: Detail,
    texture_halvings: u32,
    /// What is on the device, or was built beforehand for it. None after a failure.
    pub built: Option<PreparedScene>,
    pub variant: ShaderVariant,
    pub stats: SceneStats,
    pub accelerator: Accelerator,
    header: wgpu::Buffer,
    /// The row of the tables at which the materials start.
    first_material: u32,
    nodes: Table,
    triangles: Table,
    attributes: Table,
    tables: Table,
    voxels: Table,
    sampler: wgpu::Sampler,
    atlases: [wgpu::Texture; 3],
    sky: [wgpu::Texture; 2],
    albedo: wgpu::Texture,
}

impl GpuScene {
    pub fn new(gpu: &Gpu, detail: Detail) -> Result<Self> {
        let size = [ALBEDO_STEPS, ALBEDO_STEPS, ALBEDO_SLICES];
        let albedo =
            gpu.texture("albedo table", size, TextureDimension::D3, TextureFormat::Rgba16Float);
        gpu.write_texture(&albedo, [0; 3], size, ALBEDO_TABLE);
        let linear = wgpu::FilterMode::Linear;
        let sampler = wgpu::SamplerDescriptor {
            mag_filter: linear,
            min_filter: linear,
            ..Default::default()
        };
        Ok(Self {
            gpu: gpu.clone(),
            detail,
            texture_halvings: 0,
            built: None,
            variant: ShaderVariant::default(),
            stats: SceneStats::default(),
            accelerator: Accelerator::default(),
            header: gpu.uniform::<SceneHeader>(),
            first_material: 0,
            nodes: Table::new(gpu, "BVH nodes", 0)?,
            triangles: Table::new(gpu, "unique triangles", 0)?,
            attributes: Table::new(gpu, "words of vertex attributes", 0)?,
            tables: Table::new(gpu, "rows of instances, materials and lights", 0)?,
            voxels: Table::new(gpu, "words of voxels", 0)?,
            sampler: gpu.capture_errors(|| gpu.device.create_sampler(&sampler)),
            atlases: atlas_textures(gpu, &Atlases::default()),
            sky: upload_sky(gpu, None),
            albedo,
        })
    }

    /// For work of unknown length. A scene's first trees may be refined, but edits must be quick.
    pub fn effort_for_session(&self, scene: &Scene) -> Effort {
        if self.built.is_none() { Effort::for_session(scene) } else { Effort::Quick }
    }

    /// Brings the device up to date, and returns whether anything changed. The last two arguments
    /// are those of a [`Demand`].
    pub fn sync(&mut self, scene: &Scene, effort: Effort, needs_own_trees: bool) -> Result<bool> {
        // Cutting triangles makes more of them, for which there must be room.
        let fits = |count| self.triangles.check::<Triangle>(&self.gpu, count);
        let may_refine = effort > Effort::Quick && fits(2 * scene.unique_triangles()).is_ok();
        let mut demand = Demand {
            detail: self.detail,
            effort: if may_refine { effort } else { Effort::Quick },
            needs_own_trees,
            texture_limit: self.gpu.device.limits().max_texture_dimension_2d,
            texture_halvings: self.texture_halvings,
            table_limits: Table::limits(&self.gpu),
        };
        if self.built.as_ref().is_some_and(|built| built.is_uploaded(scene, demand)) {
            return Ok(false);
        }
        let start = Instant::now();
        // Before the time goes into a BVH.
        fits(scene.unique_triangles())?;
        let mut built = PreparedScene::updated(self.built.take(), scene, demand)?;
        while !self.upload(scene, &mut built)? {
            if demand.texture_halvings == MAX_TEXTURE_HALVINGS {
                return Err(Error::Device("the device has no memory left for textures".into()));
            }
            demand.texture_halvings += 1;
            built = PreparedScene::updated(Some(built), scene, demand)?;
        }
        self.texture_halvings = demand.texture_halvings;
        self.gpu.flush();
        self.gpu.check()?;
        self.stats = self.measure(scene, &built.atlases, start.elapsed());
        self.built = Some(built);
        Ok(true)
    }

    /// Builds what hardware traversal lacks of the scene as it was last synced.
    pub fn accelerate(&mut self, scene: &Scene) -> Result<()> {
        let Some(built) = self.built.as_ref().filter(|_| !self.accelerator.suits(scene)) else {
            return Ok(());
        };
        let start = Instant::now();
        let build = || self.accelerator.build(&self.gpu, scene, built, &self.triangles);
        let outcome = self.gpu.capture_errors(build).and_then(|()| self.gpu.check());
        self.stats.build_time += start.elapsed();
        outcome
    }

    /// Returns false, with the rest not sent, if there is no memory for the atlases.
    fn upload(&mut self, scene: &Scene, built: &mut PreparedScene) -> Result<bool> {
        let (gpu, fresh) = (&self.gpu, std::mem::take(&mut built.fresh));
        let (uploader, meshes) = (&mut Uploader::new(gpu), &mut built.meshes);
        let (end, keeps) = (meshes.end, std::mem::replace(&mut meshes.is_on_device, true));
        if fresh.meshes {
            self.triangles.resize::<Triangle>(gpu, end.triangles, 0, keeps)?;
            self.attributes.resize::<u32>(gpu, end.words, 0, keeps)?;
        }
        if fresh.top {
            self.accelerator.forget_stale(meshes);
            // The spare lets instances move without a new table.
            let top_nodes = built.top.nodes.len();
            let spare = (top_nodes + 64).min(scene.instances().len());
            self.nodes.resize::<Node>(gpu, end.nodes + top_nodes, spare, keeps)?;
            self.nodes.write(uploader, end.nodes, &built.top.nodes)?;
        }
        for patch in std::mem::take(&mut meshes.patches) {
            self.nodes.write(uploader, patch.start.nodes, &{ patch.nodes })?;
            self.triangles.write(uploader, patch.start.triangles, &{ patch.triangles })?;
            self.attributes.write(uploader, patch.start.words, &patch.words)?;
        }
        if fresh.voxels {
            let words = std::mem::take(&mut built.voxels.words);
            self.voxels.reserve::<u32>(gpu, words.len(), 0)?;
            self.voxels.write(uploader, 0, &words)?;
        }
        if fresh.sky {
            self.sky = upload_sky(gpu, built.sky.take());
        }
        if fresh.atlases {
            // The old ones go first, to make room.
            self.atlases = atlas_textures(gpu, &Atlases::default());
            let Some(atlases) = upload_atlases(uploader, &mut built.atlases)? else {
                return Ok(false);
            };
            self.atlases = atlases;
        }
        if fresh.tables {
            let tables = Tables::new(scene, built);
            self.tables.reserve::<Row>(gpu, tables.rows.len(), 0)?;
            self.tables.write(uploader, 0, &tables.rows)?;
            gpu.write(&self.header, 0, &[tables.header]);
            self.first_material = tables.header.materials;
            self.variant = ShaderVariant {
                nodes_overflow: self.nodes.overflows(),
                triangles_overflow: self.triangles.overflows(),
                attributes_overflow: self.attributes.overflows(),
                tables_overflow: self.tables.overflows(),
                voxels_overflow: self.voxels.overflows(),
                ..tables.variant.tuned(gpu.tuning())
            };
        } else {
            self.tables.write(uploader, self.first_material as usize, &built.materials.rows())?;
            built.materials.switch_on(&mut self.variant);
        }
        Ok(true)
    }

    fn measure(&self, scene: &Scene, atlases: &Atlases, build_time: Duration) -> SceneStats {
        let bytes =
            |texture: &wgpu::Texture| texture.format().theoretical_memory_footprint(texture.size());
        let mut warnings = atlases.warnings.clone();
        let kept = [self.sky[0].width(), self.sky[0].height()];
        let map = scene.environment().map.as_ref().filter(|_| self.detail == Detail::Everything);
        if map.is_some_and(|map| map.size() != kept) {
            warnings.push(format!(
                "the environment map was reduced to {}x{} to fit the device",
                kept[0], kept[1]
            ));
        }
        SceneStats {
            build_time,
            node_bytes: self.nodes.bytes(),
            triangle_bytes: self.triangles.bytes() + self.attributes.bytes(),
            table_bytes: self.tables.bytes(),
            texture_bytes: self.atlases.iter().chain(&self.sky).map(bytes).sum(),
            grid_bytes: if self.variant.has_grids { self.voxels.bytes() } else { 0 },
            warnings,
        }
    }
}

fn atlas_textures(gpu: &Gpu, Atlases { srgb, linear, float, .. }: &Atlases) -> [wgpu::Texture; 3] {
    use TextureFormat::{Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float};
    [(srgb, Rgba8UnormSrgb), (linear, Rgba8Unorm), (float, Rgba16Float)].map(|(atlas, format)| {
        gpu.texture("texture atlas", atlas.size, TextureDimension::D2, format)
    })
}

/// None if memory is short.
fn upload_atlases(
    uploader: &mut Uploader,
    atlases: &mut Atlases,
) -> Result<Option<[wgpu::Texture; 3]>> {
    let gpu = uploader.gpu;
    let texels = |atlas: &Atlas| atlas.size.map(u64::from).iter().product::<u64>();
    let needed = 4 * (texels(&atlases.srgb) + texels(&atlases.linear)) + 8 * texels(&atlases.float);
    let Some(textures) = gpu.allocate(needed, || atlas_textures(gpu, atlases)) else {
        return Ok(None);
    };
    let Atlases { srgb, linear, float, .. } = atlases;
    for (texture, atlas) in textures.iter().zip([srgb, linear, float]) {
        for tile in std::mem::take(&mut atlas.tiles) {
            let bytes = &tile.bytes;
            gpu.write_texture(texture, tile.corner, [tile.size[0], tile.size[1], 1], bytes);
            uploader.wrote(bytes.len())?;
        }
    }
    Ok(Some(textures))
}

/// The map and its distribution.
fn upload_sky(gpu: &Gpu, sky: Option<SkyTables>) -> [wgpu::Texture; 2] {
    let [width, height] = sky.as_ref().map_or([0; 2], |sky| sky.size);
    let sizes = [[width, height, 1], [width + 1, height + 1, 1]];
    let texels =
        gpu.texture("environment map", sizes[0], TextureDimension::D2, TextureFormat::Rgba32Float);
    let cdf = gpu.texture(
        "environment distribution",
        sizes[1],
        TextureDimension::D2,
        TextureFormat::R32Float,
    );
    if let Some(sky) = sky {
        gpu.write_texture(&texels, [0; 3], sizes[0], bytemuck::cast_slice(&sky.texels));
        gpu.write_texture(&cdf, [0; 3], sizes[1], bytemuck::cast_slice(&sky.cdf));
    }
    [texels, cdf]
}
