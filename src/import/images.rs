//! Decodes textures: PNG, JPEG, WebP, TGA, BMP, KTX2 and the radiance formats.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, RgbaImage};
use rayon::prelude::*;

use super::{Imported, invalid, limits, radiance};
use crate::error::Result;
use crate::math::{linear_to_srgb, to_byte};
use crate::scene::Bitmap;

const KTX2: &[u8] = b"\xabKTX 20";

/// Decodes in parallel, scaling the largest down until all fit in half of the remaining budget.
pub(super) fn bitmaps(
    files: Vec<Result<impl AsRef<[u8]> + Send + Sync>>,
    pixels_spent: &mut u64,
    imported: &mut Imported,
) -> Vec<Result<Bitmap>> {
    let sizes: Vec<_> = files.iter().flatten().filter_map(|f| size_of(f.as_ref()).ok()).collect();
    let pixels_at = |longest| -> u64 {
        sizes.iter().map(|&size| fitted(size, longest).map(u64::from).iter().product::<u64>()).sum()
    };
    let room = limits::TEXTURE_PIXELS.0.saturating_sub(*pixels_spent) / 2;
    let mut longest = limits::IMAGE_SIDE.0 as u32;
    while longest > 1 && pixels_at(longest) > room {
        longest /= 2;
    }
    if sizes.iter().any(|&size| fitted(size, longest) != size) {
        imported
            .warn(format!("textures were scaled down to {longest} pixels a side to fit in memory"));
    }
    let shrunk = |image: RgbaImage| {
        let size @ [width, height] = fitted(image.dimensions().into(), longest);
        let fits = (width, height) == image.dimensions();
        let image = if fits { image } else { image::imageops::thumbnail(&image, width, height) };
        Bitmap::new(size, image.as_chunks().0.to_vec())
    };
    let bitmaps: Vec<_> =
        files.into_par_iter().map(|file| shrunk(decode(file?.as_ref())?)).collect();
    *pixels_spent += bitmaps.iter().flatten().map(|b| b.pixels().len() as u64).sum::<u64>();
    bitmaps
}

pub(super) fn bitmap(bytes: &[u8]) -> Result<Bitmap> {
    let image = decode(bytes)?;
    Bitmap::new(image.dimensions().into(), image.as_chunks().0.to_vec())
}

/// Halves a size until it fits.
fn fitted(mut size: [u32; 2], longest: u32) -> [u32; 2] {
    while size[0].max(size[1]) > longest {
        size = size.map(|side| (side / 2).max(1));
    }
    size
}

fn size_of(bytes: &[u8]) -> Result<[u32; 2]> {
    let size: [u32; 2] = match bytes.strip_prefix(KTX2) {
        Some(_) => {
            let header = bytes.get(20..28).ok_or_else(|| invalid("the file is cut off"))?;
            [0, 1].map(|side| u32::from_le_bytes(header.as_chunks().0[side]))
        }
        None => decoder(bytes)?.dimensions().into(),
    };
    radiance::check_size(size[0] as usize, size[1] as usize)?;
    Ok(size)
}

fn decoder(bytes: &[u8]) -> Result<impl ImageDecoder> {
    // TGA has no signature, but names one of a few kinds of image in its third byte.
    let is_tga = matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..]);
    let format = image::guess_format(bytes).ok().or(is_tga.then_some(ImageFormat::Tga));
    let format = format.filter(ImageFormat::reading_enabled).ok_or_else(|| {
        invalid("it is not a PNG, JPEG, WebP, TGA, BMP, KTX2, HDR or OpenEXR image")
    })?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut room = image::Limits::default();
    room.max_alloc = Some(8 * limits::IMAGE_PIXELS.0);
    reader.limits(room);
    reader.into_decoder().map_err(invalid)
}

pub(super) fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    let (size, pixels) = if let Some(decode) = radiance::decoder_for(bytes) {
        let map = decode(bytes)?;
        let encoded = map.pixels().iter().map(|pixel| pixel.map(linear_to_srgb).extend(1.0));
        (map.size(), encoded.flat_map(|pixel| pixel.to_array().map(to_byte)).collect())
    } else if bytes.starts_with(KTX2) {
        (size_of(bytes)?, transcode(bytes)?)
    } else {
        size_of(bytes)?;
        return Ok(DynamicImage::from_decoder(decoder(bytes)?).map_err(invalid)?.into_rgba8());
    };
    RgbaImage::from_raw(size[0], size[1], pixels).ok_or_else(|| invalid("it has too few pixels"))
}

#[cfg(not(feature = "basis"))]
fn transcode(_bytes: &[u8]) -> Result<Vec<u8>> {
    Err(super::decoders::BASIS.missing())
}

#[cfg(feature = "basis")]
fn transcode(bytes: &[u8]) -> Result<Vec<u8>> {
    use basisu::{DecodeFlags, TargetFormat, Transcoder};

    use crate::error::require;

    // The transcoder allocates whatever length the first level claims to unpack to.
    let claimed =
        bytes.get(96..).and_then(|rest| rest.first_chunk()).map(|b| u64::from_le_bytes(*b));
    require!(claimed.is_some(), "the file is cut off");
    limits::UNPACKED_BYTES.check(claimed.unwrap_or(0))?;
    Transcoder::new(bytes)
        .and_then(|texture| texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE))
        .map_err(|error| invalid(format!("it is not a whole Basis Universal texture ({error:?})")))
}
