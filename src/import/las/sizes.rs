//! Checks the counts and lengths that the decoder would allocate for, against the file's own length.

use las::{Header, raw};

use crate::error::{Result, require};
use crate::import::{At, invalid, limits};

/// In the number of a point format.
const COMPRESSED: u8 = 0xc0;

fn raw_header(bytes: &[u8]) -> Result<raw::Header> {
    require!(bytes.starts_with(b"LASF"), "it does not begin with 'LASF'");
    raw::Header::read_from(bytes).at("its header")
}

/// The bytes from the first point on.
pub(super) fn point_data(bytes: &[u8]) -> Result<&[u8]> {
    let start = raw_header(bytes)?.offset_to_point_data as usize;
    bytes.get(start..).ok_or_else(|| invalid("the file is cut off before its points"))
}

pub(super) fn check_header(bytes: &[u8]) -> Result<()> {
    let header = raw_header(bytes)?;
    let count = match header.number_of_point_records {
        0 => header.large_file.map_or(0, |large| large.number_of_point_records),
        count => count.into(),
    };
    limits::POINTS.check(count)?;
    let most = point_data(bytes)?.len() / usize::from(header.point_data_record_length).max(1);
    require!(
        count <= most as u64 || header.point_data_record_format & COMPRESSED != 0,
        "the header counts {count} points, but the file is cut off after {most} at most"
    );
    if let Some(raw::header::Evlr { start_of_first_evlr: start, .. }) = header.evlr {
        let length = at(bytes, start.saturating_add(20)).map(u64::from_le_bytes);
        require!(
            length.is_some_and(|length| length <= bytes.len() as u64 - start),
            "the file is cut off before the end of its extended records"
        );
    }
    Ok(())
}

/// For a compressed file.
pub(super) fn check_chunks(bytes: &[u8], header: &Header) -> Result<()> {
    let (compression, format) = (header.laz_vlr().at("its compression")?, header.point_format());
    require!(
        compression.items_size() == u64::from(format.len()),
        "its compression is for records of another length"
    );
    // The oldest kind of compression has one chunk, and no table.
    let record = header.vlrs().iter().find(|vlr| las::laz::is_laszip_vlr(vlr));
    let kind = record.and_then(|vlr| at(&vlr.data, 0)).map(u16::from_le_bytes);
    if kind == Some(1) {
        return Ok(());
    }
    let start = (bytes.len() - point_data(bytes)?.len()) as u64;
    // A writer that cannot seek puts the table's place at the end of the file.
    let places = [start, bytes.len() as u64 - 8].map(|own| at(bytes, own).map(i64::from_le_bytes));
    let table = places.into_iter().flatten().find(|&place| place > start as i64);
    let chunks = table.and_then(|table| at(bytes, table as u64 + 4)).map(u32::from_le_bytes);
    require!(
        chunks.is_some_and(|chunks| chunks as usize <= bytes.len()),
        "the file is cut off or damaged: it lacks its table of chunks"
    );
    if !format.is_extended {
        return Ok(());
    }

    // Each chunk has its first point as it is, its count, the length of each layer, and the layers.
    let optional = [format.has_color, format.has_nir, format.has_waveform];
    let layers = 9 + optional.map(u64::from).iter().sum::<u64>() + u64::from(format.extra_bytes);
    let (mut place, mut left) = (start + 8, header.number_of_points());
    while left > 0 {
        let word = |nth: u64| {
            let word = at(bytes, place + u64::from(format.len()) + 4 * nth);
            word.map(|word| u64::from(u32::from_le_bytes(word)))
        };
        let length: Option<u64> = (1..=layers).map(word).sum();
        let end = length.map(|length| place + u64::from(format.len()) + 4 + 4 * layers + length);
        let is_expected = |&count: &u64| match compression.uses_variable_size_chunks() {
            true => count > 0,
            false => count > 0 && count.min(left) == left.min(compression.chunk_size().into()),
        };
        let Some((count, end)) =
            word(0).filter(is_expected).zip(end.filter(|&end| end <= bytes.len() as u64))
        else {
            let read = header.number_of_points() - left;
            return Err(invalid(format!("the file is cut off or damaged after point {read}")));
        };
        (place, left) = (end, left.saturating_sub(count));
    }
    Ok(())
}

fn at<const N: usize>(bytes: &[u8], place: u64) -> Option<[u8; N]> {
    bytes.get(usize::try_from(place).ok()?..)?.first_chunk().copied()
}
