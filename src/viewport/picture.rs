//! What a viewport shows.

use glam::Vec4;
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};

use crate::error::Result;
use crate::gpu::Gpu;
use crate::image::Image;
use crate::region::Region;

/// The display pass writes both together. The radiance is a copy, because the next film and its
/// denoising overwrite the original long before they are shown.
#[derive(Clone)]
pub(super) struct Picture {
    pub texture: wgpu::TextureView,
    radiance: wgpu::Buffer,
}

impl Picture {
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let usage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
        let bytes = u64::from(size[0] * size[1]) * size_of::<Vec4>() as u64;
        Self {
            texture: gpu.target("viewport", size, TextureFormat::Rgba8Unorm, usage),
            radiance: gpu.buffer("viewport", bytes, BufferUsages::STORAGE | BufferUsages::COPY_SRC),
        }
    }

    pub fn size(&self) -> [u32; 2] {
        [self.texture.texture().width(), self.texture.texture().height()]
    }

    pub fn bytes(&self) -> u64 {
        self.radiance.size()
    }

    pub fn bindings(&self) -> [BindingResource<'_>; 2] {
        [BindingResource::TextureView(&self.texture), self.radiance.as_entire_binding()]
    }

    pub fn read(&self, gpu: &Gpu) -> impl Future<Output = Result<Image>> + use<> {
        let (size, pixels) = (self.size(), gpu.read::<Vec4>(&self.radiance, 0..self.bytes()));
        async move {
            let pixels = pixels.await?.into_iter().map(Vec4::truncate).collect();
            Ok(Image::new(size, Region::whole(size), pixels))
        }
    }
}
