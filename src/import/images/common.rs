//! PNG, JPEG, WebP, TGA and BMP, through the `image` crate.

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};

use super::cut_off::{self, require_whole};
use super::decoded::{Depth, Header, Pixels};
use crate::error::Result;
use crate::import::{invalid, limits};

pub(super) fn header(bytes: &[u8]) -> Result<Header> {
    let (size, colour) = with_decoder(bytes, |image| Ok((image.dimensions(), image.color_type())))?;
    let is_wide = colour.bytes_per_pixel() > colour.channel_count();
    let depth = if is_wide { Depth::Sixteen } else { Depth::Eight };
    Header::new([size.0 as usize, size.1 as usize], depth)
}

pub(super) fn decode(bytes: &[u8], depth: Depth) -> Result<Pixels> {
    let image = with_decoder(bytes, |decoder| DynamicImage::from_decoder(decoder))?;
    Ok(match depth {
        Depth::Eight => Pixels::Eight(image.into_rgba8().as_chunks().0.to_vec()),
        _ => Pixels::Sixteen(image.into_rgba16().as_chunks().0.to_vec()),
    })
}

pub(super) fn orientation(bytes: &[u8]) -> Option<image::metadata::Orientation> {
    with_decoder(bytes, |mut decoder| decoder.orientation()).ok()
}

fn with_decoder<T>(
    bytes: &[u8],
    read: impl FnOnce(Box<dyn ImageDecoder + '_>) -> ImageResult<T>,
) -> Result<T> {
    // TGA has no signature, but names one of a few kinds of image in its third byte.
    let is_tga = matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..]);
    let format = image::guess_format(bytes).ok().or(is_tga.then_some(ImageFormat::Tga));
    let format = format.filter(ImageFormat::reading_enabled).ok_or_else(|| {
        invalid("it is not a PNG, JPEG, WebP, TIFF, TGA, BMP, KTX2, HDR, OpenEXR or PFM image")
    })?;
    // These two decoders make up the pixels that are missing.
    match format {
        ImageFormat::Jpeg => require_whole(is_whole_jpeg(bytes))?,
        ImageFormat::WebP => require_whole(is_whole_riff(bytes))?,
        _ => {}
    }
    let decoded = cut_off::reading(bytes, |reader| {
        let mut reader = ImageReader::with_format(reader, format);
        let mut room = image::Limits::default();
        room.max_alloc = Some(8 * limits::IMAGE_PIXELS.0);
        reader.limits(room);
        match reader.into_decoder().and_then(|decoder| read(Box::new(decoder))) {
            // This one always reads to the end, so that it did says nothing of the fault.
            Err(error) if format == ImageFormat::Jpeg => Ok(Err(invalid(error))),
            result => result.map(Ok).map_err(invalid),
        }
    });
    decoded?
}

/// Whether an end marker follows the first scan. A thumbnail before that has one of its own.
fn is_whole_jpeg(bytes: &[u8]) -> bool {
    let mut at = 2;
    loop {
        match bytes.get(at..).unwrap_or_default() {
            [0xff, 0xda, scans @ ..] => return scans.windows(2).any(|pair| pair == [0xff, 0xd9]),
            &[0xff, 0xc0..=0xfe, high, low, ..] => {
                at += 2 + usize::from(u16::from_be_bytes([high, low]))
            }
            [_, ..] => at += 1,
            [] => return false,
        }
    }
}

fn is_whole_riff(bytes: &[u8]) -> bool {
    // Some writers count the header, or a last byte of padding that they leave out.
    let length = bytes.get(4..).and_then(<[u8]>::first_chunk).map(|word| u32::from_le_bytes(*word));
    length.is_some_and(|length| length as usize <= bytes.len())
}
