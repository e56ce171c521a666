//! The quality of a lossy file, where none was asked for.

use std::io;

use crate::image::Pixmap;

pub(crate) const USUAL_QUALITY: u32 = 90;

/// How many levels of 255 a plain border may be off. Decoders differ by one more.
const BORDER_TOLERANCE: u8 = 4;

/// Encodes at the quality that was asked for, or else at the usual one. That is raised until a border
/// of one colour stays so: ringing from a model near the edge would outline the image on a page.
pub(super) fn encode_at(
    quality: Option<u32>,
    pixmap: &Pixmap,
    encode: impl Fn(u32) -> io::Result<Vec<u8>>,
) -> io::Result<Vec<u8>> {
    let Pixmap { size, bytes, has_alpha, .. } = pixmap;
    let corner = &bytes[..3];
    if quality.is_some() || *has_alpha || border(*size, bytes).any(|pixel| pixel != corner) {
        return encode(quality.unwrap_or(USUAL_QUALITY).clamp(1, 100));
    }
    let is_off = |pixel: &[u8]| {
        pixel.iter().zip(corner).any(|(&found, &own)| found.abs_diff(own) > BORDER_TOLERANCE)
    };
    for quality in [USUAL_QUALITY, 95, 98] {
        let file = encode(quality)?;
        // It fails only for an image that is past the decoder's limit on memory.
        let decoded = ::image::load_from_memory(&file);
        if !decoded.is_ok_and(|decoded| border(*size, decoded.as_bytes()).any(is_off)) {
            return Ok(file);
        }
    }
    encode(100)
}

/// The outermost pixels of 8-bit RGB.
fn border(size: [u32; 2], bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let [width, height] = size.map(|side| side as usize);
    let rows = (0..width).flat_map(move |x| [x, (height - 1) * width + x]);
    let columns = (0..height).flat_map(move |y| [y * width, y * width + width - 1]);
    rows.chain(columns).map(|index| &bytes[3 * index..][..3])
}
