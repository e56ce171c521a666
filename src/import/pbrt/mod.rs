//! Scenes of pbrt versions 3 and 4. `docs/pbrt.md` lists where the result differs from pbrt's.

mod appearance;
mod coatings;
mod colour;
mod definitions;
mod directives;
mod displacement;
mod film;
mod input;
mod lights;
mod materials;
mod media;
mod names;
mod parameters;
mod pending_material;
mod shapes;
mod sky;
mod spectrum;
mod subdivision;
mod syntax;
mod tessellation;
mod textures;
mod view;
mod world;

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, Vec3};

use colour::ColourSpace;
use definitions::Postponed;
use directives::Reader;
use film::Film;
use input::MaterialInput;
use lights::AreaLight;
use names::NameTable;
use parameters::Parameters;
use pending_material::PendingMaterial;
use sky::InfiniteLights;

#[cfg(feature = "usd")]
pub(super) use spectrum::white_of;

use super::texture_cache::{SharedBitmap, TextureCache};
use super::{Imported, Resources, text};
use crate::error::Result;
use crate::scene::{Material, Volume};

/// `size` takes the place of the film's resolution, if it is given.
pub(super) fn import(
    bytes: &[u8],
    resources: &Resources,
    size: Option<[u32; 2]>,
) -> Result<Imported> {
    let text = text::decode(bytes);
    let mut reader = Reader::new(SceneBuilder::new(resources, Version::of(&text)));
    reader.read(&text)?;
    reader.finish(size)
}

/// The versions give some of the same words different meanings.
#[derive(Clone, Copy, PartialEq)]
enum Version {
    V3,
    V4,
}

impl Version {
    /// Version 3 needs `WorldEnd`, and version 4 refuses it. A `Film` has the last word.
    fn of(text: &str) -> Self {
        let mut statements = text.lines().filter_map(|line| line.split('#').next());
        let has_end = statements.any(|statement| statement.trim_end().ends_with("WorldEnd"));
        if has_end { Self::V3 } else { Self::V4 }
    }
}

/// What `AttributeBegin` saves. The indices are into the builder's tables.
#[derive(Clone, Default)]
struct GraphicsState {
    transform: DAffine3,
    is_reversed: bool,
    material: usize,
    area_light: Option<usize>,
    inside_medium: Option<usize>,
    outside_medium: Option<usize>,
    active_transform: ActiveTransform,
    colour_space: ColourSpace,
    /// The default parameters that `Attribute` has set, for each of its targets.
    attributes: [Rc<Parameters>; 5],
}

/// Which end of the shutter's interval a transform changes.
#[derive(Clone, Copy, Default, PartialEq)]
enum ActiveTransform {
    #[default]
    All,
    Start,
    End,
}

/// What the file has defined so far, and the scene that is made from it.
struct SceneBuilder<'a> {
    resources: &'a Resources<'a>,
    version: Version,
    imported: Imported,
    texture_cache: TextureCache<'a>,
    /// Colour images that serve as float textures, by their path and encoding.
    grey_images: HashMap<String, SharedBitmap>,
    film: Film,
    integrator: Option<String>,
    infinite_lights: InfiniteLights,
    /// For each `TextureKind`.
    textures: [NameTable<MaterialInput>; 2],
    materials: NameTable<PendingMaterial>,
    /// None for a kind that is left out.
    media: NameTable<Option<Volume>>,
    postponed: Postponed,
    area_lights: Vec<AreaLight>,
    /// Multiplies the longest edge that a displaced mesh may have.
    edge_scale: f32,
    triangles: u64,
    tessellated: u64,
}

impl<'a> SceneBuilder<'a> {
    fn new(resources: &'a Resources, version: Version) -> Self {
        let mut imported = Imported::default();
        imported.render.max_bounces = Some(film::DEFAULT_DEPTH);
        let mut materials = NameTable::new("material");
        let default = materials.reserve_unnamed("");
        materials.fill(default, PendingMaterial::plain(Material::matte(Vec3::splat(0.5))));
        Self {
            resources,
            version,
            imported,
            texture_cache: TextureCache::new(resources),
            grey_images: HashMap::new(),
            film: Film::default(),
            integrator: None,
            infinite_lights: InfiniteLights::default(),
            textures: [NameTable::new("texture"), NameTable::new("texture")],
            materials,
            media: NameTable::new("medium"),
            postponed: Postponed::default(),
            area_lights: Vec::new(),
            edge_scale: 1.0,
            triangles: 0,
            tessellated: 0,
        }
    }

    fn is_v3(&self) -> bool {
        self.version == Version::V3
    }

    fn warn(&mut self, warning: impl Into<String>) {
        self.imported.warn(warning.into());
    }

    fn report_unused(&mut self, directive: &str, given: &Parameters) {
        given.mark_used("nsamples|samples");
        for name in given.unused() {
            self.warn(format!("the parameter {} of {directive} was ignored", text::quoted(name)));
        }
    }
}
