//! Passes that read a film and never change it. Each can be run a few rows at a time.

use std::ops::Range;

use glam::{UVec2, Vec4};
use wgpu::{BindingResource, BufferBinding};

use super::PIXEL_BYTES;
use crate::error::Result;
use crate::gpu::shader::Shader;
use crate::gpu::{Binding, Gpu, Kernel, Stopwatch};
use crate::layout::{FilmParameters, METER_CELLS};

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
    parameters: wgpu::Buffer,
    group: wgpu::BindGroup,
    /// Starts with the first plane.
    pub radiance: wgpu::Buffer,
}

impl FilmView {
    pub fn new(gpu: &Gpu, size: [u32; 2], planes: [BufferBinding; 4]) -> Self {
        let parameters = gpu.uniform::<FilmParameters>();
        let mut resources = vec![parameters.as_entire_binding()];
        let radiance = planes[0].buffer.clone();
        resources.extend(planes.map(BindingResource::Buffer));
        let group = gpu.bind(&gpu.layout(&FILM_BINDINGS), resources);
        Self { gpu: gpu.clone(), size, parameters, group, radiance }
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
        parameters: FilmParameters,
    ) -> FilmStep {
        FilmStep {
            name: self.name,
            kernel: self.kernel.clone(),
            own: film.gpu.bind(&self.layout, own),
            film: film.clone(),
            parameters: FilmParameters { width: film.size[0], height: film.size[1], ..parameters },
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
    parameters: FilmParameters,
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

    pub fn next_row(&self) -> u32 {
        self.rows.start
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
        gpu.write(
            &self.film.parameters,
            0,
            &[FilmParameters { first_row: self.rows.start, ..self.parameters }],
        );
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

    /// Submits each step once the last but one has run. That keeps a browser's queue short and its
    /// page alive.
    pub async fn finish_in_turn(steps: Vec<Self>) -> Result<()> {
        for step in steps {
            let gpu = step.film.gpu.clone();
            let mut earlier = gpu.finish_time();
            step.finish(&mut Stopwatch::default());
            gpu.wait_for(&mut earlier).await?;
        }
        Ok(())
    }
}

/// The cells of `wgsl/passes/meter.wgsl`.
#[derive(Default)]
pub(crate) struct MeterReading {
    pub levels: Vec<Vec4>,
    pub incident: Vec<Vec4>,
}

pub(crate) struct Meter {
    pass: FilmPass,
    cells: wgpu::Buffer,
}

impl Meter {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let cells = gpu.storage("the meter", u64::from(2 * METER_CELLS.pow(2)) * PIXEL_BYTES)?;
        Ok(Self { pass: FilmPass::new(gpu, "meter", &[Binding::Write]), cells })
    }

    pub fn read(&self, film: &FilmView) -> impl Future<Output = Result<MeterReading>> + use<> {
        let step =
            self.pass.over(film, [self.cells.as_entire_binding()], FilmParameters::default());
        step.covering(UVec2::splat(METER_CELLS)).finish(&mut Stopwatch::default());
        let cells = film.gpu.read::<Vec4>(&self.cells, 0..self.cells.size());
        async move {
            let mut levels = cells.await?;
            Ok(MeterReading { incident: levels.split_off(levels.len() / 2), levels })
        }
    }
}
