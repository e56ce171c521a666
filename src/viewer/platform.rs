//! What differs between a desktop and a browser: files, file dialogs and background work.

use std::io;
use std::path::Path;

use super::load::{LoadRequest, LoadedScene};
use crate::{Gpu, Weights};

/// A file that can be opened, several models, the built-in demo, or an empty scene.
pub trait Source: Send + Sync + 'static {
    /// The file's name, without its folder.
    fn name(&self) -> String;

    /// The path by which a scene from any source can name this file.
    fn path(&self) -> String;

    /// Reads a file by a path that is relative to this source, or that [`Source::path`] began.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// Reads this file as the denoiser's weights.
    fn weights(&self) -> Result<Weights, String> {
        let bytes = self.read(&self.path()).map_err(|error| format!("{}: {error}", self.name()))?;
        Weights::from_bytes(&self.name(), &bytes).map_err(|error| error.to_string())
    }

    /// A text that holds such paths, as a user would know them.
    fn for_user(&self, text: &str) -> String {
        text.into()
    }

    /// The argument that names this file on the command line. The demo has none.
    fn cli_argument(&self) -> Option<String>;

    /// The arguments that name it on the command line, of which an assembly has several.
    fn cli_arguments(&self) -> Vec<String> {
        Vec::from_iter(self.cli_argument())
    }

    /// A path to propose for a new file with this extension, next to this one.
    fn sibling_path(&self, extension: &str) -> String;

    /// Rewrites `file`, which is relative to this source, to be relative to `destination`.
    fn relocate(&self, file: &str, destination: &str) -> String;
}

/// For [`Source::read`] on a disk. It refuses what is too large, or is no regular file.
pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    crate::import::read_file(path)
}

/// As [`read_file`], whatever the case of the letters in the path.
pub fn read_in_folder(folder: &Path, path: &str) -> io::Result<Vec<u8>> {
    crate::import::read_in_folder(folder, path)
}

/// The services of the program that runs the viewer. Errors are messages for the user.
pub trait Platform: 'static {
    type Source: Source + Clone;

    const DEMO: Self::Source;
    const EMPTY: Self::Source;

    /// Without a file system, saving is a download and there is nothing to browse or quit.
    const HAS_FILE_SYSTEM: bool;

    /// The source that opens these models together.
    fn assembly(models: &[Self::Source]) -> Self::Source;

    /// The bytes that can still be allocated, where running out would end the program without warning.
    fn free_memory() -> Option<u64>;

    /// Runs slow work where it does not freeze the interface.
    fn in_background<T: Send + 'static>(
        work: impl FnOnce() -> T + Send + 'static,
    ) -> impl Future<Output = T> + 'static;

    /// Applies any tuning that is stored for this device.
    fn tuned(gpu: Gpu) -> Gpu;

    /// Compiles the device's pending pipelines in the background.
    fn compile(gpu: Gpu) -> impl Future<Output = crate::Result<()>> + 'static;

    /// Reads a scene in the background, and passes it to [`LoadRequest::build`].
    fn load(
        source: Self::Source,
        request: LoadRequest,
    ) -> impl Future<Output = Result<LoadedScene, String>> + 'static;

    /// Called once a loaded file is in use, or has failed.
    fn on_loaded(source: &Self::Source, outcome: &Result<(), String>);

    /// The files that were dropped on the window.
    fn dropped(files: &[egui::DroppedFileHandle]) -> Vec<Self::Source>;

    /// Asks the user for files to open.
    fn choose_files(
        extensions: Vec<&'static str>,
    ) -> impl Future<Output = Result<Vec<Self::Source>, String>> + 'static;

    /// Asks the user where to save, starting from `path`.
    fn choose_destination(path: String) -> impl Future<Output = Option<String>> + 'static;

    fn exists(path: &str) -> bool;

    fn check_writable(path: &str) -> Result<(), String>;

    /// Returns the full path of the written file.
    fn write(path: &str, bytes: &[u8]) -> Result<String, String>;

    /// The source that opens a path which [`Self::write`] returned.
    fn source_at(path: &str) -> Self::Source;

    /// The most recent comes first.
    fn recent_files() -> Vec<Self::Source>;

    fn add_recent_file(source: &Self::Source);
}
