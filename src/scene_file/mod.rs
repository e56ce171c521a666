//! The format of rayfront's own scene file, in TOML. `docs/scene-file.md` describes it. `import` reads
//! it, and `document` writes it.

mod diagnostic;
pub(crate) mod entries;
pub(crate) mod light;
pub(crate) mod material;
mod model;
pub(crate) mod values;
pub(crate) mod visibility;
pub(crate) mod volume;

use std::collections::BTreeMap;

pub(crate) use diagnostic::{Diagnostic, WithSpan};
use entries::SceneFile;
pub(crate) use model::{ModelContents, NodeEdit, PlacedModel};

use crate::lighting::Sky;
use crate::scene::{BitmapId, Environment};

/// The version that is written, and the newest that is read.
pub(crate) const VERSION: u32 = 1;

/// In place of a model's file: the built-in scene.
pub(crate) const DEMO: &str = "demo";

/// What is needed to write edits back to where a scene came from.
#[derive(Clone, Debug, Default)]
pub(crate) enum Origin {
    #[default]
    Model,
    Demo,
    SceneFile(Box<FileContents>),
}

/// A scene file, and which of the scene's contents each entry made. The file's own cameras, materials,
/// shapes and lights come first in the scene, in the file's order.
#[derive(Clone, Debug, Default)]
pub(crate) struct FileContents {
    pub file: SceneFile,
    pub models: Vec<PlacedModel>,
    /// The paths of the textures that its materials name.
    pub bitmap_files: BTreeMap<BitmapId, String>,
    pub sky: Option<Sky>,
    /// That of the first model which has one.
    pub own_environment: Environment,
}

impl Origin {
    pub fn contents(&self) -> Option<&FileContents> {
        if let Self::SceneFile(contents) = self { Some(contents) } else { None }
    }

    pub fn sky(&self) -> Option<&Sky> {
        self.contents()?.sky.as_ref()
    }

    pub fn own_environment(&self) -> Option<&Environment> {
        self.contents().map(|contents| &contents.own_environment)
    }
}

pub(crate) fn parse(text: &str) -> Result<SceneFile, Diagnostic> {
    // A later version may have keys that this one would call mistakes.
    #[derive(serde::Deserialize)]
    struct Header {
        version: Option<toml::Spanned<u32>>,
    }
    match toml::from_str::<Header>(text)?.version {
        None => {
            Err(Diagnostic::new(0..0, format!("the file must begin with `version = {VERSION}`")))
        }
        Some(version) if !(1..=VERSION).contains(version.get_ref()) => Err(Diagnostic::new(
            version.span(),
            format!("this rayfront reads version {VERSION}; a later version needs a newer one"),
        )),
        Some(_) => {
            let mut file: SceneFile = toml::from_str(text)?;
            file.read_volumes_as_models().map(|()| file)
        }
    }
}
