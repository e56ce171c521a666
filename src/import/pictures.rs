//! Decodes textures and environment maps.

use std::io::Cursor;

use exr::prelude::{ReadChannels, ReadLayers, ReadSpecificChannel};
use glam::Vec3;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use super::invalid;
use crate::error::{Error, Result, require};
use crate::scene::{Bitmap, EnvironmentMap};

const MAX_SIDE: usize = 32768;
const MAX_PIXELS: usize = 1 << 28;

pub(super) fn bitmap(bytes: &[u8]) -> Result<Bitmap> {
    let pixels = decode(bytes)?.into_rgba8();
    Bitmap::new(pixels.dimensions().into(), pixels.as_chunks().0.to_vec())
}

pub(super) fn environment(bytes: &[u8]) -> Result<EnvironmentMap> {
    match image::guess_format(bytes) {
        Ok(ImageFormat::OpenExr) => open_exr(bytes),
        format => {
            // Radiance files may name the program that wrote them, in place of "RADIANCE".
            require!(
                format.is_ok_and(|f| f == ImageFormat::Hdr) || bytes.starts_with(b"#?"),
                "this is not a Radiance .hdr or an OpenEXR file"
            );
            let decoder = image::codecs::hdr::HdrDecoder::new_nonstrict(bytes).map_err(invalid)?;
            let pixels = decode_within_limits(decoder)?.into_rgb32f();
            EnvironmentMap::new(pixels.dimensions().into(), bytemuck::cast_slice(&pixels).to_vec())
        }
    }
}

fn decode(bytes: &[u8]) -> Result<DynamicImage> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format().map_err(invalid)?;
    reader.no_limits();
    decode_within_limits(reader.into_decoder().map_err(invalid)?)
}

fn decode_within_limits(decoder: impl ImageDecoder) -> Result<DynamicImage> {
    let (width, height) = decoder.dimensions();
    check_limits(width as usize, height as usize)?;
    DynamicImage::from_decoder(decoder).map_err(invalid)
}

fn check_limits(width: usize, height: usize) -> Result<()> {
    if width.max(height) > MAX_SIDE || width * height > MAX_PIXELS {
        let limit = format!("{MAX_SIDE} pixels a side and {MAX_PIXELS} in all");
        return Err(Error::Limit(format!(
            "an image of {width}x{height} is past the limit of {limit}"
        )));
    }
    Ok(())
}

fn open_exr(bytes: &[u8]) -> Result<EnvironmentMap> {
    let meta = exr::meta::MetaData::read_from_buffered(bytes, false).map_err(invalid)?;
    for header in &meta.headers {
        check_limits(header.layer_size.width(), header.layer_size.height())?;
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
