//! NanoVDB files. A grid in one is an image of its memory, in which nodes point to their children.

use std::borrow::Cow;

use glam::{DAffine3, DMat3, IVec3};

use super::cursor::{Cursor, Mask, real};
use super::tree::{LeafValues, Level, Tree};
use super::{Contents, compression, printable};
use crate::error::{Result, require};
use crate::import::{invalid, limits};
use crate::scene::{Grid, LEAF_VOXELS};

/// A digit follows: 1 for a grid, 2 for a file's segment, and 0 for either in older files.
const MAGIC: &[u8] = b"NanoVDB";
const MAJOR_VERSION: u32 = 32;
/// A larger grid is compressed by Blosc in several chunks.
const BLOSC_CHUNK: usize = 1 << 30;
const LEVEL_SET: u32 = 1;

/// Where a grid's header has these.
const GRID_VERSION: usize = 16;
const GRID_SIZE: usize = 32;
const GRID_NAME: usize = 40;
const GRID_MATRIX: usize = 384;
const GRID_TRANSLATION: usize = 528;
const GRID_CLASS: usize = 632;
const GRID_TYPE: usize = 636;
const GRID_TREE: usize = 672;
/// What every leaf begins with: its box, its flags and its mask, and four statistics.
const LEAF_HEADER: usize = 96;

#[derive(Clone, Copy, PartialEq)]
enum ValueType {
    Float,
    Double,
    /// Steps above each leaf's least value, of this many bits. None if each leaf has its own number.
    Quantised(Option<usize>),
}

impl ValueType {
    fn of(grid_type: u32) -> Option<Self> {
        match grid_type {
            1 => Some(Self::Float),
            2 => Some(Self::Double),
            13..=15 => Some(Self::Quantised(Some(4 << (grid_type - 13)))),
            16 => Some(Self::Quantised(None)),
            _ => None,
        }
    }

    /// Of a tile's value.
    fn size(self) -> usize {
        if self == Self::Double { 8 } else { 4 }
    }

    fn leaf(self, leaf: Cursor<'_>) -> Result<(LeafValues, Mask<'_>)> {
        let mut cursor = leaf.moved(15)?;
        let (flags, active) = (cursor.u8()?, cursor.mask(LEAF_VOXELS)?);
        let Self::Quantised(bits) = self else {
            let size = self.size();
            let start = (80 + 4 * size).next_multiple_of(32);
            let data = leaf.moved(start)?.take(size * LEAF_VOXELS)?;
            return Ok((std::array::from_fn(|index| real(&data[index * size..][..size])), active));
        };
        let (least, step, bits) = (cursor.f32()?, cursor.f32()?, bits.unwrap_or(1 << (flags >> 5)));
        require!(bits <= 16, "it is damaged: its values have {bits} bits");
        let data = leaf.moved(LEAF_HEADER)?.take(bits * LEAF_VOXELS / 8)?;
        let code = |bit: usize| match bits {
            16 => u16::from_le_bytes([data[bit / 8], data[bit / 8 + 1]]),
            _ => u16::from(data[bit / 8]) >> (bit % 8) & ((1 << bits) - 1),
        };
        Ok((std::array::from_fn(|index| f32::from(code(index * bits)) * step + least), active))
    }
}

pub(super) fn contents(bytes: &[u8]) -> Result<Contents<'_>> {
    require!(bytes.starts_with(MAGIC), "this is not a NanoVDB file");
    let (mut contents, mut cursor) = (Contents::default(), Cursor::new(bytes));
    while cursor.rest().starts_with(MAGIC) {
        let has_version_at =
            |offset: usize| Result::Ok(cursor.moved(offset)?.u32()? >> 21 == MAJOR_VERSION);
        let is_grid = match cursor.moved(MAGIC.len())?.u8()? {
            // Only the version's place tells, and a size or a checksum may look like a version.
            b'0' => {
                has_version_at(GRID_VERSION)?
                    && !(has_version_at(8)? && cursor.moved(14)?.u16()? <= 2)
            }
            digit => digit == b'1',
        };
        match is_grid {
            true => bare_grid(&mut cursor, &mut contents)?,
            false => segment(&mut cursor, &mut contents)?,
        }
    }
    require!(cursor.rest().is_empty(), "the file is damaged at byte {}", cursor.position());
    Ok(contents)
}

fn check_version(version: u32) -> Result<()> {
    require!(
        version >> 21 == MAJOR_VERSION,
        "it has version {} of NanoVDB's format, and rayfront reads {MAJOR_VERSION}; make it again \
         with `nanovdb_convert`, or use the OpenVDB file",
        version >> 21
    );
    Ok(())
}

fn name_in(bytes: &[u8]) -> String {
    printable(bytes.split(|&byte| byte == 0).next().unwrap_or_default())
}

fn bare_grid<'a>(cursor: &mut Cursor<'a>, contents: &mut Contents<'a>) -> Result<()> {
    check_version(cursor.moved(GRID_VERSION)?.u32()?)?;
    let bytes = cursor.take(cursor.moved(GRID_SIZE)?.u64()?)?;
    let start = Cursor::new(bytes);
    let name = name_in(start.moved(GRID_NAME)?.take(256)?);
    match ValueType::of(start.moved(GRID_TYPE)?.u32()?) {
        Some(_) => contents.add(name, move || grid(bytes)),
        None => contents.skip(name),
    }
}

/// A header, a description of each grid, and then the grids.
fn segment<'a>(cursor: &mut Cursor<'a>, contents: &mut Contents<'a>) -> Result<()> {
    cursor.take(8)?;
    check_version(cursor.u32()?)?;
    let (count, codec) = (cursor.u16()?, cursor.u16()?);
    let mut described = Vec::new();
    for _ in 0..count {
        let mut fields = Cursor::new(cursor.take(176)?);
        let (grid_type, name_size) = (fields.moved(32)?.u32()?, fields.moved(136)?.u32()?);
        described.push((name_in(cursor.take(name_size)?), grid_type, fields.u64()?, fields.u64()?));
    }
    for (name, grid_type, size, stored_size) in described {
        let stored = cursor.take(stored_size)?;
        match ValueType::of(grid_type) {
            Some(_) => contents.add(name, move || grid(&unpacked(stored, codec, size)?))?,
            None => contents.skip(name)?,
        }
    }
    Ok(())
}

fn unpacked(stored: &[u8], codec: u16, size: u64) -> Result<Cow<'_, [u8]>> {
    let (unpack, chunk_size): (compression::Codec, _) = match codec {
        0 => return Ok(stored.into()),
        1 => (compression::zlib, usize::MAX),
        2 => (compression::blosc, BLOSC_CHUNK),
        _ => return Err(invalid(format!("it is compressed with the unknown codec {codec}"))),
    };
    limits::UNPACKED_BYTES.check(size)?;
    require!(
        size <= stored.len() as u64 * compression::MAX_RATIO && isize::try_from(size).is_ok(),
        "it is damaged: {} bytes cannot unpack to {size}",
        stored.len()
    );
    let (mut bytes, mut cursor) = (vec![0; size as usize], Cursor::new(stored));
    for chunk in bytes.chunks_mut(chunk_size) {
        unpack(cursor.u64().and_then(|size| cursor.take(size))?, chunk)?;
    }
    Ok(bytes.into())
}

fn grid(bytes: &[u8]) -> Result<Grid> {
    require!(bytes.starts_with(MAGIC), "its header is damaged");
    let start = Cursor::new(bytes);
    let values = ValueType::of(start.moved(GRID_TYPE)?.u32()?)
        .ok_or_else(|| invalid("its header is damaged"))?;
    let mut rows = start.moved(GRID_MATRIX)?;
    let transform = DAffine3::from_mat3_translation(
        DMat3::from_cols(rows.dvec3()?, rows.dvec3()?, rows.dvec3()?).transpose(),
        start.moved(GRID_TRANSLATION)?.dvec3()?,
    );
    let offsets = start.moved(GRID_TREE)?;
    let root = offsets.moved(offsets.moved(24)?.i64()?)?;

    // A box and a count, the background, and four statistics.
    let (size, background) = (values.size(), 28usize.next_multiple_of(values.size()));
    let mut tiles = root.moved((background + 5 * size).next_multiple_of(32))?;
    let background = real(root.moved(background)?.take(size)?);
    let tree = Tree::new(background, start.moved(GRID_CLASS)?.u32()? == LEVEL_SET);
    let mut reader = Reader { values, tree, unclaimed_bytes: bytes.len() };
    for _ in 0..root.moved(24)?.u32()? {
        let mut tile = Cursor::new(tiles.take(32)?);
        let value = real(tile.moved(20usize.next_multiple_of(size))?.take(size)?);
        let (key, child, is_active) = (tile.u64()?, tile.i64()?, tile.u32()? != 0);
        let origin = IVec3::from([42, 21, 0].map(|shift| ((key >> shift) << 12) as i32));
        reader.tree.claim(origin)?;
        match child {
            0 => reader.tree.add_tile(origin, Level::ROOT_SIDE, value, is_active)?,
            _ => reader.node(root.moved(child)?, Level::Upper, origin)?,
        }
    }
    reader.tree.into_grid(transform, |&leaf| values.leaf(leaf))
}

struct Reader<'a> {
    values: ValueType,
    tree: Tree<Cursor<'a>>,
    /// Nodes that shared children would make a small file stand for a huge tree.
    unclaimed_bytes: usize,
}

impl<'a> Reader<'a> {
    fn claim(&mut self, bytes: usize) -> Result<()> {
        require!(bytes <= self.unclaimed_bytes, "the tree is damaged: its nodes overlap");
        self.unclaimed_bytes -= bytes;
        Ok(())
    }

    fn node(&mut self, node: Cursor<'a>, level: Level, origin: IVec3) -> Result<()> {
        // A box and flags come before the masks, and statistics after them.
        let (slots, mut cursor) = (level.slots(), node.moved(32)?);
        let (active, children) = (cursor.mask(slots)?, cursor.mask(slots)?);
        let table = cursor.moved(32)?.take(8 * slots)?;
        self.claim(table.len())?;
        let entries = table.as_chunks::<8>().0.iter().enumerate();
        for (slot, entry) in entries.filter(|(_, entry)| **entry != [0; 8]) {
            let origin = level.slot_origin(origin, slot);
            if !children.is_on(slot) {
                let value = real(&entry[..self.values.size()]);
                self.tree.add_tile(origin, level.slot_side(), value, active.is_on(slot))?;
                continue;
            }
            let child = node.moved(i64::from_le_bytes(*entry))?;
            if level == Level::Upper {
                self.node(child, Level::Lower, origin)?;
            } else {
                self.claim(LEAF_HEADER)?;
                self.tree.add_leaf(origin, child)?;
            }
        }
        Ok(())
    }
}
