//! Rasterises what the camera sees of the meshes, for `resolve` to read in place of tracing.

use glam::{DVec2, Vec2};
use wgpu::TextureFormat;

use super::{PRIMARY, Pool};
use crate::gpu::shader::Shader;
use crate::gpu::{Binding, Gpu, Stopwatch};
use crate::layout::ShaderVariant;
use crate::pack::Draw;
use crate::upload::GpuScene;

/// One more than the instance, the triangle's slot, and two barycentrics.
const VISIBILITY: TextureFormat = TextureFormat::Rgba32Uint;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;
/// Beyond these, tracing is faster and a single pass could outlast a watchdog.
const MAX_DRAWS: usize = 1 << 15;
const MAX_TRIANGLES: u64 = 1 << 25;

pub(crate) struct Raster {
    pipeline: wgpu::RenderPipeline,
    camera_group: wgpu::BindGroup,
    size: [u32; 2],
    targets: [wgpu::TextureView; 2],
    draws: Vec<Draw>,
    pub reading_group: wgpu::BindGroup,
}

impl Raster {
    pub fn reading_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Binding::Integers])
    }

    /// None if rasterising cannot serve. Takes over what it can from an earlier one.
    pub fn new(
        gpu: &Gpu,
        pool: &Pool,
        size: [u32; 2],
        draws: Vec<Draw>,
        earlier: Option<Self>,
    ) -> Option<Self> {
        let triangles: u64 =
            draws.iter().map(|draw| draw.slots.len() as u64 * draw.instances.len() as u64).sum();
        let fits = size[0].max(size[1]) <= gpu.device.limits().max_texture_dimension_2d;
        if !fits || draws.len() > MAX_DRAWS || !(1..=MAX_TRIANGLES).contains(&triangles) {
            return None;
        }
        let camera_layout = gpu.layout(&[Binding::Uniform]);
        let pipeline = match earlier {
            Some(earlier) if earlier.size == size => return Some(Self { draws, ..earlier }),
            Some(earlier) => earlier.pipeline,
            None => {
                let groups = [Some(&GpuScene::layout(gpu)), Some(&camera_layout)];
                gpu.capture_errors(|| pipeline(gpu, &gpu.pipeline_layout(&groups)))
            }
        };
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        let targets =
            [VISIBILITY, DEPTH].map(|format| gpu.target("visibility", size, format, usage));
        Some(Self {
            pipeline,
            camera_group: gpu.bind_buffers(&camera_layout, &[&pool.batch]),
            reading_group: gpu.bind(
                &Self::reading_layout(gpu),
                [wgpu::BindingResource::TextureView(&targets[0])],
            ),
            size,
            targets,
            draws,
        })
    }

    /// The point in the pixel that a sample shows, from Roberts's R2 sequence.
    pub fn jitter(seed: u32, sample: u32) -> Vec2 {
        const STEP: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
        let index = f64::from(sample) + f64::from(seed.wrapping_mul(0x9e37_79b9) >> 8);
        (0.5 + STEP * index).fract().as_vec2()
    }

    /// Draws the sample of the batch that has been written.
    pub fn draw(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &wgpu::BindGroup,
        stopwatch: &mut Stopwatch,
    ) {
        let [visibility, depth] = &self.targets;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: visibility,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations::default(),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(wgpu::Operations {
                    store: wgpu::StoreOp::Discard,
                    ..Default::default()
                }),
                stencil_ops: None,
            }),
            timestamp_writes: stopwatch.lap(PRIMARY).map(|(query_set, first)| {
                wgpu::RenderPassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: Some(first),
                    end_of_pass_write_index: Some(first + 1),
                }
            }),
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, scene, &[]);
        pass.set_bind_group(1, &self.camera_group, &[]);
        for Draw { slots, instances } in &self.draws {
            pass.draw(3 * slots.start..3 * slots.end, instances.clone());
        }
    }
}

fn pipeline(gpu: &Gpu, layout: &wgpu::PipelineLayout) -> wgpu::RenderPipeline {
    // One pipeline serves every scene.
    let any_scene = ShaderVariant {
        triangles_overflow: true,
        tables_overflow: true,
        has_merged: true,
        ..ShaderVariant::default()
    };
    let shader = Shader::pass("rasterise", any_scene.declarations());
    let label = Some(shader.name.as_str());
    let source = wgpu::ShaderSource::Wgsl(shader.text.as_str().into());
    let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label,
        layout: Some(layout),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(VISIBILITY.into())],
        }),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        primitive: Default::default(),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}
