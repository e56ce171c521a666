//! Finds a stage's layers and textures among a scene's resources and in USDZ packages.
//!
//! Paths are relative to the root layer's folder. A package counts as a folder, so a layer in one is
//! `chair.usdz/parts/legs.usdc`.

use std::collections::HashMap;
use std::io::{self, Cursor, Read, Seek};
use std::sync::{Arc, Mutex, PoisonError};

use openusd::ar::{self, ResolvedPath};

use super::{screening, text};
use crate::error::{Error, Result, require};
use crate::import::{Archive, At, Resources, files, invalid, limits};

/// The layer that holds a user's choice of variants.
pub(super) const SESSION_LAYER: &str = "<variants>.usda";
const PACKAGE: &str = ".usdz";
const LAYERS: [&str; 3] = [".usd", ".usda", ".usdc"];

pub(super) struct Files<'a> {
    pub root_name: &'a str,
    root: &'a [u8],
    resources: &'a Resources<'a>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    packages: HashMap<String, Result<Arc<Archive>>>,
    unpacked_bytes: u64,
    /// Every layer that was asked for, and why if it could not be read.
    layers: HashMap<String, Option<Error>>,
    /// By a file's path, how many layers lead to it.
    depths: HashMap<String, usize>,
    session_layer: String,
}

impl<'a> Files<'a> {
    pub fn new(name: &'a str, root: &'a [u8], resources: &'a Resources) -> Self {
        Self { root_name: files::file_name(name), root, resources, state: Mutex::default() }
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set_session_layer(&self, text: String) {
        self.state().session_layer = text;
    }

    /// For textures and other files that are not layers.
    pub fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        match split_package(path) {
            Some((package, inner)) => {
                let package = self.package(package).map_err(io::Error::other)?;
                // As for loose files, a path from its author's machine is tried by its last step.
                let name = |path: &str| Archive::key(files::file_name(path));
                package.read(inner).or_else(|error| {
                    let named = package.paths().iter().find(|other| name(other) == name(inner));
                    package.read(named.ok_or(error)?)
                })
            }
            None if path == self.root_name => Ok(self.root.into()),
            None if has_suffix(self.root_name, PACKAGE) => {
                Err(io::Error::other("it is not in the package"))
            }
            None => (self.resources)(path),
        }
    }

    fn package(&self, path: &str) -> Result<Arc<Archive>> {
        if let Some(package) = self.state().packages.get(path) {
            return package.clone();
        }
        let open = || {
            limits::NESTED_PACKAGES.check(path.to_lowercase().matches(PACKAGE).count())?;
            let bytes = self.fetch(path)?;
            let package = Archive::open(&bytes)?;
            if split_package(path).is_some() {
                Archive::count_bytes(&mut self.state().unpacked_bytes, bytes.len() as u64)?;
            }
            Ok(Arc::new(package))
        };
        let package = open();
        self.state().packages.insert(path.into(), package.clone());
        package
    }

    fn fetch(&self, path: &str) -> Result<Vec<u8>> {
        match path == self.root_name {
            true => Ok(self.root.into()),
            false => files::fetch(&|path| self.read(path), path),
        }
    }

    /// The layers that could not be read, in order of their paths.
    pub fn failures(&self) -> Vec<(String, Error)> {
        let state = self.state();
        let failed = state.layers.iter().filter_map(|(path, e)| Some((path.clone(), e.clone()?)));
        let mut failed = Vec::from_iter(failed);
        failed.sort_by(|a, b| a.0.cmp(&b.0));
        failed
    }

    /// Runs `work`, during which a [`Resolver`] on this thread reads these files.
    pub fn serve<T>(&self, work: impl FnOnce() -> T) -> T {
        LAYER_SOURCE.set(self, work)
    }

    fn read_layer(&self, path: &str) -> Result<Vec<u8>> {
        if path == SESSION_LAYER {
            return Ok(self.state().session_layer.clone().into());
        }
        let bytes = self.fetch(path)?;
        if split_package(path).is_some() && !self.state().layers.contains_key(path) {
            Archive::count_bytes(&mut self.state().unpacked_bytes, bytes.len() as u64)?;
        }
        if bytes.starts_with(screening::BINARY_SIGNATURE) {
            require!(!has_suffix(path, ".usda"), "it is binary USD; rename it to .usdc");
            screening::check_binary(&bytes)?;
            return Ok(bytes);
        }
        let prepared = text::prepare(&bytes)?;
        require!(!has_suffix(path, ".usdc"), "it is USD text; rename it to .usda");
        Ok(prepared)
    }

    /// Counts the text layers that have been read and do not parse among the failures.
    pub fn find_syntax_errors(&self) {
        let read = Vec::from_iter(self.state().layers.keys().cloned());
        for path in read {
            if let Some(error) =
                self.read_layer(&path).ok().and_then(|layer| text::syntax_error(&layer))
            {
                self.state().layers.insert(path, Some(error));
            }
        }
    }
}

/// The innermost package that a path leads through, and the path within that.
fn split_package(path: &str) -> Option<(&str, &str)> {
    let end = path.to_ascii_lowercase().rfind(".usdz/")? + PACKAGE.len();
    Some((&path[..end], &path[end + 1..]))
}

pub(super) fn is_materialx(path: &str) -> bool {
    has_suffix(path, ".mtlx")
}

fn has_suffix(path: &str, suffix: &str) -> bool {
    path.to_ascii_lowercase().ends_with(suffix)
}

/// The path of `name` as the layer at `anchor` gives it. Nothing leads out of a package.
fn anchored(name: &str, anchor: &str) -> String {
    // `a.usdz[b.png]` is a file in a package.
    let name = match name.ends_with(']') {
        true => name.replace(".usdz[", ".usdz/").trim_end_matches(']').replace('\\', "/"),
        false => name.replace('\\', "/"),
    };
    if let Some((package, layer)) = split_package(anchor) {
        return format!("{package}/{}", Archive::path_for(&files::beside(layer, &name)));
    }
    let path = files::beside(anchor, &name);
    if path.contains("://") {
        return path;
    }
    let mut steps = Vec::new();
    for (index, step) in path.split('/').enumerate() {
        match step {
            ".." if steps.last().is_some_and(|last| !matches!(*last, "" | "..")) => _ = steps.pop(),
            "." => {}
            "" if index > 0 => {}
            step => steps.push(step),
        }
    }
    steps.join("/")
}

trait LayerSource {
    fn identify(&self, name: &str, anchor: &str) -> String;
    /// A package stands for its first layer.
    fn resolve(&self, path: &str) -> Option<String>;

    fn open(&self, path: &str) -> Result<Vec<u8>>;
}

impl LayerSource for Files<'_> {
    fn identify(&self, name: &str, anchor: &str) -> String {
        let (path, depths) = (anchored(name, anchor), &mut self.state().depths);
        let holder = depths.get(anchor).or_else(|| depths.get(split_package(anchor)?.0));
        let depth = holder.map_or(1, |depth| depth + 1);
        depths.entry(path.clone()).or_insert(depth);
        path
    }

    fn resolve(&self, path: &str) -> Option<String> {
        if is_materialx(path) {
            let error = invalid("MaterialX documents were left out");
            self.state().layers.insert(path.into(), Some(error));
            return None;
        }
        if !has_suffix(path, PACKAGE) {
            return (!path.is_empty()).then(|| path.into());
        }
        let first = self.package(path).and_then(|package| {
            let is_layer = |name: &&String| LAYERS.iter().any(|suffix| has_suffix(name, suffix));
            let layer = package.paths().iter().find(is_layer);
            Ok(format!("{path}/{}", layer.ok_or_else(|| invalid("it holds no USD layer"))?))
        });
        first.map_err(|error| self.state().layers.insert(path.into(), Some(error))).ok()
    }

    fn open(&self, path: &str) -> Result<Vec<u8>> {
        let (count, depth) = {
            let state = self.state();
            (state.layers.len(), state.depths.get(path).copied().unwrap_or(0))
        };
        // Past a limit the whole stage is refused, and not only this layer.
        limits::STAGE_LAYERS.check(count).and(limits::NESTED_LAYERS.check(depth)).inspect_err(
            |error| {
                self.state().layers.insert(self.root_name.into(), Some(error.clone()));
            },
        )?;
        let bytes = self.read_layer(path);
        self.state().layers.insert(path.into(), bytes.as_ref().err().cloned());
        bytes.at(path)
    }
}

// A stage owns its resolver, which therefore cannot borrow the scene's resources.
scoped_tls_hkt::scoped_thread_local!(static LAYER_SOURCE: for<'a> &'a (dyn LayerSource + 'a));

/// The path of a file that a layer names. Works only within [`Files::serve`].
pub(super) fn beside_layer(name: &str, layer: &str) -> String {
    anchored(name, &LAYER_SOURCE.with(|source| source.resolve(layer)).unwrap_or_default())
}

/// Works only within [`Files::serve`].
pub(super) struct Resolver;

impl ar::Resolver for Resolver {
    fn create_identifier(&self, name: &str, anchor: Option<&ResolvedPath>) -> String {
        match anchor {
            Some(anchor) if !name.is_empty() => {
                LAYER_SOURCE.with(|source| source.identify(name, &anchor.to_string()))
            }
            _ => name.into(),
        }
    }

    fn resolve(&self, path: &str) -> Option<ResolvedPath> {
        LAYER_SOURCE.with(|source| source.resolve(path)).map(ResolvedPath::new)
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, path: &ResolvedPath) -> io::Result<Box<dyn ar::Asset>> {
        let bytes = LAYER_SOURCE.with(|source| source.open(&path.to_string()));
        Ok(Box::new(Layer(Cursor::new(bytes.map_err(io::Error::other)?))))
    }

    fn get_modification_timestamp(
        &self,
        _: &str,
        _: &ResolvedPath,
    ) -> Option<std::time::SystemTime> {
        None
    }
}

/// Unlike a plain cursor, it hands over its bytes without copying them.
struct Layer(Cursor<Vec<u8>>);

impl Read for Layer {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Layer {
    fn seek(&mut self, position: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}

impl ar::Asset for Layer {
    fn size(&self) -> io::Result<u64> {
        Ok(self.0.get_ref().len() as u64)
    }

    fn read_all(&mut self) -> io::Result<Vec<u8>> {
        Ok(std::mem::take(self.0.get_mut()))
    }
}
