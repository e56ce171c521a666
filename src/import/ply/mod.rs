//! Stanford's polygon format.

mod body;
mod cloud;
mod columns;
mod faces;
mod header;

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use body::Body;
use columns::{colour_columns, columns, flip_v};
use faces::{Faces, TextureRun};
use header::{Element, Header};

use super::texture_cache::TextureCache;
use super::{Imported, Options, Resources, invalid, limits, polygons};
use crate::error::{Result, require};
use crate::scene::{MaterialId, Part, Texture, TextureSlot};

pub(super) fn import(bytes: &[u8], resources: &Resources, options: &Options) -> Result<Imported> {
    let (header, body) = open(bytes)?;
    if cloud::is_cloud(&header) {
        return cloud::import(&header, body, options);
    }
    let mut imported = Imported::default();
    let PlyMesh { part, origin, mut textures, mut runs } = read(bytes, &mut imported)?;
    if part.uvs[0].is_empty() {
        textures.clear();
    }
    if runs.is_empty() || textures.is_empty() {
        if textures.len() > 1 {
            imported.warn("only the first TextureFile is used: no face has a texnumber".into());
        }
        runs = vec![TextureRun { first_triangle: 0, texture: 0 }];
    }
    let count = textures.len();
    if count > 0 && runs.iter().any(|run| i64::from(run.texture) >= count as i64) {
        imported.warn(format!("a texnumber is past the {count} TextureFile comments"));
    }
    let path = |run: &TextureRun| textures.get(usize::try_from(run.texture).ok()?).map(|p| &**p);
    let paths = runs.iter().map(path).collect();
    let materials = add_materials(paths, !part.colours.is_empty(), resources, &mut imported)?;

    // Faces are not grouped by texture, since ray queries number them as the file does.
    let mut parts = if runs.len() == 1 {
        vec![part]
    } else {
        let ends = runs[1..].iter().map(|run| run.first_triangle).chain([part.triangles.len()]);
        runs.iter().zip(ends).map(|(run, end)| part.extract(run.first_triangle..end)).collect()
    };
    for (part, run) in parts.iter_mut().zip(&runs) {
        part.material = materials[&path(run)];
        if imported.scene.material(part.material).texture(TextureSlot::BaseColour).is_some() {
            // In a scan, vertex colours duplicate the texture, and would darken it.
            part.colours = Vec::new();
        }
    }
    parts.retain(|part| !part.triangles.is_empty());
    polygons::place(parts, origin, options, &mut imported)?;
    Ok(imported)
}

/// Adds a material for each texture, and for `None` one without.
fn add_materials<'a>(
    paths: BTreeSet<Option<&'a str>>,
    has_colours: bool,
    resources: &Resources,
    imported: &mut Imported,
) -> Result<BTreeMap<Option<&'a str>, MaterialId>> {
    let mut texture_cache = TextureCache::new(resources);
    texture_cache.preload(paths.iter().flatten().copied(), imported);
    let add = |path: Option<&'a str>| {
        let image = path.and_then(|path| texture_cache.load(path, imported));
        let mut material = polygons::plain_material(image.is_some() || has_colours);
        if let Some(image) = image {
            let texture = Texture::new(texture_cache.add_to_scene(&image, &mut imported.scene));
            material.textures.insert(TextureSlot::BaseColour, texture);
        }
        Ok((path, imported.scene.add_material(material)?))
    };
    paths.into_iter().map(add).collect()
}

pub(super) struct PlyMesh {
    /// Its material is not set.
    pub part: Part,
    pub origin: DVec3,
    textures: Vec<String>,
    runs: Vec<TextureRun>,
}

fn open(bytes: &[u8]) -> Result<(Header, Body<'_>)> {
    let (header, rest) = Header::read(bytes)?;
    let encoding = header.encoding.ok_or_else(|| invalid("the header has no format line"))?;
    Ok((header, Body { encoding, rest }))
}

pub(super) fn read(bytes: &[u8], imported: &mut Imported) -> Result<PlyMesh> {
    let (header, mut body) = open(bytes)?;
    let vertices = header.elements.iter().find(|element| element.name == "vertex");
    let vertex_count = vertices.map_or(Ok(0), |element| body.count_of(element))?;
    limits::VERTICES.check(vertex_count)?;

    let mut part = Part::new(Vec::new(), Vec::new(), MaterialId(0));
    let (mut faces, mut origin) = (Faces::new(vertex_count), DVec3::ZERO);
    for element in header.elements.iter().filter(|element| element.count > 0) {
        match element.name.as_str() {
            "vertex" => origin = read_vertices(&mut body, element, &mut part)?,
            "face" => faces.read_polygons(&mut body, element)?,
            "tristrips" => faces.read_strips(&mut body, element)?,
            name => {
                if name == "edge" {
                    imported.warn("lines are not rendered".into());
                }
                body.each(element, |_| Ok(()))?
            }
        }
    }
    require!(part.positions.len() == vertex_count, "the header declares 'vertex' twice");
    let runs = faces.triangulate_into(&mut part)?;
    if part.triangles.is_empty() {
        return Err(polygons::no_faces(vertex_count));
    }
    polygons::linearise(&mut part.colours);
    Ok(PlyMesh { part, origin, textures: header.textures, runs })
}

/// Returns the origin of the positions.
fn read_vertices(body: &mut Body, element: &Element, part: &mut Part) -> Result<DVec3> {
    let position = columns(element, [&["x"], &["y"], &["z"]])
        .ok_or_else(|| invalid("its vertices lack x, y or z"))?;
    let normal = columns(element, [&["nx", "normal_x"], &["ny", "normal_y"], &["nz", "normal_z"]]);
    let uv = columns(
        element,
        [&["u", "s", "texture_u", "texture_s"], &["v", "t", "texture_v", "texture_t"]],
    );
    let colour = colour_columns(element);
    let mut positions = Vec::new();
    body.each(element, |record| {
        positions.push(polygons::position(position(record))?);
        part.normals.extend(normal.as_ref().map(|read| DVec3::from(read(record)).as_vec3()));
        part.uvs[0].extend(uv.as_ref().map(|read| flip_v(read(record))));
        part.colours.extend(colour.as_ref().map(|read| read(record)));
        Ok(())
    })?;
    require!(part.positions.is_empty(), "the header declares 'vertex' twice");
    let (positions, origin) = polygons::recentre(positions);
    part.positions = positions;
    Ok(origin)
}
