//! The edits of an editor, each of which a scene file can hold.

mod additions;
mod item;
mod items;
mod movement;
mod posing;
#[cfg(test)]
mod tests;

pub(crate) use item::Item;
