//! Scenes and environment maps from files.

mod appearance;
mod archive;
mod archive_tree;
mod assembly;
mod background;
mod decoders;
#[cfg(feature = "fbx")]
mod fbx;
mod files;
mod formats;
mod gltf;
#[cfg(any(feature = "fbx", feature = "usd"))]
mod hierarchy;
mod ies;
mod images;
#[cfg(feature = "las")]
mod las;
mod limits;
mod obj;
pub(crate) mod on_demand;
mod pbrt;
mod ply;
mod points;
#[cfg(any(feature = "fbx", feature = "usd"))]
mod polygon_mesh;
mod polygons;
mod radiance;
mod references;
mod scene_file;
mod stl;
mod text;
mod texture_cache;
#[cfg(feature = "3mf")]
mod three_mf;
mod udim;
mod unpacked;
#[cfg(feature = "usd")]
mod usd;
mod volume;
mod xyz;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

pub(crate) use appearance::OPTIONS as APPEARANCE_OPTIONS;
pub(crate) use archive::Archive;
#[cfg(feature = "viewer")]
pub(crate) use assembly::assembly_from;
pub use assembly::load_assembly;
#[cfg(feature = "viewer")]
pub(crate) use files::{beside, fetch, listed, read as read_file};
#[cfg(feature = "viewer")]
pub(crate) use formats::{is_unsupported, model_rank};
#[cfg(feature = "viewer")]
pub(crate) use references::{may_name_models, root_models};
pub(crate) use text::composed;
pub(crate) use unpacked::Unpacked;

pub use ies::{light_profile_from_bytes, load_light_profile};

// These are also at the crate's root, where `Edited` is `SceneDocument`.
use crate::error::{Error, Result, require};
use crate::options::Overrides;
use crate::scene::{Bitmap, EnvironmentMap, Instance, InstanceId, MaterialId, Nodes, Scene};
use crate::scene_file::Origin;
use crate::scene_file::entries::VolumeReading;
use crate::scene_file::volume::is_volume_file;
pub use crate::{Animation, RenderOptions, SceneDocument as Edited, Sky, SkySource, Up};

/// The extensions of the files that [`load`] reads, if the Cargo features of their formats are on.
pub const EXTENSIONS: &[&str] = &[
    "3mf", "fbx", "glb", "gltf", "las", "laz", "npy", "npz", "nvdb", "obj", "pbrt", "ply", "pts",
    "stl", "toml", "usd", "usda", "usdc", "usdz", "vdb", "xyz", "zip",
];
/// A damaged file could earn a warning on every line.
const MAX_WARNINGS: usize = 100;

/// Choices about how a file becomes a scene.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The glTF material variant or the USD variant to show, by name or index.
    pub variant: Option<String>,
    /// Whether to apply baked occlusion textures, which repeat what path tracing finds itself.
    pub occlusion_maps: bool,
    /// For the formats that do not say which axis points up, such as OBJ, PLY, STL and OpenVDB.
    pub up: Up,
    /// Which of a glTF file's scenes to show, by name or index.
    pub scene: Option<String>,
    /// The one animation clip to play, by name or index. By default all play that do not compete.
    pub clip: Option<String>,
    /// Changes to the options that the file asks for. The fields above take precedence.
    pub overrides: Overrides,
    /// What a scene file's `[[volume]]` asks for.
    pub(crate) volume: VolumeReading,
}

impl From<Overrides> for Options {
    fn from(overrides: Overrides) -> Self {
        Self { overrides, ..Self::default() }
    }
}

impl Options {
    /// What an importer needs to know of these options.
    fn reading(options: &RenderOptions) -> Self {
        let mut overrides: Overrides =
            options.only(|option| appearance::OPTIONS.contains(&option.name())).into();
        // A model that is placed follows the scene's time and shutter, and not those of its own file.
        let timing = RenderOptions::ALL.iter().filter(|own| matches!(own.name(), "at" | "shutter"));
        timing.for_each(|option| overrides.unset(option));
        Self {
            variant: options.variant.clone(),
            occlusion_maps: options.occlusion_maps.unwrap_or_default(),
            up: options.up.unwrap_or_default(),
            scene: options.scene.clone(),
            clip: options.animation.clone(),
            overrides,
            volume: VolumeReading::default(),
        }
    }

    /// The options that models are read with, where a file asks for these.
    fn for_models(&self, file: &RenderOptions) -> RenderOptions {
        let own = RenderOptions {
            variant: self.variant.clone(),
            occlusion_maps: self.occlusion_maps.then_some(true),
            up: Some(self.up).filter(|&up| up != Up::default()),
            scene: self.scene.clone(),
            animation: self.clip.clone(),
            ..RenderOptions::default()
        };
        Overrides::from(own).over(&self.overrides.over(file))
    }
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
    /// What poses the scene, which is at rest unless `render` has a time for it. None if nothing moves.
    pub animation: Option<Animation>,
    /// How the file asks to be rendered, with [`Options::overrides`].
    pub render: RenderOptions,
    /// A checksum of all the files that were read; 0 if none was.
    pub digest: u32,
    /// The files that [`load`] read, beginning with the one that it was given.
    pub files: Vec<PathBuf>,
    /// As it was given to [`from_bytes`].
    pub(crate) name: String,
    /// The path of the model in the archive, if that is what was read.
    pub(crate) archived_model: Option<String>,
    /// `render` without the overrides.
    pub(crate) file_options: RenderOptions,
    pub(crate) origin: Origin,
    /// The tree that a model's file puts its objects in.
    pub(crate) nodes: Arc<Nodes>,
    /// What holds the files of a packed scene.
    #[cfg_attr(
        not(feature = "viewer"),
        expect(dead_code, reason = "only the viewer reads them again")
    )]
    pub(crate) archive: Option<Arc<Unpacked>>,
    /// The thin glasses that `solid_glass` would make solid, if it is unset.
    pub(crate) hollow_glass: BTreeSet<MaterialId>,
    /// Whether it has made any solid.
    pub(crate) has_solidified: bool,
}

impl Imported {
    /// [`Scene::demo`], as if read from a file.
    pub fn demo() -> Self {
        Self { scene: Scene::demo(), origin: Origin::Demo, ..Self::default() }
    }

    /// A scene with nothing in it, as if read from a scene file.
    #[cfg(feature = "viewer")]
    pub(crate) fn empty_with(overrides: &Overrides) -> Self {
        Self {
            render: overrides.values().clone(),
            origin: Origin::SceneFile(Box::default()),
            ..Self::default()
        }
    }

    /// The demo, with these options.
    pub fn demo_with(overrides: &Overrides) -> Self {
        Self { render: overrides.values().clone(), ..Self::demo() }
    }

    pub(crate) fn is_from_code(&self) -> bool {
        self.name.is_empty() && matches!(self.origin, Origin::Model)
    }

    /// The file's own name, or those of the models that a scene file places.
    pub(crate) fn model_names(&self) -> Vec<&str> {
        let Origin::SceneFile(contents) = &self.origin else {
            return vec![self.archived_model.as_ref().unwrap_or(&self.name)];
        };
        let files = contents.file.model.iter().filter_map(|model| model.get_ref().file.as_ref());
        files.map(|file| file.get_ref().as_str()).collect()
    }

    /// With the overrides among its options, and posed as those ask.
    fn with(mut self, options: &Options) -> Result<Self> {
        let render = options.overrides.over(&self.render);
        self.file_options = std::mem::replace(&mut self.render, render);
        self.pose(&self.render.clone()).map(|()| self)
    }

    /// The one object of an OBJ, PLY, STL or volume file takes the file's name.
    fn name_object_after(&mut self, path: &str) -> Result<()> {
        let (id, name) = (InstanceId(0), files::stem(path).into());
        self.scene.set_instance(id, Instance { name, ..self.scene.try_instance(id)?.clone() })
    }

    /// Poses the animation at the options' time, with their shutter. Without a time it stays at rest.
    pub(crate) fn pose(&mut self, options: &RenderOptions) -> Result<()> {
        match (&self.animation, options.moment()) {
            (Some(animation), Some(seconds)) => {
                animation.pose_blurred(&mut self.scene, seconds, options.shutter_time())?
            }
            (None, _) if options.names_moment() => self.warn("nothing in it is animated".into()),
            _ => {}
        }
        Ok(())
    }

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
    let folder = files::SceneFolder::new(path.parent().unwrap_or(Path::new("")));
    let name = path.display().to_string();
    let bytes = files::read(path).map_err(|error| Error::in_file(&name, error))?;
    let imported = from_bytes(&name, &bytes, &|relative| folder.read(relative), options)?;
    let files = [path.into()].into_iter().chain(folder.into_found()).collect();
    Ok(Imported { files, ..imported })
}

/// As [`load`], without a file system. The extension of `name` picks the format.
pub fn from_bytes(
    name: &str,
    bytes: &[u8],
    resources: &Resources,
    options: &Options,
) -> Result<Imported> {
    if extension_of(name) == "zip" {
        return read_archive(name, bytes, options, from_bytes);
    }
    let has_failed_read = AtomicBool::new(false);
    let watched = |path: &str| {
        resources(path).inspect_err(|_| has_failed_read.store(true, Ordering::Relaxed))
    };
    let mut imported = read(name, bytes, &watched, options).map_err(|error| {
        // Otherwise a user would learn of them one attempt at a time.
        let missing =
            has_failed_read.load(Ordering::Relaxed).then(|| missing_files(name, bytes, resources));
        match missing.filter(|missing| missing.len() > 1) {
            Some(missing) => error.followed_by(format_args!(
                "{} files are missing: {}",
                missing.len(),
                files::listed(&missing)
            )),
            None => error,
        }
    })?;
    imported.warn_of_hollow_glass();
    Ok(imported)
}

/// Reads the scene file or the model in a ZIP archive, with `reader`.
fn read_archive(
    name: &str,
    bytes: &[u8],
    options: &Options,
    reader: fn(&str, &[u8], &Resources, &Options) -> Result<Imported>,
) -> Result<Imported> {
    let read = Unpacked::open(bytes).and_then(|archive| {
        let (path, bytes) = (archive.path(), archive.contents()?);
        let mut imported = reader(&path, &bytes, &|path| archive.read(path), options)?;
        archive.warning.iter().for_each(|warning| imported.warn(warning.clone()));
        // To a scene, the archive of a model is that model's file.
        Ok(match archive.is_packed_scene() {
            true => Imported { archive: Some(archive.into()), ..imported },
            false => Imported { archived_model: Some(path), ..imported },
        })
    });
    let imported = read.map_err(|error| Error::in_file(name, error))?;
    Ok(Imported { name: name.into(), ..imported })
}

/// [`read`] for the file in an archive that a scene places.
fn read_placed(
    name: &str,
    bytes: &[u8],
    resources: &Resources,
    options: &Options,
) -> Result<Imported> {
    require!(!is_scene_file(name), "this is a packed scene, which cannot be part of another scene");
    read(name, bytes, resources, options)
}

/// The files that this one refers to and that cannot be read, for the formats that list theirs.
fn missing_files(name: &str, bytes: &[u8], resources: &Resources) -> Vec<String> {
    fn in_model(name: &str, bytes: &[u8], resources: &Resources) -> Vec<String> {
        let is_gltf = matches!(&*extension_of(name), "glb" | "gltf");
        if is_gltf { gltf::missing_files(bytes, resources) } else { Vec::new() }
    }
    let missing = match is_scene_file(name) {
        true => scene_file::missing_files(bytes, resources, in_model),
        false => in_model(name, bytes, resources),
    };
    Vec::from_iter(BTreeSet::from_iter(missing))
}

/// Only its contents tell whether an archive is a packed scene.
pub(crate) fn is_scene_file(name: &str) -> bool {
    extension_of(name) == "toml"
}

/// A model as a scene file with these options would read it: at rest, in its own coordinates.
#[cfg(feature = "viewer")]
pub(crate) fn model_from_bytes(
    name: &str,
    bytes: &[u8],
    resources: &Resources,
    options: &RenderOptions,
) -> Result<Imported> {
    fn read(name: &str, bytes: &[u8], files: &Resources, options: &Options) -> Result<Imported> {
        match &*extension_of(name) {
            "toml" => {
                Err(Error::in_file(name, "a scene file cannot be added to a scene; add its models"))
            }
            "zip" => read_archive(name, bytes, options, read),
            _ => from_bytes(name, bytes, files, options),
        }
    }
    read(name, bytes, resources, &Options::reading(options))
}

/// An image as a texture's pixels. `name` is for messages.
pub(crate) fn bitmap_from_bytes(name: &str, bytes: &[u8]) -> Result<Bitmap> {
    files::check_is_content(bytes)
        .and_then(|()| images::bitmap(bytes))
        .map_err(|error| Error::in_file(name, error))
}

/// Reads a file as a scene in this folder would, whatever the case of its name's letters.
#[cfg(feature = "viewer")]
pub(crate) fn read_in_folder(folder: &Path, path: &str) -> io::Result<Vec<u8>> {
    files::SceneFolder::new(folder).read(path)
}

/// [`from_bytes`] without the warnings that depend on what a scene file makes of a model.
fn read(name: &str, bytes: &[u8], resources: &Resources, options: &Options) -> Result<Imported> {
    let extension = extension_of(name);
    if extension == "zip" {
        return read_archive(name, bytes, options, read_placed);
    }
    // A sum, since files are read in no fixed order.
    let digest = AtomicU32::new(crc32fast::hash(bytes));
    let add = |bytes: &Vec<u8>| _ = digest.fetch_add(crc32fast::hash(bytes), Ordering::Relaxed);
    let resources: &Resources = &|path| resources(path).inspect(add);
    let model = &Options::reading(&options.for_models(&RenderOptions::default()));
    let parsed = files::check_is_content(bytes).and_then(|()| match extension.as_str() {
        #[cfg(feature = "3mf")]
        "3mf" => on_demand::three_mf(|| three_mf::import(bytes, model)),
        #[cfg(feature = "fbx")]
        "fbx" => fbx::import(name, bytes, resources, model),
        "glb" | "gltf" => gltf::import(bytes, resources, model)
            .map_err(|error| formats::explain_gltf_1(bytes, error)),
        #[cfg(feature = "las")]
        "las" | "laz" => on_demand::las(|| las::import(bytes, model)),
        "npy" | "npz" | "nvdb" | "vdb" => {
            on_demand::volume(|| volume::import(name, bytes, model, &options.volume))
        }
        "obj" => obj::import(name, bytes, resources, model),
        "pbrt" => {
            on_demand::pbrt(|| pbrt::import(bytes, resources, options.overrides.values().size))
        }
        "ply" => ply::import(bytes, resources, model),
        "stl" => stl::import(bytes, model),
        "toml" => scene_file::import(bytes, resources, options),
        #[cfg(feature = "usd")]
        "usd" | "usda" | "usdc" | "usdz" => {
            on_demand::usd(|| usd::import(name, bytes, resources, model))
        }
        "pts" | "xyz" => xyz::import(bytes, model),
        _ => Err(formats::refusal(&extension)),
    });
    let overridden = parsed.and_then(|mut imported| {
        if matches!(&*extension, "las" | "laz" | "obj" | "ply" | "pts" | "stl" | "xyz")
            || is_volume_file(name)
        {
            imported.name_object_after(name)?;
        }
        if extension != "toml" {
            imported.set_appearance(&extension, model.overrides.values())?;
        }
        imported.with(options)
    });
    let imported = overridden.map_err(|error| Error::in_file(name, error))?;
    // A scene file has counted the files that it uses again without reading them again.
    let digest = digest.load(Ordering::Relaxed).wrapping_add(imported.digest);
    Ok(Imported { digest, name: name.into(), ..imported })
}

fn extension_of(name: &str) -> String {
    name.rsplit_once('.').map_or("", |(_, extension)| extension).to_lowercase()
}

/// Reads an image file for a texture.
pub fn load_bitmap(path: impl AsRef<Path>) -> Result<Bitmap> {
    let path = path.as_ref();
    let name = path.display().to_string();
    bitmap_from_bytes(&name, &files::read(path).map_err(|error| Error::in_file(&name, error))?)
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
