//! The egui application that `rayfront view` and the browser's element share.
//!
//! It is public only so that those two programs can use it. It is not part of the stable API, and
//! may change in any release. Each program implements [`Platform`] and drives a [`Viewer`].
//!
//! The viewer never blocks.

mod actions;
mod additions;
mod app;
mod banner;
mod canvas;
mod command;
mod dialogs;
mod document;
mod export;
mod file_kinds;
mod framing;
mod history;
mod hosting;
mod layout;
mod load;
mod loader;
mod navigation;
mod notices;
mod overlay;
mod panels;
mod picking;
mod platform;
mod preview;
mod recovery;
mod reopening;
mod saving;
mod screen;
mod selection;
mod task;
#[cfg(test)]
mod tests;
mod theme;
mod widgets;

pub use app::Viewer;
pub use document::{Document, check_options};
pub use file_kinds::{FileKind, openable};
pub use load::{LoadRequest, Loaded};
pub use notices::Severity;
pub use platform::{Platform, Source};
pub use preview::RenderProgress;
