//! Stretches the picture over a caller's texture.

use std::collections::HashMap;

use wgpu::util::{TextureBlitter, TextureBlitterBuilder};
use wgpu::{TextureFormat, TextureSampleType, TextureUsages, TextureView};

use crate::error::{Result, require};
use crate::gpu::Gpu;

#[derive(Default)]
pub(super) struct Blitter {
    blitters: HashMap<TextureFormat, TextureBlitter>,
    /// A copy that reads as linear values. A storage texture cannot have an sRGB format itself.
    decoded: Option<TextureView>,
}

impl Blitter {
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        picture: Option<&TextureView>,
        target: &wgpu::Texture,
    ) -> Result<()> {
        use TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
        let format = target.format();
        require!(
            target.usage().contains(TextureUsages::RENDER_ATTACHMENT),
            "the texture to draw into lacks the RENDER_ATTACHMENT usage"
        );
        require!(
            matches!(format.sample_type(None, None), Some(TextureSampleType::Float { .. }))
                && (target.dimension(), target.sample_count()) == (wgpu::TextureDimension::D2, 1),
            "a picture needs a 2D colour texture with one sample a texel, not this one of {format:?}"
        );
        let Some(mut source) = picture else { return Ok(()) };
        if format.is_srgb() || matches!(format, Rg11b10Ufloat | Rgba16Float | Rgba32Float) {
            let (encoded, size) = (source.texture(), source.texture().size());
            self.decoded.take_if(|copy| copy.texture().size() != size);
            source = self.decoded.get_or_insert_with(|| {
                let sides = [size.width, size.height];
                gpu.target("picture", sides, TextureFormat::Rgba8UnormSrgb, TextureUsages::COPY_DST)
            });
            let copy = source.texture().as_image_copy();
            encoder.copy_texture_to_texture(encoded.as_image_copy(), copy, size);
        }
        let blitter = self.blitters.entry(format).or_insert_with(|| {
            let builder = TextureBlitterBuilder::new(&gpu.device, format);
            gpu.capture_errors(|| builder.sample_type(wgpu::FilterMode::Linear).build())
        });
        let first_level = wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            mip_level_count: Some(1),
            array_layer_count: Some(1),
            ..Default::default()
        };
        gpu.capture_errors(|| {
            blitter.copy(&gpu.device, encoder, source, &target.create_view(&first_level))
        });
        gpu.check()
    }
}
