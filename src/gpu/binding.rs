//! Bind groups and their layouts.

use super::Gpu;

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
    /// A 2D texture of unsigned integers.
    Integers,
    /// A 2D storage texture of four bytes a texel.
    Canvas,
    /// A 2D storage texture of four 16-bit floats a texel.
    HalfFloatCanvas,
    AccelerationStructure,
}

impl Binding {
    pub(super) fn kind(self) -> wgpu::BindingType {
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
            Self::Integers => wgpu::BindingType::Texture {
                sample_type: wgpu::TextureSampleType::Uint,
                view_dimension: wgpu::TextureViewDimension::D2,
                multisampled: false,
            },
            Self::AccelerationStructure => {
                wgpu::BindingType::AccelerationStructure { vertex_return: false }
            }
            Self::Canvas | Self::HalfFloatCanvas => wgpu::BindingType::StorageTexture {
                access: wgpu::StorageTextureAccess::WriteOnly,
                format: match self {
                    Self::Canvas => wgpu::TextureFormat::Rgba8Unorm,
                    _ => wgpu::TextureFormat::Rgba16Float,
                },
                view_dimension: wgpu::TextureViewDimension::D2,
            },
        }
    }
}

impl Gpu {
    /// Bindings are numbered in order.
    pub(crate) fn layout(&self, bindings: &[Binding]) -> wgpu::BindGroupLayout {
        self.numbered_layout((0..).zip(bindings.iter().copied()))
    }

    pub(crate) fn numbered_layout(
        &self,
        bindings: impl IntoIterator<Item = (u32, Binding)>,
    ) -> wgpu::BindGroupLayout {
        let entry = |(binding, kind): (u32, Binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: match kind {
                // The rasteriser reads the scene and the camera.
                Binding::Uniform | Binding::Read | Binding::Integers => {
                    wgpu::ShaderStages::COMPUTE | wgpu::ShaderStages::VERTEX
                }
                _ => wgpu::ShaderStages::COMPUTE,
            },
            ty: kind.kind(),
            count: None,
        };
        let entries: Vec<_> = bindings.into_iter().map(entry).collect();
        self.capture_errors(|| {
            self.device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            })
        })
    }

    pub(crate) fn bind<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) -> wgpu::BindGroup {
        self.bind_numbered(layout, (0..).zip(resources))
    }

    pub(crate) fn bind_numbered<'a>(
        &self,
        layout: &wgpu::BindGroupLayout,
        resources: impl IntoIterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries: Vec<_> = resources.into_iter().map(entry).collect();
        self.capture_errors(|| {
            self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            })
        })
    }

    pub(crate) fn bind_buffers(
        &self,
        layout: &wgpu::BindGroupLayout,
        buffers: &[&wgpu::Buffer],
    ) -> wgpu::BindGroup {
        self.bind(layout, buffers.iter().map(|buffer| buffer.as_entire_binding()))
    }
}
