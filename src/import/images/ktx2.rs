//! KTX2 textures in Basis Universal.

use super::cut_off::require_whole;
use super::decoded::{Depth, Header, Pixels};
use crate::error::Result;

pub(super) fn header(bytes: &[u8]) -> Result<Header> {
    require_whole(bytes.len() >= 28)?;
    let side = |axis: usize| u32::from_le_bytes(bytes[20..].as_chunks().0[axis]) as usize;
    Header::new([0, 1].map(side), Depth::Eight)
}

#[cfg(not(feature = "basis"))]
pub(super) fn decode(_bytes: &[u8]) -> Result<Pixels> {
    Err(crate::import::decoders::BASIS.missing())
}

#[cfg(feature = "basis")]
pub(super) fn decode(bytes: &[u8]) -> Result<Pixels> {
    use basisu::{DecodeFlags, TargetFormat, Transcoder};

    use crate::import::{invalid, limits, on_demand};

    require_whole(bytes.len() >= 104)?;
    let [offset, length, unpacked] =
        [0, 1, 2].map(|field| u64::from_le_bytes(bytes[80..].as_chunks().0[field]));
    // The transcoder allocates whatever length the first level claims to unpack to.
    limits::UNPACKED_BYTES.check(unpacked)?;
    require_whole(offset.saturating_add(length) <= bytes.len() as u64)?;
    let pixels = on_demand::basis(|| {
        Transcoder::new(bytes)
            .and_then(|texture| texture.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE))
            .map_err(|error| {
                invalid(format!("it is not a whole Basis Universal texture ({error:?})"))
            })
    })?;
    Ok(Pixels::Eight(pixels.as_chunks().0.to_vec()))
}
