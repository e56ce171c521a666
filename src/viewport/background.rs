//! A background on the device.

use std::sync::Arc;

use glam::{UVec2, Vec4};
use rayon::prelude::*;

use crate::error::Result;
use crate::gpu::Gpu;
use crate::layout::FilmParameters;
use crate::scene::Background;

/// A larger picture is scaled down to this, which is about what a window shows.
const LONGER_SIDE: u32 = 2048;

pub(super) struct GpuBackground {
    source: Background,
    size: [u32; 2],
    pub pixels: wgpu::Buffer,
}

impl GpuBackground {
    pub fn new(gpu: &Gpu, source: &Background) -> Result<Self> {
        let longer = source.size()[0].max(source.size()[1]);
        let size = source.size().map(|side| (side * LONGER_SIDE.min(longer)).div_ceil(longer));
        let colour = |index| source.at([index % size[0], index / size[0]], size).extend(1.0);
        let colours: Vec<Vec4> = (0..size[0] * size[1]).into_par_iter().map(colour).collect();
        let pixels = gpu.storage("the background", size_of_val(&colours[..]) as u64)?;
        gpu.write(&pixels, 0, &colours);
        Ok(Self { source: source.clone(), size, pixels })
    }

    /// It is asked in every frame, so it does not compare pixels.
    pub fn shows(&self, background: &Background) -> bool {
        match (&self.source, background) {
            (Background::Picture(own), Background::Picture(other)) => Arc::ptr_eq(own, other),
            (own, other) => own == other,
        }
    }

    /// Adds where it lies behind a picture of this size.
    pub fn place(&self, frame: [u32; 2], parameters: &mut FilmParameters) {
        (parameters.background_scale, parameters.background_offset) =
            Background::placement(self.size, frame);
        parameters.background_size = UVec2::from(self.size).as_vec2();
    }
}
