//! Scenes of pbrt version 4, and the spellings of version 3.

mod directives;
mod lights;
mod materials;
mod shapes;
mod spectrum;
mod subdivision;
mod syntax;
mod tessellation;
mod textures;
mod view;
mod world;

use std::collections::HashMap;

use glam::{DAffine3, Vec3};

use directives::Reader;
use lights::{AreaLight, InfiniteLights};
use materials::PendingMaterial;
use textures::MaterialInput;
use world::MaterialKey;

use super::texture_cache::TextureCache;
use super::{Imported, Resources, text};
use crate::error::Result;
use crate::scene::{Material, MaterialId, Volume};

const DEFAULT_DEPTH: u32 = 5;

pub(super) fn import(bytes: &[u8], resources: &Resources) -> Result<Imported> {
    let mut reader = Reader::new(SceneBuilder::new(resources));
    reader.read(&text::decode(bytes))?;
    reader.finish()
}

/// What `AttributeBegin` saves. The indices are into the builder's lists.
#[derive(Clone, Default)]
struct GraphicsState {
    transform: DAffine3,
    is_reversed: bool,
    material: usize,
    area_light: Option<usize>,
    medium: Option<usize>,
    /// After `ActiveTransform EndTime`. Such transforms are ignored, as there is no motion blur.
    moves_end_only: bool,
}

/// What the file has defined so far, and the scene that is made from it.
struct SceneBuilder<'a> {
    resources: &'a Resources<'a>,
    imported: Imported,
    texture_cache: TextureCache<'a>,
    /// The film's sensitivity, by which every light is multiplied.
    sensitivity: f32,
    infinite_lights: InfiniteLights,
    textures: HashMap<String, MaterialInput>,
    materials: Vec<PendingMaterial>,
    material_names: HashMap<String, usize>,
    area_lights: Vec<AreaLight>,
    media: Vec<Option<Volume>>,
    medium_names: HashMap<String, usize>,
    material_ids: HashMap<MaterialKey, Option<MaterialId>>,
    triangles: u64,
    tessellated: u64,
}

impl<'a> SceneBuilder<'a> {
    fn new(resources: &'a Resources) -> Self {
        let mut imported = Imported::default();
        imported.render.max_bounces = Some(DEFAULT_DEPTH);
        Self {
            resources,
            imported,
            texture_cache: TextureCache::new(resources),
            sensitivity: 1.0,
            infinite_lights: InfiniteLights::default(),
            textures: HashMap::new(),
            materials: vec![PendingMaterial::plain(Material::matte(Vec3::splat(0.5)))],
            material_names: HashMap::new(),
            area_lights: Vec::new(),
            media: Vec::new(),
            medium_names: HashMap::new(),
            material_ids: HashMap::new(),
            triangles: 0,
            tessellated: 0,
        }
    }

    fn warn(&mut self, warning: String) {
        self.imported.warn(warning);
    }
}
