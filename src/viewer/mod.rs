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
mod editing;
mod export;
mod file_kinds;
mod framing;
mod gizmo;
mod history;
mod hosting;
mod icons;
mod keyboard;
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
mod purpose;
mod recovery;
mod reopening;
mod saving;
mod screen;
mod selection;
mod task;
#[cfg(test)]
mod tests;
mod theme;
mod touch;
mod volume_picking;
mod widgets;

pub use crate::import::on_demand::set_decoder_loader;
pub use app::Viewer;
pub use document::{Document, check_options};
pub use file_kinds::FileKind;
pub use load::{LoadRequest, LoadedScene, brings_sky};
pub use notices::Severity;
pub use platform::{Platform, Source, read_file, read_in_folder};
pub use preview::RenderProgress;
