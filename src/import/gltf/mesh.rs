//! Mesh primitives.

use glam::Vec3;
use serde_json::Value;

use super::container::Container;
use super::document::{self, Fields, Primitive, item};
#[cfg(feature = "draco")]
use super::draco::Draco;
use crate::animation::DeformablePart;
use crate::error::{Result, require};
use crate::import::{At, decoders};
use crate::scene::{MaterialId, Part};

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

/// How many vertices and triangles a mesh has. Each morph target counts as another set of vertices.
pub(super) fn size(file: &Container, mesh: &document::Mesh) -> Result<[u64; 2]> {
    let mut size = [0u64; 2];
    for (index, primitive) in surfaces(mesh) {
        let count = |accessor: Option<&usize>, name| {
            let count = accessor.map(|&accessor| file.count(accessor)).transpose();
            count.at(format_args!("primitives[{index}]: {name}"))
        };
        let vertices = count(primitive.attributes.get("POSITION"), "POSITION")?.unwrap_or(0) as u64;
        let corners = count(primitive.indices.as_ref(), "indices")?.map_or(vertices, |n| n as u64);
        let triangles = if primitive.mode > Some(TRIANGLES) { corners } else { corners / 3 };
        let copies = (primitive.targets.len() + 1).max(primitive.attributes.len() / 4) as u64;
        size = [
            size[0].saturating_add(vertices.saturating_mul(copies)),
            size[1].saturating_add(triangles),
        ];
    }
    Ok(size)
}

fn surfaces(mesh: &document::Mesh) -> impl Iterator<Item = (usize, &Primitive)> {
    mesh.primitives.iter().enumerate().filter(|(_, primitive)| is_surface(primitive))
}

/// `materials` has an entry for each primitive. Joints and targets are read only if it `deforms`.
pub(super) fn read(
    file: &Container,
    mesh: &document::Mesh,
    materials: &[MaterialId],
    deforms: bool,
) -> Result<Vec<DeformablePart>> {
    let read = |(index, primitive): (usize, &Primitive)| {
        let attempt = || {
            let reader = PrimitiveReader::new(file, primitive)?;
            let rest = reader.part(materials[index])?;
            if deforms { reader.deformable_part(rest) } else { Ok(DeformablePart::rigid(rest)) }
        };
        attempt().at(format_args!("primitives[{index}]"))
    };
    surfaces(mesh).map(read).collect()
}

/// Reads a primitive's vertices, from its accessors or its Draco data.
struct PrimitiveReader<'a, 'file> {
    file: &'a Container<'file>,
    primitive: &'a Primitive,
    #[cfg(feature = "draco")]
    draco: Option<Draco>,
}

impl<'a, 'file> PrimitiveReader<'a, 'file> {
    fn new(file: &'a Container<'file>, primitive: &'a Primitive) -> Result<Self> {
        if !decoders::DRACO.is_enabled && lacks_draco_fallback(file, primitive) {
            return Err(decoders::DRACO.missing());
        }
        Ok(Self {
            file,
            primitive,
            #[cfg(feature = "draco")]
            draco: Draco::of(file, primitive).at("its Draco data")?,
        })
    }

    /// Empty if the primitive lacks it.
    fn attribute<const N: usize, T: From<[f32; N]>>(&self, name: &str) -> Result<Vec<T>> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(Vec::new()) };
        #[cfg_attr(not(feature = "draco"), expect(unused_variables))]
        let accessor = item(&self.file.document.accessors, "accessor", index).at(name)?;
        #[cfg(feature = "draco")]
        if let Some(values) = self.draco.as_ref().and_then(|draco| draco.attribute(name, accessor))
        {
            return values.at(name);
        }
        self.file.vectors(index).at(name)
    }

    fn triangles(&self, vertex_count: usize) -> Result<Vec<[u32; 3]>> {
        #[cfg(feature = "draco")]
        if let Some(draco) = &self.draco {
            return Ok(draco.triangles());
        }
        let indices = match self.primitive.indices {
            Some(accessor) => self.file.indices(accessor).at("indices")?,
            None => (0..vertex_count as u32).collect(),
        };
        triangles(&indices, self.primitive.mode.unwrap_or(TRIANGLES))
    }

    fn part(&self, material: MaterialId) -> Result<Part> {
        let positions = self.attribute::<3, _>("POSITION")?;
        // The specification has a primitive without positions skipped.
        if positions.is_empty() {
            return Ok(Part::new(positions, Vec::new(), material));
        }
        let part = Part {
            triangles: self.triangles(positions.len())?,
            positions,
            material,
            normals: self.attribute::<3, _>("NORMAL")?,
            tangents: self.attribute::<4, _>("TANGENT")?,
            uvs: [self.attribute::<2, _>("TEXCOORD_0")?, self.attribute::<2, _>("TEXCOORD_1")?],
            colours: self.attribute::<4, _>("COLOR_0")?,
        };
        part.validate().map(|()| part)
    }

    /// Adds the morph targets and joint weights to the part.
    fn deformable_part(&self, rest: Part) -> Result<DeformablePart> {
        let (count, mut deformable) = (rest.positions.len(), DeformablePart::rigid(rest));
        for (index, target) in self.primitive.targets.iter().enumerate() {
            let read = |name| -> Result<Vec<Vec3>> {
                let Some(&accessor) = target.get(name) else { return Ok(Vec::new()) };
                let given = self.file.count(accessor)?;
                require!(given == count, "it has {given} values for {count} positions");
                self.file.vectors::<3, _>(accessor)
            };
            let read = |name| read(name).at(format_args!("targets[{index}]: {name}"));
            deformable.targets.push([read("POSITION")?, read("NORMAL")?, read("TANGENT")?]);
        }
        for set in 0.. {
            let joints = self.attribute::<4, _>(&format!("JOINTS_{set}"))?;
            if joints.is_empty() {
                break;
            }
            let weights = self.attribute::<4, _>(&format!("WEIGHTS_{set}"))?;
            require!(
                joints.len() == count && weights.len() == count,
                "JOINTS_{set} and WEIGHTS_{set} do not match its {count} positions"
            );
            deformable.influences.push([joints, weights]);
        }
        Ok(deformable)
    }
}

/// Whether a compressed primitive has an accessor with no data, which would read as zeros.
fn lacks_draco_fallback(file: &Container, primitive: &Primitive) -> bool {
    let indices = primitive.attributes.values().chain(&primitive.indices);
    let mut accessors = indices.filter_map(|&index| file.document.accessors.get(index));
    decoders::DRACO.find_in(&primitive.extensions).is_some()
        && accessors.any(|accessor| accessor.buffer_view.is_none() && accessor.sparse.is_none())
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
