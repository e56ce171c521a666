//! A ZIP archive together with the ZIP archives in it, and the search for a file among them all.

use std::collections::HashMap;
use std::io;

use super::{Archive, At, extension_of, files, formats, limits};
use crate::error::{Error, Result};

const IMAGE_EXTENSIONS: &[&str] = &[
    "bmp", "dds", "exr", "hdr", "jpeg", "jpg", "ktx2", "png", "psd", "tga", "tif", "tiff", "webp",
];
/// Bounds the time that one search takes.
const MAX_NAMESAKES: usize = 256;

pub(super) struct ArchiveTree {
    /// The outermost comes first, and none before one that is less deep.
    levels: Vec<Level>,
    /// By [`loose_name`]. Their paths are keys.
    namesakes: HashMap<String, Vec<Entry>>,
    unpacked_bytes: u64,
    /// Why the first inner archive that could not be opened was not.
    pub fault: Option<Error>,
}

struct Level {
    archive: Archive,
    /// Its own path and a slash, as if it were a folder. The outermost has none.
    prefix: String,
    depth: usize,
}

/// A file in one of the archives.
#[derive(Clone)]
pub(super) struct Entry {
    level: usize,
    pub path: String,
}

impl ArchiveTree {
    /// The limits hold for all the archives together.
    pub fn open(bytes: &[u8]) -> Result<Self> {
        let outermost = Level { archive: Archive::open(bytes)?, prefix: String::new(), depth: 1 };
        let (mut files, unpacked_bytes) = outermost.archive.totals();
        let mut tree = Self {
            levels: vec![outermost],
            namesakes: HashMap::new(),
            unpacked_bytes,
            fault: None,
        };
        let mut level = 0;
        while level < tree.levels.len() {
            let depth = tree.levels[level].depth + 1;
            let inner = tree.entries_of(level).filter(|entry| extension_of(&entry.path) == "zip");
            for entry in Vec::from_iter(inner) {
                limits::NESTED_ARCHIVES.check(depth)?;
                let path = tree.full_path(&entry);
                match tree
                    .read(&entry)
                    .at("it cannot be read")
                    .and_then(|bytes| Archive::open(&bytes))
                {
                    Ok(archive) => {
                        let (count, size) = archive.totals();
                        limits::ARCHIVED_FILES.spend(&mut files, count)?;
                        Archive::count_bytes(&mut tree.unpacked_bytes, size)?;
                        tree.levels.push(Level { archive, prefix: path + "/", depth });
                    }
                    Err(error @ Error::Limit(_)) => return Err(error).at(path),
                    // The model may be elsewhere.
                    Err(error) => _ = tree.fault.get_or_insert(Error::in_file(path, error)),
                }
            }
            tree.index(level);
            level += 1;
        }
        Ok(tree)
    }

    fn index(&mut self, level: usize) {
        for key in self.levels[level].archive.keys().into_iter().filter(|key| !is_litter(key)) {
            let namesakes = self.namesakes.entry(loose_name(key)).or_default();
            if namesakes.len() < MAX_NAMESAKES {
                namesakes.push(Entry { level, path: key.into() });
            }
        }
    }

    /// Fails if a file of the tree is itself a package, such as a USDZ, that takes it past the limit.
    pub fn check_package(&self, bytes: &[u8]) -> Result<()> {
        let package = bytes.starts_with(b"PK").then(|| Archive::open(bytes).ok()).flatten();
        let size = package.map_or(0, |package| package.totals().1);
        Archive::count_bytes(&mut { self.unpacked_bytes }, size)
    }

    /// The files of the outermost archive, then of those in it, and so on.
    pub fn entries_by_depth(&self) -> Vec<Vec<Entry>> {
        let levels = Vec::from_iter(self.levels.iter().enumerate());
        let depths = levels.chunk_by(|a, b| a.1.depth == b.1.depth);
        depths.map(|all| all.iter().flat_map(|level| self.entries_of(level.0)).collect()).collect()
    }

    fn entries_of(&self, level: usize) -> impl Iterator<Item = Entry> {
        let paths = self.levels[level].archive.paths().iter().filter(|path| !is_litter(path));
        paths.map(move |path| Entry { level, path: path.clone() })
    }

    /// Such as `source/chair.zip/chair.obj`.
    pub fn full_path(&self, entry: &Entry) -> String {
        format!("{}{}", self.levels[entry.level].prefix, entry.path)
    }

    pub fn read(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        self.levels[entry.level].archive.read(&entry.path)
    }

    /// Reads a file by a path that is relative to another.
    pub fn read_beside(&self, from: &Entry, relative: &str) -> io::Result<Vec<u8>> {
        self.read(&Entry { level: from.level, path: files::beside(&from.path, relative) })
    }

    /// The file that a path from its author's machine most likely means: the one whose own path ends
    /// most like it, and of those the nearest.
    pub fn search(&self, from: &Entry, relative: &str) -> Option<&Entry> {
        // USD layers and meshes often share their names, and the wrong one would go unnoticed.
        if formats::model_rank(relative).is_some() {
            return None;
        }
        let (wanted, from) = (Archive::key(relative), Archive::key(&self.full_path(from)));
        let likeness = |entry: &&Entry| {
            let path = Archive::key(&self.full_path(entry));
            let is_same = |(a, b): &(&str, &str)| a == b;
            let end = path.rsplit('/').zip(wanted.rsplit('/')).take_while(is_same).count();
            (end, path.split('/').zip(from.split('/')).take_while(is_same).count())
        };
        self.namesakes.get(&loose_name(&wanted))?.iter().rev().max_by_key(likeness)
    }
}

/// macOS adds a file of attributes for each, under much the same name.
fn is_litter(path: &str) -> bool {
    path.split('/').any(|step| step.eq_ignore_ascii_case("__MACOSX") || step.starts_with("._"))
}

/// Model sites convert and rename textures, so that `old wood.tga` may be `old_wood.tga.png` or
/// `old_wood.jpeg`. These all get one name, which no file has that is not an image.
fn loose_name(key: &str) -> String {
    let name = files::file_name(key).replace(' ', "_");
    let mut stem = &*name;
    while let Some((rest, _)) =
        stem.rsplit_once('.').filter(|end| IMAGE_EXTENSIONS.contains(&end.1))
    {
        stem = rest;
    }
    if stem == name { name } else { format!("{stem}.png") }
}
