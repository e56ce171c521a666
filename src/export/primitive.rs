//! A part's vertices and indices as accessors, within what glTF allows of each attribute.

use foldhash::HashMap;
use glam::{Vec2, Vec3, Vec4};
use serde_json::{Value, json};

use super::container::Container;
use crate::error::Result;
use crate::scene::Part;

const POINTS: u32 = 0;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// What is written with a part, besides its own attributes.
#[derive(Clone, Copy)]
pub(super) struct Additions<'a> {
    /// Whether a texture reads each UV set. One that the part lacks is written as zeros.
    pub needs_set: [bool; 2],
    /// For each triangle, or empty.
    pub lightmap_uvs: &'a [[Vec2; 3]],
    /// For each vertex, or empty. They multiply the part's own.
    pub colours: &'a [Vec3],
}

impl Additions<'_> {
    /// The second set, unless a texture needs other UVs there.
    pub fn lightmap_set(&self, part: &Part) -> usize {
        let own = |triangle: &[u32; 3]| triangle.map(|i| part.uvs[1].get(i as usize).copied());
        let mut pairs = part.triangles.iter().zip(self.lightmap_uvs);
        let is_taken =
            self.needs_set[1] && pairs.any(|(triangle, uvs)| own(triangle) != uvs.map(Some));
        1 + usize::from(is_taken)
    }
}

/// A primitive with no material. The part must have triangles, or points with a size.
pub(super) fn add(file: &mut Container, part: &Part, additions: Additions) -> Result<Value> {
    let Vertices { used, lightmap_uvs, triangles } = Vertices::new(part, additions.lightmap_uvs);
    let each = || used.iter().map(|&index| index as usize);
    let mut attributes = json!({});

    let positions: Vec<_> = each().map(|i| part.positions[i]).collect();
    let accessor = floats(file, positions.iter().map(Vec3::to_array))?;
    for (name, pick) in [("min", Vec3::min as fn(_, _) -> _), ("max", Vec3::max)] {
        let corner = positions.iter().copied().reduce(pick).unwrap_or_default();
        file.json["accessors"][accessor][name] = json!(corner.to_array());
    }
    attributes["POSITION"] = accessor.into();

    if !part.normals.is_empty() {
        let normals = unit_normals(part);
        attributes["NORMAL"] = floats(file, each().map(|i| normals[i].to_array()))?.into();
        if !part.tangents.is_empty() {
            let tangent = |i: usize| {
                let (own, spare) = (part.tangents[i], normals[i].any_orthonormal_vector());
                let sign = if own.w < 0.0 { -1.0 } else { 1.0 };
                own.truncate().normalize_or(spare).extend(sign).to_array()
            };
            attributes["TANGENT"] = floats(file, each().map(tangent))?.into();
        }
    }

    let is_used = |set: usize| additions.needs_set[set] || !part.uvs[set].is_empty();
    let lightmap_set = (!lightmap_uvs.is_empty()).then(|| additions.lightmap_set(part));
    let own_sets =
        lightmap_set.unwrap_or((0..2).rfind(|&set| is_used(set)).map_or(0, |set| set + 1));
    let lightmap = lightmap_set.map(|_| floats(file, lightmap_uvs.iter().map(Vec2::to_array)));
    let lightmap = lightmap.transpose()?;
    for set in 0..own_sets {
        let uv = |i| {
            part.uvs[set]
                .get(i)
                .filter(|uv: &&Vec2| uv.is_finite())
                .map_or([0.0; 2], Vec2::to_array)
        };
        attributes[format!("TEXCOORD_{set}")] = match lightmap {
            Some(accessor) if !is_used(set) => accessor.into(),
            _ => floats(file, each().map(uv))?.into(),
        };
    }
    if let Some(accessor) = lightmap {
        attributes[format!("TEXCOORD_{own_sets}")] = accessor.into();
    }

    if !part.colours.is_empty() || !additions.colours.is_empty() {
        let colour = |i: usize| {
            let own = part.colours.get(i).copied().unwrap_or(Vec4::ONE);
            let baked = additions.colours.get(i).map_or(Vec4::ONE, |baked| baked.extend(1.0));
            (own * baked).to_array().map(|value| if value > 0.0 { value.min(1.0) } else { 0.0 })
        };
        attributes["COLOR_0"] = floats(file, each().map(colour))?.into();
    }
    Ok(match part.is_cloud() {
        true => json!({ "attributes": attributes, "mode": POINTS }),
        false => {
            json!({ "attributes": attributes, "indices": indices(file, &triangles, used.len())? })
        }
    })
}

/// A part's vertices in their order, followed by a copy for each further lightmap UV that one has.
struct Vertices {
    used: Vec<u32>,
    lightmap_uvs: Vec<Vec2>,
    triangles: Vec<[u32; 3]>,
}

impl Vertices {
    fn new(part: &Part, corner_uvs: &[[Vec2; 3]]) -> Self {
        let is_shown = |&index: &u32| part.radii.get(index as usize) != Some(&0.0);
        let mut used: Vec<_> = (0..part.positions.len() as u32).filter(is_shown).collect();
        let mut uvs = vec![None; if corner_uvs.is_empty() { 0 } else { used.len() }];
        let (mut triangles, mut copies) = (part.triangles.clone(), HashMap::default());
        for (index, &uv) in triangles.as_flattened_mut().iter_mut().zip(corner_uvs.as_flattened()) {
            if *uvs[*index as usize].get_or_insert(uv) != uv {
                *index =
                    *copies.entry((*index, uv.to_array().map(f32::to_bits))).or_insert_with(|| {
                        used.push(*index);
                        uvs.push(Some(uv));
                        used.len() as u32 - 1
                    });
            }
        }
        Self {
            used,
            lightmap_uvs: uvs.into_iter().map(Option::unwrap_or_default).collect(),
            triangles,
        }
    }
}

/// A normal with no direction becomes that of a triangle at its vertex.
fn unit_normals(part: &Part) -> Vec<Vec3> {
    let mut normals: Vec<_> = part.normals.iter().map(|normal| normal.try_normalize()).collect();
    for (corner, &index) in part.triangles.as_flattened().iter().enumerate() {
        if normals[index as usize].is_none() {
            let [a, b, c] = part.corners(corner / 3);
            normals[index as usize] = (b - a).cross(c - a).try_normalize();
        }
    }
    normals.into_iter().map(|normal| normal.unwrap_or(Vec3::Y)).collect()
}

fn floats<const N: usize>(
    file: &mut Container,
    vectors: impl ExactSizeIterator<Item = [f32; N]>,
) -> Result<usize> {
    let count = vectors.len();
    let words: Vec<_> = vectors.flatten().map(f32::to_le_bytes).collect();
    let view = file.view(words.as_flattened(), Some(ARRAY_BUFFER))?;
    Ok(accessor(file, view, FLOAT, count, &format!("VEC{N}")))
}

fn indices(file: &mut Container, triangles: &[[u32; 3]], vertex_count: usize) -> Result<usize> {
    // The greatest short would restart a strip.
    let is_short = vertex_count <= u16::MAX.into();
    let (width, component) = if is_short { (2, UNSIGNED_SHORT) } else { (4, UNSIGNED_INT) };
    let corners = triangles.as_flattened();
    let bytes: Vec<_> =
        corners.iter().flat_map(|i| i.to_le_bytes().into_iter().take(width)).collect();
    let view = file.view(&bytes, Some(ELEMENT_ARRAY_BUFFER))?;
    Ok(accessor(file, view, component, corners.len(), "SCALAR"))
}

fn accessor(file: &mut Container, view: usize, component: u32, count: usize, kind: &str) -> usize {
    let json =
        json!({ "bufferView": view, "componentType": component, "count": count, "type": kind });
    file.push("accessors", json)
}
