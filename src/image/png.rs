//! Images as PNG files.

use std::io::{self, BufRead, Seek, Write};

use rayon::prelude::*;

use super::{Grade, Image, Metadata};
use crate::memory;
use crate::settings::ToneCurve;

impl Image {
    /// Writes [`Image::to_srgb`] as a PNG file, with any alpha and the metadata.
    pub fn write_png(&self, writer: impl Write, exposure: f32, curve: ToneCurve) -> io::Result<()> {
        self.encode_png(writer, &Grade::new(exposure, curve))
    }

    pub(crate) fn encode_png(&self, writer: impl Write, grade: &Grade) -> io::Result<()> {
        let [width, height] = self.size();
        let mut encoder = png::Encoder::new(writer, width, height);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        for (name, value) in self.recipe.attributes() {
            encoder.add_itxt_chunk(name, value.into())?;
        }
        let has_alpha = self.displays_alpha(grade);
        encoder.set_color(if has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
        let depth = if has_alpha { 4 } else { 3 };
        let mut bytes = memory::zeroed("the PNG's pixels", self.pixels.len() * depth)
            .map_err(io::Error::other)?;
        let pixels = bytes.par_chunks_mut(depth).zip(self.display_bytes(grade));
        pixels.for_each(|(pixel, shown)| pixel.copy_from_slice(&shown[..depth]));
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&bytes)?;
        Ok(writer.finish()?)
    }
}

/// Reads every chunk, each of which has a checksum.
#[cfg(feature = "import-core")]
pub(super) fn verify(reader: impl BufRead + Seek) -> io::Result<()> {
    Ok(png::Decoder::new(reader).read_info()?.finish()?)
}

pub(super) fn read_metadata(reader: impl BufRead + Seek) -> io::Result<Metadata> {
    let reader = png::Decoder::new(reader).read_info()?;
    let texts = reader.info().utf8_text.iter();
    let attributes = texts.filter_map(|text| Some((text.keyword.clone(), text.get_text().ok()?)));
    Ok(Metadata::from_attributes(attributes))
}
