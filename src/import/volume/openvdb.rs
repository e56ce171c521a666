//! OpenVDB files: their list of grids, and each grid's metadata and transform.

use std::collections::HashMap;

use glam::{DAffine3, DMat4, DVec3};

use super::cursor::Cursor;
use super::openvdb_tree::{Encoding, ValueType};
use super::{Contents, printable};
use crate::error::{Result, require};
use crate::import::{At, invalid};

const MAGIC: &[u8] = b" BDV\0\0\0\0";
/// From OpenVDB 1.0, which began to compress by masks, to the version that added half grids.
const VERSIONS: std::ops::RangeInclusive<u32> = 222..=225;
const UUID_BYTES: usize = 36;
/// Parts a name from the number that makes it unique.
const RECORD_SEPARATOR: u8 = 0x1e;

/// What comes before a grid's tree.
struct Header {
    compression: u32,
    is_level_set: bool,
    /// None for a frustum.
    transform: Option<DAffine3>,
}

pub(super) fn contents(bytes: &[u8]) -> Result<Contents<'_>> {
    require!(bytes.starts_with(MAGIC), "this is not an OpenVDB file");
    let start = Cursor::new(bytes);
    let mut cursor = start.moved(MAGIC.len())?;
    let version = cursor.u32()?;
    require!(
        VERSIONS.contains(&version),
        "it has version {version} of OpenVDB's format, and rayfront reads {} to {}",
        VERSIONS.start(),
        VERSIONS.end()
    );
    let (_library_version, has_offsets) = (cursor.u64()?, cursor.u8()? != 0);
    cursor.take(UUID_BYTES)?;
    class_in_metadata(&mut cursor)?;

    let (mut contents, mut trees) = (Contents::default(), HashMap::new());
    let count = cursor.u32()?;
    for index in 0..count {
        let (unique_name, kind, parent) = (cursor.counted()?, cursor.counted()?, cursor.counted()?);
        let (_, _, end) = (cursor.i64()?, cursor.i64()?, cursor.i64()?);
        let name =
            printable(unique_name.split(|&byte| byte == RECORD_SEPARATOR).next().unwrap_or(&[]));
        let place = format!("the grid '{name}'");
        let Header { compression, is_level_set, transform } = header(&mut cursor).at(&place)?;
        let own = ValueType::of_tree(kind).map(|values| (Encoding { values, compression }, cursor));
        // An instance has the tree of an earlier grid, and a transform of its own.
        let tree = match parent {
            [] => own,
            _ => *trees.get(parent).ok_or("it is an instance of no earlier grid").at(&place)?,
        };
        trees.insert(unique_name, tree);
        match tree.filter(|(encoding, _)| encoding.values.is_real) {
            Some((encoding, tree)) => contents.add(name, move || {
                let frustum = "it has a frustum transform; resample it to a linear one";
                encoding.grid(tree, is_level_set, transform.ok_or_else(|| invalid(frustum))?)
            })?,
            None => contents.skip(name)?,
        }

        if has_offsets {
            let next = start.moved(end).at(&place)?;
            require!(next.position() >= cursor.position(), "{place}: it ends before it begins");
            cursor = next;
        } else if parent.is_empty() && index + 1 < count {
            let (encoding, _) = own.ok_or_else(|| {
                invalid(format!(
                    "{place} is a {}, which hides the grids after it in a file without offsets; \
                     save the file without that grid",
                    printable(kind)
                ))
            })?;
            encoding.skip(&mut cursor).at(&place)?;
        }
    }
    Ok(contents)
}

fn header(cursor: &mut Cursor) -> Result<Header> {
    let (compression, class) = (cursor.u32()?, class_in_metadata(cursor)?);
    let transform = match cursor.counted()? {
        b"NonlinearFrustumMap" => {
            // Its box, its taper and its depth, and then the map that places it.
            cursor.take(8 * size_of::<f64>())?;
            linear_map(cursor.counted()?, cursor).map(|_| None)?
        }
        kind => Some(linear_map(kind, cursor)?),
    };
    Ok(Header { compression, is_level_set: class == b"level set", transform })
}

/// Passes a table of metadata.
fn class_in_metadata<'a>(cursor: &mut Cursor<'a>) -> Result<&'a [u8]> {
    let mut class: &[u8] = &[];
    for _ in 0..cursor.u32()? {
        let (name, _kind, value) = (cursor.counted()?, cursor.counted()?, cursor.counted()?);
        if name == b"class" {
            class = value;
        }
    }
    Ok(class)
}

fn linear_map(kind: &[u8], cursor: &mut Cursor) -> Result<DAffine3> {
    let scale = |cursor: &mut Cursor| -> Result<DAffine3> {
        let scale = cursor.dvec3()?;
        // The voxel's size and three inverses follow from it.
        cursor.take(4 * size_of::<DVec3>()).map(|_| DAffine3::from_scale(scale))
    };
    match kind {
        b"ScaleMap" | b"UniformScaleMap" => scale(cursor),
        b"TranslationMap" => cursor.dvec3().map(DAffine3::from_translation),
        b"ScaleTranslateMap" | b"UniformScaleTranslateMap" => {
            Ok(DAffine3::from_translation(cursor.dvec3()?) * scale(cursor)?)
        }
        b"AffineMap" | b"UnitaryMap" => {
            let numbers = (0..16).map(|_| cursor.f64()).collect::<Result<Vec<_>>>()?;
            Ok(DAffine3::from_mat4(DMat4::from_cols_slice(&numbers)))
        }
        _ => Err(invalid(format!("its transform is of the unknown kind '{}'", printable(kind)))),
    }
}
