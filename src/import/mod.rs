//! Scenes and environment maps from files.

mod gltf;
mod pictures;
mod render_options;
mod scene_file;
mod sky;

use std::io;
use std::path::Path;

pub use render_options::RenderOptions;
pub use scene_file::Edited;
pub use sky::{Sky, SkySource};

use crate::error::{Error, Result};
use crate::scene::{EnvironmentMap, Scene};

/// The extensions of the files that [`load`] reads.
pub const EXTENSIONS: &[&str] = &["glb", "gltf", "toml"];
/// The largest file that is read.
const MAX_FILE_BYTES: u64 = 8 << 30;

/// Choices about how a file becomes a scene.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The `KHR_materials_variants` variant to show, by name or index.
    pub variant: Option<String>,
    /// Whether to apply baked occlusion textures, which repeat what path tracing finds itself.
    pub occlusion_maps: bool,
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
    /// How the file asks to be rendered.
    pub render: RenderOptions,
    origin: scene_file::Origin,
}

impl Imported {
    fn warn(&mut self, warning: String) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

/// Supplies a file that a scene refers to, given its path relative to the scene's own.
pub type Resources<'a> = dyn Fn(&str) -> io::Result<Vec<u8>> + Sync + 'a;

/// Reads a `.glb` or `.gltf` file and the files that it refers to.
pub fn load(path: &Path, options: &Options) -> Result<Imported> {
    let folder = path.parent().unwrap_or(Path::new(""));
    let name = path.display().to_string();
    let bytes = read_file(path).map_err(|error| in_file(&name, error))?;
    from_bytes(&name, &bytes, &|relative| read_file(&folder.join(relative)), options)
}

/// As [`load`], without a file system. The extension of `name` picks the format.
pub fn from_bytes(
    name: &str,
    bytes: &[u8],
    resources: &Resources,
    options: &Options,
) -> Result<Imported> {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase();
    let parsed = check_is_content(bytes).and_then(|()| match extension.as_str() {
        "glb" | "gltf" => gltf::import(bytes, resources, options),
        "toml" => scene_file::import(bytes, resources, options),
        _ => Err(invalid("this is not a known kind of scene file; rayfront reads .glb and .gltf")),
    });
    parsed.map_err(|error| in_file(name, error))
}

/// Reads an equirectangular `.hdr` or `.exr` file.
pub fn load_environment(path: &Path) -> Result<EnvironmentMap> {
    let name = path.display().to_string();
    environment_from_bytes(&name, &read_file(path).map_err(|error| in_file(&name, error))?)
}

/// As [`load_environment`], without a file system. `name` is for messages.
pub fn environment_from_bytes(name: &str, bytes: &[u8]) -> Result<EnvironmentMap> {
    check_is_content(bytes)
        .and_then(|()| pictures::environment(bytes))
        .map_err(|error| in_file(name, error))
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    // A device or a pipe could be read for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("this is not a regular file"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("files are limited to {} GiB", MAX_FILE_BYTES >> 30)));
    }
    std::fs::read(path)
}

fn check_is_content(bytes: &[u8]) -> Result<()> {
    match bytes {
        [] => Err(invalid("the file is empty")),
        _ if bytes.starts_with(b"version https://git-lfs") => {
            Err(invalid("this is a Git LFS pointer, not the file itself; run `git lfs pull`"))
        }
        _ => Ok(()),
    }
}

fn in_file(name: &str, cause: impl ToString) -> Error {
    Error::File { name: name.into(), cause: cause.to_string() }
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
