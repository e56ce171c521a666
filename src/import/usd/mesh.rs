//! Turns meshes, basic shapes, points and curves into parts, and shares them between prims.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use openusd::sdf::Path;

use super::inherited::Inherited;
use super::material::Usage;
use super::prim::{Prim, failure};
use super::primvars::{greys, texture_coordinates};
use super::skeleton::Skin;
use super::subset::{Subset, tiled_image, uv_names};
use super::survey::Specs;
use super::{Reader, subdivision};
use crate::animation::{DeformablePart, Keyframes};
use crate::error::{Result, require};
use crate::import::hierarchy::Content;
use crate::import::points::Points;
use crate::import::polygon_mesh::{Corner, PolygonMesh};
use crate::import::udim::Tiles;
use crate::import::{limits, text};
use crate::scene::{MaterialId, Mesh, MeshId};

pub(super) enum Geometry {
    Rigid(Content),
    Deforming(Deforming),
}

pub(super) struct Deforming {
    pub parts: Vec<DeformablePart>,
    /// With its skeleton's path.
    pub skin: Option<(Path, Skin)>,
    /// For points that have time samples: a morph target for each, and its weight's keys.
    pub frames: Vec<(usize, Keyframes)>,
}

/// Prims with equal keys share a mesh, even if their materials differ.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct MeshKey {
    specs: Specs,
    /// The ancestors that its vertex colours come from.
    painters: [Option<Path>; 2],
    uv_names: Vec<String>,
    /// For each subset: its name, the first subset with its material, and whether it has vertex colours.
    subsets: Vec<(String, Option<usize>, bool)>,
    /// All its materials if one is glass, since making that solid changes the mesh.
    glass: Vec<MaterialId>,
}

impl Reader<'_> {
    /// None if it has nothing to show.
    pub fn geometry(&mut self, prim: &Prim, inherited: &Inherited) -> Result<Option<Geometry>> {
        let mut subsets = self.subsets(prim, inherited)?;
        let mut mesh = PolygonMesh::default();
        let painters = self.paint(prim, inherited, &mut mesh, &mut subsets)?;
        let uv_names = uv_names(&subsets);
        subsets.iter_mut().for_each(|subset| subset.usage.uv_names.clone_from(&uv_names));
        let is_tiled = |subset: &Subset| tiled_image(subset).is_some();
        let mut materials = Vec::new();
        for Subset { bound, usage, .. } in subsets.iter().filter(|subset| !is_tiled(subset)) {
            materials.push(self.materials.get(bound, usage, &mut self.imported)?);
        }
        let outline = subsets.iter().zip(&materials).map(|(subset, material)| {
            (
                subset.name.clone(),
                materials.iter().position(|other| other == material),
                subset.is_painted(),
            )
        });
        let has_glass = materials.iter().any(|&id| self.imported.scene.material(id).transmits());
        let key = MeshKey {
            specs: prim.composed.prim_stack().map_err(failure)?,
            painters,
            uv_names: uv_names.clone(),
            subsets: outline.collect(),
            glass: if has_glass { materials.clone() } else { Vec::new() },
        };
        let skeleton = inherited.target(prim, "skel:skeleton")?;
        let is_shareable = skeleton.is_none() && !subsets.iter().any(is_tiled);
        if let Some((id, first)) = self.meshes.get(&key).filter(|_| is_shareable) {
            return Ok(Some(Geometry::Rigid(self.repainted(*id, first, &materials))));
        }

        let mut frames = self.read_polygons(prim, &mut mesh)?;
        let is_curves = prim.kind.ends_with("Curves");
        let needs_faces = !is_curves && prim.kind != "Points";
        if mesh.positions.is_empty() || (needs_faces && mesh.corners.is_empty()) {
            return Ok(None);
        }
        for (set, name) in uv_names.iter().enumerate() {
            let uvs = texture_coordinates(prim, name)?;
            if !uvs.values.is_empty() {
                mesh.uvs[set] = uvs;
            }
        }
        if !is_curves {
            self.drop_misfits(&mut mesh);
        }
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
            _ if is_curves => self.curve_parts(prim, mesh, &subsets[0])?,
            _ => self.polygon_parts(prim, mesh, &subsets)?,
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
        self.meshes.extend(is_shareable.then_some((key, (id, materials))));
        Ok(Some(Geometry::Rigid(Content::mesh(id))))
    }

    /// A mesh that was made with the `first` materials, with the `wanted` ones in their place.
    fn repainted(&self, mesh: MeshId, first: &[MaterialId], wanted: &[MaterialId]) -> Content {
        if first == wanted {
            return Content::mesh(mesh);
        }
        let parts = self.imported.scene.mesh(mesh).parts().iter();
        let subsets = parts.map(|part| first.iter().position(|&id| id == part.material));
        Content::Repainted(mesh, subsets.map(|subset| Some(wanted[subset?])).collect())
    }

    fn polygon_parts(
        &mut self,
        prim: &Prim,
        mut mesh: PolygonMesh,
        subsets: &[Subset],
    ) -> Result<Vec<DeformablePart>> {
        let mut owners = vec![Some(0u32); mesh.face_sizes.len()];
        let holes = prim.indices("holeIndices")?;
        for (owner, faces) in
            (0..).map(Some).zip(subsets.iter().map(|subset| &subset.faces)).chain([(None, &holes)])
        {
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
                if let Entry::Vacant(entry) = known.entry((owner, tiles)) {
                    let Subset { bound, usage, .. } = &subsets[owner];
                    let id = self.materials.get(
                        bound,
                        &Usage { tiles, ..usage.clone() },
                        &mut self.imported,
                    )?;
                    entry.insert(id);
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
        let is_painted =
            |material| known.iter().any(|(key, id)| *id == material && subsets[key.0].is_painted());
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
