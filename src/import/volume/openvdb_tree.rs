//! A tree in an OpenVDB file: first its nodes, and then the values of its leaves.

use std::borrow::Cow;

use glam::{DAffine3, IVec3};

use super::compression;
use super::cursor::{Cursor, Mask, real};
use super::tree::{Level, Tree};
use crate::error::{Result, require};
use crate::scene::{Grid, LEAF_VOXELS};

const ZIP: u32 = 1;
const ACTIVE_MASK: u32 = 2;
const BLOSC: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct ValueType {
    /// Whether it is a half, a float or a double. The others can only be skipped.
    pub is_real: bool,
    size: usize,
    /// In arrays, if the grid was saved as half floats. Single values keep their size.
    half_size: Option<usize>,
    /// The bytes of a leaf that holds bits, which are never compressed.
    bit_leaf_size: Option<usize>,
}

impl ValueType {
    /// From a name such as `Tree_float_5_4_3_HalfFloat`. None if its layout is unknown.
    pub fn of_tree(name: &[u8]) -> Option<Self> {
        let as_half = name.strip_suffix(b"_HalfFloat");
        let kind = as_half.unwrap_or(name).strip_prefix(b"Tree_")?.strip_suffix(b"_5_4_3")?;
        let (size, half_size, bit_leaf_size) = match kind {
            b"half" => (2, None, None),
            b"float" => (4, Some(2), None),
            b"double" => (8, Some(2), None),
            b"int32" => (4, None, None),
            b"int64" => (8, None, None),
            b"vec3i" => (12, None, None),
            b"vec3s" => (12, Some(6), None),
            b"vec3d" => (24, Some(6), None),
            b"mask" => (1, None, Some(76)),
            b"bool" => (1, None, Some(140)),
            _ => return None,
        };
        let is_real = matches!(kind, b"half" | b"float" | b"double");
        Some(Self { is_real, size, half_size: as_half.and(half_size), bit_leaf_size })
    }
}

/// How a tree's values are written.
#[derive(Clone, Copy)]
pub(super) struct Encoding {
    pub values: ValueType,
    pub compression: u32,
}

/// The values of a node or a leaf, as they lie in the file.
#[derive(Clone, Copy, Default)]
struct Packed<'a> {
    active: Mask<'a>,
    /// Whether the inactive values are in `data` too.
    is_whole: bool,
    /// Otherwise `selection` says which of these two each has.
    inactive: [f32; 2],
    selection: Mask<'a>,
    data: &'a [u8],
    is_compressed: bool,
}

impl Encoding {
    pub fn grid(self, mut cursor: Cursor, is_level_set: bool, transform: DAffine3) -> Result<Grid> {
        let mut reader = Reader::new(self, &mut cursor, is_level_set, true)?;
        reader.root()?;
        let Reader { mut tree, .. } = reader;
        let background = tree.background;
        for leaf in tree.leaves_mut() {
            *leaf = self.leaf(&mut cursor, background)?;
        }
        tree.into_grid(transform, |leaf| {
            let mut values = [0.0; LEAF_VOXELS];
            self.unpack(leaf, &mut values).map(|()| (values, leaf.active))
        })
    }

    /// Passes a tree without unpacking anything.
    pub fn skip(self, cursor: &mut Cursor) -> Result<()> {
        let mut reader = Reader::new(self, cursor, false, false)?;
        reader.root()?;
        (0..reader.leaf_count).try_for_each(|_| match self.values.bit_leaf_size {
            Some(size) => cursor.take(size).map(drop),
            None => self.leaf(cursor, 0.0).map(drop),
        })
    }

    fn value(self, cursor: &mut Cursor) -> Result<f32> {
        cursor.take(self.values.size).map(real)
    }

    fn item_size(self) -> usize {
        self.values.half_size.unwrap_or(self.values.size)
    }

    fn leaf<'a>(self, cursor: &mut Cursor<'a>, background: f32) -> Result<Packed<'a>> {
        let active = cursor.mask(LEAF_VOXELS)?;
        self.packed(cursor, LEAF_VOXELS, active, background)
    }

    fn packed<'a>(
        self,
        cursor: &mut Cursor<'a>,
        slots: usize,
        active: Mask<'a>,
        background: f32,
    ) -> Result<Packed<'a>> {
        let layout = cursor.u8()?;
        require!(layout <= 6, "a node is damaged: its values have the unknown layout {layout}");
        let inactive = match layout {
            1 | 3 => [-background, background],
            2 | 4 => [self.value(cursor)?, background],
            5 => [self.value(cursor)?, self.value(cursor)?],
            _ => [background; 2],
        };
        let selection = cursor.mask(if matches!(layout, 3..=5) { slots } else { 0 })?;
        let is_whole = layout == 6 || self.compression & ACTIVE_MASK == 0;
        let size = self.item_size() * if is_whole { slots } else { active.count() };
        let has_length =
            self.compression & (ZIP | BLOSC) != 0 && (size > 0 || self.values.half_size.is_none());
        // What compression would not shrink is stored, and has a negative length.
        let length = if has_length { cursor.i64()? } else { -(size as i64) };
        require!(
            length > 0 || length.unsigned_abs() == size as u64,
            "a node is damaged: it has {} bytes of values, not {size}",
            length.unsigned_abs()
        );
        let data = cursor.take(length.unsigned_abs())?;
        Ok(Packed { active, is_whole, inactive, selection, data, is_compressed: length > 0 })
    }

    fn unpack(self, packed: &Packed, values: &mut [f32]) -> Result<()> {
        let mut data = Cow::Borrowed(packed.data);
        if packed.is_compressed {
            let count = if packed.is_whole { values.len() } else { packed.active.count() };
            data = vec![0; count * self.item_size()].into();
            match self.compression & BLOSC {
                0 => compression::zlib(packed.data, data.to_mut())?,
                _ => compression::blosc(packed.data, data.to_mut())?,
            }
        }
        let mut stored = data.chunks_exact(self.item_size()).map(real);
        for (index, value) in values.iter_mut().enumerate() {
            *value = match packed.is_whole || packed.active.is_on(index) {
                true => stored.next().unwrap_or_default(),
                false => packed.inactive[usize::from(packed.selection.is_on(index))],
            };
        }
        Ok(())
    }
}

/// Reads the nodes.
struct Reader<'a, 'c> {
    encoding: Encoding,
    cursor: &'c mut Cursor<'a>,
    tree: Tree<Packed<'a>>,
    /// If not, the tree stays empty, and no limit applies.
    keeps: bool,
    leaf_count: usize,
}

impl<'a, 'c> Reader<'a, 'c> {
    fn new(
        encoding: Encoding,
        cursor: &'c mut Cursor<'a>,
        is_level_set: bool,
        keeps: bool,
    ) -> Result<Self> {
        let buffers = cursor.u32()?;
        require!(buffers == 1, "the tree is damaged: it has {buffers} buffers");
        let tree = Tree::new(encoding.value(cursor)?, is_level_set);
        Ok(Self { encoding, cursor, tree, keeps, leaf_count: 0 })
    }

    fn root(&mut self) -> Result<()> {
        let (tiles, children) = (self.cursor.u32()?, self.cursor.u32()?);
        for _ in 0..tiles {
            let origin = self.cursor.ivec3()?;
            let (value, is_active) = (self.encoding.value(self.cursor)?, self.cursor.u8()? != 0);
            if self.keeps {
                self.tree.claim(origin)?;
                self.tree.add_tile(origin, Level::ROOT_SIDE, value, is_active)?;
            }
        }
        for _ in 0..children {
            let origin = self.cursor.ivec3()?;
            self.tree.claim(origin)?;
            self.node(Level::Upper, origin)?;
        }
        Ok(())
    }

    fn node(&mut self, level: Level, origin: IVec3) -> Result<()> {
        let slots = level.slots();
        let (children, active) = (self.cursor.mask(slots)?, self.cursor.mask(slots)?);
        let packed = self.encoding.packed(self.cursor, slots, active, self.tree.background)?;
        // Most nodes of a fog volume hold nothing but their children.
        let is_empty = !packed.is_whole && packed.inactive == [0.0; 2] && active.count() == 0;
        if self.keeps && !is_empty {
            let mut values = vec![0.0; slots];
            self.encoding.unpack(&packed, &mut values)?;
            for slot in (0..slots).filter(|&slot| !children.is_on(slot)) {
                let (origin, side) = (level.slot_origin(origin, slot), level.slot_side());
                self.tree.add_tile(origin, side, values[slot], active.is_on(slot))?;
            }
        }
        for slot in children.ones() {
            let origin = level.slot_origin(origin, slot);
            if level == Level::Upper {
                self.node(Level::Lower, origin)?;
                continue;
            }
            // The mask comes again with the values.
            self.cursor.mask(LEAF_VOXELS)?;
            self.leaf_count += 1;
            if self.keeps {
                self.tree.add_leaf(origin, Packed::default())?;
            }
        }
        Ok(())
    }
}
