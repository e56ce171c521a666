//! Scenes and environment maps from files.

mod decoders;
mod files;
mod gltf;
mod images;
mod limits;
mod obj;
mod pbrt;
mod ply;
mod polygons;
mod radiance;
mod render_options;
mod scene_file;
mod sky;
mod stl;
mod text;
mod texture_cache;

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicU32, Ordering};

pub use render_options::RenderOptions;
pub use scene_file::Edited;
pub use sky::{Sky, SkySource};

pub use crate::animation::Animation;
use crate::error::{Error, Result};
use crate::scene::{EnvironmentMap, Scene};

/// The extensions of the files that [`load`] reads.
pub const EXTENSIONS: &[&str] = &["glb", "gltf", "obj", "pbrt", "ply", "stl", "toml"];
/// A damaged file could earn a warning on every line.
const MAX_WARNINGS: usize = 100;

/// The axis that points up in a file whose format does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Up {
    /// Coordinates are taken as they are.
    #[default]
    Y,
    /// The model is turned, so that its +Z becomes +Y.
    Z,
}

/// Choices about how a file becomes a scene.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The `KHR_materials_variants` variant to show, by name or index.
    pub variant: Option<String>,
    /// Whether to apply baked occlusion textures, which repeat what path tracing finds itself.
    pub occlusion_maps: bool,
    /// For OBJ, PLY and STL.
    pub up: Up,
    /// Which of a glTF file's scenes to show, by name or index.
    pub scene: Option<String>,
    /// The one animation clip to play, by name or index. By default all play that do not compete.
    pub clip: Option<String>,
}

/// A scene read from a file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Imported {
    /// The file's contents, under a black sky.
    pub scene: Scene,
    /// What was left out or approximated, each once.
    pub warnings: Vec<String>,
    /// The names of the file's material variants.
    pub variants: Vec<String>,
    /// The names of the file's scenes.
    pub scenes: Vec<String>,
    /// The names of the file's animation clips.
    pub clips: Vec<String>,
    /// What poses the scene, which is at rest. None if nothing moves.
    pub animation: Option<Animation>,
    /// How the file asks to be rendered.
    pub render: RenderOptions,
    /// A checksum of all the files that were read; 0 if none was.
    pub digest: u32,
    origin: scene_file::Origin,
}

impl Imported {
    fn warn(&mut self, warning: String) {
        match self.warnings.len() {
            MAX_WARNINGS => self.warnings.push("further warnings are not shown".into()),
            ..MAX_WARNINGS if !self.warnings.contains(&warning) => self.warnings.push(warning),
            _ => {}
        }
    }
}

/// Supplies a file that a scene refers to, given its path relative to the scene's own.
pub type Resources<'a> = dyn Fn(&str) -> io::Result<Vec<u8>> + Sync + 'a;

/// Reads a scene or a model, and the files that it refers to.
pub fn load(path: impl AsRef<Path>, options: &Options) -> Result<Imported> {
    let path = path.as_ref();
    let folder = path.parent().unwrap_or(Path::new(""));
    let name = path.display().to_string();
    let bytes = files::read(path).map_err(|error| Error::in_file(&name, error))?;
    from_bytes(&name, &bytes, &|relative| files::read_in_any_case(folder, relative), options)
}

/// As [`load`], without a file system. The extension of `name` picks the format.
pub fn from_bytes(
    name: &str,
    bytes: &[u8],
    resources: &Resources,
    options: &Options,
) -> Result<Imported> {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase();
    // A sum, since files are read in no fixed order.
    let digest = AtomicU32::new(crc32fast::hash(bytes));
    let add = |bytes: &Vec<u8>| _ = digest.fetch_add(crc32fast::hash(bytes), Ordering::Relaxed);
    let resources: &Resources = &|path| resources(path).inspect(add);
    let parsed = files::check_is_content(bytes).and_then(|()| match extension.as_str() {
        "glb" | "gltf" => gltf::import(bytes, resources, options),
        "obj" => obj::import(bytes, resources, options),
        "pbrt" => pbrt::import(bytes, resources),
        "ply" => ply::import(bytes, resources, options),
        "stl" => stl::import(bytes, options),
        "toml" => scene_file::import(bytes, resources, options),
        _ => Err(invalid(format!(
            "this is not a known kind of scene file; rayfront reads .{}",
            EXTENSIONS.join(", .")
        ))),
    });
    let imported = parsed.map_err(|error| Error::in_file(name, error))?;
    Ok(Imported { digest: digest.load(Ordering::Relaxed), ..imported })
}

/// Reads an equirectangular `.hdr` or `.exr` file.
pub fn load_environment(path: impl AsRef<Path>) -> Result<EnvironmentMap> {
    let path = path.as_ref();
    let name = path.display().to_string();
    environment_from_bytes(&name, &files::read(path).map_err(|error| Error::in_file(&name, error))?)
}

/// As [`load_environment`], without a file system. `name` is for messages.
pub fn environment_from_bytes(name: &str, bytes: &[u8]) -> Result<EnvironmentMap> {
    files::check_is_content(bytes)
        .and_then(|()| radiance::environment(bytes))
        .map_err(|error| Error::in_file(name, error))
}

fn invalid(cause: impl ToString) -> Error {
    Error::Invalid(cause.to_string())
}

/// Says where in a file an error arose.
trait At<T> {
    fn at(self, place: impl std::fmt::Display) -> Result<T>;
}

impl<T, E: std::fmt::Display> At<T> for Result<T, E> {
    fn at(self, place: impl std::fmt::Display) -> Result<T> {
        self.map_err(|error| invalid(format!("{place}: {error}")))
    }
}
