//! The things in the scene that the panels and the handles edit.

use crate::document::Item;
use crate::{MaterialId, SceneDocument};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// In the order in which they were selected.
    items: Vec<Item>,
    /// That of the part of an object that was picked.
    pub material: Option<MaterialId>,
    /// Whether a plain click adds to the selection, for those who have no keyboard.
    pub is_additive: bool,
}

impl Selection {
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    pub fn contains(&self, item: Item) -> bool {
        self.items.contains(&item)
    }

    /// The item, if just one is selected.
    pub fn only(&self) -> Option<Item> {
        if let [only] = self.items[..] { Some(only) } else { None }
    }

    pub fn set(&mut self, items: impl IntoIterator<Item = Item>) {
        (self.items, self.material) = (items.into_iter().collect(), None);
    }

    /// With `toggles`, the item joins or leaves the others. None is a click on nothing.
    pub fn click(&mut self, item: Option<Item>, toggles: bool) {
        if !toggles && !self.is_additive {
            return self.set(item);
        }
        match item.map(|item| self.items.iter().position(|&other| other == item)) {
            Some(Some(index)) => _ = self.items.remove(index),
            _ => self.items.extend(item),
        }
    }

    /// Drops what has been deleted, or whose addition has been undone.
    pub fn keep_existing(&mut self, document: &SceneDocument) {
        self.items.retain(|&item| document.has(item));
        self.material.take_if(|id| !document.has(Item::Material(*id)));
    }
}
