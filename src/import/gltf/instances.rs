//! Adds the meshes in use, and an instance for each node or `EXT_mesh_gpu_instancing` copy.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DAffine3, Vec3, Vec4};
use rayon::prelude::*;

use super::container::Container;
use super::document::{Fields, Node, item};
use super::nodes::{FlatNode, NodeTree};
use super::textures::MaterialIds;
use super::{mesh, skins, textures};
use crate::animation::{Attachment, DeformableMesh, DeformablePart, LocalTransform, Track};
use crate::error::{Result, require};
use crate::import::{At, Imported, Options, limits, points};
use crate::scene::{Geometry, Instance, MaterialId, Mesh, MeshId};

/// The index of a node's mesh, and whether that node deforms it.
type MeshKey = (usize, bool);

enum MeshKind {
    Rigid(MeshId),
    Deformable(Arc<Vec<DeformablePart>>),
}

/// Returns each mesh node's index and attachment, unless there are no tracks. The instances of a
/// hidden node are added too, so that none's number depends on what is visible.
pub(super) fn add(
    file: &Container,
    tree: &NodeTree,
    tracks: &[Track],
    variant: Option<usize>,
    options: &Options,
    imported: &mut Imported,
) -> Result<(Vec<(usize, Attachment)>, MaterialIds)> {
    let mesh_nodes = mesh_nodes(file, tree, tracks)?;
    check_limits(file, &mesh_nodes)?;
    let keys = mesh_nodes.iter().map(|mesh_node| mesh_node.1).collect();
    let (meshes, materials) = read_meshes(file, &keys, variant, options, imported)?;

    let (scene, mut skins, mut attachments) = (&mut imported.scene, BTreeMap::new(), Vec::new());
    for (FlatNode { index, node, transform, is_hidden, .. }, key) in mesh_nodes {
        let source = &file.document.meshes[key.0];
        let mut place = || {
            let (mesh, transform, deformable) = match &meshes[&key] {
                MeshKind::Rigid(mesh) => (*mesh, *transform, None),
                MeshKind::Deformable(parts) => {
                    let read = |skin| skins::read(file, skin).map(Arc::new);
                    let skin = node.skin.map(|i| skins.entry(i).or_insert_with(|| read(i)).clone());
                    let weights = node.weights.as_ref().unwrap_or(&source.weights);
                    let deformable = DeformableMesh::new(
                        *index,
                        parts.clone(),
                        skin.transpose()?,
                        weights.clone(),
                        &tree.transforms,
                    );
                    let (mesh, transform) = deformable.deform(&tree.transforms, None)?;
                    (scene.add_mesh(mesh)?, transform, Some(deformable))
                }
            };
            let name = node.name.as_ref().or(source.name.as_ref()).cloned().unwrap_or_default();
            let (geometry, mut copies) = (Geometry::Mesh(mesh), Vec::new());
            for copy in copies_of(file, node)? {
                let instance =
                    Instance { name: name.clone(), ..Instance::new(geometry, transform * copy) };
                let id = scene.add_instance(instance)?;
                scene.set_instance_hidden(id, *is_hidden)?;
                copies.extend((!tracks.is_empty()).then_some((id, copy)));
            }
            Ok::<_, crate::Error>(Attachment::Mesh { mesh, deformable, instances: copies })
        };
        let attachment = place().at(format_args!("nodes[{index}]"))?;
        attachments.extend((!tracks.is_empty()).then_some((*index, attachment)));
    }
    Ok((attachments, materials))
}

/// The nodes of the chosen scene that have a mesh.
fn mesh_nodes<'a>(
    file: &Container,
    tree: &'a NodeTree,
    tracks: &[Track],
) -> Result<Vec<(&'a FlatNode<'a>, MeshKey)>> {
    let morphing: BTreeSet<_> =
        tracks.iter().filter(|track| track.property.is_morph()).map(|track| track.node).collect();
    let mesh_node = |(flat, index): (&'a FlatNode, usize)| {
        let mesh =
            item(&file.document.meshes, "mesh", index).at(format_args!("nodes[{}]", flat.index))?;
        let weights = flat.node.weights.as_ref().unwrap_or(&mesh.weights);
        let morphs = morphing.contains(&flat.index) || weights.iter().any(|&weight| weight != 0.0);
        Ok((flat, (index, morphs || flat.node.skin.is_some())))
    };
    tree.shown().iter().filter_map(|flat| Some((flat, flat.node.mesh?))).map(mesh_node).collect()
}

/// Many meshes can refer to one accessor, so a small file can describe a huge scene.
fn check_limits(file: &Container, mesh_nodes: &[(&FlatNode, MeshKey)]) -> Result<()> {
    let ([mut vertices, mut triangles, mut points, mut instances], mut seen) =
        ([0; 4], BTreeSet::new());
    for &(flat, key @ (index, deforms)) in mesh_nodes {
        if seen.insert(key) || deforms {
            let size = mesh::size(file, &file.document.meshes[index])
                .at(format_args!("meshes[{index}]"))?;
            limits::POINTS.spend(&mut points, size[2])?;
            limits::VERTICES.spend(&mut vertices, size[0])?;
            limits::TRIANGLES.spend(&mut triangles, size[1])?;
        }
        let copies = copy_count(file, flat.node).at(format_args!("nodes[{}]", flat.index))?;
        limits::INSTANCES.spend(&mut instances, copies)?;
    }
    Ok(())
}

fn copy_attributes(node: &Node) -> Result<BTreeMap<String, usize>> {
    node.extensions["EXT_mesh_gpu_instancing"].field_or("attributes", BTreeMap::new())
}

pub(super) fn copy_count(file: &Container, node: &Node) -> Result<usize> {
    let counts = copy_attributes(node)?.into_values().map(|accessor| file.count(accessor));
    let counts = counts.collect::<Result<BTreeSet<_>>>()?;
    require!(counts.len() <= 1, "its instancing attributes differ in length");
    Ok(counts.first().copied().unwrap_or(1))
}

fn copies_of(file: &Container, node: &Node) -> Result<impl Iterator<Item = DAffine3> + use<>> {
    let attributes = copy_attributes(node)?;
    let vectors = |name: &str| {
        attributes.get(name).map_or(Ok(Vec::new()), |&a| file.vectors::<3, Vec3>(a).at(name))
    };
    let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
    let rotations = attributes.get("ROTATION").map(|&accessor| file.vectors::<4, Vec4>(accessor));
    let rotations = rotations.transpose().at("ROTATION")?.unwrap_or_default();
    Ok((0..copy_count(file, node)?).map(move |copy| {
        let mut local = LocalTransform::IDENTITY;
        local.translation = translations.get(copy).map_or(local.translation, |v| v.as_dvec3());
        local.rotation = rotations.get(copy).map_or(local.rotation, |v| v.as_dvec4());
        local.scale = scales.get(copy).map_or(local.scale, |v| v.as_dvec3());
        local.to_affine()
    }))
}

/// Adds only the meshes and materials in use, so that the rest cost neither time nor shader features.
fn read_meshes(
    file: &Container,
    keys: &BTreeSet<MeshKey>,
    variant: Option<usize>,
    options: &Options,
    imported: &mut Imported,
) -> Result<(BTreeMap<MeshKey, MeshKind>, MaterialIds)> {
    let mut choices = BTreeMap::new();
    for &(index, _) in keys {
        let primitives = &file.document.meshes[index].primitives;
        let materials: Result<Vec<_>> =
            primitives.iter().map(|primitive| mesh::material_of(primitive, variant)).collect();
        choices.insert(index, materials.at(format_args!("meshes[{index}]"))?);
        if primitives.iter().any(mesh::is_lines) {
            imported.warn("lines are not rendered".into());
        }
    }
    let primitives_of =
        |index: usize| file.document.meshes[index].primitives.iter().zip(&choices[&index]);
    let all = || choices.keys().flat_map(|&index| primitives_of(index));
    // glTF's default material is a metal, which would darken the colours of a scan.
    let is_bare_cloud =
        |&(primitive, choice): &(_, &Option<usize>)| mesh::is_points(primitive) && choice.is_none();
    let used = all().filter(|own| !is_bare_cloud(own)).map(|(_, choice)| *choice).collect();
    let materials = textures::add_materials(file, used, options, imported)?;
    let is_coloured =
        all().filter(is_bare_cloud).map(|(own, _)| own.attributes.contains_key("COLOR_0")).max();
    let for_points =
        is_coloured.map(|is| imported.scene.add_material(points::material(is))).transpose()?;
    let has_triangles = all().any(|(own, _)| !mesh::is_points(own) && !mesh::is_lines(own));
    let radius = if has_triangles { points::marker_radius } else { points::closing_radius };

    let read = |&(index, deforms): &MeshKey| {
        let material =
            |own| for_points.filter(|_| is_bare_cloud(&own)).unwrap_or_else(|| materials[own.1]);
        let materials: Vec<MaterialId> = primitives_of(index).map(material).collect();
        let parts = mesh::read(file, &file.document.meshes[index], &materials, deforms, radius);
        parts.at(format_args!("meshes[{index}]"))
    };
    let read: Vec<_> = keys.par_iter().map(read).collect();
    let add = |(&key, parts): (&MeshKey, Result<Vec<DeformablePart>>)| {
        if key.1 {
            return Ok((key, MeshKind::Deformable(parts?.into())));
        }
        let mesh = Mesh::new(parts?.into_iter().map(|part| part.rest).collect())?;
        Ok((key, MeshKind::Rigid(imported.scene.add_mesh(mesh)?)))
    };
    Ok((keys.iter().zip(read).map(add).collect::<Result<_>>()?, materials))
}
