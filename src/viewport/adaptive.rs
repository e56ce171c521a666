//! Adaptive sampling that never waits for the device.

use crate::error::Result;
use crate::film::ConvergenceTest;
use crate::gpu::{Gpu, Readback};
use crate::renderer::Renderer;

/// Belongs to one film.
pub(super) struct Adaptive {
    test: ConvergenceTest,
    threshold: f32,
    /// The samples at which the pixels were last tested.
    tested: u32,
    noisy: Option<Readback<u32>>,
}

impl Adaptive {
    /// Takes over the pass of the one before it.
    pub fn new(gpu: &Gpu, threshold: f32, before: Option<Self>) -> Self {
        let test = before.map_or_else(|| ConvergenceTest::new(gpu), |before| before.test);
        Self { test, threshold, tested: 0, noisy: None }
    }

    /// The samples at which tracing must wait for [`Adaptive::drop_clean_pixels`].
    pub fn next_test(&self) -> u32 {
        ConvergenceTest::next_after(self.tested)
    }

    /// The first call starts the test, and a later one takes in its answer.
    pub fn drop_clean_pixels(&mut self, renderer: &mut Renderer, stops: f32) -> Result<()> {
        let Some(noisy) = &mut self.noisy else {
            let film = &renderer.accumulation()?.film;
            self.noisy = Some(self.test.noisy_pixels(film, self.threshold, stops)?);
            return Ok(());
        };
        if let Some(flags) = noisy.values()? {
            renderer.keep_sampling(flags)?;
            (self.tested, self.noisy) = (self.next_test(), None);
        }
        Ok(())
    }
}
