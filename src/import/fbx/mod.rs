//! Autodesk FBX, binary and text, which the ufbx library parses.

mod aim;
mod cameras;
mod convert;
mod deformers;
mod document;
mod geometry;
mod image_files;
mod lights;
mod material;
mod meshes;
mod nodes;
mod takes;
mod textures;

use image_files::ImageFiles;
use nodes::Tree;
use takes::Takes;
use textures::Materials;

use super::{Imported, Options, Resources};
use crate::error::{Result, require};

pub(super) fn import(
    path: &str,
    bytes: &[u8],
    resources: &Resources,
    options: &Options,
) -> Result<Imported> {
    let mut imported = Imported::default();
    let scene = &*document::load(bytes, &mut imported)?;
    let stem = super::files::stem(path);
    let takes = Takes::read(scene, options, &mut imported)?;
    let mut tree = Tree::new(scene, stem, &takes, &mut imported)?;

    let files = ImageFiles::new(scene, stem, resources);
    let read_image = |path: &str| files.read(path);
    let mut materials = Materials::new(scene, &files, &read_image, options);
    let bounds = meshes::add(scene, &takes, &mut tree, &mut materials, &mut imported)?;
    lights::add(scene, &takes, bounds, &mut tree, &mut imported)?;
    cameras::add(scene, &takes, &mut tree)?;
    tree.hierarchy.place(Vec::new(), &mut imported)?;

    require!(
        imported.scene.meshes().any(|(_, mesh)| mesh.triangle_count() > 0),
        "its scene has no triangles{}",
        if scene.bones.is_empty() { "" } else { ", only a skeleton" }
    );
    if imported.scene.visible_instances().next().is_none() {
        imported.warn("every mesh is hidden in the rest pose".into());
    }
    Ok(imported)
}
