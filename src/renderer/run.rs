//! A run of batches that trains or tries the guiding field, and adds nothing to the film.

use crate::layout::LaunchParameters;

/// Its pixels are spread over the whole frame, whatever part of that the film holds.
pub(super) struct Run {
    kind: u32,
    /// Runs with different numbers have different pixels and samples.
    number: u32,
    pixels: u32,
    samples: u32,
    next_pixel: u32,
}

impl Run {
    pub fn new(kind: u32, number: u32, pixels: u32, samples: u32) -> Self {
        Self { kind, number, pixels, samples, next_pixel: 0 }
    }

    pub fn paths_left(&self) -> u32 {
        (self.pixels - self.next_pixel) * self.samples
    }

    pub fn next_batch(&mut self, most_paths: u32, view: LaunchParameters) -> LaunchParameters {
        let (first_pixel, pixel_count) =
            (self.next_pixel, most_paths.min(self.paths_left()) / self.samples);
        self.next_pixel += pixel_count;
        LaunchParameters {
            kind: self.kind,
            seed: view.seed ^ (1 + self.number).wrapping_mul(0x9e37_79b9),
            first_pixel,
            pixel_count,
            sample_count: self.samples,
            run_pixels: self.pixels,
            ..view
        }
    }
}
