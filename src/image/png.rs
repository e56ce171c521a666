//! Images as PNG files, still and animated.

use std::io::{self, BufRead, Seek, Write};

use super::{Grade, Image, Metadata, Pixmap};
use crate::settings::ToneCurve;

impl Image {
    /// Writes [`Image::to_srgb`] as a PNG file, with any alpha and the metadata.
    pub fn write_png(&self, writer: impl Write, exposure: f32, curve: ToneCurve) -> io::Result<()> {
        write(writer, &self.pixmap(&Grade::new(exposure, curve), false)?, &self.recipe)
    }
}

fn encoder_for<W: Write>(writer: W, pixmap: &Pixmap) -> png::Encoder<'static, W> {
    let mut encoder = png::Encoder::new(writer, pixmap.size[0], pixmap.size[1]);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    encoder.set_color(if pixmap.has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_depth(if pixmap.is_wide { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder
}

pub(crate) fn write(writer: impl Write, pixmap: &Pixmap, metadata: &Metadata) -> io::Result<()> {
    let mut encoder = encoder_for(writer, pixmap);
    encoder.set_compression(png::Compression::Fast);
    for (name, value) in metadata.attributes() {
        encoder.add_itxt_chunk(name, value.into())?;
    }
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixmap.bytes)?;
    Ok(writer.finish()?)
}

/// An APNG that loops. The frames must all be of one size and kind.
#[cfg(feature = "import-core")]
pub(crate) fn write_animation(
    writer: impl Write,
    mut frames: impl ExactSizeIterator<Item = io::Result<Pixmap>>,
    fps: f64,
) -> io::Result<()> {
    let count = frames.len() as u32;
    let first = frames.next().ok_or(io::ErrorKind::InvalidInput)??;
    let mut encoder = encoder_for(writer, &first);
    encoder.set_animated(count, 0)?;
    let [numerator, denominator] = frame_delay(fps);
    encoder.set_frame_delay(numerator, denominator)?;
    let mut writer = encoder.write_header()?;
    for frame in [Ok(first)].into_iter().chain(frames) {
        writer.write_image_data(&frame?.bytes)?;
    }
    Ok(writer.finish()?)
}

/// Seconds, as a fraction of two 16-bit numbers.
#[cfg(feature = "import-core")]
fn frame_delay(fps: f64) -> [u16; 2] {
    let fits = |scale: &f64| fps * scale <= u16::MAX.into();
    let scale = [1000.0, 100.0, 10.0].into_iter().find(fits).unwrap_or(1.0);
    [scale as u16, (fps * scale).round() as u16]
}

/// The pixels of a file that [`write`] made. 16 bits are cut to 8 unless `may_be_wide`.
#[cfg(feature = "import-core")]
pub(crate) fn read(reader: impl BufRead + Seek, may_be_wide: bool) -> io::Result<Pixmap> {
    let mut decoder = png::Decoder::new(reader);
    if !may_be_wide {
        decoder.set_transformations(png::Transformations::STRIP_16);
    }
    let mut reader = decoder.read_info()?;
    let (colour, depth) = reader.output_color_type();
    let (has_alpha, is_wide) = (colour == png::ColorType::Rgba, depth == png::BitDepth::Sixteen);
    let mut pixmap = Pixmap::zeroed(reader.info().size().into(), has_alpha, is_wide)?;
    reader.next_frame(&mut pixmap.bytes)?;
    Ok(pixmap)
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
