//! The keys by which a scene file names a model's materials, nodes, objects and lights.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::import::composed;
use crate::scene_file::entries::Named;
use crate::scene_file::values::unspanned;

/// A name is preferred to an index, since it still fits once the model has been exported again.
pub(super) struct Keys<'a> {
    names: Vec<&'a str>,
    /// The items that have each name, as a reader compares names.
    namesakes: HashMap<String, Vec<usize>>,
}

impl<'a> Keys<'a> {
    pub fn new(names: impl Iterator<Item = &'a String>) -> Self {
        let (names, mut namesakes) =
            (Vec::from_iter(names.map(String::as_str)), HashMap::<_, Vec<_>>::new());
        for (index, name) in names.iter().enumerate() {
            namesakes.entry(composed(name).into_owned()).or_default().push(index);
        }
        Self { names, namesakes }
    }

    fn namesakes(&self, index: usize) -> &[usize] {
        &self.namesakes[&*composed(self.names[index])]
    }

    fn key(&self, index: usize, by_name: bool) -> String {
        let name = self.names[index];
        if by_name && !name.is_empty() && !name.starts_with('#') {
            name.into()
        } else {
            format!("#{index}")
        }
    }

    /// The key of this item alone.
    pub fn of(&self, index: usize) -> String {
        self.key(index, self.namesakes(index).len() == 1)
    }

    /// A table of changes by index. Items that share a name and a change get one entry.
    pub fn table<T: Serialize>(&self, changes: BTreeMap<usize, T>) -> Named<T> {
        let text = |index: &usize| changes.get(index).map(|change| toml::to_string(change).ok());
        let mut is_shared = HashMap::new();
        let mut key = |&index: &usize| {
            let all = self.namesakes(index);
            let is_alike = || all[1..].iter().all(|other| text(other) == text(&all[0]));
            self.key(index, *is_shared.entry(all[0]).or_insert_with(is_alike))
        };
        let keys: Vec<_> = changes.keys().map(&mut key).collect();
        keys.into_iter().zip(changes.into_values().map(unspanned)).collect()
    }
}
