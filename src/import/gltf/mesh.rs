//! Mesh primitives.

use glam::Vec3;
use serde_json::Value;

use super::container::Container;
use super::document::{self, Fields, Primitive, item};
#[cfg(feature = "draco")]
use super::draco::Draco;
use crate::animation::DeformablePart;
use crate::error::{Result, require};
use crate::import::{At, decoders, invalid};
use crate::scene::{MaterialId, Part};

const POINTS: u32 = 0;
const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

pub(super) fn is_points(primitive: &Primitive) -> bool {
    primitive.mode == Some(POINTS)
}

pub(super) fn is_lines(primitive: &Primitive) -> bool {
    primitive.mode.is_some_and(|mode| POINTS < mode && mode < TRIANGLES)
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

/// How many vertices, triangles and points a mesh has. Each morph target counts as another set of vertices.
pub(super) fn size(file: &Container, mesh: &document::Mesh) -> Result<[u64; 3]> {
    let mut size = [0u64; 3];
    for (index, primitive) in rendered(mesh) {
        let count = |accessor: Option<&usize>, name| {
            let count = accessor.map(|&accessor| file.count(accessor)).transpose();
            count.at(format_args!("primitives[{index}]: {name}"))
        };
        let vertices = count(primitive.attributes.get("POSITION"), "POSITION")?.unwrap_or(0) as u64;
        let corners = count(primitive.indices.as_ref(), "indices")?.map_or(vertices, |n| n as u64);
        let (vertices, triangles, points) = match primitive.mode.unwrap_or(TRIANGLES) {
            // Each point gets a vertex of its own.
            POINTS => (vertices.max(corners), 0, corners),
            TRIANGLES => (vertices, corners / 3, 0),
            _ => (vertices, corners, 0),
        };
        let copies = (primitive.targets.len() + 1).max(primitive.attributes.len() / 4) as u64;
        size = [
            size[0].saturating_add(vertices.saturating_mul(copies)),
            size[1].saturating_add(triangles),
            size[2].saturating_add(points),
        ];
    }
    Ok(size)
}

fn rendered(mesh: &document::Mesh) -> impl Iterator<Item = (usize, &Primitive)> {
    mesh.primitives.iter().enumerate().filter(|(_, primitive)| !is_lines(primitive))
}

/// `materials` has an entry for each primitive. Joints and targets are read only if it `deforms`.
/// `point_radius` finds the radius for some points.
pub(super) fn read(
    file: &Container,
    mesh: &document::Mesh,
    materials: &[MaterialId],
    deforms: bool,
    point_radius: fn(&[Vec3]) -> f32,
) -> Result<Vec<DeformablePart>> {
    let read = |(index, primitive): (usize, &Primitive)| {
        let attempt = || {
            let reader = PrimitiveReader::new(file, primitive)?;
            let rest = reader.part(materials[index])?;
            if deforms { reader.deformable_part(rest) } else { Ok(DeformablePart::rigid(rest)) }
        };
        attempt().at(format_args!("primitives[{index}]"))
    };
    let mut parts: Vec<DeformablePart> = rendered(mesh).map(read).collect::<Result<_>>()?;
    // Exporters cut a large cloud into several primitives.
    let clouds = parts.iter().map(|part| &part.rest).filter(|part| part.is_cloud());
    let radius =
        point_radius(&clouds.flat_map(|part| &part.positions).copied().collect::<Vec<_>>());
    parts.iter_mut().for_each(|part| part.rest.radii.fill(radius));
    Ok(parts)
}

/// Reads a primitive's vertices, from its accessors or its Draco data.
struct PrimitiveReader<'a, 'file> {
    file: &'a Container<'file>,
    primitive: &'a Primitive,
    /// The vertex of each point, if it has points and indices.
    picked: Option<Vec<u32>>,
    #[cfg(feature = "draco")]
    draco: Option<Draco>,
}

impl<'a, 'file> PrimitiveReader<'a, 'file> {
    fn new(file: &'a Container<'file>, primitive: &'a Primitive) -> Result<Self> {
        if !decoders::DRACO.is_enabled && lacks_draco_fallback(file, primitive) {
            return Err(decoders::DRACO.missing());
        }
        // Draco keeps no indices for points.
        let is_compressed =
            decoders::DRACO.is_enabled && decoders::DRACO.find_in(&primitive.extensions).is_some();
        let indices = primitive.indices.filter(|_| is_points(primitive) && !is_compressed);
        Ok(Self {
            file,
            primitive,
            picked: indices.map(|accessor| file.indices(accessor)).transpose().at("indices")?,
            #[cfg(feature = "draco")]
            draco: Draco::of(file, primitive).at("its Draco data")?,
        })
    }

    /// Empty if the primitive lacks it.
    fn attribute<const N: usize, T: Copy + From<[f32; N]>>(&self, name: &str) -> Result<Vec<T>> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(Vec::new()) };
        #[cfg_attr(not(feature = "draco"), expect(unused_variables))]
        let accessor = item(&self.file.document.accessors, "accessor", index).at(name)?;
        #[cfg(feature = "draco")]
        if let Some(values) = self.draco.as_ref().and_then(|draco| draco.attribute(name, accessor))
        {
            return values.at(name);
        }
        self.vectors(index).at(name)
    }

    fn vectors<const N: usize, T: Copy + From<[f32; N]>>(&self, accessor: usize) -> Result<Vec<T>> {
        let values: Vec<T> = self.file.vectors(accessor)?;
        let Some(picked) = &self.picked else { return Ok(values) };
        let past_the_end =
            |index| invalid(format!("index {index} is past the {} vertices", values.len()));
        let pick =
            |&index: &u32| values.get(index as usize).copied().ok_or_else(|| past_the_end(index));
        picked.iter().map(pick).collect()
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
        if is_points(self.primitive) {
            let part = Part {
                uvs: [self.attribute::<2, _>("TEXCOORD_0")?, Vec::new()],
                colours: self.attribute::<4, _>("COLOR_0")?,
                ..Part::points(positions, 0.0, material)
            };
            return part.validate().map(|()| part);
        }
        let triangles = self.triangles(positions.len())?;
        let part = Part {
            normals: self.attribute::<3, _>("NORMAL")?,
            tangents: self.attribute::<4, _>("TANGENT")?,
            uvs: [self.attribute::<2, _>("TEXCOORD_0")?, self.attribute::<2, _>("TEXCOORD_1")?],
            colours: self.attribute::<4, _>("COLOR_0")?,
            ..Part::new(positions, triangles, material)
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
                let is_matched = given == count || self.picked.is_some();
                require!(is_matched, "it has {given} values for {count} positions");
                self.vectors::<3, _>(accessor)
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
