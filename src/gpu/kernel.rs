//! Compute pipelines and their bind groups.

use std::sync::PoisonError;

use super::Gpu;
use super::shader::Shader;
use crate::error::{Error, Result};

pub(crate) type Kernel = wgpu::ComputePipeline;

/// What a shader declares at one binding.
#[derive(Clone, Copy)]
pub(crate) enum Binding {
    Uniform,
    Read,
    Write,
    Sampler,
    Filtered(wgpu::TextureViewDimension),
    /// A 2D texture of 32-bit floats, which not every device can filter.
    Unfiltered,
}

impl Binding {
    fn kind(self) -> wgpu::BindingType {
        let buffer = |ty| wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let texture = |view_dimension, filterable| wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable },
            view_dimension,
            multisampled: false,
        };
        match self {
            Self::Uniform => buffer(wgpu::BufferBindingType::Uniform),
            Self::Read => buffer(wgpu::BufferBindingType::Storage { read_only: true }),
            Self::Write => buffer(wgpu::BufferBindingType::Storage { read_only: false }),
            Self::Sampler => wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            Self::Filtered(dimension) => texture(dimension, true),
            Self::Unfiltered => texture(wgpu::TextureViewDimension::D2, false),
        }
    }
}

impl Gpu {
    /// Bindings are numbered in order.
    pub(crate) fn layout(&self, bindings: &[Binding]) -> wgpu::BindGroupLayout {
        let entry = |(binding, kind): (u32, &Binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: kind.kind(),
            count: None,
        };
        let entries: Vec<_> = (0..).zip(bindings).map(entry).collect();
        self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &entries,
        })
    }

    pub(crate) fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    pub(crate) fn bind_buffers(
        &self,
        layout: &wgpu::BindGroupLayout,
        buffers: &[&wgpu::Buffer],
    ) -> wgpu::BindGroup {
        self.bind(layout, buffers.iter().map(|buffer| buffer.as_entire_binding()))
    }

    /// Compiles a shader's `main`, unless the same text has been compiled before.
    pub(crate) fn kernel(
        &self,
        shader: Shader,
        groups: &[Option<&wgpu::BindGroupLayout>],
    ) -> Result<Kernel> {
        let cache = || self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kernel) = cache().get(&shader.text) {
            return Ok(kernel.clone());
        }
        let label = Some(shader.name.as_str());
        let source = wgpu::ShaderSource::Wgsl(shader.text.as_str().into());
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: false,
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: only the guard against endless loops is dropped, which would add a 64-bit counter
        // to each loop and keep drivers from unrolling. Every loop runs over a fixed count, or
        // down a tree or sorted table that this crate built.
        #[expect(unsafe_code)]
        let module = unsafe {
            self.device.create_shader_module_trusted(
                wgpu::ShaderModuleDescriptor { label, source },
                checks,
            )
        };
        let layout =
            wgpu::PipelineLayoutDescriptor { label, bind_group_layouts: groups, immediate_size: 0 };
        let kernel = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&self.device.create_pipeline_layout(&layout)),
            module: &module,
            entry_point: Some("main"),
            compilation_options: Default::default(),
            cache: None,
        });
        self.check().map_err(|error| located(error, &shader))?;
        cache().insert(shader.text, kernel.clone());
        Ok(kernel)
    }
}

/// Adds the source file to a compiler's message, which names a line of the assembled text.
fn located(error: Error, shader: &Shader) -> Error {
    let Error::Device(message) = &error else { return error };
    let marked = message.split_once("┌─ ").and_then(|(_, place)| place.split(':').nth(1));
    match marked.and_then(|line| line.parse().ok()) {
        Some(line) => Error::Device(format!("{}: {message}", shader.origin_of(line))),
        None => error,
    }
}
