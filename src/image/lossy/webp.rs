//! Images as WebP files, still and animated. `image-webp` compresses the pixels. The container is
//! put together here, since that crate writes no animations.

use std::io::{self, BufRead, Seek, SeekFrom, Write};

use image_webp::{ColorType, EncoderParams, WebPDecoder, WebPEncoder};

use super::{quality, xmp};
use crate::image::{Metadata, Pixmap};

pub(crate) const LARGEST_SIDE: u32 = 16383;

/// The flags of the `VP8X` chunk.
const HAS_ALPHA: u8 = 0x10;
const HAS_XMP: u8 = 0x04;
const IS_ANIMATED: u8 = 0x02;
/// The flag of a frame that replaces the one before it, and is not laid over it.
const DOES_NOT_BLEND: u8 = 0x02;
/// That of [`header`].
const HEADER_LENGTH: usize = 30;

/// A quality of 100 is lossless. Alpha always is.
pub(crate) fn write(
    mut writer: impl Write,
    pixmap: &Pixmap,
    quality: Option<u32>,
    metadata: &Metadata,
) -> io::Result<()> {
    let (pixels, notes) = (pixel_chunks(pixmap, quality)?, chunk(b"XMP ", &xmp::packet(metadata)));
    writer.write_all(&header(pixmap, HAS_XMP, (pixels.len() + notes.len()) as u64)?)?;
    writer.write_all(&pixels)?;
    writer.write_all(&notes)
}

/// An animation that loops. The frames must all be of one size.
pub(crate) fn write_animation(
    mut writer: impl Write + Seek,
    frames: impl Iterator<Item = io::Result<Pixmap>>,
    fps: f64,
    quality: Option<u32>,
) -> io::Result<()> {
    // A transparent canvas, and no end to the loops.
    let animation = chunk(b"ANIM", &[0; 6]);
    writer.write_all(&[0; HEADER_LENGTH])?;
    writer.write_all(&animation)?;
    let (mut length, mut start) = (animation.len() as u64, Vec::new());
    // Rounding each frame's start, and not its duration, keeps the rate.
    let milliseconds = |frame: usize| (frame as f64 * 1000.0 / fps).round() as u64;
    for (index, frame) in frames.enumerate() {
        let frame = frame?;
        let duration = (milliseconds(index + 1) - milliseconds(index)) as u32;
        let place = [0, 0, frame.size[0] - 1, frame.size[1] - 1, duration].map(three_bytes);
        let pixels = pixel_chunks(&frame, quality)?;
        let whole = chunk(b"ANMF", &[place.as_flattened(), &[DOES_NOT_BLEND], &pixels].concat());
        writer.write_all(&whole)?;
        length += whole.len() as u64;
        start = header(&frame, IS_ANIMATED, length)?;
    }
    writer.rewind()?;
    writer.write_all(&start)
}

/// The start of a file whose further chunks have this length.
fn header(pixmap: &Pixmap, flags: u8, length: u64) -> io::Result<Vec<u8>> {
    let length = u32::try_from(length + HEADER_LENGTH as u64 - 8)
        .map_err(|_| io::Error::other("a WebP file holds at most 4 GiB"))?;
    let flags = flags | if pixmap.has_alpha { HAS_ALPHA } else { 0 };
    let size = pixmap.size.map(|side| three_bytes(side - 1));
    let features = chunk(b"VP8X", &[&[flags, 0, 0, 0], size.as_flattened()].concat());
    Ok([b"RIFF", &length.to_le_bytes(), b"WEBP", &features[..]].concat())
}

fn chunk(name: &[u8; 4], contents: &[u8]) -> Vec<u8> {
    let padding = &[0][..contents.len() % 2];
    [name, &(contents.len() as u32).to_le_bytes(), contents, padding].concat()
}

fn three_bytes(value: u32) -> [u8; 3] {
    let [low, middle, high, _] = value.to_le_bytes();
    [low, middle, high]
}

fn pixel_chunks(pixmap: &Pixmap, quality: Option<u32>) -> io::Result<Vec<u8>> {
    let mut file = quality::encode_at(quality, pixmap, |quality| {
        let colour = if pixmap.has_alpha { ColorType::Rgba8 } else { ColorType::Rgb8 };
        let chunks = match quality {
            100 => chunk(b"VP8L", &compress(&pixmap.bytes, pixmap.size, colour, None)?),
            _ => [alpha_chunk(pixmap)?, lossy_chunk(pixmap, quality)?].concat(),
        };
        Ok([header(pixmap, 0, chunks.len() as u64)?, chunks].concat())
    })?;
    Ok(file.split_off(HEADER_LENGTH))
}

/// Empty for an opaque image.
fn alpha_chunk(pixmap: &Pixmap) -> io::Result<Vec<u8>> {
    const IS_COMPRESSED: u8 = 1;
    if !pixmap.has_alpha {
        return Ok(Vec::new());
    }
    let alpha: Vec<u8> = pixmap.bytes.chunks(4).map(|pixel| pixel[3]).collect();
    // It is a lossless grey image, less the five bytes that give the size.
    let stream = compress(&alpha, pixmap.size, ColorType::L8, None)?;
    Ok(chunk(b"ALPH", &[&[IS_COMPRESSED], &stream[5..]].concat()))
}

fn lossy_chunk(pixmap: &Pixmap, quality: u32) -> io::Result<Vec<u8>> {
    // The encoder leaves an odd last row or column, and the rest of a 16x16 block, dark green. So it is
    // given whole blocks, and the true size is then put in the stream.
    let Pixmap { size, has_alpha, mut bytes, .. } = pixmap.padded(16)?;
    if has_alpha {
        bytes = bytes.chunks(4).flat_map(|pixel| &pixel[..3]).copied().collect();
    }
    // Its own scale is much coarser than libwebp's, which is the one that people know.
    let loss = f64::from(100 - quality);
    let level = 100.0 - 0.3 * loss - 7e-5 * loss.powi(3);
    let mut stream = compress(&bytes, size, ColorType::Rgb8, Some(level.round() as u8))?;
    stream[6..10]
        .copy_from_slice(pixmap.size.map(|side| (side as u16).to_le_bytes()).as_flattened());
    Ok(chunk(b"VP8 ", &stream))
}

/// A bare stream, which is lossless without a level.
fn compress(
    bytes: &[u8],
    [width, height]: [u32; 2],
    colour: ColorType,
    level: Option<u8>,
) -> io::Result<Vec<u8>> {
    let (mut file, mut parameters) = (Vec::new(), EncoderParams::default());
    (parameters.use_lossy, parameters.lossy_quality) = (level.is_some(), level.unwrap_or(100));
    let mut encoder = WebPEncoder::new(&mut file);
    encoder.set_params(parameters);
    encoder.encode(bytes, width, height, colour).map_err(io::Error::other)?;
    // The stream is the file's only chunk.
    let length = u32::from_le_bytes([file[16], file[17], file[18], file[19]]);
    Ok(file[20..][..length as usize].to_vec())
}

pub(in crate::image) fn read_metadata(reader: impl BufRead + Seek) -> io::Result<Metadata> {
    let mut decoder = WebPDecoder::new(reader).map_err(io::Error::other)?;
    decoder.set_memory_limit(1 << 24);
    let packet = decoder.xmp_metadata().map_err(io::Error::other)?;
    Ok(xmp::notes_in(&packet.unwrap_or_default()))
}

/// The format has no checksum, but states its length.
pub(in crate::image) fn verify(mut reader: impl BufRead + Seek) -> io::Result<()> {
    let mut start = [[0; 4]; 2];
    reader.read_exact(start.as_flattened_mut())?;
    let is_whole = u64::from(u32::from_le_bytes(start[1])) + 8 <= reader.seek(SeekFrom::End(0))?;
    if is_whole { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}
