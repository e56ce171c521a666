//! Drives the à-trous filter.

use super::{FilmPass, FilmStep, FilmView, PIXEL_BYTES};
use crate::error::Result;
use crate::gpu::{Binding, Gpu, GrowingBuffer};
use crate::layout::FilmParameters;

const LEVELS: u32 = 5;
/// How many pixels away a pixel can affect another.
pub(crate) const DENOISER_REACH: u32 = 1 << LEVELS;

pub(crate) struct Denoiser {
    gpu: Gpu,
    demodulate: FilmPass,
    filter: FilmPass,
    /// The guides, and two planes that take turns.
    planes: [GrowingBuffer; 3],
}

impl Denoiser {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let pass =
            |name| FilmPass::new(gpu, name, &[Binding::Write, Binding::Read, Binding::Write]);
        let plane = || GrowingBuffer::new(gpu, "the denoiser's pixels");
        let planes = [plane()?, plane()?, plane()?];
        Ok(Self {
            gpu: gpu.clone(),
            demodulate: pass("demodulate"),
            filter: pass("denoise"),
            planes,
        })
    }

    pub fn bytes(&self) -> u64 {
        self.planes.iter().map(|plane| plane.buffer.size()).sum()
    }

    /// The steps, and the plane whose first three channels they leave the filtered radiance in.
    pub fn steps(&mut self, film: &FilmView) -> Result<(Vec<FilmStep>, wgpu::Buffer)> {
        for plane in &mut self.planes {
            plane.reserve(
                &self.gpu,
                (film.size[0] * film.size[1]) as usize * PIXEL_BYTES as usize,
            )?;
        }
        let [guides, mut source, mut target] = self.planes.each_ref().map(|plane| &plane.buffer);
        let mut step = |pass: &FilmPass, parameters| {
            let step = pass.over(
                film,
                [guides, source, target].map(wgpu::Buffer::as_entire_binding),
                parameters,
            );
            std::mem::swap(&mut source, &mut target);
            step
        };
        let mut steps = vec![step(&self.demodulate, FilmParameters::default())];
        for level in 0..LEVELS {
            let is_last = (level + 1 == LEVELS).into();
            steps.push(step(
                &self.filter,
                FilmParameters { stride: 1 << level, is_last, ..FilmParameters::default() },
            ));
        }
        Ok((steps, source.clone()))
    }
}
