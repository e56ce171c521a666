//! The formats that have a quality: JPEG and WebP.

mod icc;
pub(crate) mod jpeg;
mod quality;
#[cfg(test)]
mod tests;
pub(crate) mod webp;
mod xmp;

pub(crate) use quality::USUAL_QUALITY;
