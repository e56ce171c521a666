//! Scenes of pbrt versions 3 and 4. `docs/pbrt.md` lists where the result differs from pbrt's.

mod appearance;
mod cloud;
mod coatings;
mod colour;
mod curves;
mod definitions;
mod directives;
mod displacement;
mod film;
mod grid_media;
mod input;
mod lights;
mod materials;
mod media;
mod motion;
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
mod volumes;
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
use media::Medium;
use motion::Motion;
use names::NameTable;
use parameters::Parameters;
use pending_material::PendingMaterial;
use sky::InfiniteLights;

#[cfg(feature = "usd")]
pub(super) use spectrum::white_of;

use super::texture_cache::{SharedBitmap, TextureCache};
use super::{Imported, Resources, text};
use crate::error::Result;
use crate::scene::Material;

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
    /// At the start of a motion, and at its end.
    transform: DAffine3,
    end_transform: DAffine3,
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

impl GraphicsState {
    fn transforms(&self) -> [DAffine3; 2] {
        [self.transform, self.end_transform]
    }

    fn set_transforms(&mut self, transforms: [DAffine3; 2]) {
        [self.transform, self.end_transform] = transforms;
    }

    /// None unless the transform is animated.
    fn motion(&self, times: [f64; 2]) -> Option<Motion> {
        let motion = || Motion { transforms: self.transforms(), times, local: DAffine3::IDENTITY };
        (self.transform != self.end_transform).then(motion)
    }
}

/// Which end of a motion a transform changes.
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
    media: NameTable<Medium>,
    postponed: Postponed,
    area_lights: Vec<AreaLight>,
    /// Multiplies the longest edge that a displaced mesh may have.
    edge_scale: f32,
    /// When motions start and end.
    transform_times: [f64; 2],
    /// What has been spent of each limit.
    triangles: u64,
    curve_points: u64,
    voxels: u64,
    clouds: u32,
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
            transform_times: [0.0, 1.0],
            triangles: 0,
            curve_points: 0,
            voxels: 0,
            clouds: 0,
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
