//! What differs between a desktop and a browser: files, file dialogs and background work.

use super::load::{LoadRequest, Loaded};
use crate::Gpu;

/// A file that can be opened, or the built-in demo.
pub trait Source: 'static {
    /// The file's name, without its folder.
    fn name(&self) -> String;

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

/// The services of the program that runs the viewer. Errors are messages for the user.
pub trait Platform: 'static {
    type Source: Source + Clone;

    const DEMO: Self::Source;

    /// Without a file system, saving is a download and there is nothing to browse or quit.
    const HAS_FILE_SYSTEM: bool;

    /// Runs slow work where it does not freeze the interface.
    fn in_background<T: Send + 'static>(
        work: impl FnOnce() -> T + Send + 'static,
    ) -> impl Future<Output = T> + 'static;

    /// Applies any tuning that is stored for this device.
    fn tuned(gpu: Gpu) -> Gpu;

    /// Compiles the device's pending pipelines in the background.
    fn compile(gpu: Gpu) -> impl Future<Output = crate::Result<()>> + 'static;

    /// Reads a file in the background. A scene is then passed to [`LoadRequest::build`].
    fn load(
        source: Self::Source,
        request: LoadRequest,
    ) -> impl Future<Output = Result<Loaded, String>> + 'static;

    /// Called once a loaded file is in use, or has failed.
    fn on_loaded(source: &Self::Source, outcome: &Result<(), String>);

    /// Which of the files dropped on the window to open.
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
