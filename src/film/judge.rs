//! Asks which pixels need more samples.

use super::{Film, FilmPass, PIXEL_BYTES, Plane};
use crate::error::Result;
use crate::gpu::{Binding, Stopwatch};
use crate::layout::FilmJob;

impl Film {
    /// Nonzero for each pixel that is noisier than `threshold` at this exposure.
    pub async fn noisy_pixels(&self, threshold: f32, stops: f32) -> Result<Vec<u32>> {
        let matte = self.plane(Plane::Matte);
        let bytes = matte.size() / PIXEL_BYTES * size_of::<u32>() as u64;
        let verdicts = self.gpu.storage("the image's noise", bytes)?;
        let job = FilmJob { threshold, gain: stops.exp2(), ..FilmJob::default() };
        FilmPass::new(&self.gpu, "judge", &[Binding::Read, Binding::Write])
            .over(&self.view, [matte.as_entire_binding(), verdicts.as_entire_binding()], job)
            .finish(&mut Stopwatch::default());
        self.gpu.read(&verdicts, 0..bytes).await
    }
}
