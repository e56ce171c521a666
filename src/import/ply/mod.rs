//! Stanford's polygon format.

mod body;
mod header;

use glam::{DVec3, Vec2, Vec3, Vec4};

use body::{Body, Record};
use header::{Element, Header};

use super::texture_cache::TextureCache;
use super::{At, Imported, Options, Resources, invalid, limits, polygons};
use crate::error::{Result, require};
use crate::scene::{MaterialId, Part, Texture, TextureSlot};

const INDICES: &[&str] = &["vertex_indices", "vertex_index"];

pub(super) fn import(bytes: &[u8], resources: &Resources, options: &Options) -> Result<Imported> {
    let mut imported = Imported::default();
    let PlyMesh { mut part, origin, textures } = read(bytes, &mut imported)?;
    let mut texture_cache = TextureCache::new(resources);
    let texture = textures.first().filter(|_| !part.uvs[0].is_empty());
    let image = texture.and_then(|name| texture_cache.load(name, &mut imported));
    let mut material = polygons::plain_material(image.is_some() || !part.colours.is_empty());
    if let Some(image) = image {
        let texture = Texture::new(texture_cache.add_to_scene(&image, &mut imported.scene));
        material.textures.insert(TextureSlot::BaseColour, texture);
        // In a scan, vertex colours duplicate the texture, and would darken it.
        part.colours = Vec::new();
    }
    if textures.len() > 1 {
        imported.warn("only the first TextureFile is used".into());
    }
    part.material = imported.scene.add_material(material)?;
    polygons::place(vec![part], origin, options, &mut imported)?;
    Ok(imported)
}

pub(super) struct PlyMesh {
    /// Its material is not set.
    pub part: Part,
    pub origin: DVec3,
    textures: Vec<String>,
}

pub(super) fn read(bytes: &[u8], imported: &mut Imported) -> Result<PlyMesh> {
    let (header, rest) = Header::read(bytes)?;
    let encoding = header.encoding.ok_or_else(|| invalid("the header has no format line"))?;
    let mut body = Body { encoding, rest };
    let vertices = header.elements.iter().find(|element| element.name == "vertex");
    let vertex_count = vertices.map_or(Ok(0), |element| body.count_of(element))?;
    limits::VERTICES.check(vertex_count)?;

    let mut part = Part::new(Vec::new(), Vec::new(), MaterialId(0));
    let (mut faces, mut origin) = (Faces { vertex_count, ..Faces::default() }, DVec3::ZERO);
    for element in header.elements.iter().filter(|element| element.count > 0) {
        match element.name.as_str() {
            "vertex" => origin = read_vertices(&mut body, element, &mut part)?,
            "face" => faces.read_polygons(&mut body, element)?,
            "tristrips" => faces.read_strips(&mut body, element)?,
            name => {
                if name == "edge" {
                    imported.warn("points and lines are not rendered".into());
                }
                body.each(element, |_| Ok(()))?
            }
        }
    }
    require!(part.positions.len() == vertex_count, "the header declares 'vertex' twice");
    faces.triangulate_into(&mut part)?;
    if part.triangles.is_empty() {
        return Err(polygons::no_faces(vertex_count));
    }
    polygons::linearise(&mut part.colours);
    Ok(PlyMesh { part, origin, textures: header.textures })
}

/// Reads the properties that make a vector, if the element has them all.
fn columns<const N: usize>(
    element: &Element,
    names: [&[&str]; N],
) -> Option<impl Fn(&Record) -> [f64; N] + use<N>> {
    let found: [usize; N] =
        names.iter().filter_map(|names| element.find(names)).collect::<Vec<_>>().try_into().ok()?;
    Some(move |record: &Record| found.map(|property| record.value(property)))
}

fn colour_columns(element: &Element) -> Option<impl Fn(&Record) -> Vec4 + use<>> {
    let red = &["red", "diffuse_red", "r"];
    let full = element.properties[element.find(red)?].scalar.full_scale();
    let read =
        columns(element, [red, &["green", "diffuse_green", "g"], &["blue", "diffuse_blue", "b"]])?;
    Some(move |record: &Record| (DVec3::from(read(record)) / full).as_vec3().extend(1.0))
}

fn flip_v([u, v]: [f64; 2]) -> Vec2 {
    Vec2::new(u as f32, 1.0 - v as f32)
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

/// Polygons are kept until the end, since their vertices may come later in the file.
#[derive(Default)]
struct Faces {
    vertex_count: usize,
    corners: Vec<u32>,
    /// Where each polygon's corners end.
    ends: Vec<u32>,
    /// These two are empty, or have an entry for each corner.
    uvs: Vec<Vec2>,
    colours: Vec<Vec4>,
}

impl Faces {
    fn add(&mut self, indices: &[f64]) -> Result<()> {
        let count = self.vertex_count;
        for &index in indices {
            let is_known = index >= 0.0 && index < count as f64 && index.fract() == 0.0;
            require!(is_known, "index {index} is not one of the {count} vertices");
            self.corners.push(index as u32);
        }
        self.ends.push(self.corners.len() as u32);
        limits::TRIANGLES.check(self.corners.len() / 3)
    }

    fn read_polygons(&mut self, body: &mut Body, element: &Element) -> Result<()> {
        let indices =
            element.find(INDICES).ok_or_else(|| invalid("its faces have no vertex_indices"))?;
        let (texcoord, colour) = (element.find(&["texcoord"]), colour_columns(element));
        body.each(element, |record| {
            self.add(record.list(indices))?;
            if let Some(texcoord) = texcoord {
                self.uvs.extend(record.list(texcoord).as_chunks().0.iter().copied().map(flip_v));
                self.uvs.resize(self.corners.len(), Vec2::ZERO);
            }
            if let Some(colour) = &colour {
                self.colours.resize(self.corners.len(), colour(record));
            }
            Ok(())
        })
    }

    fn read_strips(&mut self, body: &mut Body, element: &Element) -> Result<()> {
        let indices =
            element.find(INDICES).ok_or_else(|| invalid("its strips have no vertex_indices"))?;
        body.each(element, |record| {
            for strip in record.list(indices).split(|&index| index == -1.0) {
                for (step, run) in strip.windows(3).enumerate() {
                    self.add(&[run[0], run[1 + step % 2], run[2 - step % 2]])?;
                }
            }
            Ok(())
        })
    }

    fn triangulate_into(mut self, part: &mut Part) -> Result<()> {
        if !self.uvs.is_empty() || !self.colours.is_empty() {
            self.give_each_corner_a_vertex(part);
        }
        part.triangles.reserve(self.corners.len() / 3);
        let mut start = 0;
        for (face, &end) in self.ends.iter().enumerate() {
            let corners = &self.corners[std::mem::replace(&mut start, end as usize)..end as usize];
            let position = |corner: usize| part.positions[corners[corner] as usize];
            polygons::triangulate(corners.len(), position, |triangle| {
                part.triangles.push(triangle.map(|corner| corners[corner]))
            })
            .at(format_args!("face {face}"))?;
        }
        Ok(())
    }

    fn give_each_corner_a_vertex(&mut self, part: &mut Part) {
        fn per_corner<T: Copy + Default>(corners: &[u32], shared: &[T], mut own: Vec<T>) -> Vec<T> {
            if own.is_empty() {
                return corners.iter().filter_map(|&i| shared.get(i as usize)).copied().collect();
            }
            own.resize(corners.len(), T::default());
            own
        }
        part.positions = per_corner::<Vec3>(&self.corners, &part.positions, Vec::new());
        part.normals = per_corner::<Vec3>(&self.corners, &part.normals, Vec::new());
        part.uvs[0] = per_corner(&self.corners, &part.uvs[0], std::mem::take(&mut self.uvs));
        part.colours = per_corner(&self.corners, &part.colours, std::mem::take(&mut self.colours));
        self.corners = (0..self.corners.len() as u32).collect();
    }
}
