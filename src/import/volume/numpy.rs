//! NumPy's arrays of three dimensions: one in a `.npy` file, or several in a `.npz` archive.

use std::rc::Rc;

use glam::{DAffine3, DVec3, IVec3};

use super::cursor::{Cursor, real};
use super::{Contents, printable};
use crate::error::{Result, require};
use crate::import::{Archive, At, invalid};
use crate::scene::{Grid, GridBuilder, LEAF_SIDE};

const MAGIC: &[u8] = b"\x93NUMPY";
/// Enough of a file for the header of any array of numbers.
const HEADER_BYTES: u64 = 4096;

pub(super) fn array_contents(bytes: &[u8]) -> Result<Contents<'_>> {
    Header::read(&mut Cursor::new(bytes))?;
    let mut contents = Contents::default();
    contents.add("density".into(), move || grid(bytes))?;
    Ok(contents)
}

pub(super) fn archive_contents(bytes: &[u8]) -> Result<Contents<'static>> {
    let (archive, mut contents) = (Rc::new(Archive::open(bytes)?), Contents::default());
    for path in archive.paths() {
        let Some(name) = path.strip_suffix(".npy").map(str::as_bytes).map(printable) else {
            continue;
        };
        let start =
            archive.read_start(path, HEADER_BYTES).at(format_args!("the array '{name}'"))?;
        let (archive, path) = (archive.clone(), path.clone());
        match Header::read(&mut Cursor::new(&start)) {
            Ok(_) => contents.add(name, move || grid(&archive.read(&path).map_err(invalid)?))?,
            Err(_) => contents.skip(name)?,
        }
    }
    Ok(contents)
}

struct Header {
    shape: [u64; 3],
    /// `f`, `i`, `u` or `b`.
    kind: u8,
    item_size: usize,
    is_big_endian: bool,
    is_fortran_order: bool,
}

impl Header {
    fn read(cursor: &mut Cursor) -> Result<Self> {
        require!(cursor.rest().starts_with(MAGIC), "this is not a NumPy array");
        let version = cursor.take(MAGIC.len() + 2)?[MAGIC.len()];
        let length = if version == 1 { cursor.u16()?.into() } else { cursor.u32()? };
        let damaged = || invalid("the array's header is damaged");
        // It is a Python dictionary with just these three keys.
        let text = str::from_utf8(cursor.take(length)?).map_err(|_| damaged())?.replace('"', "'");
        let after = |key: &str| {
            let rest = text.split_once(key).and_then(|(_, rest)| rest.trim().strip_prefix(':'));
            rest.map(str::trim).ok_or_else(damaged)
        };

        let sides = after("'shape'")?.strip_prefix('(').and_then(|rest| rest.split_once(')'));
        let sides = sides.ok_or_else(damaged)?.0.split(',').map(str::trim);
        let sides = sides.filter(|side| !side.is_empty()).map(|side| side.parse().ok());
        let sides: Vec<u64> = sides.collect::<Option<_>>().ok_or_else(damaged)?;
        // Simulations often keep an axis for their one channel.
        let ([x, y, z] | [x, y, z, 1]) = sides[..] else {
            return Err(invalid(format!(
                "a volume is an array of 3 dimensions, and this one has {}",
                sides.len()
            )));
        };

        let descr = after("'descr'")?.strip_prefix('\'').and_then(|rest| rest.split('\'').next());
        let (order, kind, digit) = match descr.unwrap_or_default().as_bytes() {
            &[order, kind @ b'f', digit @ (b'2' | b'4' | b'8')]
            | &[order, kind @ (b'i' | b'u' | b'b'), digit @ (b'1' | b'2' | b'4' | b'8')] => {
                (order, kind, digit)
            }
            _ => return Err(invalid("the array must hold floats, integers or booleans")),
        };
        Ok(Self {
            shape: [x, y, z],
            kind,
            item_size: usize::from(digit - b'0'),
            is_big_endian: order == b'>',
            is_fortran_order: after("'fortran_order'")?.starts_with("True"),
        })
    }

    fn value(&self, item: &[u8]) -> f32 {
        let mut bytes = [0; 8];
        let own = &mut bytes[..item.len()];
        own.copy_from_slice(item);
        if self.is_big_endian {
            own.reverse();
        }
        match self.kind {
            b'f' => real(own),
            // A grid keeps no negative values.
            b'i' if own[item.len() - 1] >= 128 => 0.0,
            _ => u64::from_le_bytes(bytes) as f32,
        }
    }
}

/// Centred on the origin, with a longest side of 1 m.
fn grid(bytes: &[u8]) -> Result<Grid> {
    let mut cursor = Cursor::new(bytes);
    let header = Header::read(&mut cursor)?;
    let size = DVec3::from(header.shape.map(|side| side as f64));
    require!(size.min_element() > 0.0, "the array is empty");
    GridBuilder::check_box(size)?;
    let leaves = header.shape.iter().map(|side| side.div_ceil(LEAF_SIDE as u64)).product();
    GridBuilder::check_leaves(0, leaves)?;
    let data = cursor.take(header.shape.iter().product::<u64>() * header.item_size as u64)?;

    let [x, y, z] = header.shape.map(|side| side as usize);
    let strides = if header.is_fortran_order { [1, x, x * y] } else { [y * z, z, 1] };
    let value_at = |voxel: IVec3| {
        let index: usize = (0..3).map(|axis| voxel[axis] as usize * strides[axis]).sum();
        header.value(&data[index * header.item_size..][..header.item_size])
    };
    let transform = DAffine3::from_scale(DVec3::splat(size.max_element().recip()))
        * DAffine3::from_translation((1.0 - size) / 2.0);
    GridBuilder::sampled(size.as_ivec3(), value_at)?.finish(transform)
}
