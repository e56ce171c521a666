//! The viewer's platform on a desktop: real files, the system's file dialogs, and threads.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

use futures_channel::oneshot;
use rayfront::import;
use rayfront::viewer::{LoadRequest, LoadedScene, Platform, Source};
use rayfront::{Gpu, OutputFile};

use super::recent;
use super::source::{DesktopSource, resolve_typed};
use crate::output::tell;

const NO_DIALOG: &str = "No file dialog is available. Install xdg-desktop-portal or zenity, or drop a \
                         file on the window.";

pub struct Desktop;

impl Platform for Desktop {
    type Source = DesktopSource;

    const DEMO: DesktopSource = DesktopSource::Demo;
    const EMPTY: DesktopSource = DesktopSource::Empty;
    const HAS_FILE_SYSTEM: bool = true;

    fn assembly(models: &[DesktopSource]) -> DesktopSource {
        DesktopSource::Assembly(models.iter().map(DesktopSource::full_path).collect())
    }

    /// An image that finds no room is an error like any other.
    fn free_memory() -> Option<u64> {
        None
    }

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
    ) -> impl Future<Output = Result<LoadedScene, String>> + 'static {
        Self::in_background(move || {
            let imported = match &source {
                DesktopSource::Demo => Ok(request.demo()),
                DesktopSource::Empty => Ok(request.empty()),
                DesktopSource::File(path) => import::load(path, &request.import_options()),
                DesktopSource::Assembly(paths) => {
                    import::load_assembly(paths, &request.import_options())
                }
            };
            let imported = imported.map_err(|error| error.to_string())?;
            let loaded = request.build(imported);
            if let Ok(LoadedScene { imported, edited, .. }) = &loaded
                && !request.is_reopening()
            {
                for warning in imported.options_without_effect(Some(edited)) {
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
        files.iter().flat_map(|file| DesktopSource::dropped(file.path())).collect()
    }

    async fn choose_files(extensions: Vec<&'static str>) -> Result<Vec<DesktopSource>, String> {
        let (start, dialog) = (
            Instant::now(),
            rfd::AsyncFileDialog::new().add_filter("Supported files", &extensions),
        );
        match dialog.pick_files().await {
            // rfd reports a dialog that cannot open as cancelled, so only its speed tells them apart.
            None if start.elapsed() < Duration::from_millis(300) => Err(NO_DIALOG.into()),
            files => {
                Ok(files.iter().flatten().map(|file| DesktopSource::file(file.path())).collect())
            }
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
