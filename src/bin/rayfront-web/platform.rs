//! What the viewer needs of a browser. Files come in bundles: one drop, one pick or one address.
//!
//! Without special headers, workers share no memory. So a scene is not handed from a loading worker
//! to a drawing one: each scene gets a worker of its own, which takes over once it has loaded.

use std::sync::atomic::{AtomicBool, Ordering};

use rayfront::import::{self, Imported, Sky};
use rayfront::{Gpu, Weights};
use wasm_bindgen::prelude::*;

use crate::host;
use crate::viewer::loading::{Loaded, Order, is_environment, is_scene, is_weights, openable};

pub const HAS_FILE_SYSTEM: bool = false;

static HAS_SCENE: AtomicBool = AtomicBool::new(false);

#[derive(Clone, PartialEq)]
pub enum Source {
    Demo,
    File { bundle: u32, path: String },
}

/// The one with no files, which stands for the demo.
const DEMO_BUNDLE: u32 = 0;

impl Source {
    pub fn saved(path: &str) -> Self {
        Self::File { bundle: DEMO_BUNDLE, path: path.into() }
    }

    fn place(&self) -> (u32, &str) {
        match self {
            Self::Demo => (DEMO_BUNDLE, "demo"),
            Self::File { bundle, path } => (*bundle, path),
        }
    }

    pub fn name(&self) -> String {
        self.place().1.rsplit('/').next().unwrap_or_default().into()
    }

    /// What the command line calls it.
    pub fn argument(&self) -> Option<String> {
        (*self != Self::Demo).then(|| self.name())
    }

    pub fn beside(&self, extension: &str) -> String {
        let name = self.name();
        format!("{}.{extension}", name.rsplit_once('.').map_or(&*name, |(stem, _)| stem))
    }

    /// A downloaded scene file is meant to lie beside the file that was opened.
    pub fn relocate(&self, file: &str, _destination: &str) -> String {
        file.into()
    }
}

pub fn sources(bundle: u32, paths: Vec<String>) -> Vec<Source> {
    let source = |index: usize| Source::File { bundle, path: paths[index].clone() };
    if paths.is_empty() {
        vec![Source::Demo]
    } else {
        openable(&paths).into_iter().map(source).collect()
    }
}

/// It holds up this worker's panels, but not the page.
pub async fn in_background<T>(work: impl FnOnce() -> T) -> T {
    host::after_frame().await;
    work()
}

/// A browser keeps no tuning.
pub fn tuned(gpu: Gpu) -> Gpu {
    gpu
}

pub async fn compile(gpu: Gpu) -> rayfront::Result<()> {
    gpu.compile().await?;
    host::pipelines_ready().await;
    gpu.check()
}

pub async fn load(source: Source, order: Order) -> Result<Loaded, String> {
    let ((bundle, path), name) = (source.place(), source.name());
    if is_scene(&name) && HAS_SCENE.load(Ordering::Relaxed) {
        let on_building =
            Closure::once_into_js(move || order.is_building.store(true, Ordering::Relaxed));
        return Err(host::replace(bundle, on_building).await.as_string().unwrap_or_default());
    }
    host::after_frame().await;
    let folder = &path[..path.len() - name.len()];
    let read = |relative: &str| {
        host::read(bundle, &format!("{folder}{relative}"))
            .map_err(|cause| std::io::Error::other(String::from(cause.message())))
    };
    let imported = if source == Source::Demo {
        Imported::demo()
    } else {
        let bytes = read(&name).map_err(|error| format!("{name}: {error}"))?;
        if is_environment(&name) {
            let map = import::environment_from_bytes(&name, &bytes);
            return Ok(Loaded::Sky(Sky::map(&name, map.map_err(|error| error.to_string())?)));
        }
        if is_weights(&name) {
            let weights = Weights::from_bytes(&name, &bytes).map_err(|error| error.to_string());
            return weights.map(Loaded::Weights);
        }
        import::from_bytes(&name, &bytes, &read, &Default::default())
            .map_err(|error| error.to_string())?
    };
    host::building();
    order.build(imported).map_err(|error| format!("{name}: {error}"))
}

pub fn announce_loaded(source: &Source, outcome: &Result<(), String>) {
    HAS_SCENE.fetch_or(outcome.is_ok() && is_scene(&source.name()), Ordering::Relaxed);
    host::loaded(source.place().0, outcome.clone().err());
}

/// The page takes dropped files itself, and opens them as a bundle.
pub async fn dropped(_: Vec<egui::DroppedFileHandle>) -> Vec<Source> {
    Vec::new()
}

/// What is chosen arrives as a bundle.
pub async fn choose_files(_extensions: Vec<&'static str>) -> Result<Vec<Source>, String> {
    host::choose_files();
    Ok(Vec::new())
}

pub async fn browse(_: String) -> Option<String> {
    None
}

pub fn exists(_: &str) -> bool {
    false
}

pub fn check_writable(_: &str) -> Result<(), String> {
    Ok(())
}

pub fn write(name: &str, bytes: &[u8]) -> Result<String, String> {
    host::download(name, bytes);
    Ok(name.into())
}

pub fn recent_files() -> Vec<Source> {
    Vec::new()
}

pub fn remember(_: &Source) -> Vec<Source> {
    Vec::new()
}
