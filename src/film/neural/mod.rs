//! Drives the neural denoiser: Open Image Denoise's U-Net, tile by tile.

pub(crate) mod plan;
mod weights;

use glam::{UVec2, UVec4, Vec4};
use half::f16;

pub use weights::Weights;

use super::{FilmPass, FilmStep, FilmView, PIXEL_BYTES};
use crate::error::Result;
use crate::gpu::{Binding, Gpu, lock};
use crate::layout::{FilmParameters, Layer, ShaderVariant};
use crate::math::{luminance, percentile};
use crate::region::Region;
use crate::trace::specialised;
use plan::{BUFFERS, LAYERS, buffer_of, halved, rectangles};

/// The largest that the device has room for is used. With the first, tensors take about 300 MB.
const TILE_SIDES: [u32; 4] = [640, 320, 160, 48];
/// One invocation's work on one group of channels, in pixels of the wavelet filter.
const GROUP_COST: u32 = 8;

pub(crate) struct Network {
    gpu: Gpu,
    pub weights: Weights,
    values: wgpu::Buffer,
    texel_bytes: u64,
    /// Encode, convolve, upconvolve and decode.
    passes: [FilmPass; 4],
}

/// The tiles of an image, and the buffers that each is worked on in.
pub(crate) struct Tensors {
    tiles: Vec<Region>,
    buffers: Vec<wgpu::Buffer>,
}

impl Network {
    pub fn new(gpu: &Gpu, weights: &Weights) -> Result<Self> {
        let has_f16 = gpu.device.features().contains(wgpu::Features::SHADER_F16);
        Self::with_precision(gpu, weights, has_f16 && gpu.tuning().uses_f16)
    }

    pub fn with_precision(gpu: &Gpu, weights: &Weights, uses_f16: bool) -> Result<Self> {
        use Binding::*;
        let values = Self::upload(gpu, weights, uses_f16)?;
        let passes = ["encode", "convolve", "upconvolve", "decode"].map(|name| {
            let shader = specialised(name, &ShaderVariant { uses_f16, ..ShaderVariant::default() });
            FilmPass::with_shader(gpu, name, shader, &[Uniform, Read, Read, Read, Write])
        });
        let texel_bytes = if uses_f16 { 8 } else { 16 };
        Ok(Self { gpu: gpu.clone(), weights: weights.clone(), values, texel_bytes, passes })
    }

    /// Each image makes a network anew, so the device keeps the last weights.
    fn upload(gpu: &Gpu, weights: &Weights, uses_f16: bool) -> Result<wgpu::Buffer> {
        let (key, mut kept) = (format!("{} {uses_f16}", weights.checksum()), lock(&gpu.weights));
        if let Some((_, values)) = kept.as_ref().filter(|(own, _)| *own == key) {
            return Ok(values.clone());
        }
        let singles = &weights.0.values;
        let bytes: Vec<u8> = match uses_f16 {
            true => singles.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect(),
            false => bytemuck::cast_slice(singles).into(),
        };
        let values = gpu.storage("the denoiser's weights", bytes.len() as u64)?;
        gpu.write(&values, 0, &bytes);
        Ok(kept.insert((key, values)).1.clone())
    }

    fn groups(&self, tensor: usize) -> u32 {
        self.weights.0.channels[tensor].div_ceil(4) as u32
    }

    /// The tiles of an image, and the bytes that each buffer then needs.
    fn tiles(&self, image: [u32; 2]) -> (Vec<Region>, [u64; BUFFERS]) {
        let plans = TILE_SIDES.map(|side| {
            let tiles: Vec<_> = Region::whole(image).split(UVec2::splat(side)).collect();
            let mut sizes = [0; BUFFERS];
            for &tile in &tiles {
                for (tensor, part) in rectangles(tile, image.into()).iter().enumerate() {
                    let bytes = part.area() as u64 * u64::from(self.groups(tensor));
                    let size = &mut sizes[buffer_of(tensor)];
                    *size = (bytes * self.texel_bytes).max(*size);
                }
            }
            (tiles, sizes)
        });
        let fits = |sizes: &[u64]| sizes.iter().all(|&size| size <= self.gpu.storage_limit());
        plans.iter().find(|plan| fits(&plan.1)).unwrap_or(&plans[TILE_SIDES.len() - 1]).clone()
    }

    /// Films of this size can share them, one after another.
    pub fn tensors(&self, size: [u32; 2]) -> Result<Tensors> {
        let (tiles, sizes) = self.tiles(size);
        let buffers =
            sizes.into_iter().map(|bytes| self.gpu.storage("the denoiser's tensors", bytes));
        Ok(Tensors { tiles, buffers: buffers.collect::<Result<_>>()? })
    }

    /// The steps, and the plane that they leave the radiance in. `gain` is from [`network_gain`].
    pub fn steps(
        &self,
        film: &FilmView,
        gain: f32,
        Tensors { tiles, buffers }: &Tensors,
    ) -> Result<(Vec<FilmStep>, wgpu::Buffer)> {
        let bytes = Region::whole(film.size).area() as u64 * PIXEL_BYTES;
        let denoised = self.gpu.storage("the denoiser's tensors", bytes)?;
        let [encode, convolve, upconvolve, decode] = &self.passes;
        let buffer = |tensor| &buffers[buffer_of(tensor)];
        let step = |pass: &FilmPass, layer: Layer, [input, skipped, output]: [&wgpu::Buffer; 3]| {
            let uniform = self.gpu.uniform::<Layer>();
            self.gpu.write(&uniform, 0, &[layer]);
            let own = [&uniform, &self.values, input, skipped, output];
            let parameters = FilmParameters { gain, ..FilmParameters::default() };
            pass.over(film, own.map(wgpu::Buffer::as_entire_binding), parameters)
        };

        let (mut steps, unused) = (Vec::new(), &self.values);
        for &tile in tiles {
            let parts = rectangles(tile, film.size.into());
            let place = |tensor: usize| UVec4::from((parts[tensor].origin, parts[tensor].size));
            let first = Layer { output: place(0), ..Layer::default() };
            steps.push(step(encode, first, [unused, unused, buffer(0)]).covering(parts[0].size));
            for (input, shape) in LAYERS.iter().enumerate() {
                let (output, skipped) = (input + 1, shape.skips_from.unwrap_or(input));
                let layer = Layer {
                    output: place(output),
                    input: place(input),
                    skipped: place(skipped),
                    output_groups: self.groups(output),
                    input_groups: self.groups(input),
                    skipped_groups: shape.skips_from.map_or(0, |tensor| self.groups(tensor)),
                    first_weight: self.weights.0.starts[input] as u32 / 4,
                    pools: shape.pools.into(),
                    ..Layer::default()
                };
                let (part, blocks) = (parts[output], layer.output_groups.div_ceil(4));
                let (pass, squares, slices) = match shape.skips_from {
                    Some(_) => (upconvolve, (halved(part).size + 1) / 2, 4 * blocks),
                    None if shape.pools => (convolve, part.size, blocks),
                    None => (convolve, (part.size + 1) / 2, blocks),
                };
                let cost = GROUP_COST * (layer.input_groups + layer.skipped_groups);
                let step = step(pass, layer, [input, skipped, output].map(buffer));
                steps.push(step.covering(squares).in_slices(slices, cost));
            }
            let last = Layer { input: place(LAYERS.len()), ..Layer::default() };
            let buffers = [buffer(LAYERS.len()), unused, &denoised];
            steps.push(step(decode, last, buffers).covering(tile.size));
        }
        Ok((steps, denoised))
    }
}

/// What brings an image to the level that the network was trained at, from the mean luminance of
/// each of its parts.
pub(crate) fn network_gain(levels: impl Iterator<Item = f32>) -> f32 {
    /// A part that is this many times as bright as the median holds a lamp or a firefly.
    const OUTLIER: f32 = 1e4;
    let levels: Vec<_> = levels.filter(|level| (1e-8..f32::MAX).contains(level)).collect();
    let most = percentile(levels.iter().copied(), 0.5).unwrap_or_default() * OUTLIER;
    let lit = levels.into_iter().filter(|&level| level <= most);
    let (sum, count) =
        lit.fold((0.0, 0.0), |(sum, n), level| (sum + f64::from(level).ln(), n + 1.0));
    if count > 0.0 { (0.18 / (sum / count).exp()) as f32 } else { 1.0 }
}

/// That gain, over the blocks of up to 16 pixels a side that Open Image Denoise takes.
pub(crate) fn network_gain_of(radiance: &[Vec4], size: [u32; 2]) -> f32 {
    let whole = Region::whole(size);
    network_gain(whole.split(UVec2::splat(16)).map(|block| {
        let pixels = whole.crop(radiance, block);
        let levels = pixels.iter().map(|pixel| luminance(pixel.truncate()));
        levels.filter(|level| (0.0..f32::MAX).contains(level)).sum::<f32>() / block.area() as f32
    }))
}
