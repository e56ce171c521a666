//! Baking, apart from the paths: what each texel or vertex covers, and making a map of their light.

mod blend;
mod denoise;
mod dilate;
mod footprints;
mod layout;
mod lightmap;
mod options;
mod seams;
mod surfaces;
mod texels;
mod vertices;
mod walls;

pub(crate) use denoise::denoise;
pub(crate) use dilate::dilate;
pub(crate) use footprints::Footprints;
pub(crate) use layout::Layout;
pub(crate) use lightmap::Lightmap;
pub use options::{BakeOptions, BakeTarget, Unwrap};
pub(crate) use seams::stitch;
pub(crate) use surfaces::Surfaces;
pub(crate) use texels::Texels;
pub(crate) use vertices::Vertices;
