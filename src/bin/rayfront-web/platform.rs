//! The viewer's platform in a browser.
//!
//! Without special headers, workers share no memory, so a loading worker cannot hand a scene to a
//! drawing one. Instead each scene gets its own worker, which takes over once it has loaded.

use std::sync::atomic::{AtomicBool, Ordering};

use rayfront::import;
use rayfront::viewer::{FileKind, LoadRequest, Loaded, Platform, Source};
use rayfront::{Gpu, Sky, Weights};
use wasm_bindgen::prelude::*;

use crate::host;
use crate::source::{BrowserSource, DEMO_FILE_SET};

/// Whether this worker has loaded its one scene.
static HAS_SCENE: AtomicBool = AtomicBool::new(false);

pub struct Browser;

impl Platform for Browser {
    type Source = BrowserSource;

    const DEMO: BrowserSource = BrowserSource::Demo;
    const HAS_FILE_SYSTEM: bool = false;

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

    async fn load(source: BrowserSource, request: LoadRequest) -> Result<Loaded, String> {
        let ((file_set, path), name) = (source.location(), source.name());
        let kind = FileKind::of(&name);
        if kind == FileKind::Scene && HAS_SCENE.load(Ordering::Relaxed) && !request.is_reopening() {
            let on_building = Closure::once_into_js(move || request.mark_building());
            return Err(host::replace(file_set, on_building).await.as_string().unwrap_or_default());
        }
        host::after_frame().await;
        let folder = &path[..path.len() - name.len()];
        let read = |relative: &str| {
            host::read(file_set, &format!("{folder}{relative}"))
                .map_err(|cause| std::io::Error::other(String::from(cause.message())))
        };
        let imported = if source == BrowserSource::Demo {
            request.demo()
        } else {
            let bytes = read(&name).map_err(|error| format!("{name}: {error}"))?;
            if kind == FileKind::Environment {
                let map = import::environment_from_bytes(&name, &bytes);
                return Ok(Loaded::Sky(Sky::map(&name, map.map_err(|error| error.to_string())?)));
            }
            if kind == FileKind::Background {
                let picture = rayfront::BackgroundChoice::from_bytes(&name, &bytes);
                return picture.map(Loaded::Background).map_err(|error| error.to_string());
            }
            if kind == FileKind::LightProfile {
                let profile = import::light_profile_from_bytes(&name, &bytes, &read);
                return profile.map(Loaded::LightProfile).map_err(|error| error.to_string());
            }
            if kind == FileKind::Weights {
                let weights = Weights::from_bytes(&name, &bytes).map_err(|error| error.to_string());
                return weights.map(Loaded::Weights);
            }
            import::from_bytes(&name, &bytes, &read, &request.import_options())
                .map_err(|error| error.to_string())?
        };
        host::building();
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

    async fn choose_files(_extensions: Vec<&'static str>) -> Result<Vec<BrowserSource>, String> {
        #[derive(serde::Deserialize)]
        struct FileSet {
            id: u32,
            paths: Vec<String>,
        }
        let Some(json) = host::choose_files("").await.as_string() else { return Ok(Vec::new()) };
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
