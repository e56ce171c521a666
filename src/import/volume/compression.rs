//! Unpacks zlib streams and Blosc 1 chunks whose size is known.

use flate2::{Decompress, FlushDecompress, Status};

use super::cursor::Cursor;
use crate::error::{Result, require};
use crate::import::{At, invalid};

/// No byte of Deflate, LZ4 or Blosc becomes more than this many, so a false size costs no memory.
pub(super) const MAX_RATIO: u64 = 1032;

const BYTE_SHUFFLE: u8 = 1;
const STORED: u8 = 2;
const BIT_SHUFFLE: u8 = 4;
const UNSPLIT: u8 = 16;

/// Fills its second argument exactly, from its first.
pub(super) type Codec = fn(&[u8], &mut [u8]) -> Result<()>;

pub(super) fn zlib(packed: &[u8], unpacked: &mut [u8]) -> Result<()> {
    let mut stream = Decompress::new(true);
    let status =
        stream.decompress(packed, unpacked, FlushDecompress::Finish).at("damaged ZIP data")?;
    require!(
        unpacked.is_empty()
            || (status == Status::StreamEnd && stream.total_out() == unpacked.len() as u64),
        "damaged ZIP data: it does not hold {} bytes",
        unpacked.len()
    );
    Ok(())
}

fn lz4(packed: &[u8], unpacked: &mut [u8]) -> Result<()> {
    let size = lz4_flex::block::decompress_into(packed, unpacked).at("damaged LZ4 data")?;
    require!(size == unpacked.len(), "damaged LZ4 data: it does not hold {} bytes", unpacked.len());
    Ok(())
}

pub(super) fn blosc(packed: &[u8], unpacked: &mut [u8]) -> Result<()> {
    let start = Cursor::new(packed);
    let mut header = start.moved(2)?;
    let (flags, item_size) = (header.u8()?, usize::from(header.u8()?));
    let (size, block_size, _) = (header.u32()? as usize, header.u32()? as usize, header.u32()?);
    require!(size == unpacked.len(), "damaged Blosc data: {size} bytes, not {}", unpacked.len());
    if size == 0 || flags & STORED != 0 {
        unpacked.copy_from_slice(header.take(size)?);
        return Ok(());
    }
    require!(item_size > 0 && block_size > 0, "damaged Blosc data: its blocks have no size");
    let unsupported = |what: &str| {
        invalid(format!("Blosc with {what} is not read; save the file with LZ4, as is usual"))
    };
    let unpack = match flags >> 5 {
        _ if flags & BIT_SHUFFLE != 0 => return Err(unsupported("bit shuffling")),
        1 => lz4,
        3 => zlib,
        0 => return Err(unsupported("BloscLZ")),
        2 => return Err(unsupported("Snappy")),
        4 => return Err(unsupported("Zstandard")),
        _ => return Err(unsupported("an unknown codec")),
    };
    // Each byte of the items is then compressed apart from the others.
    let is_split = flags & UNSPLIT == 0 && item_size <= 16 && block_size / item_size >= 128;
    let (mut shuffled, mut unread) = (Vec::new(), packed.len());
    for block in unpacked.chunks_mut(block_size) {
        let mut streams = start.moved(header.u32()?)?;
        let count = if is_split && block.len() == block_size { item_size } else { 1 };
        for part in block.chunks_mut(block.len() / count) {
            let stream = streams.counted()?;
            unread = unread
                .checked_sub(stream.len())
                .ok_or_else(|| invalid("damaged Blosc data: its blocks overlap"))?;
            match stream.len() == part.len() {
                true => part.copy_from_slice(stream),
                false => unpack(stream, part)?,
            }
        }
        if flags & BYTE_SHUFFLE != 0 {
            block.clone_into(&mut shuffled);
            let items = block.len() / item_size;
            for (index, item) in block.chunks_exact_mut(item_size).enumerate() {
                for (place, byte) in item.iter_mut().enumerate() {
                    *byte = shuffled[place * items + index];
                }
            }
        }
    }
    Ok(())
}
