//! Meshes, basic shapes and points, with their primvars, subsets and materials.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};
use openusd::sdf::{Path, Value};

use super::inherited::Inherited;
use super::material::{Bound, Usage};
use super::network::Input;
use super::prim::{Prim, failure};
use super::skeleton::Skin;
use super::survey::Specs;
use super::{Reader, shapes, subdivision, values};
use crate::animation::{DeformablePart, Interpolation, Keyframes};
use crate::error::{Result, require};
use crate::import::points::Points;
use crate::import::polygon_mesh::{Attribute, Corner, MorphTarget, PolygonMesh, Rate};
use crate::import::udim::{self, Tiles};
use crate::import::{limits, text};
use crate::scene::{MaterialId, Mesh, MeshId};

/// The usual names of a mesh's texture coordinates.
const UV_NAMES: [&str; 6] = ["st", "st0", "st_0", "uv", "UVMap", "map1"];

pub(super) enum Geometry {
    Rigid(MeshId),
    Deforming(Deforming),
}

pub(super) struct Deforming {
    pub parts: Vec<DeformablePart>,
    /// With its skeleton's path.
    pub skin: Option<(Path, Skin)>,
    /// For points that have time samples: a morph target for each, and its weight's keys.
    pub frames: Vec<(usize, Keyframes)>,
}

/// Prims that are made of the same specs, and are given the same materials, share a mesh.
pub(super) type MeshKey = (Specs, Vec<MaterialId>, [Option<Path>; 2]);

/// Some of a mesh's faces, and their material.
struct Subset {
    bound: Bound,
    usage: Usage,
}

impl Reader<'_> {
    /// None if it has nothing to show.
    pub fn geometry(&mut self, prim: &Prim, inherited: &Inherited) -> Result<Option<Geometry>> {
        let (mut subsets, face_lists) = self.subsets(prim, inherited)?;
        let mut mesh = PolygonMesh::default();
        let painters = self.paint(prim, inherited, &mut mesh, &mut subsets)?;
        let uv_names = uv_names(&subsets);
        subsets.iter_mut().for_each(|subset| subset.usage.uv_names.clone_from(&uv_names));
        let is_tiled = |subset: &Subset| tiled_image(subset).is_some();
        let mut materials = Vec::new();
        for Subset { bound, usage } in subsets.iter().filter(|subset| !is_tiled(subset)) {
            materials.push(self.materials.get(bound, usage, &mut self.imported)?);
        }
        let key = (prim.composed.prim_stack().map_err(failure)?, materials, painters);
        let skeleton = inherited.target(prim, "skel:skeleton")?;
        let is_shareable = skeleton.is_none() && !subsets.iter().any(is_tiled);
        if let Some(&id) = self.meshes.get(&key).filter(|_| is_shareable) {
            return Ok(Some(Geometry::Rigid(id)));
        }

        let mut frames = self.read_polygons(prim, &mut mesh)?;
        if mesh.positions.is_empty() || (mesh.corners.is_empty() && prim.kind != "Points") {
            return Ok(None);
        }
        for (set, name) in uv_names.iter().enumerate() {
            let uvs = texture_coordinates(prim, name)?;
            if !uvs.values.is_empty() {
                mesh.uvs[set] = uvs;
            }
        }
        self.drop_misfits(&mut mesh);
        let holder = |name: &str| inherited.holder(prim, name);
        let skin = match skeleton {
            Some(path) => {
                Skin::read(prim, holder, &mut mesh, &mut self.imported)?.map(|s| (path, s))
            }
            None => None,
        };
        let keys = self.add_frames(&mut frames, &mut mesh)?;
        let parts = match &*prim.kind {
            "Points" => self.point_parts(prim, mesh, &subsets[0])?,
            _ => self.polygon_parts(prim, mesh, &subsets, &face_lists)?,
        };
        for part in &parts {
            limits::TRIANGLES.spend(&mut self.triangles, part.rest.triangles.len())?;
        }
        if parts.is_empty() {
            return Ok(None);
        }
        if skin.is_some() || !keys.is_empty() {
            return Ok(Some(Geometry::Deforming(Deforming { parts, skin, frames: keys })));
        }
        let id = self
            .imported
            .scene
            .add_mesh(Mesh::new(parts.into_iter().map(|p| p.rest).collect())?)?;
        self.meshes.insert(key, id);
        Ok(Some(Geometry::Rigid(id)))
    }

    /// The mesh's own material first, and then each subset's. Also returns the subsets' faces.
    fn subsets(
        &mut self,
        prim: &Prim,
        inherited: &Inherited,
    ) -> Result<(Vec<Subset>, Vec<Vec<u32>>)> {
        let (mut paths, mut faces) = (vec![inherited.bindings.materials(prim.path())], Vec::new());
        for child in self.stage.children(prim.path())? {
            let child = self.stage.prim(child)?;
            if child.kind == "GeomSubset"
                && child.text("elementType")?.is_none_or(|kind| kind == "face")
            {
                let materials = inherited.bindings.with(&child)?.materials(child.path());
                if materials != paths[0] {
                    paths.push(materials);
                    faces.push(child.indices("indices")?);
                }
            }
        }
        let subset = |paths| {
            let bound = self.materials.first_of(paths, self.stage, &mut self.imported)?;
            Ok(Subset { bound, usage: Usage::default() })
        };
        Ok((paths.into_iter().map(subset).collect::<Result<_>>()?, faces))
    }

    /// Gives the subsets the colour and opacity that they take from primvars, or the mesh its vertex
    /// colours if those vary. Returns the ancestors that such primvars came from.
    fn paint(
        &mut self,
        prim: &Prim,
        inherited: &Inherited,
        mesh: &mut PolygonMesh,
        subsets: &mut [Subset],
    ) -> Result<[Option<Path>; 2]> {
        let mut painters = [None, None];
        let mut varying = [Attribute::<Vec3>::default(), Attribute::default()];
        for Subset { bound, usage } in subsets {
            let inputs = [("diffuseColor", "displayColor"), ("opacity", "displayOpacity")];
            for (index, (input, display)) in inputs.into_iter().enumerate() {
                let name = match bound.as_ref().map(|(_, surface)| surface.inputs.get(input)) {
                    None => format!("primvars:{display}"),
                    Some(Some(Input::Primvar(name, _))) => format!("primvars:{name}"),
                    Some(_) => continue,
                };
                let Some(holder) = inherited.holder(prim, &name)? else { continue };
                let primvar = holder.primvar(&name, if index == 0 { colours } else { greys })?;
                let Some(&first) = primvar.at(Corner { face: 0, point: 0, index: 0 }) else {
                    continue;
                };
                let varies =
                    primvar.rate != Rate::Mesh && primvar.values.iter().any(|&v| v != first);
                let value = if varies { Vec3::ONE } else { first };
                match index {
                    0 => usage.colour = Some(value),
                    _ => (usage.opacity, usage.has_vertex_opacity) = (Some(value.x), varies),
                }
                if varies {
                    painters[index] =
                        Some(holder.path().clone()).filter(|path| path != prim.path());
                    varying[index] = primvar;
                }
            }
        }
        let [colours, opacities] = varying;
        let is_paired = (colours.rate, colours.values.len(), &colours.indices)
            == (opacities.rate, opacities.values.len(), &opacities.indices);
        mesh.colours = if colours.values.is_empty() {
            let values =
                opacities.values.iter().map(|opacity| Vec4::ONE.with_w(opacity.x)).collect();
            Attribute { values, rate: opacities.rate, indices: opacities.indices }
        } else {
            if !is_paired && !opacities.values.is_empty() {
                self.imported
                    .warn("opacities that vary otherwise than their colours were left out".into());
            }
            let opacity = |index: usize| if is_paired { opacities.values[index].x } else { 1.0 };
            let values =
                colours.values.iter().enumerate().map(|(i, c)| c.extend(opacity(i))).collect();
            Attribute { values, rate: colours.rate, indices: colours.indices }
        };
        Ok(painters)
    }

    /// Reads the shape that it has at the start. Returns its points and normals at each time.
    fn read_polygons(&mut self, prim: &Prim, mesh: &mut PolygonMesh) -> Result<Frames> {
        if let Some(shape) = shapes::read(prim)? {
            *mesh = PolygonMesh { colours: std::mem::take(&mut mesh.colours), ..shape };
            return Ok(Frames::default());
        }
        let timeline = self.stage.timeline;
        let read = |name| -> Result<Vec<(f64, Vec<Vec3>)>> {
            let mut samples = prim.timed_values(name)?;
            let begun = samples.partition_point(|(time, _)| *time <= timeline.start);
            let end = samples.partition_point(|(time, _)| *time < timeline.end) + 1;
            samples.truncate(end.max(begun));
            let played = samples.drain(begun.saturating_sub(1)..);
            Ok(played.map(|(time, value)| (time, values::points(value))).collect())
        };
        let normals_name =
            if prim.has("primvars:normals") { "primvars:normals" } else { "normals" };
        let mut frames = Frames { points: read("points")?, normals: read(normals_name)? };
        let first = |samples: &mut Vec<(f64, Vec<Vec3>)>| match samples.len() {
            0 | 1 => samples.pop().unwrap_or_default().1,
            _ => samples[0].1.clone(),
        };
        mesh.positions = first(&mut frames.points);
        let values = first(&mut frames.normals);
        if !values.is_empty() {
            let indices = prim.indices(&format!("{normals_name}:indices"))?;
            mesh.normals = Attribute { rate: prim.rate(normals_name)?, values, indices };
        }
        mesh.face_sizes = prim.indices("faceVertexCounts")?;
        mesh.corners = prim.indices("faceVertexIndices")?;
        mesh.is_clockwise = prim.text("orientation")?.is_some_and(|hand| hand == "leftHanded");
        if !mesh.positions.is_empty() {
            mesh.check_faces()?;
        }
        Ok(frames)
    }

    /// Exporters mislabel primvars often enough that USD's own tools only warn.
    fn drop_misfits(&mut self, mesh: &mut PolygonMesh) {
        fn refit<T>(attribute: &mut Attribute<T>, mesh: &PolygonMesh) -> bool {
            let count = if attribute.indices.is_empty() {
                attribute.values.len()
            } else {
                attribute.indices.len()
            };
            if !attribute.fits(mesh) || attribute.rate == Rate::Mesh {
                let rates =
                    [(mesh.positions.len(), Rate::Point), (mesh.corners.len(), Rate::Corner)];
                let meant = rates.iter().find(|&&(needed, _)| needed == count);
                attribute.rate = meant.map_or(attribute.rate, |&(_, rate)| rate);
            }
            let fits = attribute.fits(mesh);
            if !fits {
                *attribute = Attribute::default();
            }
            fits
        }
        let (mut normals, mut uvs, mut colours) = (
            std::mem::take(&mut mesh.normals),
            std::mem::take(&mut mesh.uvs),
            std::mem::take(&mut mesh.colours),
        );
        for (what, fits) in [
            ("normals", refit(&mut normals, mesh)),
            ("texture coordinates", refit(&mut uvs[0], mesh)),
            ("texture coordinates", refit(&mut uvs[1], mesh)),
            ("colours", refit(&mut colours, mesh)),
        ] {
            if !fits {
                self.imported.warn(format!("{what} that do not match their mesh were left out"));
            }
        }
        (mesh.normals, mesh.uvs, mesh.colours) = (normals, uvs, colours);
    }

    /// Makes each later frame a morph target, whose weight is 1 at its time and 0 at its neighbours'.
    fn add_frames(
        &mut self,
        frames: &mut Frames,
        mesh: &mut PolygonMesh,
    ) -> Result<Vec<(usize, Keyframes)>> {
        if frames.points.iter().any(|(_, points)| points.len() != mesh.positions.len()) {
            self.imported
                .warn("meshes whose number of points changes keep their first shape".into());
            return Ok(Vec::new());
        }
        limits::VERTICES
            .spend(&mut self.frame_vertices, frames.points.len() * mesh.positions.len())?;
        let times = Vec::from_iter(frames.points.iter().map(|frame| frame.0));
        let (seconds, mut keys) = (self.stage.timeline.seconds(&times), Vec::new());
        for (index, (time, mut positions)) in frames.points.drain(..).enumerate().skip(1) {
            positions.iter_mut().zip(&mesh.positions).for_each(|(point, rest)| *point -= rest);
            let mut normals = Attribute::default();
            if let Ok(found) = frames.normals.binary_search_by(|frame| frame.0.total_cmp(&time))
                && frames.normals[found].1.len() == mesh.normals.values.len()
            {
                let pairs = frames.normals[found].1.iter().zip(&mesh.normals.values);
                let (values, indices) =
                    (pairs.map(|(a, b)| a - b).collect(), mesh.normals.indices.clone());
                normals = Attribute { rate: mesh.normals.rate, values, indices };
            }
            let near = &seconds[index - 1..seconds.len().min(index + 2)];
            let weights = [0.0, 1.0, 0.0][..near.len()].into();
            keys.push((
                mesh.targets.len(),
                Keyframes::new(Interpolation::Linear, near.into(), weights, Some(1))?,
            ));
            mesh.targets.push(MorphTarget { positions, normals });
        }
        Ok(keys)
    }

    fn polygon_parts(
        &mut self,
        prim: &Prim,
        mut mesh: PolygonMesh,
        subsets: &[Subset],
        face_lists: &[Vec<u32>],
    ) -> Result<Vec<DeformablePart>> {
        let mut owners = vec![Some(0u32); mesh.face_sizes.len()];
        let holes = prim.indices("holeIndices")?;
        for (owner, faces) in (1..).map(Some).zip(face_lists).chain([(None, &holes)]) {
            for &face in faces {
                require!((face as usize) < owners.len(), "it has no face {}", face as i32);
                owners[face as usize] = owner;
            }
        }
        let (mut materials, mut known) = (Vec::with_capacity(owners.len()), HashMap::new());
        let tiled = Vec::from_iter(subsets.iter().map(tiled_image));
        let mut last = None;
        for (corners, owner) in mesh.faces().zip(owners) {
            let Some(owner) = owner.map(|owner| owner as usize) else {
                materials.push(None);
                continue;
            };
            let tiles = tiled[owner].map_or(Tiles::default(), |(set, transform)| {
                let uvs = corners.filter_map(|corner| mesh.uvs[set].at(corner));
                Tiles::under(uvs.map(|&uv| transform.transform_point2(uv)))
            });
            if last.is_none_or(|(key, _)| key != (owner, tiles)) {
                if !known.contains_key(&(owner, tiles)) {
                    let Subset { bound, usage } = &subsets[owner];
                    let id = self.materials.get(
                        bound,
                        &Usage { tiles, ..usage.clone() },
                        &mut self.imported,
                    )?;
                    known.insert((owner, tiles), id);
                }
                last = Some(((owner, tiles), known[&(owner, tiles)]));
            }
            materials.push(last.map(|(_, id)| id));
        }

        if let Some(scheme) = subdivision::scheme_of(prim)?.filter(|_| prim.kind == "Mesh") {
            let level = subdivision::level_for(&mesh, self.subdivided_faces);
            if level == 0 {
                self.imported.warn("its subdivision surfaces have so many faces that they are only shaded smoothly".into());
            }
            match subdivision::subdivide(prim, &mesh, scheme, level) {
                Ok((fine, origins)) => {
                    materials = origins.iter().map(|&face| materials[face as usize]).collect();
                    mesh = fine;
                }
                Err(error) => {
                    let name = text::quoted(prim.name());
                    self.imported.warn(format!("the subdivision of {name} was left out: {error}"));
                }
            }
        }
        let mut parts = mesh.parts(|face| materials[face])?;
        // Vertex colours multiply any material, but are meant only for those that read them.
        let is_painted = |material| {
            let mut users = known
                .iter()
                .filter(|(_, id)| **id == material)
                .map(|(key, _)| &subsets[key.0].usage);
            users.any(|usage| usage.colour == Some(Vec3::ONE) || usage.has_vertex_opacity)
        };
        for part in parts.iter_mut().map(|part| &mut part.rest) {
            if !part.colours.is_empty() && !is_painted(part.material) {
                part.colours = Vec::new();
            }
        }
        Ok(parts)
    }

    fn point_parts(
        &mut self,
        prim: &Prim,
        mesh: PolygonMesh,
        subset: &Subset,
    ) -> Result<Vec<DeformablePart>> {
        let corners =
            (0..mesh.positions.len() as u32).map(|point| Corner { face: 0, point, index: 0 });
        let widths = prim.primvar(
            if prim.has("primvars:widths") { "primvars:widths" } else { "widths" },
            greys,
        )?;
        let radius =
            |corner| widths.at(corner).or(widths.values.first()).map(|width| width.x.abs() / 2.0);
        let radii = corners.clone().map_while(radius).collect();
        let colours = corners.map_while(|corner| mesh.colours.at(corner).copied()).collect();
        let material = self.materials.get(&subset.bound, &subset.usage, &mut self.imported)?;
        let rest = Points { positions: mesh.positions, colours, radii }
            .into_part(material, &mut self.imported)?;
        let targets =
            mesh.targets.into_iter().map(|target| [target.positions, Vec::new(), Vec::new()]);
        Ok(vec![DeformablePart { rest, targets: targets.collect(), influences: mesh.influences }])
    }
}

/// A mesh's points and normals at each time that is played. Empty if they never change.
#[derive(Default)]
struct Frames {
    points: Vec<(f64, Vec<Vec3>)>,
    normals: Vec<(f64, Vec<Vec3>)>,
}

fn colours(value: Value) -> Vec<Vec3> {
    match value {
        Value::Vec4fVec(_) | Value::Vec4f(_) => {
            values::vectors::<4, Vec4>(&value).into_iter().map(Vec4::truncate).collect()
        }
        other => values::points(other),
    }
}

fn greys(value: Value) -> Vec<Vec3> {
    values::floats(&value).into_iter().map(Vec3::splat).collect()
}

/// The primvars that become the mesh's two sets of texture coordinates. A mesh with no textures
/// keeps its usual ones, for a texture that a user gives it.
fn uv_names(subsets: &[Subset]) -> Vec<String> {
    let mut names = Vec::<String>::new();
    for (_, surface) in subsets.iter().flat_map(|subset| &subset.bound) {
        let new =
            surface.uv_names().into_iter().filter(|name| !names.iter().any(|own| own == name));
        names.extend(Vec::from_iter(new.map(String::from)));
    }
    names.resize(names.len().clamp(1, 2), String::new());
    names
}

/// A mesh that lacks the primvar that a material names gives its usual one.
fn texture_coordinates(prim: &Prim, name: &str) -> Result<Attribute<Vec2>> {
    let mut named = [name].into_iter().chain(UV_NAMES).map(|name| format!("primvars:{name}"));
    let is_typed = |name: &&String| {
        let kind = prim.field(name, "typeName").ok().flatten().and_then(values::text);
        kind.is_some_and(|kind| kind.starts_with("texCoord2"))
    };
    let primvars = prim.properties.iter().filter(|name| name.starts_with("primvars:"));
    let found =
        named.find(|name| prim.has(name)).or_else(|| primvars.clone().find(is_typed).cloned());
    found.map_or(Ok(Attribute::default()), |name| {
        prim.primvar(&name, |value| match value {
            Value::Vec3fVec(_) => values::points(value).into_iter().map(Vec3::truncate).collect(),
            _ => values::vectors::<2, _>(&value),
        })
    })
}

/// The UV set and the transform of a subset's UDIM texture, if it has one.
fn tiled_image(subset: &Subset) -> Option<(usize, glam::Affine2)> {
    let image = subset.bound.as_ref()?.1.images().find(|image| udim::is_pattern(&image.path))?;
    Some((subset.usage.uv_names.iter().position(|name| *name == image.primvar)?, image.transform))
}
