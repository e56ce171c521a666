//! Decodes images of every format, and keeps a model's textures within a memory budget.

mod chromaticities;
mod common;
mod cut_off;
mod decoded;
mod hdr;
mod ktx2;
mod open_exr;
mod pfm;
#[cfg(test)]
mod tests;
mod tiff;

use image::RgbaImage;
use rayon::prelude::*;

pub(super) use decoded::Depth;
use decoded::{Decoded, Header};

use super::{Imported, invalid, limits, on_demand};
use crate::error::Result;
use crate::scene::{Bitmap, EnvironmentMap};

#[derive(Clone, Copy)]
enum Format {
    OpenExr,
    Hdr,
    Pfm,
    Tiff,
    Ktx2,
    /// One of those that the `image` crate reads, or none.
    Common,
}

impl Format {
    fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0x76, 0x2f, 0x31, 0x01, ..] => Self::OpenExr,
            // Radiance files may name the program that wrote them, in place of "RADIANCE".
            [b'#', b'?', ..] => Self::Hdr,
            [b'P', b'F' | b'f', b'\n' | b'\r' | b' ', ..] => Self::Pfm,
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Self::Tiff,
            _ if bytes.starts_with(b"\xabKTX 20") => Self::Ktx2,
            _ => Self::Common,
        }
    }
}

fn header(bytes: &[u8]) -> Result<Header> {
    match Format::of(bytes) {
        Format::OpenExr => open_exr::header(bytes),
        Format::Hdr => hdr::header(bytes),
        Format::Pfm => pfm::header(bytes),
        Format::Tiff => on_demand::tiff(|| tiff::header(bytes)),
        Format::Ktx2 => ktx2::header(bytes),
        Format::Common => common::header(bytes),
    }
}

fn read(bytes: &[u8]) -> Result<Decoded> {
    // The header is checked against the limits before any memory goes to pixels.
    let Header { size, depth } = header(bytes)?;
    let pixels = match Format::of(bytes) {
        Format::OpenExr => open_exr::decode(bytes),
        Format::Hdr => hdr::decode(bytes),
        Format::Pfm => pfm::decode(bytes),
        Format::Tiff => on_demand::tiff(|| tiff::decode(bytes)),
        Format::Ktx2 => ktx2::decode(bytes),
        Format::Common => common::decode(bytes, depth),
    };
    Decoded::new(size, pixels?)
}

/// Decodes in parallel, scaling the largest down until all fit in half of the remaining budget.
pub(super) fn bitmaps(
    files: Vec<Result<impl AsRef<[u8]> + Send + Sync>>,
    pixels_spent: &mut u64,
    imported: &mut Imported,
) -> Vec<Result<Bitmap>> {
    let headers: Vec<_> = files.iter().flatten().filter_map(|f| header(f.as_ref()).ok()).collect();
    let cost_at = |longest| -> u64 {
        headers.iter().map(|header| header.depth.cost(fitted(header.size, longest))).sum()
    };
    let room = limits::TEXTURE_PIXELS.0.saturating_sub(*pixels_spent) / 2;
    let mut longest = limits::IMAGE_SIDE.0 as u32;
    while longest > 1 && cost_at(longest) > room {
        longest /= 2;
    }
    if headers.iter().any(|header| fitted(header.size, longest) != header.size) {
        imported
            .warn(format!("textures were scaled down to {longest} pixels a side to fit in memory"));
    }
    let shrunk = |image: Decoded| {
        let size = fitted(image.size, longest);
        image.shrunk(size).into_bitmap()
    };
    let bitmaps: Vec<_> = files.into_par_iter().map(|file| shrunk(read(file?.as_ref())?)).collect();
    *pixels_spent += bitmaps.iter().flatten().map(|b| Depth::of(b).cost(b.size())).sum::<u64>();
    bitmaps
}

pub(super) fn bitmap(bytes: &[u8]) -> Result<Bitmap> {
    read(bytes)?.into_bitmap()
}

/// The pixels in 8 bits, as [`Bitmap::pixels`] has them.
pub(super) fn decode(bytes: &[u8]) -> Result<RgbaImage> {
    let bitmap = bitmap(bytes)?;
    let [width, height] = bitmap.size();
    let image = RgbaImage::from_raw(width, height, bitmap.pixels().as_flattened().to_vec());
    image.ok_or_else(|| invalid("it has too few pixels"))
}

/// In 8 bits, and turned as a camera's Exif tag asks. Textures ignore that tag.
pub(super) fn upright(bytes: &[u8]) -> Result<Bitmap> {
    let mut image = image::DynamicImage::from(decode(bytes)?);
    common::orientation(bytes).into_iter().for_each(|turn| image.apply_orientation(turn));
    Bitmap::new([image.width(), image.height()], image.into_rgba8().as_chunks().0.to_vec())
}

/// Whether the file is of a kind that holds floats, even if it is damaged.
pub(super) fn holds_floats(bytes: &[u8]) -> bool {
    match Format::of(bytes) {
        Format::OpenExr | Format::Hdr | Format::Pfm => true,
        Format::Tiff => header(bytes).map_or(true, |header| header.depth == Depth::Float),
        Format::Ktx2 | Format::Common => false,
    }
}

/// The image as linear Rec.709.
pub(super) fn environment(bytes: &[u8]) -> Result<EnvironmentMap> {
    read(bytes)?.into_environment()
}

/// Halves a size until it fits.
fn fitted(mut size: [u32; 2], longest: u32) -> [u32; 2] {
    while size[0].max(size[1]) > longest {
        size = size.map(|side| (side / 2).max(1));
    }
    size
}
