//! Running means of every pixel, and the passes that read them.

mod convergence;
mod denoise;
mod history;
pub(crate) mod neural;
mod pass;

use glam::Vec4;

use crate::error::Result;
use crate::gpu::{Binding, Gpu, Kernel, Stopwatch};
use crate::layout::{LaunchParameters, ShaderVariant};
use crate::trace::{Pool, specialised};

pub(crate) use convergence::ConvergenceTest;
pub(crate) use denoise::{DENOISER_REACH, Denoiser};
pub(crate) use history::{History, Viewpoint};
pub use neural::Weights;
pub(crate) use neural::plan::{NETWORK_ALIGNMENT, NETWORK_REACH};
pub(crate) use neural::{Network, network_gain, network_gain_of};
pub(crate) use pass::{FilmPass, FilmStep, FilmView, Meter, MeterReading};

const PIXEL_BYTES: u64 = size_of::<Vec4>() as u64;
/// In pixels.
const SMALL_FILM: usize = 1 << 18;

/// `FilmRadiance` and the records after it describe what each holds.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Plane {
    Radiance,
    Seen,
    Albedo,
    NormalDepth,
    Matte,
    Glass,
}

impl Plane {
    pub const ALL: [Self; 6] =
        [Self::Radiance, Self::Seen, Self::Albedo, Self::NormalDepth, Self::Matte, Self::Glass];
}

/// The planes that a film has beside its radiance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct AovMask {
    pub guides: bool,
    pub matte: bool,
    pub glass: bool,
}

impl AovMask {
    pub fn has(self, plane: Plane) -> bool {
        match plane {
            Plane::Radiance => true,
            Plane::Matte => self.matte,
            Plane::Glass => self.glass,
            _ => self.guides,
        }
    }
}

pub(crate) struct Film {
    pub gpu: Gpu,
    pub size: [u32; 2],
    pub aovs: AovMask,
    planes: Vec<wgpu::Buffer>,
    pub view: FilmView,
}

impl Film {
    /// The most pixels that a film can have on this device.
    pub fn capacity(gpu: &Gpu) -> u64 {
        // Beyond a 4K image's worth, tiles cost less memory and no more time.
        gpu.storage_limit().min(128 << 20) / PIXEL_BYTES
    }

    pub fn new(gpu: &Gpu, size: [u32; 2], aovs: AovMask) -> Result<Self> {
        let bytes = u64::from(size[0]) * u64::from(size[1]) * PIXEL_BYTES;
        let buffer = |plane| gpu.storage("the image's pixels", bytes * u64::from(aovs.has(plane)));
        let planes = Plane::ALL.into_iter().map(buffer).collect::<Result<Vec<_>>>()?;
        let view =
            FilmView::new(gpu, size, std::array::from_fn(|n| planes[n].as_entire_buffer_binding()));
        Ok(Self { gpu: gpu.clone(), size, aovs, planes, view })
    }

    pub fn pixels(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }

    pub fn bytes(&self) -> u64 {
        self.planes.iter().map(wgpu::Buffer::size).sum()
    }

    pub fn clear(&self, encoder: &mut wgpu::CommandEncoder) {
        for plane in &self.planes {
            encoder.clear_buffer(plane, 0, None);
        }
    }

    pub fn plane(&self, plane: Plane) -> &wgpu::Buffer {
        &self.planes[plane as usize]
    }

    pub async fn read(&self, plane: Plane) -> Result<Vec<Vec4>> {
        self.gpu.read(self.plane(plane), 0..self.plane(plane).size()).await
    }

    /// Those of a small film come back together, which saves a wait for each. A large one's come one by
    /// one, which saves memory.
    pub async fn read_all(&self, planes: &[Plane]) -> Result<Vec<Vec<Vec4>>> {
        let mut values = Vec::new();
        for group in planes.chunks(if self.pixels() <= SMALL_FILM { Plane::ALL.len() } else { 1 }) {
            let start =
                |&plane: &Plane| self.gpu.read(self.plane(plane), 0..self.plane(plane).size());
            for reading in Vec::from_iter(group.iter().map(start)) {
                values.push(reading.await?);
            }
        }
        Ok(values)
    }

    pub fn write(&self, plane: Plane, pixels: &[Vec4]) {
        self.gpu.write(self.plane(plane), 0, pixels);
    }

    /// It has no cells without guides.
    pub async fn meter(&self) -> Result<MeterReading> {
        if !self.aovs.guides {
            return Ok(MeterReading::default());
        }
        Meter::new(&self.gpu)?.read(&self.view).await
    }
}

/// The pass that folds a pool's paths into a film.
pub(crate) struct Accumulator {
    kernel: Kernel,
    layout: wgpu::BindGroupLayout,
    workgroup_size: u32,
}

impl Accumulator {
    /// The variant is that of the passes which fill the pool.
    pub fn new(gpu: &Gpu, variant: &ShaderVariant) -> Self {
        use Binding::*;
        let layout = gpu.layout(&[Uniform, Write, Write, Write, Write, Write, Write, Write]);
        let kernel = gpu.kernel(specialised("accumulate", variant), &[None, Some(&layout)]);
        Self { kernel, layout, workgroup_size: variant.workgroup_size }
    }

    pub fn submit(
        &self,
        film: &Film,
        pool: &Pool,
        batch: &LaunchParameters,
        stopwatch: &mut Stopwatch,
    ) {
        let buffers: Vec<_> = [&pool.batch, &pool.paths].into_iter().chain(&film.planes).collect();
        film.gpu.compute(stopwatch, "accumulate", |pass| {
            pass.set_pipeline(&self.kernel);
            pass.set_bind_group(1, &film.gpu.bind_buffers(&self.layout, &buffers), &[]);
            pass.dispatch_workgroups(batch.pixel_count.div_ceil(self.workgroup_size), 1, 1);
        });
    }
}
