//! Images as PNG files.

use std::io::{self, BufRead, Seek, Write};

use super::{Image, Metadata};
use crate::settings::ToneCurve;

impl Image {
    /// Writes [`Image::to_srgb`] as a PNG file, with any alpha and the metadata.
    pub fn write_png(&self, writer: impl Write, exposure: f32, curve: ToneCurve) -> io::Result<()> {
        let [width, height] = self.size();
        let mut encoder = png::Encoder::new(writer, width, height);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        for (name, value) in self.recipe.attributes() {
            encoder.add_itxt_chunk(name, value.into())?;
        }
        let (colours, alpha) = (self.to_srgb(exposure, curve), self.channel("A"));
        encoder.set_color(alpha.map_or(png::ColorType::Rgb, |_| png::ColorType::Rgba));
        let with_alpha =
            |(&[r, g, b], &alpha): (&[u8; 3], &f32)| [r, g, b, crate::math::to_byte(alpha)];
        let bytes = match alpha {
            Some(alpha) => colours.iter().zip(alpha).flat_map(with_alpha).collect(),
            None => colours.into_flattened(),
        };
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&bytes)?;
        Ok(writer.finish()?)
    }
}

pub(super) fn read_metadata(reader: impl BufRead + Seek) -> io::Result<Metadata> {
    let reader = png::Decoder::new(reader).read_info()?;
    let texts = reader.info().utf8_text.iter();
    let attributes = texts.filter_map(|text| Some((text.keyword.clone(), text.get_text().ok()?)));
    Ok(Metadata::from_attributes(attributes))
}
