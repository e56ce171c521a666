//! Reads the files that go into the open scene: models, textures, maps, profiles and weights.

use super::file_kinds::FileKind;
use super::load::LoadedScene;
use super::platform::Source;
use crate::import::{self, Imported};
use crate::{
    BackgroundChoice, Bitmap, Error, MaterialId, RenderOptions, Sky, TextureSlot, Weights,
};

pub enum Loaded {
    Scene(Box<LoadedScene>),
    Model(Box<Imported>),
    Texture(MaterialId, TextureSlot, Bitmap),
    Sky(Sky),
    Background(BackgroundChoice),
    Weights(Weights),
    LightProfile(crate::LightProfile),
}

/// What a file that leaves the open scene in place is for.
#[derive(Clone)]
pub enum Purpose {
    /// Its name tells.
    OfItsKind,
    /// It is read with these options.
    Model(Box<RenderOptions>),
    Texture(MaterialId, TextureSlot),
}

impl Purpose {
    pub fn load(self, source: &impl Source) -> Result<Loaded, String> {
        let (path, name) = (&source.path(), source.name());
        let beside = |relative: &str| source.read(&import::beside(path, relative));
        let bytes = || source.read(path).map_err(|error| Error::in_file(&name, error));
        let load = || match (self, FileKind::of(&name)) {
            (Self::Model(options), _) => Ok(Loaded::Model(
                import::model_from_bytes(&name, &bytes()?, &beside, &options)?.into(),
            )),
            (Self::Texture(id, slot), _) => {
                Ok(Loaded::Texture(id, slot, import::bitmap_from_bytes(&name, &bytes()?)?))
            }
            (_, FileKind::Weights) => source.weights().map(Loaded::Weights).map_err(Error::Invalid),
            (_, FileKind::Environment) => {
                Ok(Loaded::Sky(Sky::map(path, import::environment_from_bytes(&name, &bytes()?)?)))
            }
            (_, FileKind::LightProfile) => {
                import::light_profile_from_bytes(path, &bytes()?, &beside).map(Loaded::LightProfile)
            }
            _ => BackgroundChoice::from_bytes(path, &bytes()?).map(Loaded::Background),
        };
        load().map_err(|error| source.for_user(&error.to_string()))
    }
}
