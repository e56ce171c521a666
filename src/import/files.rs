//! Finds and reads the files that a scene refers to.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::{At, Resources, invalid, limits, text};
use crate::error::{Result, require};

pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = std::fs::metadata(path)?;
    // A device or a pipe could be read for ever.
    if !metadata.is_file() {
        return Err(io::Error::other("this is not a regular file"));
    }
    limits::FILE_BYTES.check(metadata.len()).map_err(io::Error::other)?;
    std::fs::read(path)
}

/// Reads the files that a scene names relative to its folder, and remembers which they were.
pub(super) struct SceneFolder<'a> {
    path: &'a Path,
    /// For each folder that has been searched, its files by their folded names.
    listings: Mutex<HashMap<PathBuf, HashMap<String, PathBuf>>>,
    found: Mutex<BTreeSet<PathBuf>>,
}

impl<'a> SceneFolder<'a> {
    pub fn new(path: &'a Path) -> Self {
        Self { path, listings: Mutex::default(), found: Mutex::default() }
    }

    /// Files made on Windows or macOS name each other in any letter case.
    pub fn read(&self, relative: &str) -> io::Result<Vec<u8>> {
        let step = |folder: PathBuf, component: Component| {
            let exact = folder.join(component);
            if exact.exists() { exact } else { self.search(folder, component).unwrap_or(exact) }
        };
        let path = Path::new(relative).components().fold(self.path.into(), step);
        // Also one that cannot be read, which must no more be overwritten than the others.
        if path.is_file() {
            self.found.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        }
        read(&path)
    }

    pub fn into_found(self) -> BTreeSet<PathBuf> {
        self.found.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    fn search(&self, folder: PathBuf, name: Component) -> Option<PathBuf> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        let listing = listings.entry(folder).or_insert_with_key(|folder| list(folder));
        listing.get(&folded(name.as_os_str())).cloned()
    }
}

/// Of names that fold alike, the least is kept, whatever order the system lists them in.
fn list(folder: &Path) -> HashMap<String, PathBuf> {
    let entries = std::fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| entry.file_name()).collect();
    names.sort_unstable();
    names.iter().rev().map(|name| (folded(name), folder.join(name))).collect()
}

fn folded(name: &OsStr) -> String {
    text::composed(&text::escaped(name.as_encoded_bytes())).to_lowercase()
}

/// Turns a name from a file into a portable path. It refuses URLs, and never names a network share.
pub(super) fn local_path(name: &str) -> Result<String> {
    require!(!name.contains("://"), "'{name}' is a URL, and rayfront reads only local files");
    let steps: Vec<_> = name.split(['/', '\\']).filter(|step| !matches!(*step, "" | ".")).collect();
    // Windows would take a leading pair of slashes for another machine.
    let root = if name.starts_with(['/', '\\']) { "/" } else { "" };
    Ok(format!("{root}{}", steps.join("/")))
}

/// Reads a file that a scene names. A path from its author's machine, such as
/// `C:\work\maps\wood.png`, is also tried as `maps/wood.png` and `wood.png`.
pub(crate) fn fetch(resources: &Resources, name: &str) -> Result<Vec<u8>> {
    let path = local_path(name)?;
    let mut found = resources(&path);
    for (slash, _) in [1, 0].into_iter().filter_map(|nth| path.rmatch_indices('/').nth(nth)) {
        found = found.or_else(|first| resources(&path[slash + 1..]).map_err(|_| first));
    }
    let note = if text::has_escapes(&path) { ", whose name is not written in UTF-8" } else { "" };
    let bytes = found.at(format_args!("cannot read '{path}'{note}"))?;
    check_is_content(&bytes).at(format_args!("'{path}'"))?;
    Ok(bytes)
}

/// As [`fetch`], decompressing a `.gz` file.
pub(super) fn fetch_unpacked(resources: &Resources, name: &str) -> Result<Vec<u8>> {
    let bytes = fetch(resources, name)?;
    if !name.to_lowercase().ends_with(".gz") {
        return Ok(bytes);
    }
    // Counting first keeps a small file from filling the memory.
    let unpacking = || flate2::read::MultiGzDecoder::new(&bytes[..]);
    let mut bounded = unpacking().take(limits::UNPACKED_BYTES.0 + 1);
    let length = io::copy(&mut bounded, &mut io::sink()).at(format_args!("'{name}'"))?;
    limits::UNPACKED_BYTES.check(length).at(format_args!("'{name}'"))?;
    let mut unpacked = Vec::with_capacity(length as usize);
    unpacking().read_to_end(&mut unpacked).at(format_args!("'{name}'"))?;
    Ok(unpacked)
}

/// The path of `name`, which the file at `path` gave relative to itself.
pub(crate) fn beside(path: &str, name: &str) -> String {
    match path.rfind(['/', '\\']) {
        Some(end) if !name.starts_with(['/', '\\']) && !name.contains(':') => {
            format!("{}/{name}", &path[..end])
        }
        _ => name.into(),
    }
}

/// A path without its folders.
pub(super) fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}

/// A path without its folders and its extension.
pub(super) fn stem(path: &str) -> &str {
    file_name(path).rsplit_once('.').unwrap_or_default().0
}

/// Paths for a message.
pub(crate) fn listed(paths: &[String]) -> String {
    const MOST: usize = 50;
    let more = (paths.len() > MOST).then(|| format!("and {} more", paths.len() - MOST));
    Vec::from_iter(paths.iter().take(MOST).map(|path| format!("'{path}'")).chain(more)).join(", ")
}

pub(super) fn check_is_content(bytes: &[u8]) -> Result<()> {
    match bytes {
        [] => Err(invalid("the file is empty")),
        _ if bytes.starts_with(b"version https://git-lfs") => {
            Err(invalid("this is a Git LFS pointer, not the file itself; run `git lfs pull`"))
        }
        _ => Ok(()),
    }
}
