//! Finds the pixels that need more samples.

use super::{Film, FilmPass, Plane};
use crate::error::Result;
use crate::gpu::{Binding, Gpu, Readback, Stopwatch};
use crate::layout::FilmParameters;

/// With fewer samples than this, a pixel's own variance says too little.
const FIRST_TEST: u32 = 16;

pub(crate) struct ConvergenceTest(FilmPass);

impl ConvergenceTest {
    pub fn new(gpu: &Gpu) -> Self {
        Self(FilmPass::new(gpu, "convergence", &[Binding::Read, Binding::Write]))
    }

    /// Pixels are tested at 16, 24, 32, 48, 64 samples and so on, whatever the size of the batches.
    pub fn next_after(samples: u32) -> u32 {
        let step = (1 << samples.max(FIRST_TEST).ilog2()) / 2;
        (samples + 1).next_multiple_of(step).max(FIRST_TEST)
    }

    /// Nonzero for each pixel that is noisier than `threshold` at this exposure.
    pub fn noisy_pixels(&self, film: &Film, threshold: f32, stops: f32) -> Result<Readback<u32>> {
        let bytes = (film.pixels() * size_of::<u32>()) as u64;
        let flags = film.gpu.storage("the image's noise", bytes)?;
        let own = [film.plane(Plane::Matte), &flags].map(wgpu::Buffer::as_entire_binding);
        let parameters = FilmParameters { threshold, gain: stops.exp2(), ..Default::default() };
        self.0.over(&film.view, own, parameters).finish(&mut Stopwatch::default());
        Ok(film.gpu.readback(&flags, 0..bytes))
    }
}
