//! Reads little-endian numbers, and fails at the end of the data.

use glam::{DVec3, IVec3};
use half::f16;

use crate::error::Result;
use crate::import::invalid;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    position: usize,
}

macro_rules! numbers {
    ($($kind:ident)*) => {$(
        pub fn $kind(&mut self) -> Result<$kind> {
            self.array().map($kind::from_le_bytes)
        }
    )*};
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.position..]
    }

    /// A cursor that is this many bytes further on, or back.
    pub fn moved(&self, offset: impl TryInto<i64>) -> Result<Self> {
        let position = offset.try_into().ok().and_then(|by| by.checked_add(self.position as i64));
        match position.and_then(|position| usize::try_from(position).ok()) {
            Some(position) if position <= self.bytes.len() => Ok(Self { position, ..*self }),
            _ => Err(invalid("an offset leads outside the data; the file is cut short or damaged")),
        }
    }

    pub fn take(&mut self, count: impl TryInto<usize>) -> Result<&'a [u8]> {
        let taken = count.try_into().ok().and_then(|count| self.rest().get(..count));
        let taken = taken
            .ok_or_else(|| invalid("the data ends early; the file is cut short or damaged"))?;
        self.position += taken.len();
        Ok(taken)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        self.take(N).map(|bytes| std::array::from_fn(|index| bytes[index]))
    }

    numbers!(u8 u16 u32 u64 i32 i64 f32 f64);

    pub fn ivec3(&mut self) -> Result<IVec3> {
        Ok(IVec3::new(self.i32()?, self.i32()?, self.i32()?))
    }

    pub fn dvec3(&mut self) -> Result<DVec3> {
        Ok(DVec3::new(self.f64()?, self.f64()?, self.f64()?))
    }

    /// Bytes that follow their number.
    pub fn counted(&mut self) -> Result<&'a [u8]> {
        self.u32().and_then(|count| self.take(count))
    }

    pub fn mask(&mut self, bits: usize) -> Result<Mask<'a>> {
        self.take(bits / 8).map(Mask)
    }
}

/// A bit for each voxel or child of a node.
#[derive(Clone, Copy, Default)]
pub(super) struct Mask<'a>(&'a [u8]);

impl<'a> Mask<'a> {
    pub fn is_on(self, index: usize) -> bool {
        self.0.get(index / 8).is_some_and(|byte| byte >> (index % 8) & 1 == 1)
    }

    /// The indices of the bits that are on.
    pub fn ones(self) -> impl Iterator<Item = usize> + 'a {
        let bytes = self.0.iter().enumerate().filter(|(_, byte)| **byte != 0);
        bytes.flat_map(|(at, _)| 8 * at..8 * at + 8).filter(move |&index| self.is_on(index))
    }

    pub fn count(self) -> usize {
        self.0.iter().map(|byte| byte.count_ones() as usize).sum()
    }
}

/// A half, a float or a double, by its size. Anything else is 0.
pub(super) fn real(bytes: &[u8]) -> f32 {
    match *bytes {
        [a, b] => f16::from_le_bytes([a, b]).to_f32(),
        [a, b, c, d] => f32::from_le_bytes([a, b, c, d]),
        _ => bytes.try_into().map_or(0.0, f64::from_le_bytes) as f32,
    }
}
