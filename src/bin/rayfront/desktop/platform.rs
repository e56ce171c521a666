//! What the viewer needs of a desktop: files, dialogs and threads.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use futures_channel::oneshot;
use rayfront::Gpu;
use rayfront::import::{self, Imported, Sky};

pub use super::recent::{recent_files, remember};
pub use crate::adapter::tuned;
use crate::output::{Output, tell};
use crate::viewer::loading::{Loaded, Order, is_environment, is_weights};

pub const HAS_FILE_SYSTEM: bool = true;

#[derive(Clone, PartialEq)]
pub enum Source {
    Demo,
    /// An absolute path.
    File(PathBuf),
}

impl Source {
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self::File(absolute(path.as_ref()))
    }

    pub fn saved(path: &str) -> Self {
        Self::file(path)
    }

    fn path(&self) -> PathBuf {
        match self {
            Self::Demo => absolute("demo".as_ref()),
            Self::File(path) => path.clone(),
        }
    }

    pub fn name(&self) -> String {
        self.path().file_name().unwrap_or_default().to_string_lossy().into()
    }

    /// What the command line calls it.
    pub fn argument(&self) -> Option<String> {
        (*self != Self::Demo).then(|| self.path().to_string_lossy().into())
    }

    /// A name for a new file beside it, that no file has yet.
    pub fn beside(&self, extension: &str) -> String {
        let stem = self.path().with_extension("");
        let numbered = |number| {
            format!(
                "{}{}.{extension}",
                stem.display(),
                if number > 1 { format!("-{number}") } else { String::new() }
            )
        };
        (1..1000).map(numbered).find(|path| !exists(path)).unwrap_or_default()
    }

    /// Turns a path from its folder into one from that of `destination`.
    pub fn relocate(&self, file: &str, destination: &str) -> String {
        // Links must be followed before `..` can be counted.
        let real_folder = |path: &Path| {
            path.parent().map(|folder| folder.canonicalize().unwrap_or(folder.into()))
        };
        let target = self.path().with_file_name(file);
        let ends = real_folder(&target).zip(real_folder(&typed(destination)));
        let folder = ends.and_then(|(to, from)| pathdiff::diff_paths(to, from));
        let path = folder
            .zip(target.file_name())
            .map_or(target.clone(), |(folder, name)| folder.join(name));
        path.to_string_lossy().replace('\\', "/")
    }
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or(path.into())
}

/// A path from a text field, where no shell expands `~`.
fn typed(path: &str) -> PathBuf {
    let in_home = path.strip_prefix("~/").zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
    in_home.unwrap_or_else(|| absolute(path.as_ref()))
}

pub fn in_background<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> impl Future<Output = T> {
    let (sender, receiver) = oneshot::channel();
    std::thread::spawn(move || sender.send(catch_unwind(AssertUnwindSafe(work))));
    async {
        receiver
            .await
            .expect("the thread always answers")
            .unwrap_or_else(|panic| resume_unwind(panic))
    }
}

pub fn compile(gpu: Gpu) -> impl Future<Output = rayfront::Result<()>> {
    in_background(move || pollster::block_on(gpu.compile()))
}

pub fn load(source: Source, order: Order) -> impl Future<Output = Result<Loaded, String>> {
    in_background(move || {
        let imported = match &source {
            Source::Demo => Ok(Imported::demo()),
            Source::File(path) if is_environment(&source.name()) => {
                let map = import::load_environment(path).map_err(|error| error.to_string())?;
                return Ok(Loaded::Sky(Sky::map(&path.to_string_lossy(), map)));
            }
            Source::File(path) if is_weights(&source.name()) => {
                let weights = crate::weights::read(path).map_err(|error| format!("{error:#}"));
                return weights.map(Loaded::Weights);
            }
            Source::File(path) => import::load(path, &Default::default()),
        };
        let imported = imported.map_err(|error| error.to_string())?;
        order.build(imported).map_err(|error| format!("{}: {error}", source.name()))
    })
}

pub fn announce_loaded(_: &Source, outcome: &Result<(), String>) {
    if let Err(error) = outcome {
        tell("error", error);
    }
}

/// Of several files, those that can be opened; the rest are taken to be what those refer to.
fn sources(paths: impl Iterator<Item = PathBuf>) -> Vec<Source> {
    let all: Vec<_> = paths.map(Source::file).collect();
    let chosen =
        crate::viewer::loading::openable(&all.iter().map(Source::name).collect::<Vec<_>>());
    chosen.into_iter().map(|index| all[index].clone()).collect()
}

pub async fn dropped(files: Vec<egui::DroppedFileHandle>) -> Vec<Source> {
    sources(files.iter().map(|file| file.path().into()))
}

pub async fn choose_files(extensions: Vec<&'static str>) -> Result<Vec<Source>, String> {
    let (start, dialog) =
        (Instant::now(), rfd::AsyncFileDialog::new().add_filter("Supported files", &extensions));
    match dialog.pick_files().await {
        // A dialog that cannot open looks like one that was cancelled, only sooner.
        None if start.elapsed() < Duration::from_millis(300) => {
            Err("No file dialog is available. Install xdg-desktop-portal or zenity, or drop a file on the window.".into())
        }
        files => Ok(sources(files.iter().flatten().map(|file| file.path().into()))),
    }
}

/// Asks where to save, starting from this path.
pub async fn browse(path: String) -> Option<String> {
    let path = typed(&path);
    let dialog = rfd::AsyncFileDialog::new()
        .set_directory(path.parent()?)
        .set_file_name(path.file_name()?.to_string_lossy());
    Some(dialog.save_file().await?.path().to_string_lossy().into())
}

pub fn exists(path: &str) -> bool {
    typed(path).exists()
}

pub fn check_writable(path: &str) -> Result<(), String> {
    Output::claim(&typed(path)).map(drop).map_err(|error| format!("{error:#}"))
}

/// Returns where the file is.
pub fn write(path: &str, bytes: &[u8]) -> Result<String, String> {
    let path = typed(path);
    let written =
        Output::claim(&path).and_then(|output| output.write(|file| file.write_all(bytes)));
    written.map(|()| path.to_string_lossy().into()).map_err(|error| format!("{error:#}"))
}
