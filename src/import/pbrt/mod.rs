//! Scenes of pbrt version 4, and the spellings of version 3.

mod curved;
mod directives;
mod lights;
mod materials;
mod shapes;
mod spectrum;
mod subdivision;
mod syntax;
mod textures;
mod view;
mod world;

use std::collections::HashMap;

use glam::{DAffine3, Vec3};

use directives::Reader;
use lights::{Glow, Sky};
use materials::Finish;
use textures::Input;
use world::Dress;

use super::gallery::Gallery;
use super::{Imported, Resources, text};
use crate::error::Result;
use crate::scene::{Material, MaterialId, Volume};

const DEFAULT_DEPTH: u32 = 5;

pub(super) fn import(bytes: &[u8], resources: &Resources) -> Result<Imported> {
    let mut reader = Reader::new(Workshop::new(resources));
    reader.read(&text::decode(bytes))?;
    reader.finish()
}

/// What `AttributeBegin` saves. The indices are into the workshop's lists.
#[derive(Clone, Default)]
struct State {
    transform: DAffine3,
    is_reversed: bool,
    finish: usize,
    glow: Option<usize>,
    medium: Option<usize>,
    /// Whether transforms apply only at the end of the shutter's time, which is not rendered.
    moves_end_only: bool,
}

/// What the file has defined so far, and the scene that is made from it.
struct Workshop<'a> {
    resources: &'a Resources<'a>,
    imported: Imported,
    gallery: Gallery<'a>,
    /// The film's, which multiplies every light.
    sensitivity: f32,
    sky: Sky,
    textures: HashMap<String, Input>,
    finishes: Vec<Finish>,
    finish_names: HashMap<String, usize>,
    glows: Vec<Glow>,
    media: Vec<Option<Volume>>,
    medium_names: HashMap<String, usize>,
    dressed: HashMap<Dress, Option<MaterialId>>,
    triangles: u64,
    tessellated: u64,
}

impl<'a> Workshop<'a> {
    fn new(resources: &'a Resources) -> Self {
        let mut imported = Imported::default();
        imported.render.max_bounces = Some(DEFAULT_DEPTH);
        Self {
            resources,
            imported,
            gallery: Gallery::new(resources),
            sensitivity: 1.0,
            sky: Sky::default(),
            textures: HashMap::new(),
            finishes: vec![Finish::plain(Material::matte(Vec3::splat(0.5)))],
            finish_names: HashMap::new(),
            glows: Vec::new(),
            media: Vec::new(),
            medium_names: HashMap::new(),
            dressed: HashMap::new(),
            triangles: 0,
            tessellated: 0,
        }
    }

    fn warn(&mut self, warning: String) {
        self.imported.warn(warning);
    }
}
