//! Files in a browser as the viewer's sources.
//!
//! The page hands files over in numbered sets: one for each drop, file dialog or address.

use rayfront::viewer::{Source, openable};

#[derive(Clone, PartialEq)]
pub enum BrowserSource {
    Demo,
    File { file_set: u32, path: String },
}

/// The set with no files, which stands for the demo.
pub const DEMO_FILE_SET: u32 = 0;

impl BrowserSource {
    /// The number of its file set, and its path in that set.
    pub fn location(&self) -> (u32, &str) {
        match self {
            Self::Demo => (DEMO_FILE_SET, "demo"),
            Self::File { file_set, path } => (*file_set, path),
        }
    }
}

impl Source for BrowserSource {
    fn name(&self) -> String {
        self.location().1.rsplit('/').next().unwrap_or_default().into()
    }

    fn cli_argument(&self) -> Option<String> {
        (*self != Self::Demo).then(|| self.name())
    }

    fn sibling_path(&self, extension: &str) -> String {
        let name = self.name();
        format!("{}.{extension}", name.rsplit_once('.').map_or(&*name, |(stem, _)| stem))
    }

    /// A downloaded scene file is expected to be put next to the file that was opened.
    fn relocate(&self, file: &str, _destination: &str) -> String {
        file.into()
    }
}

/// The sources to open, among the files of a set.
pub fn sources(file_set: u32, paths: Vec<String>) -> Vec<BrowserSource> {
    let source = |index: usize| BrowserSource::File { file_set, path: paths[index].clone() };
    if paths.is_empty() {
        vec![BrowserSource::Demo]
    } else {
        openable(&paths).into_iter().map(source).collect()
    }
}
