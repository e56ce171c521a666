//! What a viewport shows.

use std::ops::Range;

use glam::Vec4;
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};

use crate::error::Result;
use crate::gpu::Gpu;
use crate::image::Image;
use crate::postprocess::{EdgeLayer, ProcessedFrame};
use crate::region::Region;

/// The size of a picture, and the pixels of it that a film covers.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PictureLayout {
    pub frame: [u32; 2],
    pub window: Region,
}

/// The display pass writes all of it together. Outside the window, the textures stay zero.
#[derive(Clone)]
pub(super) struct Picture {
    pub layout: PictureLayout,
    pub srgb: wgpu::TextureView,
    pub linear: wgpu::TextureView,
    pub edges: Option<EdgeLayer>,
    /// A copy, because the next post-process overwrites the original long before it is shown.
    copy: ProcessedFrame,
}

impl Picture {
    pub fn new(gpu: &Gpu, layout: PictureLayout, frame: &ProcessedFrame) -> Self {
        let usage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
        let texture = |format| gpu.target("viewport", layout.frame, format, usage);
        let plane = || {
            let bytes = (layout.window.area() * size_of::<Vec4>()) as u64;
            gpu.buffer("viewport", bytes, BufferUsages::COPY_DST | BufferUsages::COPY_SRC)
        };
        Self {
            layout,
            srgb: texture(TextureFormat::Rgba8Unorm),
            linear: texture(TextureFormat::Rgba16Float),
            edges: None,
            copy: ProcessedFrame {
                colours: plane(),
                transparency: frame.transparency.is_some().then(plane),
                has_glass: frame.has_glass,
            },
        }
    }

    pub fn fits(&self, layout: PictureLayout, frame: &ProcessedFrame) -> bool {
        let planes = |frame: &ProcessedFrame| (frame.transparency.is_some(), frame.has_glass);
        self.layout == layout && planes(&self.copy) == planes(frame)
    }

    pub fn bytes(&self) -> u64 {
        self.copy.colours.size() + self.copy.transparency.as_ref().map_or(0, wgpu::Buffer::size)
    }

    pub fn bindings(&self) -> [BindingResource<'_>; 2] {
        [&self.srgb, &self.linear].map(BindingResource::TextureView)
    }

    /// Keeps the values behind these rows of the window, for [`Picture::read`].
    pub fn copy_rows(&self, gpu: &Gpu, frame: &ProcessedFrame, rows: Range<u32>) {
        let transparency = frame.transparency.as_ref().zip(self.copy.transparency.as_ref());
        let planes = transparency.into_iter().chain([(&frame.colours, &self.copy.colours)]);
        gpu.submit(|encoder| {
            for (from, to) in planes {
                let row_bytes = to.size() / u64::from(self.layout.window.size.y);
                let start = u64::from(rows.start) * row_bytes;
                encoder.copy_buffer_to_buffer(
                    from,
                    start,
                    to,
                    start,
                    rows.len() as u64 * row_bytes,
                );
            }
        });
    }

    pub fn read(&self, gpu: &Gpu) -> impl Future<Output = Result<Image>> + use<> {
        let image = self.copy.read(gpu, self.layout.frame, self.layout.window);
        let edges = self.edges.as_ref().map(|layer| layer.read(gpu));
        async move {
            let mut image = image.await?;
            if let Some(edges) = edges {
                edges.await?(&mut image);
            }
            Ok(image)
        }
    }
}
