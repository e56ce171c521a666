//! Adds the meshes in use, and an instance for each node or `EXT_mesh_gpu_instancing` copy.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use glam::{DAffine3, Vec3, Vec4};
use rayon::prelude::*;

use super::container::Container;
use super::deform::{Deformer, Pliable, Skin};
use super::document::{Fields, Node, item};
use super::nodes::{Placed, Pose, Tree};
use super::rig::Prop;
use super::tracks::{Path, Track};
use super::{mesh, textures};
use crate::error::{Result, require};
use crate::import::{At, Imported, Options, limits};
use crate::scene::{Geometry, Instance, MaterialId, Mesh, MeshId};

/// A node's mesh, and whether that node deforms it.
type Use = (usize, bool);

enum Stock {
    Rigid(MeshId),
    Pliable(Arc<Vec<Pliable>>),
}

/// Returns what an animation would have to move, by node.
pub(super) fn add(
    file: &Container,
    tree: &Tree,
    tracks: &[Track],
    variant: Option<usize>,
    options: &Options,
    imported: &mut Imported,
) -> Result<Vec<(usize, Prop)>> {
    let holders = holders(file, tree, tracks)?;
    check_limits(file, &holders)?;
    let uses = holders.iter().map(|holder| holder.1).collect();
    let stock = read_meshes(file, &uses, variant, options, imported)?;

    let (scene, mut skins, mut props) = (&mut imported.scene, BTreeMap::new(), Vec::new());
    for (Placed { index, node, transform, .. }, used) in holders {
        let source = &file.document.meshes[used.0];
        let mut place = || {
            let (mesh, transform, deformer) = match &stock[&used] {
                Stock::Rigid(mesh) => (*mesh, *transform, None),
                Stock::Pliable(parts) => {
                    let read = |skin| Skin::read(file, skin).map(Arc::new);
                    let skin = node.skin.map(|i| skins.entry(i).or_insert_with(|| read(i)).clone());
                    let weights = node.weights.as_ref().unwrap_or(&source.weights);
                    let deformer = Deformer {
                        node: *index,
                        parts: parts.clone(),
                        skin: skin.transpose()?,
                        default_weights: weights.iter().map(|&weight| weight.into()).collect(),
                    };
                    let (mesh, transform) = deformer.shape(&tree.transforms, None)?;
                    (scene.add_mesh(mesh)?, transform, Some(deformer))
                }
            };
            let name = node.name.as_ref().or(source.name.as_ref()).cloned().unwrap_or_default();
            let (geometry, mut copies) = (Geometry::Mesh(mesh), Vec::new());
            for copy in copies_of(file, node)? {
                let instance =
                    Instance { name: name.clone(), geometry, transform: transform * copy };
                let id = scene.add_instance(instance)?;
                copies.extend((!tracks.is_empty()).then_some((id, copy)));
            }
            Ok::<_, crate::Error>(Prop::Mesh { mesh, deformer, copies })
        };
        let prop = place().at(format_args!("nodes[{index}]"))?;
        props.extend((!tracks.is_empty()).then_some((*index, prop)));
    }
    Ok(props)
}

fn holders<'a>(
    file: &Container,
    tree: &'a Tree,
    tracks: &[Track],
) -> Result<Vec<(&'a Placed<'a>, Use)>> {
    let morphing: BTreeSet<_> =
        tracks.iter().filter(|track| track.path == Path::Weights).map(|track| track.node).collect();
    let holder = |(placed, index): (&'a Placed, usize)| {
        let mesh = item(&file.document.meshes, "mesh", index)
            .at(format_args!("nodes[{}]", placed.index))?;
        let weights = placed.node.weights.as_ref().unwrap_or(&mesh.weights);
        let morphs =
            morphing.contains(&placed.index) || weights.iter().any(|&weight| weight != 0.0);
        Ok((placed, (index, morphs || placed.node.skin.is_some())))
    };
    tree.shown().iter().filter_map(|placed| Some((placed, placed.node.mesh?))).map(holder).collect()
}

/// Accessors can be named any number of times, so a small file can ask for any amount.
fn check_limits(file: &Container, holders: &[(&Placed, Use)]) -> Result<()> {
    let (mut vertices, mut triangles, mut instances, mut seen) = (0, 0, 0, BTreeSet::new());
    for &(placed, used @ (index, deforms)) in holders {
        if seen.insert(used) || deforms {
            let size = mesh::size(file, &file.document.meshes[index])
                .at(format_args!("meshes[{index}]"))?;
            limits::VERTICES.spend(&mut vertices, size[0])?;
            limits::TRIANGLES.spend(&mut triangles, size[1])?;
        }
        let copies = copy_count(file, placed.node).at(format_args!("nodes[{}]", placed.index))?;
        limits::INSTANCES.spend(&mut instances, copies)?;
    }
    Ok(())
}

fn copy_attributes(node: &Node) -> Result<BTreeMap<String, usize>> {
    node.extensions["EXT_mesh_gpu_instancing"].field_or("attributes", BTreeMap::new())
}

fn copy_count(file: &Container, node: &Node) -> Result<usize> {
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
        let mut pose = Pose::IDENTITY;
        pose.translation = translations.get(copy).map_or(pose.translation, |v| v.as_dvec3());
        pose.rotation = rotations.get(copy).map_or(pose.rotation, |v| v.as_dvec4());
        pose.scale = scales.get(copy).map_or(pose.scale, |v| v.as_dvec3());
        pose.transform()
    }))
}

/// Adds only the meshes and materials in use, so that the rest cost neither time nor shader features.
fn read_meshes(
    file: &Container,
    uses: &BTreeSet<Use>,
    variant: Option<usize>,
    options: &Options,
    imported: &mut Imported,
) -> Result<BTreeMap<Use, Stock>> {
    let mut choices = BTreeMap::new();
    for &(index, _) in uses {
        let primitives = &file.document.meshes[index].primitives;
        let materials: Result<Vec<_>> =
            primitives.iter().map(|primitive| mesh::material_of(primitive, variant)).collect();
        choices.insert(index, materials.at(format_args!("meshes[{index}]"))?);
        if primitives.iter().any(|primitive| !mesh::is_surface(primitive)) {
            imported.warn("points and lines are not rendered".into());
        }
    }
    let used = choices.values().flatten().copied().collect();
    let materials = textures::add_materials(file, used, options, imported)?;

    let read = |&(index, deforms): &Use| {
        let materials: Vec<MaterialId> =
            choices[&index].iter().map(|choice| materials[choice]).collect();
        let parts = mesh::read(file, &file.document.meshes[index], &materials, deforms);
        parts.at(format_args!("meshes[{index}]"))
    };
    let read: Vec<_> = uses.par_iter().map(read).collect();
    let stock = |(&used, parts): (&Use, Result<Vec<Pliable>>)| {
        if used.1 {
            return Ok((used, Stock::Pliable(parts?.into())));
        }
        let mesh = Mesh::new(parts?.into_iter().map(|part| part.rest).collect())?;
        Ok((used, Stock::Rigid(imported.scene.add_mesh(mesh)?)))
    };
    uses.iter().zip(read).map(stock).collect()
}
