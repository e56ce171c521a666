//! STL, as text or binary. Facet normals are ignored: the winding says the same, and more reliably.

use glam::{DVec3, Vec3};

use super::{At, Imported, Options, invalid, limits, polygons, text};
use crate::error::{Result, require};
use crate::scene::Part;

const HEADER_BYTES: usize = 84;
const FACET_BYTES: usize = 50;

pub(super) fn import(bytes: &[u8], options: &Options) -> Result<Imported> {
    let mut imported = Imported::default();
    let (positions, origin) = match is_text(bytes) {
        true => polygons::recentre(read_text(&text::decode(bytes), &mut imported)?),
        false => (read_binary(bytes)?, DVec3::ZERO),
    };
    require!(!positions.is_empty(), "it has no facets");
    let triangles = (0..positions.len() as u32).step_by(3).map(|i| [i, i + 1, i + 2]).collect();
    let material = imported.scene.add_material(polygons::plain_material(false))?;
    let part = Part::new(positions, triangles, material);
    polygons::place(vec![part], origin, options, &mut imported)?;
    Ok(imported)
}

/// Binary files begin with "solid" too, but their count and their numbers hold control codes.
fn is_text(bytes: &[u8]) -> bool {
    let start = text::decode(&bytes[..bytes.len().min(512)]);
    !start.contains(|letter: char| letter.is_ascii_control() && !letter.is_whitespace())
}

fn read_binary(bytes: &[u8]) -> Result<Vec<Vec3>> {
    let (header, body) = bytes
        .split_first_chunk::<HEADER_BYTES>()
        .ok_or_else(|| invalid(format!("the file is cut off after {} bytes", bytes.len())))?;
    let facets = body.as_chunks::<FACET_BYTES>().0;
    let count = match u32::from_le_bytes(std::array::from_fn(|i| header[80 + i])) as usize {
        // Streaming writers leave the triangle count unset.
        0 => facets.len(),
        count => count,
    };
    require!(
        count <= facets.len(),
        "the header counts {count} facets, but the file is cut off after {}",
        facets.len()
    );
    limits::TRIANGLES.check(count)?;
    let mut positions = Vec::with_capacity(3 * count);
    for (index, facet) in facets[..count].iter().enumerate() {
        for corner in facet[12..48].as_chunks::<4>().0.as_chunks::<3>().0 {
            let position = polygons::position(corner.map(|word| f32::from_le_bytes(word).into()));
            positions.push(position.at(format_args!("facet {index}"))?.as_vec3());
        }
    }
    Ok(positions)
}

fn read_text(text: &str, imported: &mut Imported) -> Result<Vec<DVec3>> {
    let is = |word: &str, keyword: &str| word.eq_ignore_ascii_case(keyword);
    let (mut positions, mut corners, mut solid_is_open) = (Vec::new(), Vec::new(), false);
    for (number, line) in text::lines(text) {
        let mut words = line.split_whitespace();
        let mut read_line = || {
            while let Some(word) = words.next() {
                if is(word, "solid") || is(word, "endsolid") {
                    // The rest is a name, which may be any word.
                    solid_is_open = is(word, "solid");
                    break;
                } else if is(word, "vertex") {
                    let mut next = || {
                        text::number(words.next().ok_or_else(|| invalid("a vertex is cut off"))?)
                    };
                    corners.push(polygons::position([next()?, next()?, next()?])?);
                } else if is(word, "endloop") {
                    require!(corners.len() >= 3, "a facet has only {} vertices", corners.len());
                    polygons::triangulate(
                        corners.len(),
                        |index| (corners[index] - corners[0]).as_vec3(),
                        |triangle| positions.extend(triangle.map(|index| corners[index])),
                    )?;
                    corners.clear();
                } else if is(word, "facet") {
                    require!(corners.is_empty(), "the facet before this one has no endloop");
                }
            }
            Ok(())
        };
        read_line().at(format_args!("line {number}"))?;
    }
    require!(corners.is_empty(), "the file is cut off inside facet {}", positions.len() / 3);
    if solid_is_open {
        imported.warn("there is no endsolid, so the file may be cut off".into());
    }
    Ok(positions)
}
