//! Files on disk as the viewer's sources, and the paths that a user types.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayfront::viewer::{Source, read_file, read_in_folder};

/// The most files and folders that a dropped folder may hold.
const MAX_DROPPED: usize = 10_000;

#[derive(Clone, PartialEq)]
pub enum DesktopSource {
    Demo,
    Empty,
    /// An absolute path.
    File(PathBuf),
    /// Two or more absolute paths.
    Assembly(Vec<PathBuf>),
}

impl DesktopSource {
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self::File(absolute(path.as_ref()))
    }

    /// A file, or all that is in a folder, with those in the fewest folders first.
    pub fn dropped(path: &Path) -> Vec<Self> {
        let (mut found, mut searched) = (vec![path.to_owned()], 0);
        while searched < found.len() {
            let entries = std::fs::read_dir(&found[searched]).into_iter().flatten().flatten();
            // Hidden files include those of attributes that macOS names after each model.
            let shown =
                entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
            found.extend(BTreeSet::from_iter(shown.map(|entry| entry.path())));
            if found.len() > MAX_DROPPED {
                found.truncate(1);
                break;
            }
            searched += 1;
        }
        // A folder that is empty or too large is itself opened, so that the user gets an error.
        let files = Vec::from_iter(found.iter().filter(|path| !path.is_dir()).map(Self::file));
        if files.is_empty() { vec![Self::file(path)] } else { files }
    }

    /// What a command line names.
    pub fn of(paths: &[PathBuf]) -> Self {
        match paths {
            [] => Self::Demo,
            [only] => Self::file(only),
            _ => Self::Assembly(paths.iter().map(|path| absolute(path)).collect()),
        }
    }

    pub fn full_path(&self) -> PathBuf {
        match self {
            Self::Demo => absolute("demo".as_ref()),
            Self::Empty => absolute("untitled".as_ref()),
            Self::File(path) => path.clone(),
            Self::Assembly(paths) => paths[0].with_file_name("assembly"),
        }
    }
}

impl Source for DesktopSource {
    fn name(&self) -> String {
        self.full_path().file_name().unwrap_or_default().to_string_lossy().into()
    }

    fn path(&self) -> String {
        self.full_path().to_string_lossy().into()
    }

    fn read(&self, path: &str) -> std::io::Result<Vec<u8>> {
        match self {
            // Its name may not be text.
            Self::File(own) if path == self.path() => read_file(own),
            _ => read_in_folder(self.full_path().parent().unwrap_or("".as_ref()), path),
        }
    }

    fn weights(&self) -> Result<rayfront::Weights, String> {
        crate::weights::read(&self.full_path()).map_err(|error| format!("{error:#}"))
    }

    fn cli_argument(&self) -> Option<String> {
        (!matches!(self, Self::Demo | Self::Empty)).then(|| self.path())
    }

    fn cli_arguments(&self) -> Vec<String> {
        match self {
            Self::Assembly(paths) => {
                paths.iter().map(|path| path.to_string_lossy().into()).collect()
            }
            _ => Vec::from_iter(self.cli_argument()),
        }
    }

    /// Numbered if need be, so that no file has this name yet.
    fn sibling_path(&self, extension: &str) -> String {
        let stem = self.full_path().with_extension("");
        let numbered = |number| {
            format!(
                "{}{}.{extension}",
                stem.display(),
                if number > 1 { format!("-{number}") } else { String::new() }
            )
        };
        (1..1000).map(numbered).find(|path| !Path::new(path).exists()).unwrap_or_default()
    }

    fn relocate(&self, file: &str, destination: &str) -> String {
        // Links must be followed before `..` can be counted.
        let real_folder = |path: &Path| {
            path.parent().map(|folder| folder.canonicalize().unwrap_or(folder.into()))
        };
        let target = self.full_path().with_file_name(file);
        let ends = real_folder(&target).zip(real_folder(&resolve_typed(destination)));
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

/// Makes a path from a text field absolute, and expands `~` as a shell would.
pub fn resolve_typed(path: &str) -> PathBuf {
    let in_home = path.strip_prefix("~/").zip(dirs::home_dir()).map(|(rest, home)| home.join(rest));
    in_home.unwrap_or_else(|| absolute(path.as_ref()))
}
