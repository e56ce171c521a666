//! Drives the à-trous filter. It reads the film and never changes it.

use super::Film;
use crate::error::{Result, require};
use crate::gpu::{Binding, Kernel};
use crate::layout::FilmJob;

const LEVELS: u32 = 5;
/// How many pixels away a pixel can affect another.
pub(crate) const DENOISER_REACH: u32 = 1 << LEVELS;
/// Keeps each submission short at any image size.
const PIXELS_PER_SUBMISSION: u32 = 1 << 20;

impl Film {
    /// A plane whose first three channels will be the filtered radiance.
    pub fn denoised(&self) -> Result<wgpu::Buffer> {
        require!(self.keeps_guides(), "denoising needs `Settings::guides`");
        let plane = || self.gpu.storage("the denoiser's pixels", self.radiance().size());
        let (guides, mut source, mut target) = (plane()?, plane()?, plane()?);
        let layout = self.gpu.layout(&[Binding::Write, Binding::Read, Binding::Write]);
        let (demodulate, filter) =
            (self.kernel("demodulate", &layout)?, self.kernel("denoise", &layout)?);

        let mut run = |kernel: &Kernel, job: FilmJob| {
            let group = self.gpu.bind_buffers(&layout, &[&guides, &source, &target]);
            let [width, height] = self.size;
            let rows = (PIXELS_PER_SUBMISSION / width).next_multiple_of(8);
            for first_row in (0..height).step_by(rows as usize) {
                self.run(
                    kernel,
                    &group,
                    FilmJob { first_row, ..job },
                    [width, rows.min(height - first_row)],
                );
            }
            std::mem::swap(&mut source, &mut target);
        };
        run(&demodulate, FilmJob::default());
        for level in 0..LEVELS {
            run(
                &filter,
                FilmJob {
                    stride: 1 << level,
                    is_last: (level + 1 == LEVELS).into(),
                    ..FilmJob::default()
                },
            );
        }
        Ok(source)
    }
}
