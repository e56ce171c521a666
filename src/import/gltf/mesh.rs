//! Mesh primitives.

use serde_json::Value;

use super::container::Container;
use super::document::{self, Fields, Primitive};
use crate::error::{Result, require};
use crate::import::At;
use crate::scene::{MaterialId, Mesh, Part};

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

pub(super) fn is_surface(primitive: &Primitive) -> bool {
    primitive.mode.is_none_or(|mode| mode >= TRIANGLES)
}

/// The index of a primitive's material in this variant.
pub(super) fn material_of(primitive: &Primitive, variant: Option<usize>) -> Result<Option<usize>> {
    for mapping in
        primitive.extensions["KHR_materials_variants"].field_or("mappings", Vec::<Value>::new())?
    {
        let variants: Vec<usize> = mapping.field_or("variants", Vec::new())?;
        if variant.is_some_and(|variant| variants.contains(&variant)) {
            return mapping.field("material");
        }
    }
    Ok(primitive.material)
}

/// `materials` has an entry for each primitive.
pub(super) fn read(
    file: &Container,
    mesh: &document::Mesh,
    materials: &[MaterialId],
) -> Result<Mesh> {
    let surfaces = mesh
        .primitives
        .iter()
        .zip(materials)
        .enumerate()
        .filter(|(_, (primitive, _))| is_surface(primitive));
    let parts = surfaces.map(|(index, (primitive, &material))| {
        part(file, primitive, material).at(format_args!("primitives[{index}]"))
    });
    Mesh::new(parts.collect::<Result<_>>()?)
}

fn part(file: &Container, primitive: &Primitive, material: MaterialId) -> Result<Part> {
    fn attribute<const N: usize, T: From<[f32; N]>>(
        file: &Container,
        primitive: &Primitive,
        name: &str,
    ) -> Result<Vec<T>> {
        primitive
            .attributes
            .get(name)
            .map_or(Ok(Vec::new()), |&accessor| file.vectors(accessor).at(name))
    }
    let positions = attribute::<3, _>(file, primitive, "POSITION")?;
    // The specification has a primitive without positions skipped.
    if positions.is_empty() {
        return Ok(Part::new(positions, Vec::new(), material));
    }
    let indices = match primitive.indices {
        Some(accessor) => file.indices(accessor).at("indices")?,
        None => (0..positions.len() as u32).collect(),
    };
    Ok(Part {
        triangles: triangles(&indices, primitive.mode.unwrap_or(TRIANGLES))?,
        positions,
        material,
        normals: attribute::<3, _>(file, primitive, "NORMAL")?,
        tangents: attribute::<4, _>(file, primitive, "TANGENT")?,
        uvs: [
            attribute::<2, _>(file, primitive, "TEXCOORD_0")?,
            attribute::<2, _>(file, primitive, "TEXCOORD_1")?,
        ],
        colours: attribute::<4, _>(file, primitive, "COLOR_0")?,
    })
}

fn triangles(indices: &[u32], mode: u32) -> Result<Vec<[u32; 3]>> {
    require!(mode <= FAN, "{mode} is not a primitive mode");
    let runs = indices.windows(3);
    Ok(match mode {
        STRIP => {
            runs.enumerate().map(|(i, run)| [run[0], run[1 + i % 2], run[2 - i % 2]]).collect()
        }
        FAN => runs.map(|run| [run[1], run[2], indices[0]]).collect(),
        _ => indices.as_chunks().0.to_vec(),
    })
}
