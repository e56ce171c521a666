//! From a film to a picture: denoised, with alpha and layers. Stills and the viewport share it.

mod edges;
mod parts;
mod processor;
mod snapshot;
mod still;
mod tiles;

pub(crate) use edges::{EdgeDrawing, EdgeLayer};
pub use parts::PartialRenders;
pub(crate) use processor::{PostProcess, PostProcessor, ProcessedFrame};
pub(crate) use snapshot::FilmSnapshot;
pub(crate) use still::{ImageRequest, Levels};
pub(crate) use tiles::{Tile, tiles};

/// The version of what parts and checkpoints hold.
pub(crate) const FORMAT: u32 = 1;
