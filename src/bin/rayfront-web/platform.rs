//! The viewer's platform in a browser.
//!
//! Without special headers, workers share no memory, so a loading worker cannot hand a scene to a
//! drawing one. Instead each scene gets its own worker, which takes over once it has loaded.

use std::sync::atomic::{AtomicBool, Ordering};

use rayfront::Gpu;
use rayfront::import;
use rayfront::viewer::{FileKind, LoadRequest, LoadedScene, Platform, Source, brings_sky};
use wasm_bindgen::prelude::*;

use crate::host;
use crate::source::{BrowserSource, DEMO_FILE_SET};

/// Whether this worker has loaded its one scene.
static HAS_SCENE: AtomicBool = AtomicBool::new(false);

pub struct Browser;

impl Platform for Browser {
    type Source = BrowserSource;

    const DEMO: BrowserSource = BrowserSource::Demo;
    const EMPTY: BrowserSource = BrowserSource::Empty;
    const HAS_FILE_SYSTEM: bool = false;

    fn assembly(models: &[BrowserSource]) -> BrowserSource {
        let paths = models.iter().map(|model| model.location().1.into()).collect();
        BrowserSource::Assembly { file_set: models[0].location().0, paths }
    }

    /// What WebAssembly's memory can still grow by. It never shrinks, so there may be more.
    fn free_memory() -> Option<u64> {
        let memory: js_sys::WebAssembly::Memory = wasm_bindgen::memory().unchecked_into();
        let used = js_sys::Reflect::get(&memory.buffer(), &"byteLength".into()).ok()?.as_f64()?;
        Some((1u64 << 32).saturating_sub(used as u64))
    }

    /// The work blocks this worker and its panels, but not the page.
    async fn in_background<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
        host::after_frame().await;
        work()
    }

    /// A browser keeps no tuning.
    fn tuned(gpu: Gpu) -> Gpu {
        gpu
    }

    async fn compile(gpu: Gpu) -> rayfront::Result<()> {
        gpu.compile().await?;
        host::pipelines_ready().await;
        gpu.check()
    }

    async fn load(source: BrowserSource, request: LoadRequest) -> Result<LoadedScene, String> {
        let name = source.name();
        if HAS_SCENE.load(Ordering::Relaxed) && !request.is_reopening() {
            let on_building = Closure::once_into_js(move || request.mark_building());
            let failure = host::replace(source.location().0, on_building).await;
            return Err(failure.as_string().unwrap_or_default());
        }
        host::after_frame().await;
        let read = |path: &str| source.read(path);
        let imported = match &source {
            BrowserSource::Demo => Ok(request.demo()),
            BrowserSource::Empty => Ok(request.empty()),
            BrowserSource::Assembly { paths, .. } => request.assembly(paths, &read),
            BrowserSource::File { .. } => {
                let bytes = read(&name).map_err(|error| format!("{name}: {error}"))?;
                import::from_bytes(&name, &bytes, &read, &request.import_options())
            }
        };
        let imported = imported.map_err(|error| error.to_string())?;
        host::building(brings_sky(&imported));
        request.build(imported).map_err(|error| format!("{name}: {error}"))
    }

    fn on_loaded(source: &BrowserSource, outcome: &Result<(), String>) {
        let is_scene = FileKind::of(&source.name()) == FileKind::Scene;
        HAS_SCENE.fetch_or(outcome.is_ok() && is_scene, Ordering::Relaxed);
        host::loaded(source.location().0, outcome.clone().err());
    }

    /// The page takes dropped files itself, and opens them as a file set.
    fn dropped(_: &[egui::DroppedFileHandle]) -> Vec<BrowserSource> {
        Vec::new()
    }

    /// Any file can be picked, since a model needs the files that it refers to.
    async fn choose_files(_extensions: Vec<&'static str>) -> Result<Vec<BrowserSource>, String> {
        #[derive(serde::Deserialize)]
        struct FileSet {
            id: u32,
            paths: Vec<String>,
        }
        let Some(json) = host::choose_files().await.as_string() else { return Ok(Vec::new()) };
        let FileSet { id, paths } =
            serde_json::from_str(&json).map_err(|error| error.to_string())?;
        Ok(crate::source::sources(id, paths))
    }

    async fn choose_destination(_: String) -> Option<String> {
        None
    }

    fn exists(_: &str) -> bool {
        false
    }

    fn check_writable(_: &str) -> Result<(), String> {
        Ok(())
    }

    fn write(name: &str, bytes: &[u8]) -> Result<String, String> {
        host::download(name, bytes);
        Ok(name.into())
    }

    fn source_at(path: &str) -> BrowserSource {
        BrowserSource::File { file_set: DEMO_FILE_SET, path: path.into() }
    }

    fn recent_files() -> Vec<BrowserSource> {
        Vec::new()
    }

    fn add_recent_file(_: &BrowserSource) {}
}
