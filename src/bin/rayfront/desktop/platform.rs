//! The viewer's platform on a desktop: real files, the system's file dialogs, and threads.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use futures_channel::oneshot;
use rayfront::import;
use rayfront::viewer::{FileKind, LoadRequest, Loaded, Platform, Source, openable};
use rayfront::{Gpu, OutputFile, Sky};

use super::recent;
use super::source::{DesktopSource, resolve_typed};
use crate::output::tell;

pub struct Desktop;

impl Platform for Desktop {
    type Source = DesktopSource;

    const DEMO: DesktopSource = DesktopSource::Demo;
    const HAS_FILE_SYSTEM: bool = true;

    fn in_background<T: Send + 'static>(
        work: impl FnOnce() -> T + Send + 'static,
    ) -> impl Future<Output = T> + 'static {
        let (sender, receiver) = oneshot::channel();
        std::thread::spawn(move || sender.send(catch_unwind(AssertUnwindSafe(work))));
        async {
            receiver
                .await
                .expect("the thread always answers")
                .unwrap_or_else(|panic| resume_unwind(panic))
        }
    }

    fn tuned(gpu: Gpu) -> Gpu {
        crate::adapter::tuned(gpu)
    }

    fn compile(gpu: Gpu) -> impl Future<Output = rayfront::Result<()>> + 'static {
        Self::in_background(move || pollster::block_on(gpu.compile()))
    }

    fn load(
        source: DesktopSource,
        request: LoadRequest,
    ) -> impl Future<Output = Result<Loaded, String>> + 'static {
        Self::in_background(move || {
            let kind = FileKind::of(&source.name());
            let imported = match &source {
                DesktopSource::Demo => Ok(request.demo()),
                DesktopSource::File(path) if kind == FileKind::Environment => {
                    let map = import::load_environment(path).map_err(|error| error.to_string())?;
                    return Ok(Loaded::Sky(Sky::map(&path.to_string_lossy(), map)));
                }
                DesktopSource::File(path) if kind == FileKind::Background => {
                    let picture = rayfront::BackgroundChoice::picture(path);
                    picture.load().map_err(|error| error.to_string())?;
                    return Ok(Loaded::Background(picture));
                }
                DesktopSource::File(path) if kind == FileKind::LightProfile => {
                    let profile = import::load_light_profile(path);
                    return profile.map(Loaded::LightProfile).map_err(|error| error.to_string());
                }
                DesktopSource::File(path) if kind == FileKind::Weights => {
                    let weights = crate::weights::read(path).map_err(|error| format!("{error:#}"));
                    return weights.map(Loaded::Weights);
                }
                DesktopSource::File(path) => import::load(path, &request.import_options()),
                DesktopSource::Assembly(paths) => {
                    import::load_assembly(paths, &request.import_options())
                }
            };
            let imported = imported.map_err(|error| error.to_string())?;
            let loaded = request.build(imported);
            if let Ok(Loaded::Scene(scene)) = &loaded
                && !request.is_reopening()
            {
                let (imported, document, _) = &**scene;
                for warning in imported.options_without_effect(Some(document)) {
                    tell("warning", &format!("{}: {warning}", source.name()));
                }
            }
            loaded.map_err(|error| format!("{}: {error}", source.name()))
        })
    }

    fn on_loaded(_: &DesktopSource, outcome: &Result<(), String>) {
        if let Err(error) = outcome {
            tell("error", error);
        }
    }

    fn dropped(files: &[egui::DroppedFileHandle]) -> Vec<DesktopSource> {
        sources(files.iter().map(|file| file.path().into()))
    }

    async fn choose_files(extensions: Vec<&'static str>) -> Result<Vec<DesktopSource>, String> {
        let (start, dialog) = (
            Instant::now(),
            rfd::AsyncFileDialog::new().add_filter("Supported files", &extensions),
        );
        match dialog.pick_files().await {
        // rfd reports a dialog that cannot open as cancelled, so only its speed tells them apart.
        None if start.elapsed() < Duration::from_millis(300) => {
            Err("No file dialog is available. Install xdg-desktop-portal or zenity, or drop a file on the window.".into())
        }
        files => Ok(sources(files.iter().flatten().map(|file| file.path().into()))),
    }
    }

    async fn choose_destination(path: String) -> Option<String> {
        let path = resolve_typed(&path);
        let dialog = rfd::AsyncFileDialog::new()
            .set_directory(path.parent()?)
            .set_file_name(path.file_name()?.to_string_lossy());
        Some(dialog.save_file().await?.path().to_string_lossy().into())
    }

    fn exists(path: &str) -> bool {
        resolve_typed(path).exists()
    }

    fn check_writable(path: &str) -> Result<(), String> {
        OutputFile::claim(&resolve_typed(path)).map(drop).map_err(|error| format!("{error:#}"))
    }

    fn write(path: &str, bytes: &[u8]) -> Result<String, String> {
        let path = resolve_typed(path);
        let written =
            OutputFile::claim(&path).and_then(|output| output.write(|file| file.write_all(bytes)));
        written.map(|()| path.to_string_lossy().into()).map_err(|error| format!("{error:#}"))
    }

    fn source_at(path: &str) -> DesktopSource {
        DesktopSource::File(resolve_typed(path))
    }

    fn recent_files() -> Vec<DesktopSource> {
        recent::read().into_iter().map(DesktopSource::File).collect()
    }

    fn add_recent_file(source: &DesktopSource) {
        if let DesktopSource::File(path) = source {
            recent::add(path);
        }
    }
}

/// The sources to open, among files that were dropped or chosen together.
fn sources(paths: impl Iterator<Item = PathBuf>) -> Vec<DesktopSource> {
    let all: Vec<_> = paths.map(DesktopSource::file).collect();
    let chosen = openable(&all.iter().map(Source::name).collect::<Vec<_>>());
    chosen.into_iter().map(|index| all[index].clone()).collect()
}
