//! Buffers and textures: making them within the device's limits, filling and reading them.

use bytemuck::Pod;
use wgpu::BufferUsages as Usage;

use super::Gpu;
use crate::error::{Error, Result};

impl Gpu {
    /// The most bytes that one storage binding can hold. Shaders index with 32 bits.
    pub(crate) fn storage_limit(&self) -> u64 {
        let limits = self.device.limits();
        limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(1 << 32)
    }

    pub(crate) fn buffer(&self, label: &str, size: u64, usage: Usage) -> wgpu::Buffer {
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.capture_errors(|| self.device.create_buffer(&descriptor))
    }

    /// A zeroed storage buffer. `what` names its contents in the error for one that is too large.
    pub(crate) fn storage(&self, what: &str, bytes: u64) -> Result<wgpu::Buffer> {
        if bytes > self.storage_limit() {
            return Err(Error::Limit(format!(
                "{what} need {} MiB, but this device's max_storage_buffer_binding_size allows {} MiB",
                bytes.div_ceil(1 << 20),
                self.storage_limit() >> 20
            )));
        }
        // A binding cannot be empty.
        let mut usage = Usage::STORAGE | Usage::COPY_DST | Usage::COPY_SRC;
        usage.set(Usage::BLAS_INPUT, self.has_ray_queries());
        Ok(self.buffer(what, bytes.max(16), usage))
    }

    pub(crate) fn uniform<T: Pod>(&self) -> wgpu::Buffer {
        self.buffer(
            std::any::type_name::<T>(),
            size_of::<T>() as u64,
            Usage::UNIFORM | Usage::COPY_DST,
        )
    }

    /// Takes effect before the next submission.
    pub(crate) fn write<T: Pod>(&self, buffer: &wgpu::Buffer, first: usize, values: &[T]) {
        self.capture_errors(|| {
            self.queue.write_buffer(
                buffer,
                (first * size_of::<T>()) as u64,
                bytemuck::cast_slice(values),
            )
        });
    }

    /// Makes something of about this size that could also be smaller. None if memory is short. A
    /// browser tells that only later, so there it is an error of the device.
    pub(crate) fn allocate<T>(&self, _bytes: u64, make: impl FnOnce() -> T) -> Option<T> {
        #[cfg(test)]
        if _bytes > self.spare_bytes {
            return None;
        }
        if cfg!(target_family = "wasm") {
            return Some(make());
        }
        self.faults.unless_out_of_memory(make)
    }

    /// A zeroed texture, at least one texel each way.
    pub(crate) fn texture(
        &self,
        label: &str,
        size: [u32; 3],
        dimension: wgpu::TextureDimension,
        format: wgpu::TextureFormat,
    ) -> wgpu::Texture {
        let descriptor = wgpu::TextureDescriptor {
            label: Some(label),
            size: extent(size.map(|side| side.max(1))),
            mip_level_count: 1,
            sample_count: 1,
            dimension,
            format,
            usage: wgpu::TextureUsages::TEXTURE_BINDING
                | wgpu::TextureUsages::COPY_DST
                | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        };
        self.capture_errors(|| self.device.create_texture(&descriptor))
    }

    /// A 2D texture that a pass writes, as `usage` says, and others read.
    pub(crate) fn target(
        &self,
        label: &str,
        [width, height]: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            label: Some(label),
            size: extent([width, height, 1]),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
        };
        self.capture_errors(|| {
            self.device.create_texture(&descriptor).create_view(&Default::default())
        })
    }

    pub(crate) fn write_texture(
        &self,
        texture: &wgpu::Texture,
        [x, y, z]: [u32; 3],
        size: [u32; 3],
        bytes: &[u8],
    ) {
        let target = wgpu::TexelCopyTextureInfo {
            origin: wgpu::Origin3d { x, y, z },
            ..texture.as_image_copy()
        };
        let bytes_per_row = Some((bytes.len() / (size[1] * size[2]) as usize) as u32);
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: Some(size[1]) };
        self.capture_errors(|| self.queue.write_texture(target, bytes, layout, extent(size)));
    }
}

fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers }
}

/// A storage buffer that is replaced when its contents outgrow it.
pub(crate) struct GrowingBuffer {
    what: &'static str,
    pub buffer: wgpu::Buffer,
}

impl GrowingBuffer {
    pub fn new(gpu: &Gpu, what: &'static str) -> Result<Self> {
        Ok(Self { what, buffer: gpu.storage(what, 0)? })
    }

    /// Returns whether the buffer was replaced, and its contents lost.
    pub fn reserve(&mut self, gpu: &Gpu, bytes: usize) -> Result<bool> {
        let outgrown = bytes as u64 > self.buffer.size();
        if outgrown {
            self.buffer = gpu.storage(self.what, bytes as u64)?;
        }
        Ok(outgrown)
    }

    pub fn fill<T: Pod>(&mut self, gpu: &Gpu, values: &[T]) -> Result<()> {
        self.reserve(gpu, size_of_val(values))?;
        gpu.write(&self.buffer, 0, values);
        Ok(())
    }
}
