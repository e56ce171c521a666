//! Files in a browser as the viewer's sources.
//!
//! The page hands files over in numbered sets: one for each drop, file dialog or address.

use std::io;

use rayfront::viewer::Source;

use crate::host;

#[derive(Clone, PartialEq)]
pub enum BrowserSource {
    Demo,
    Empty,
    File {
        file_set: u32,
        path: String,
    },
    /// Models of one set.
    Assembly {
        file_set: u32,
        paths: Vec<String>,
    },
}

/// The sets with no files, which stand for the demo and for an empty scene.
pub const DEMO_FILE_SET: u32 = 0;
const EMPTY_FILE_SET: u32 = u32::MAX;
/// With a set's number and a slash, it begins the paths by which a scene names files from other sets.
const SET_FOLDER: &str = "/file-set-";

impl BrowserSource {
    /// The number of its file set, and its path in that set.
    pub fn location(&self) -> (u32, &str) {
        match self {
            Self::Demo => (DEMO_FILE_SET, "demo"),
            Self::Empty => (EMPTY_FILE_SET, "untitled"),
            Self::File { file_set, path } => (*file_set, path),
            Self::Assembly { file_set, .. } => (*file_set, "assembly"),
        }
    }
}

/// The set's number and the path in it, of a path that begins with [`SET_FOLDER`].
fn in_set(path: &str) -> Option<(u32, &str)> {
    let (number, rest) = path.strip_prefix(SET_FOLDER)?.split_once('/')?;
    Some((number.parse().ok()?, rest))
}

impl Source for BrowserSource {
    fn name(&self) -> String {
        self.location().1.rsplit('/').next().unwrap_or_default().into()
    }

    fn path(&self) -> String {
        let (file_set, path) = self.location();
        format!("{SET_FOLDER}{file_set}/{path}")
    }

    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let (file_set, own) = self.location();
        let beside = format!("{}{path}", &own[..own.len() - self.name().len()]);
        let (file_set, path) = in_set(path).unwrap_or((file_set, &beside));
        host::read(file_set, path).map_err(|cause| io::Error::other(String::from(cause.message())))
    }

    fn for_user(&self, text: &str) -> String {
        let mut pieces = text.split(SET_FOLDER);
        let first = pieces.next().unwrap_or_default().to_owned();
        pieces
            .fold(first, |text, piece| text + piece.split_once('/').map_or(piece, |(_, rest)| rest))
    }

    fn cli_argument(&self) -> Option<String> {
        matches!(self, Self::File { .. }).then(|| self.name())
    }

    fn cli_arguments(&self) -> Vec<String> {
        match self {
            Self::Assembly { paths, .. } => paths.clone(),
            _ => Vec::from_iter(self.cli_argument()),
        }
    }

    fn sibling_path(&self, extension: &str) -> String {
        let name = self.name();
        format!("{}.{extension}", name.rsplit_once('.').map_or(&*name, |(stem, _)| stem))
    }

    /// A downloaded scene file is expected to be put next to the files that were opened.
    fn relocate(&self, file: &str, _destination: &str) -> String {
        self.for_user(file)
    }
}

/// The files of a set.
pub fn sources(file_set: u32, paths: Vec<String>) -> Vec<BrowserSource> {
    match file_set {
        EMPTY_FILE_SET => vec![BrowserSource::Empty],
        _ if paths.is_empty() => vec![BrowserSource::Demo],
        _ => paths.into_iter().map(|path| BrowserSource::File { file_set, path }).collect(),
    }
}
