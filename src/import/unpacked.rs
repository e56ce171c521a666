//! Chooses what to open in a ZIP archive: its scene file, or else its model.

use std::collections::BTreeSet;
use std::io;

use super::archive_tree::{ArchiveTree, Entry};
use super::{At, extension_of, files, formats, invalid, is_scene_file, references};
use crate::error::{Error, Result};
use crate::scene_file::volume::is_volume_file;

/// An archive, and the file in it that is opened.
pub(crate) struct Unpacked {
    tree: ArchiveTree,
    chosen: Entry,
    /// Of the models that are not opened.
    pub(super) warning: Option<String>,
}

impl std::fmt::Debug for Unpacked {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Unpacked").field("path", &self.path()).finish_non_exhaustive()
    }
}

impl Unpacked {
    pub fn open(bytes: &[u8]) -> Result<Self> {
        files::check_is_content(bytes)?;
        let tree = ArchiveTree::open(bytes)?;
        let depths = tree.entries_by_depth();
        // An archive beside a model holds its textures or its source.
        // A volume beside a model is a part of it, or the data that it was made from.
        let is_model = |path: &str| formats::model_rank(path).is_some() && !is_volume_file(path);
        let is_grid = |path: &str| formats::model_rank(path).is_some();
        let kinds: [fn(&str) -> bool; 3] = [is_model, is_grid, is_volume_file];
        for (is_wanted, entries) in
            kinds.into_iter().flat_map(|kind| depths.iter().map(move |entries| (kind, entries)))
        {
            let scenes = Vec::from_iter(entries.iter().filter(|entry| is_scene_file(&entry.path)));
            let (chosen, warning) = match scenes[..] {
                [only] => (only, None),
                [] => match choose_model(&tree, entries, is_wanted)? {
                    Some(choice) => choice,
                    None => continue,
                },
                _ => {
                    let paths = listed(&tree, &scenes);
                    return Err(invalid(format!("the archive holds several scene files: {paths}")));
                }
            };
            return Ok(Self { chosen: chosen.clone(), tree, warning });
        }
        Err(nothing_to_open(tree, &depths.concat()))
    }

    /// Of the file that is opened, as it is spelt in the archive.
    pub(super) fn path(&self) -> String {
        self.tree.full_path(&self.chosen)
    }

    pub(super) fn is_packed_scene(&self) -> bool {
        is_scene_file(&self.chosen.path)
    }

    pub(super) fn contents(&self) -> Result<Vec<u8>> {
        let bytes = self.tree.read(&self.chosen).at(self.path())?;
        self.tree.check_package(&bytes).at(self.path()).map(|()| bytes)
    }

    /// The path is relative to the file that is opened.
    pub fn read(&self, relative: &str) -> io::Result<Vec<u8>> {
        self.tree.read_beside(&self.chosen, relative).or_else(|error| {
            let may_search = error.kind() == io::ErrorKind::NotFound && !self.is_packed_scene();
            match may_search.then(|| self.tree.search(&self.chosen, relative)).flatten() {
                Some(found) => self.tree.read(found),
                None => Err(error),
            }
        })
    }
}

/// With a warning if the model is there in other formats too.
fn choose_model<'a>(
    tree: &ArchiveTree,
    entries: &'a [Entry],
    is_wanted: fn(&str) -> bool,
) -> Result<Option<(&'a Entry, Option<String>)>> {
    let models = Vec::from_iter(entries.iter().filter(|entry| is_wanted(&entry.path)));
    let paths = Vec::from_iter(models.iter().map(|model| tree.full_path(model)));
    let paths = Vec::from_iter(paths.iter().map(String::as_str));
    let roots = references::root_models(&paths, &|index| tree.read(models[index]).ok());
    let mut roots = Vec::from_iter(roots.into_iter().map(|index| models[index]));

    let distinct = |part: fn(&str) -> String| {
        BTreeSet::from_iter(roots.iter().map(|root| part(&root.path))).len()
    };
    if distinct(|path| files::stem(path).to_lowercase()) > 1 || distinct(extension_of) < roots.len()
    {
        return Err(invalid(format!(
            "the archive holds {} models: {}. Unpack it, and open one of them, or several together",
            roots.len(),
            listed(tree, &roots)
        )));
    }
    roots.sort_by_key(|root| formats::model_rank(&root.path));
    Ok(roots.split_first().map(|(&best, others)| {
        let warning = (!others.is_empty()).then(|| {
            let (opened, others) = (tree.full_path(best), listed(tree, others));
            format!("'{opened}' was opened, and not {others}; unpack the archive to choose another")
        });
        (best, warning)
    }))
}

fn nothing_to_open(tree: ArchiveTree, entries: &[Entry]) -> Error {
    if let Some(entry) = entries.iter().find(|entry| formats::is_unsupported(&entry.path)) {
        return Error::in_file(tree.full_path(entry), formats::refusal(&extension_of(&entry.path)));
    }
    let held = match entries {
        [] => "it is empty".into(),
        _ => format!("its files are {}", listed(&tree, &Vec::from_iter(entries))),
    };
    let none = || invalid(format!("the archive holds no model or scene file; {held}"));
    tree.fault.unwrap_or_else(none)
}

fn listed(tree: &ArchiveTree, entries: &[&Entry]) -> String {
    files::listed(&Vec::from_iter(entries.iter().map(|entry| tree.full_path(entry))))
}
