//! rayfront's own scene file, in TOML. `docs/scene-file.md` describes it.

mod build;
mod diagnosis;
mod entries;
mod material;
mod save;
#[cfg(test)]
mod tests;
mod values;

use std::ops::Range;

use glam::DAffine3;

use diagnosis::Mistake;
use entries::SceneFile;
pub use save::Edited;
pub(super) use values::exactly;

use super::{Imported, Options, Resources, Sky, invalid};
use crate::error::Result;
use crate::scene::{Environment, Scene};

/// The version that is written, and the newest that is read.
const VERSION: u32 = 1;
const MAX_BYTES: usize = 64 << 20;
/// In place of a model's file: the built-in scene.
const DEMO: &str = "demo";

/// What is needed to write edits back to where a scene came from.
#[derive(Clone, Debug, Default)]
pub(super) enum Origin {
    #[default]
    Model,
    Demo,
    SceneFile(Box<Assembly>),
}

/// A scene file, and which of the scene's contents each entry made. The file's own materials,
/// shapes and lights come first in the scene, in the file's order.
#[derive(Clone, Debug, Default)]
pub(super) struct Assembly {
    file: SceneFile,
    models: Vec<Placed>,
    sky: Option<Sky>,
    /// That of the first model which has one.
    own_environment: Environment,
}

/// The contents that one `[[model]]` made. Equal entries share their materials.
#[derive(Clone, Debug)]
struct Placed {
    transform: DAffine3,
    materials: Range<usize>,
    instances: Range<usize>,
    lights: Range<usize>,
}

impl Origin {
    fn assembly(&self) -> Option<&Assembly> {
        if let Self::SceneFile(assembly) = self { Some(assembly) } else { None }
    }

    pub fn sky(&self) -> Option<&Sky> {
        self.assembly()?.sky.as_ref()
    }

    pub fn own_environment(&self) -> Option<&Environment> {
        self.assembly().map(|assembly| &assembly.own_environment)
    }
}

impl Imported {
    /// [`Scene::demo`], as if read from a file.
    pub fn demo() -> Self {
        Self { scene: Scene::demo(), origin: Origin::Demo, ..Self::default() }
    }
}

pub(super) fn import(bytes: &[u8], resources: &Resources, options: &Options) -> Result<Imported> {
    if bytes.len() > MAX_BYTES {
        return Err(invalid(format!("scene files are limited to {} MiB", MAX_BYTES >> 20)));
    }
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let built = parse(&text).and_then(|file| build::build(file, resources, options));
    built.map_err(|mistake| invalid(mistake.describe(&text)))
}

fn parse(text: &str) -> Result<SceneFile, Mistake> {
    // A later version may have keys that this one would call mistakes.
    #[derive(serde::Deserialize)]
    struct Header {
        version: Option<toml::Spanned<u32>>,
    }
    match toml::from_str::<Header>(text)?.version {
        None => Err(Mistake::new(0..0, format!("the file must begin with `version = {VERSION}`"))),
        Some(version) if !(1..=VERSION).contains(version.get_ref()) => Err(Mistake::new(
            version.span(),
            format!("this rayfront reads version {VERSION}; a later version needs a newer one"),
        )),
        Some(_) => Ok(toml::from_str(text)?),
    }
}
