//! Adds each mesh once for each list of materials that nodes give it, and attaches it to them.

use std::sync::Arc;

use foldhash::HashMap;
use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use ufbx::Scene;

use super::deformers::Rig;
use super::geometry;
use super::nodes::{self, Tree};
use super::takes::Takes;
use super::textures::Materials;
use crate::animation::{DeformablePart, Property};
use crate::error::Result;
use crate::import::hierarchy::{Content, Deformable};
use crate::import::polygon_mesh::PolygonMesh;
use crate::import::{At, Imported, invalid, limits, text};
use crate::math::Bounds;
use crate::scene::{MaterialId, Mesh};

/// A surface, and the nodes that show it with the same materials.
struct Use<'a> {
    surface: &'a ufbx::Element,
    materials: Vec<&'a ufbx::Material>,
    nodes: Vec<&'a ufbx::Node>,
}

/// It holds none of ufbx's data, which cannot be shared between threads.
struct Prepared {
    polygons: PolygonMesh,
    origin: DVec3,
    /// By face, an index into `materials`. Empty if all have the first.
    slots: Vec<u32>,
    /// Each with whether it shows vertex colours.
    materials: Vec<(MaterialId, bool)>,
    holes: Vec<bool>,
}

/// What has been counted against the limits.
#[derive(Default)]
struct Spent {
    vertices: u64,
    triangles: u64,
    tessellated: u64,
}

/// Returns a box around the meshes, before any is deformed.
pub(super) fn add<'a>(
    scene: &'a Scene,
    takes: &Takes,
    tree: &mut Tree,
    materials: &mut Materials<'a>,
    imported: &mut Imported,
) -> Result<Bounds> {
    let uses = uses(scene, imported);
    materials.preload(uses.iter().flat_map(|each| each.materials.iter().copied()), imported);
    let place = |each: &Use| format!("the mesh {}", text::quoted(nodes::name_of(each.nodes[0])));
    let (mut rigs, mut prepared, mut spent) = (Vec::new(), Vec::new(), Spent::default());
    for each in &uses {
        let rig = ufbx::as_mesh(each.surface).map(|mesh| Rig::of(mesh, takes, imported));
        let rig = rig.transpose().at(place(each))?.unwrap_or_default();
        prepared.push(prepare(each, &rig, materials, &mut spent, imported).at(place(each))?);
        rigs.push(rig);
    }
    let cut: Vec<_> = prepared.into_par_iter().map(|mesh| (mesh.parts(), mesh.origin)).collect();
    let mut boxes = Vec::new();
    for ((each, rig), (parts, origin)) in uses.iter().zip(rigs).zip(cut) {
        let parts = parts.at(place(each))?;
        let points = parts.iter().flat_map(|part| &part.rest.positions);
        let own = Bounds::around(points.map(|point| origin + point.as_dvec3()));
        for global in each.nodes.iter().filter(|_| !parts.is_empty()).map(|node| tree.global(node))
        {
            boxes.push(Bounds::around(own.corners().map(|at| global.transform_point3(at))));
        }
        attach(each, &rig, parts, origin, tree, imported).at(place(each))?;
    }
    Ok(Bounds::union_of(boxes))
}

fn uses<'a>(scene: &'a Scene, imported: &mut Imported) -> Vec<Use<'a>> {
    let (mut uses, mut numbers) = (Vec::new(), HashMap::default());
    for node in &scene.nodes {
        let Some(surface) = geometry::surface_of(node, imported) else { continue };
        let lists = [node, nodes::owner(node)].map(|node| &node.materials);
        let lists = lists.into_iter().chain(node.mesh.as_ref().map(|mesh| &mesh.materials));
        let materials: Vec<_> = lists.filter(|list| !list.is_empty()).take(1).flatten().collect();
        let ids: Vec<_> = materials.iter().map(|material| material.element.element_id).collect();
        let number = *numbers.entry((surface.element_id, ids)).or_insert_with(|| {
            uses.push(Use { surface, materials, nodes: Vec::new() });
            uses.len() - 1
        });
        uses[number].nodes.push(node);
    }
    uses
}

fn prepare<'a>(
    each: &Use<'a>,
    rig: &Rig,
    materials: &mut Materials<'a>,
    spent: &mut Spent,
    imported: &mut Imported,
) -> Result<Prepared> {
    let tessellated = geometry::tessellated(each.surface, &mut spent.tessellated)?;
    let own = ufbx::as_mesh(each.surface);
    if own.is_some_and(geometry::is_control_mesh) {
        imported.warn("subdivision surfaces are shown as their control meshes".into());
    }
    let mesh = own.or(tessellated.as_deref()).ok_or_else(|| invalid("it has no polygons"))?;
    limits::TRIANGLES.spend(&mut spent.triangles, mesh.num_triangles)?;
    let vertices = mesh.num_vertices.max(mesh.num_indices / 4);
    limits::VERTICES.spend(&mut spent.vertices, vertices.saturating_mul(1 + rig.size()))?;
    if mesh.num_point_faces + mesh.num_line_faces > 0 || mesh.num_triangles == 0 && vertices > 0 {
        imported.warn("points and lines were left out".into());
    }
    let sets: Vec<&str> = mesh.uv_sets.iter().map(|set| &*set.name).collect();
    let second_uvs = materials.second_uv_set(&each.materials, &sets, imported);
    let (mut polygons, origin) = geometry::polygons(mesh, second_uvs, rig.deforms())?;
    rig.add_to(&mut polygons);
    polygons.colours = geometry::colours(mesh);
    let has_colours = !polygons.colours.values.is_empty();
    let sources = each.materials.iter().copied().map(Some);
    let sources = sources.chain(each.materials.is_empty().then_some(None));
    let second = sets.get(second_uvs).copied().filter(|&name| name != sets[0]);
    let materials = sources.map(|source| materials.get(source, second, has_colours, imported));
    let materials = materials.collect::<Result<Vec<_>>>()?;
    let slots = if materials.len() > 1 { mesh.face_material.to_vec() } else { Vec::new() };
    Ok(Prepared { polygons, origin, slots, materials, holes: mesh.face_hole.to_vec() })
}

impl Prepared {
    fn parts(&self) -> Result<Vec<DeformablePart>> {
        let mut parts = self.polygons.parts(|face| {
            let slot = self.slots.get(face).and_then(|&slot| self.materials.get(slot as usize));
            (self.holes.get(face) != Some(&true)).then_some(slot.unwrap_or(&self.materials[0]).0)
        })?;
        let is_painted: HashMap<_, _> = self.materials.iter().copied().collect();
        for part in parts.iter_mut().filter(|part| !is_painted[&part.rest.material]) {
            part.rest.colours = Vec::new();
        }
        Ok(parts)
    }
}

fn attach(
    each: &Use,
    rig: &Rig,
    parts: Vec<DeformablePart>,
    origin: DVec3,
    tree: &mut Tree,
    imported: &mut Imported,
) -> Result<()> {
    if parts.is_empty() {
        return Ok(());
    }
    let holders: Vec<_> = each.nodes.iter().map(|node| tree.holder(node)).collect();
    if !rig.deforms() {
        let mesh = Mesh::new(parts.into_iter().map(|part| part.rest).collect())?;
        let (mesh, copies) = (imported.scene.add_mesh(mesh)?, [DAffine3::from_translation(origin)]);
        let attach = |holder| tree.hierarchy.attach(holder, Content::Mesh(mesh, copies.into()));
        return holders.into_iter().try_for_each(attach);
    }
    let (parts, joints) = (Arc::new(parts), rig.joints(tree));
    for holder in holders {
        let (parts, joints, weights) = (parts.clone(), joints.clone(), rig.weights.clone());
        tree.hierarchy
            .attach(holder, Content::Deformable(Deformable { parts, joints, weights }))?;
        for (shape, keys) in &rig.tracks {
            tree.hierarchy.animate(holder, Property::Weight(*shape), keys.clone())?;
        }
    }
    Ok(())
}
