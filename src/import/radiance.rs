//! Decodes HDR images: Radiance's `.hdr`, OpenEXR and portable float maps.

use std::io::Cursor;

use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel};
use glam::Vec3;
use image::{DynamicImage, ImageDecoder};

use super::{invalid, limits, text};
use crate::error::{Result, require};
use crate::scene::EnvironmentMap;

type Decoder = fn(&[u8]) -> Result<EnvironmentMap>;

/// None if the file is of another kind.
pub(super) fn decoder_for(bytes: &[u8]) -> Option<Decoder> {
    match bytes {
        [0x76, 0x2f, 0x31, 0x01, ..] => Some(open_exr),
        // Radiance files may name the program that wrote them, in place of "RADIANCE".
        [b'#', b'?', ..] => Some(radiance_hdr),
        [b'P', b'F' | b'f', b'\n' | b'\r' | b' ', ..] => Some(float_map),
        _ => None,
    }
}

pub(super) fn environment(bytes: &[u8]) -> Result<EnvironmentMap> {
    decoder_for(bytes).ok_or_else(|| invalid("this is not a Radiance .hdr or an OpenEXR file"))?(
        bytes,
    )
}

pub(super) fn check_size(width: usize, height: usize) -> Result<()> {
    limits::IMAGE_SIDE.check(width.max(height))?;
    limits::IMAGE_PIXELS.check(width * height)
}

fn radiance_hdr(bytes: &[u8]) -> Result<EnvironmentMap> {
    let decoder = image::codecs::hdr::HdrDecoder::new_nonstrict(bytes).map_err(invalid)?;
    let (width, height) = decoder.dimensions();
    check_size(width as usize, height as usize)?;
    let pixels = DynamicImage::from_decoder(decoder).map_err(invalid)?.into_rgb32f();
    EnvironmentMap::new([width, height], bytemuck::cast_slice(&pixels).to_vec())
}

/// Three header lines, then rows of floats from the bottom up.
fn float_map(bytes: &[u8]) -> Result<EnvironmentMap> {
    let mut words =
        bytes[..bytes.len().min(80)].split(u8::is_ascii_whitespace).filter(|w| !w.is_empty());
    let channels = if words.next() == Some(b"PF") { 3 } else { 1 };
    let mut next = || text::number(&text::decode(words.next().unwrap_or_default()));
    let (width, height, scale) = (next()? as usize, next()? as usize, next()? as f32);
    check_size(width, height)?;
    let start = bytes.len().checked_sub(width * height * channels * 4).filter(|_| width > 0);
    let start = start.ok_or_else(|| invalid(format!("it cannot hold {width}x{height} pixels")))?;
    let read = if scale < 0.0 { f32::from_le_bytes } else { f32::from_be_bytes };
    let rows = bytes[start..].as_chunks().0.chunks(width * channels).rev();
    let pixel = |values: &[[u8; 4]]| Vec3::from([0, 1, 2].map(|i| read(values[i % channels])));
    let pixels =
        rows.flat_map(|row| row.chunks(channels).map(|values| pixel(values) * scale.abs()));
    EnvironmentMap::new([width as u32, height as u32], pixels.collect())
}

fn open_exr(bytes: &[u8]) -> Result<EnvironmentMap> {
    let meta = exr::meta::MetaData::read_from_buffered(bytes, false).map_err(invalid)?;
    for header in &meta.headers {
        check_size(header.layer_size.width(), header.layer_size.height())?;
    }
    // A grey map has the one channel Y.
    let channels = exr::image::read::read()
        .no_deep_data()
        .largest_resolution_level()
        .specific_channels()
        .optional("R", 0f32)
        .optional("G", 0f32)
        .optional("B", 0f32)
        .optional("Y", 0f32);
    let reader = channels.collect_pixels(
        |size, _| (size.width(), vec![Vec3::ZERO; size.area()]),
        |(width, pixels), at, (r, g, b, y): (f32, f32, f32, f32)| {
            pixels[at.y() * *width + at.x()] = Vec3::new(r, g, b) + y
        },
    );
    let layer = reader
        .first_valid_layer()
        .all_attributes()
        .from_buffered(Cursor::new(bytes))
        .map_err(invalid)?
        .layer_data;
    let (red, _, _, grey) = &layer.channel_data.channels;
    require!(
        red.is_some() || grey.is_some(),
        "the first layer has neither R, G and B channels nor a Y channel"
    );
    EnvironmentMap::new(
        [layer.size.width() as u32, layer.size.height() as u32],
        layer.channel_data.pixels.1,
    )
}
