//! Wavefront OBJ, with its MTL material libraries.

mod exporter;
mod library;
mod material;
mod model;
mod runs;
mod statements;
mod texture_map;
mod textures;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use foldhash::HashMap;
use glam::{DVec3, Vec3};

use library::Library;
use model::{ABSENT, Corner, Model};
use runs::{Definitions, MaterialKey};
use textures::Textures;
#[cfg(feature = "fbx")]
pub(super) use {
    material::{blinn_roughness, hue},
    textures::{BUMP_HEIGHT, is_mostly_blue},
};

use super::points::{self, Points};
use super::{At, Imported, Options, Resources, polygons, text};
use crate::error::Result;
use crate::scene::{MaterialId, Part, TextureSlot};

pub(super) fn import(
    path: &str,
    bytes: &[u8],
    resources: &Resources,
    options: &Options,
) -> Result<Imported> {
    let mut imported = Imported::default();
    let mut model = Model::read(&text::decode(bytes), &mut imported)?;
    if model.faces.is_empty() && !model.positions.is_empty() {
        let (positions, origin) = points::recentre(model.positions);
        let cloud = Points { positions, colours: model.colours, ..Points::default() };
        return cloud.place(origin, polygons::turn(options), &mut imported).map(|()| imported);
    }
    let (positions, origin) = polygons::recentre(std::mem::take(&mut model.positions));
    smooth(&mut model, &positions);

    let library = Library::read(&model, path, resources, &mut imported);
    let definitions = runs::definitions(&model, &library, resources);
    for (&name, definition) in definitions.iter().filter(|_| library.is_complete) {
        // Blender writes these names for faces with no material.
        if definition.is_none() && !matches!(name, "" | "(null)" | "None") {
            imported.warn(format!("the material {} is not defined", text::quoted(name)));
        }
    }
    let runs = runs::split(&model, &definitions);
    let keys = runs.iter().map(|&(_, key)| key).collect();
    let materials = add_materials(&model, keys, &definitions, resources, &mut imported)?;
    let mut parts = Vec::new();
    let radius = point_radius(&model, &positions);
    let of_one_kind = |(faces, key)| model.of_one_kind(faces).map(move |faces| (faces, key));
    for (faces, key) in runs.into_iter().flat_map(of_one_kind) {
        let mut part = match model.faces[faces.start].is_points {
            true => cloud(&model, &positions, faces, radius, materials[&key]),
            false => part(&model, &positions, faces, materials[&key])?,
        };
        let texture = imported.scene.material(part.material).texture(TextureSlot::BaseColour);
        let definition = definitions[key.name].as_ref();
        if texture.is_some() && definition.is_some_and(|found| found.maps.contains_key("map_kd")) {
            // In a scan, vertex colours duplicate the texture, and would darken it.
            part.colours = Vec::new();
        }
        parts.push(part);
    }
    if parts.iter().all(|part| part.primitive_count() == 0) {
        return Err(polygons::no_faces(positions.len()));
    }
    polygons::place(parts, origin, options, &mut imported)?;
    Ok(imported)
}

fn add_materials<'a>(
    model: &Model,
    keys: BTreeSet<MaterialKey<'a>>,
    definitions: &Definitions,
    resources: &Resources,
    imported: &mut Imported,
) -> Result<BTreeMap<MaterialKey<'a>, MaterialId>> {
    let used = keys.iter().filter_map(|key| Some((definitions[key.name].as_ref()?, key.tiles)));
    let mut textures = Textures::load(used, resources, imported);
    let is_cloud = model.faces.iter().all(|face| face.is_points);
    let plain = if is_cloud { points::material } else { polygons::plain_material };
    let add = |key: MaterialKey<'a>| {
        let mut material = plain(!model.colours.is_empty());
        if let Some(definition) = &definitions[key.name] {
            material = material::factors(definition, key.is_painted);
            textures.add_to(&mut material, definition, key.tiles, imported)?;
        }
        if material.alpha == 0.0 {
            let name = text::quoted(key.name);
            imported.warn(format!("the material {name} is invisible, since it has 'd 0'"));
        }
        Ok((key, imported.scene.add_material(material)?))
    };
    keys.into_iter().map(add).collect()
}

/// Gives normals to the corners that have none but are in a smoothing group.
fn smooth(model: &mut Model, positions: &[Vec3]) {
    let (mut shared, mut sums) = (HashMap::default(), Vec::<DVec3>::new());
    for face in 0..model.faces.len() {
        let (group, span) = (model.faces[face].smoothing_group, model.span(face));
        let (corners, is_points) = (&mut model.corners[span], model.faces[face].is_points);
        if group == 0
            || is_points
            || corners.len() < 3
            || corners.iter().all(|corner| corner[2] != ABSENT)
        {
            continue;
        }
        let count = corners.len();
        let at =
            |corners: &[Corner], i: usize| positions[corners[i % count][0] as usize].as_dvec3();
        let spoke = |i| at(corners, i) - at(corners, 0);
        let normal: DVec3 = (1..count - 1).map(|i| spoke(i).cross(spoke(i + 1))).sum();
        for i in 0..count {
            if corners[i][2] != ABSENT {
                continue;
            }
            let index = *shared.entry((corners[i][0], group)).or_insert(sums.len());
            sums.resize(sums.len().max(index + 1), DVec3::ZERO);
            // Weighing by angle makes the result independent of how faces are cut.
            let [a, b] = [i + 1, i + count - 1].map(|other| at(corners, other) - at(corners, i));
            sums[index] += normal.normalize_or_zero() * a.cross(b).length().atan2(a.dot(b));
            corners[i][2] = (model.normals.len() + index) as u32;
        }
    }
    model.normals.extend(sums.iter().map(|sum| sum.normalize_or_zero().as_vec3()));
}

fn part(
    model: &Model,
    positions: &[Vec3],
    faces: Range<usize>,
    material: MaterialId,
) -> Result<Part> {
    let mut part = Part::new(Vec::new(), Vec::new(), material);
    let (mut numbers, mut vertices) = (HashMap::default(), Vec::<Corner>::new());
    for face in faces {
        let corners = &model.corners[model.span(face)];
        let mut number_of = |corner: usize| {
            *numbers.entry(corners[corner]).or_insert_with(|| {
                vertices.push(corners[corner]);
                vertices.len() as u32 - 1
            })
        };
        let position = |corner: usize| positions[corners[corner][0] as usize];
        polygons::triangulate(corners.len(), position, |triangle| {
            part.triangles.push(triangle.map(&mut number_of))
        })
        .at(format_args!("face {}", face + 1))?;
    }
    part.positions = gather(&vertices, 0, positions);
    part.colours = gather(&vertices, 0, &model.colours);
    part.uvs[0] = gather(&vertices, 1, &model.uvs);
    part.normals = gather(&vertices, 2, &model.normals);
    Ok(part)
}

/// One for all `p` statements, whatever their materials.
fn point_radius(model: &Model, positions: &[Vec3]) -> f32 {
    let statements = (0..model.faces.len()).filter(|&face| model.faces[face].is_points);
    let corners = statements.flat_map(|face| &model.corners[model.span(face)]);
    let places: Vec<_> = corners.map(|corner| positions[corner[0] as usize]).collect();
    match model.faces.iter().all(|face| face.is_points) {
        true => points::closing_radius(&places),
        false => points::marker_radius(&places),
    }
}

fn cloud(
    model: &Model,
    positions: &[Vec3],
    faces: Range<usize>,
    radius: f32,
    material: MaterialId,
) -> Part {
    let corners = &model.corners[model.span(faces.start).start..model.span(faces.end - 1).end];
    Part {
        colours: gather(corners, 0, &model.colours),
        uvs: [gather(corners, 1, &model.uvs), Vec::new()],
        ..Part::points(gather(corners, 0, positions), radius, material)
    }
}

/// Empty if no vertex has a value. A normal of zero leaves its corner flat.
fn gather<T: Copy + Default>(vertices: &[Corner], kind: usize, values: &[T]) -> Vec<T> {
    let found = vertices.iter().map(|vertex| values.get(vertex[kind] as usize).copied());
    if found.clone().all(|value| value.is_none()) {
        return Vec::new();
    }
    found.map(Option::unwrap_or_default).collect()
}
