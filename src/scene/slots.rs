//! A list whose items can be hidden or removed, while the others keep their numbers.

use std::collections::BTreeSet;

use crate::error::{Error, Result};

/// A number is never used twice, so a stale one cannot name another item.
#[derive(Clone, Debug)]
pub(super) struct Slots<T> {
    /// What errors call an item.
    what: &'static str,
    items: Vec<Option<T>>,
    hidden: BTreeSet<u32>,
    removed: usize,
}

impl<T> Slots<T> {
    pub fn new(what: &'static str) -> Self {
        Self { what, items: Vec::new(), hidden: BTreeSet::new(), removed: 0 }
    }

    /// How many were ever added, which is the next one's number.
    pub fn end(&self) -> usize {
        self.items.len()
    }

    pub fn push(&mut self, item: T) -> u32 {
        self.items.push(Some(item));
        self.items.len() as u32 - 1
    }

    pub fn get(&self, index: u32) -> Option<&T> {
        self.items.get(index as usize)?.as_ref()
    }

    /// As `get`, with an error that says why there is no such item.
    pub fn require(&self, index: u32) -> Result<&T> {
        let why = if (index as usize) < self.end() { "was removed from" } else { "is not in" };
        let missing = || Error::Invalid(format!("{} {index} {why} this scene", self.what));
        self.get(index).ok_or_else(missing)
    }

    pub fn replace(&mut self, index: u32, item: T) -> Result<()> {
        self.require(index)?;
        self.items[index as usize] = Some(item);
        Ok(())
    }

    pub fn remove(&mut self, index: u32) -> Result<()> {
        self.set_hidden(index, false)?;
        self.items[index as usize] = None;
        self.removed += 1;
        Ok(())
    }

    /// Returns whether that was a change.
    pub fn set_hidden(&mut self, index: u32, hidden: bool) -> Result<bool> {
        self.require(index)?;
        Ok(if hidden { self.hidden.insert(index) } else { self.hidden.remove(&index) })
    }

    pub fn is_hidden(&self, index: u32) -> bool {
        self.hidden.contains(&index)
    }

    /// Those that have not been removed, with their numbers.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (u32, &T)> {
        Present { items: &self.items, next: 0, left: self.items.len() - self.removed }
    }
}

#[cfg(feature = "import-core")]
impl<T> Slots<T> {
    pub fn is_removed(&self, index: usize) -> bool {
        matches!(self.items.get(index), Some(None))
    }

    /// Whether the same numbers are removed and hidden in both, and the items are alike.
    pub fn matches(&self, other: &Self, are_alike: impl Fn(&T, &T) -> bool) -> bool {
        (self.end(), self.removed, &self.hidden) == (other.end(), other.removed, &other.hidden)
            && self.iter().zip(other.iter()).all(|(a, b)| a.0 == b.0 && are_alike(a.1, b.1))
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.values_from_mut(0)
    }

    /// Those whose number is `first` or more.
    pub fn values_from_mut(&mut self, first: usize) -> impl Iterator<Item = &mut T> {
        self.items[first..].iter_mut().flatten()
    }

    /// Adds the other's slots, empty ones too, so that all their numbers shift alike.
    pub fn append(&mut self, mut other: Self) {
        let first = self.end() as u32;
        self.hidden.extend(other.hidden.iter().map(|index| first + index));
        self.items.append(&mut other.items);
        self.removed += other.removed;
    }

    pub fn take(&mut self) -> Self {
        std::mem::replace(self, Self::new(self.what))
    }
}

struct Present<'a, T> {
    items: &'a [Option<T>],
    next: usize,
    left: usize,
}

impl<'a, T> Iterator for Present<'a, T> {
    type Item = (u32, &'a T);

    fn next(&mut self) -> Option<Self::Item> {
        let mut rest = (self.next..).zip(&self.items[self.next..]);
        let (index, item) = rest.find_map(|(index, slot)| Some((index, slot.as_ref()?)))?;
        (self.next, self.left) = (index + 1, self.left - 1);
        Some((index as u32, item))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<T> ExactSizeIterator for Present<'_, T> {}
