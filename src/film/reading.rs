//! Passes that read a film and never change it. Each can be run a few rows at a time.

use std::ops::Range;

use glam::{UVec2, Vec4};
use wgpu::BindingResource;

use super::PIXEL_BYTES;
use crate::error::Result;
use crate::gpu::shader::Shader;
use crate::gpu::{Binding, Gpu, Kernel, Stopwatch};
use crate::layout::{FilmJob, METER_CELLS};

const FILM_BINDINGS: [Binding; 5] = {
    use Binding::*;
    [Uniform, Read, Read, Read, Read]
};
/// The side of these passes' workgroups.
const TILE: u32 = 8;

/// A film's four planes, as group 0.
#[derive(Clone)]
pub(crate) struct FilmView {
    gpu: Gpu,
    pub size: [u32; 2],
    job: wgpu::Buffer,
    group: wgpu::BindGroup,
}

impl FilmView {
    pub fn new(gpu: &Gpu, size: [u32; 2], planes: [BindingResource; 4]) -> Self {
        let job = gpu.uniform::<FilmJob>();
        let mut resources = vec![job.as_entire_binding()];
        resources.extend(planes);
        let group = gpu.bind(&gpu.layout(&FILM_BINDINGS), resources);
        Self { gpu: gpu.clone(), size, job, group }
    }
}

pub(crate) struct FilmPass {
    name: &'static str,
    kernel: Kernel,
    layout: wgpu::BindGroupLayout,
}

impl FilmPass {
    /// The pass in `wgsl/passes/` of this name, whose group 1 is `own`.
    pub fn new(gpu: &Gpu, name: &'static str, own: &[Binding]) -> Self {
        Self::with_shader(gpu, name, Shader::pass(name, Vec::new()), own)
    }

    pub fn with_shader(gpu: &Gpu, name: &'static str, shader: Shader, own: &[Binding]) -> Self {
        let layout = gpu.layout(own);
        let groups = [Some(&gpu.layout(&FILM_BINDINGS)), Some(&layout)];
        Self { name, kernel: gpu.kernel(shader, &groups), layout }
    }

    pub fn over<'a>(
        &self,
        film: &FilmView,
        own: impl IntoIterator<Item = BindingResource<'a>>,
        job: FilmJob,
    ) -> FilmStep {
        FilmStep {
            name: self.name,
            kernel: self.kernel.clone(),
            own: film.gpu.bind(&self.layout, own),
            film: film.clone(),
            job: FilmJob { width: film.size[0], height: film.size[1], ..job },
            columns: film.size[0],
            rows: 0..film.size[1],
            slices: 1,
            cost: 1,
        }
    }
}

/// A pass with its bindings, and the rows that it has yet to cover.
pub(crate) struct FilmStep {
    name: &'static str,
    kernel: Kernel,
    film: FilmView,
    own: wgpu::BindGroup,
    job: FilmJob,
    columns: u32,
    rows: Range<u32>,
    slices: u32,
    /// Of one invocation, in pixels of the wavelet filter.
    cost: u32,
}

impl FilmStep {
    /// With this many invocations across and down, and not one for each of the film's pixels.
    pub fn covering(self, size: UVec2) -> Self {
        Self { columns: size.x, rows: 0..size.y, ..self }
    }

    pub fn in_slices(self, slices: u32, cost: u32) -> Self {
        Self { slices, cost, ..self }
    }

    pub fn is_done(&self) -> bool {
        self.rows.is_empty()
    }

    /// Submits about this many pixels' worth of work, and returns how many it was.
    pub fn advance(&mut self, pixels: u32, stopwatch: &mut Stopwatch) -> u32 {
        let gpu = &self.film.gpu;
        let row_cost = self.columns * self.slices * self.cost;
        let rows = (pixels / row_cost)
            .clamp(1, self.rows.end)
            .next_multiple_of(TILE)
            .min(self.rows.len() as u32);
        gpu.write(&self.film.job, 0, &[FilmJob { first_row: self.rows.start, ..self.job }]);
        gpu.compute(stopwatch, self.name, |pass| {
            pass.set_pipeline(&self.kernel);
            pass.set_bind_group(0, &self.film.group, &[]);
            pass.set_bind_group(1, &self.own, &[]);
            pass.dispatch_workgroups(self.columns.div_ceil(TILE), rows.div_ceil(TILE), self.slices);
        });
        self.rows.start += rows;
        rows.saturating_mul(row_cost)
    }

    /// Submits the rest, in pieces that stay short at any image size.
    pub fn finish(mut self, stopwatch: &mut Stopwatch) {
        while !self.is_done() {
            self.advance(self.film.gpu.tuning().film_step, stopwatch);
        }
    }
}

/// Measures the cells of `wgsl/passes/meter.wgsl`.
pub(crate) struct Meter {
    pass: FilmPass,
    cells: wgpu::Buffer,
}

impl Meter {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let cells = gpu.storage("the meter", u64::from(METER_CELLS.pow(2)) * PIXEL_BYTES)?;
        Ok(Self { pass: FilmPass::new(gpu, "meter", &[Binding::Write]), cells })
    }

    pub fn read(&self, film: &FilmView) -> impl Future<Output = Result<Vec<Vec4>>> + use<> {
        let step = self.pass.over(film, [self.cells.as_entire_binding()], FilmJob::default());
        step.covering(UVec2::splat(METER_CELLS)).finish(&mut Stopwatch::default());
        film.gpu.read(&self.cells, 0..self.cells.size())
    }
}
