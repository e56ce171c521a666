//! Finds the materials, objects and lights that a scene file names.

use std::collections::HashMap;
use std::ops::Range;

use toml::Spanned;

use crate::import::text::composed;
use crate::scene::{Material, MaterialId};
use crate::scene_file::Diagnostic;
use crate::scene_file::entries::Named;

/// The names of a list of items, which need not be unique.
pub(super) struct Names {
    /// What messages call an item.
    what: &'static str,
    listed: Vec<String>,
    /// By each name in Unicode NFC.
    indices: HashMap<String, Vec<usize>>,
}

impl Names {
    pub fn new<'a>(what: &'static str, names: impl Iterator<Item = &'a String>) -> Self {
        let listed: Vec<_> = names.cloned().collect();
        let mut indices = HashMap::<_, Vec<_>>::new();
        for (index, name) in listed.iter().enumerate() {
            indices.entry(composed(name).into()).or_default().push(index);
        }
        Self { what, listed, indices }
    }

    /// The items with this name, of which there is at least one. `span` is where it was written.
    pub fn find(&self, name: &str, span: Range<usize>) -> Result<&[usize], Diagnostic> {
        let known = self.listed.iter().map(String::as_str);
        let unknown = || Diagnostic::unknown(span, self.what, name, known);
        self.indices.get(&*composed(name)).map(Vec::as_slice).ok_or_else(unknown)
    }

    /// For the names of a scene file's own materials. A wrong one may also be a misspelt preset.
    pub fn material(&self, name: &Spanned<String>) -> Result<MaterialId, Diagnostic> {
        let found = self.find(name.get_ref(), name.span()).map_err(|_| {
            let presets: Vec<_> = Material::presets().map(|preset| preset.name).collect();
            let known = self.listed.iter().chain(&presets).map(String::as_str);
            Diagnostic::unknown(name.span(), self.what, name.get_ref(), known)
        });
        Ok(MaterialId(found?[0] as u32))
    }

    /// A key of `#3` is the fourth item.
    fn index_in(&self, key: &str) -> Option<usize> {
        key.strip_prefix('#')?.parse().ok().filter(|&index| index < self.listed.len())
    }

    /// As [`Names::find`], for a name or an index.
    pub fn named_by(&self, key: &str, span: Range<usize>) -> Result<Vec<usize>, Diagnostic> {
        self.index_in(key)
            .map_or_else(|| self.find(key, span).map(Vec::from), |index| Ok(vec![index]))
    }
}

/// Pairs each change with every item that its key names. Those by index come last, so that they win.
/// `names` is called only if there are changes.
pub(super) fn matching<'a, 'n, T>(
    changes: &'a Named<T>,
    names: impl Fn() -> &'n Names,
) -> Result<Vec<(usize, &'a Spanned<T>)>, Diagnostic> {
    let (mut by_name, mut by_index) = (Vec::new(), Vec::new());
    for (key, change) in changes {
        match names().index_in(key) {
            Some(index) => by_index.push((index, change)),
            None => by_name.extend(names().find(key, change.span())?.iter().map(|&i| (i, change))),
        }
    }
    Ok([by_name, by_index].concat())
}
