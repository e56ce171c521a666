//! Finds feature edges with camera rays of their own, and draws them into a layer. The layer never
//! meets the film, so neither noise nor a denoiser can change it.

use glam::Vec3;
use wgpu::{BindingResource, TextureFormat, TextureUsages};

use crate::error::Result;
use crate::gpu::{Binding, Gpu, Kernel, Stopwatch};
use crate::image::Image;
use crate::layout::{EdgeParameters, LaunchParameters, ShaderVariant};
use crate::math::linear_to_srgb;
use crate::settings::Edges;
use crate::trace::specialised;
use crate::upload::GpuScene;

/// The side of the passes' workgroups.
const TILE: u32 = 8;
/// A pixel's rays take about as long as this many paths.
const PATHS_PER_PIXEL: u32 = 3;
/// Keeps faces that meet at exactly the crease angle from flickering with rounding, in radians.
const ANGLE_MARGIN: f32 = 1e-3;
/// How far past a line's border a crossing can still change a pixel, beyond the pixel that holds it.
const REACH: f32 = 0.5;

/// The lines over one film.
#[derive(Clone)]
pub(crate) struct EdgeLayer {
    size: [u32; 2],
    colour: Vec3,
    coverage: wgpu::Buffer,
    /// sRGB, with the coverage in alpha. Only a viewport's has the film's size.
    pub overlay: wgpu::TextureView,
}

impl EdgeLayer {
    /// Gives what adds the layer to an image, as it is once all that has been submitted has run.
    pub fn read(
        &self,
        gpu: &Gpu,
    ) -> impl Future<Output = Result<impl FnOnce(&mut Image) + use<>>> + use<> {
        let bytes = 4 * u64::from(self.size[0]) * u64::from(self.size[1]);
        let (coverage, colour) = (gpu.read::<f32>(&self.coverage, 0..bytes), self.colour);
        async move {
            let coverage = coverage.await?;
            Ok(move |image: &mut Image| image.add_edges(&coverage, colour))
        }
    }

    /// An overlay with no lines.
    pub fn blank_overlay(gpu: &Gpu) -> wgpu::TextureView {
        overlay(gpu, [1, 1])
    }
}

fn overlay(gpu: &Gpu, size: [u32; 2]) -> wgpu::TextureView {
    gpu.target("edges", size, TextureFormat::Rgba8Unorm, TextureUsages::STORAGE_BINDING)
}

/// One of the two passes, with the rows that it has yet to cover.
struct Sweep {
    name: &'static str,
    kernel: Kernel,
    size: [u32; 2],
    next_row: u32,
    paths_per_pixel: u32,
}

/// Fills a layer, a few rows at a time.
pub(crate) struct EdgeDrawing {
    gpu: Gpu,
    pub layer: EdgeLayer,
    crossings: wgpu::Buffer,
    parameters: EdgeParameters,
    uniform: wgpu::Buffer,
    groups: [wgpu::BindGroup; 3],
    sweeps: [Sweep; 2],
}

impl EdgeDrawing {
    /// For the film that `view` describes. It takes over the memory of an earlier one that fits.
    pub fn new(
        gpu: &Gpu,
        scene: &GpuScene,
        view: &LaunchParameters,
        edges: Edges,
        has_overlay: bool,
        earlier: Option<Self>,
    ) -> Result<Self> {
        use Binding::*;
        // A line thinner than a pixel is drawn fainter.
        let half_width = edges.width.max(1.0) / 2.0;
        let parameters = EdgeParameters {
            srgb: edges.colour.map(linear_to_srgb),
            opacity: edges.width.min(1.0),
            half_width,
            crease_chord: 2.0 * ((edges.crease_angle + ANGLE_MARGIN) / 2.0).sin(),
            apron: (half_width + REACH).ceil() as u32,
            first_row: 0,
        };
        let size = [view.film_width, view.film_height];
        let grid = size.map(|side| side + 2 * parameters.apron);
        let pixels = |[width, height]: [u32; 2]| u64::from(width) * u64::from(height);
        let fits = |earlier: &Self| (earlier.layer.size, earlier.sweeps[0].size) == (size, grid);
        let (crossings, coverage, overlay) = match earlier.filter(fits) {
            Some(Self { crossings, layer, .. }) => (crossings, layer.coverage, layer.overlay),
            None => (
                gpu.storage("the edges", 8 * pixels(grid))?,
                gpu.storage("the edges", 4 * pixels(size))?,
                overlay(gpu, if has_overlay { size } else { [1, 1] }),
            ),
        };

        let (camera, uniform) =
            (gpu.uniform::<LaunchParameters>(), gpu.uniform::<EdgeParameters>());
        gpu.write(&camera, 0, &[*view]);
        let layouts = [
            GpuScene::layout(gpu),
            gpu.layout(&[Uniform]),
            gpu.layout(&[Uniform, Write, Write, Canvas]),
        ];
        let own = [&uniform, &crossings, &coverage].map(wgpu::Buffer::as_entire_binding);
        let own = own.into_iter().chain([BindingResource::TextureView(&overlay)]);
        let groups = [
            scene.bind_group(),
            gpu.bind_buffers(&layouts[1], &[&camera]),
            gpu.bind(&layouts[2], own),
        ];
        // Opaque faces in one plane need an order here, though they seldom do in a render.
        let variant = ShaderVariant { has_coincident_faces: true, ..scene.variant };
        let sweep = |name, size, paths_per_pixel| {
            let kernel = gpu.kernel(specialised(name, &variant), &layouts.each_ref().map(Some));
            Sweep { name, kernel, size, next_row: 0, paths_per_pixel }
        };
        Ok(Self {
            gpu: gpu.clone(),
            sweeps: [sweep("find_edges", grid, PATHS_PER_PIXEL), sweep("draw_edges", size, 1)],
            layer: EdgeLayer { size, colour: edges.colour, coverage, overlay },
            crossings,
            parameters,
            uniform,
            groups,
        })
    }

    pub fn is_done(&self) -> bool {
        self.sweeps.iter().all(|sweep| sweep.next_row >= sweep.size[1])
    }

    /// Submits about as much work as this many paths, and returns how much it was.
    pub fn advance(&mut self, paths: u32, stopwatch: &mut Stopwatch) -> u32 {
        let sweep = self.sweeps.iter_mut().find(|sweep| sweep.next_row < sweep.size[1]);
        let Some(sweep) = sweep else { return 0 };
        let [width, height] = sweep.size;
        let row_cost = width * sweep.paths_per_pixel;
        let rows = (paths / row_cost).clamp(1, height - sweep.next_row).next_multiple_of(TILE);
        let parameters = EdgeParameters { first_row: sweep.next_row, ..self.parameters };
        self.gpu.write(&self.uniform, 0, &[parameters]);
        self.gpu.compute(stopwatch, sweep.name, |pass| {
            pass.set_pipeline(&sweep.kernel);
            (0..)
                .zip(&self.groups)
                .for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
            pass.dispatch_workgroups(width.div_ceil(TILE), rows / TILE, 1);
        });
        sweep.next_row += rows;
        rows.saturating_mul(row_cost)
    }

    /// Submits the rest, in pieces that stay short at any image size.
    pub fn finish(&mut self, stopwatch: &mut Stopwatch) {
        while !self.is_done() {
            self.advance(self.gpu.tuning().query_step, stopwatch);
        }
    }
}
