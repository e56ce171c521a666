//! A finished image.

use std::time::Duration;

use crate::image::Image;

/// A finished image, and what it took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RenderResult {
    /// The pixels.
    pub image: Image,
    /// Samples a pixel, on average.
    pub samples: f64,
    /// Primary, bounce and shadow rays together.
    pub rays: u64,
    /// Spent compiling shaders.
    pub compile_time: Duration,
    /// From the first submission until the image was back, less `compile_time`.
    pub render_time: Duration,
}
