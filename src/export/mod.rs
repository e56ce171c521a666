//! Writes a scene as a GLB file, with what has been baked for it.

mod cameras;
mod container;
mod left_out;
mod lights;
mod materials;
mod meshes;
mod primitive;
#[cfg(test)]
mod tests;
mod textures;
mod transforms;

use std::collections::BTreeMap;

use glam::{Vec2, Vec3};
use serde_json::json;

use container::Container;
pub(crate) use left_out::left_out;
use meshes::Meshes;

use crate::error::Result;
use crate::scene::{InstanceId, Scene};

/// What has been baked for some of a scene's instances.
pub(crate) struct Baking<'a> {
    pub objects: Vec<BakedMesh<'a>>,
    /// For the objects that have UVs.
    pub map: Option<Map<'a>>,
    /// Whether the map and the colours hold ambient occlusion, and not light.
    pub is_occlusion: bool,
}

pub(crate) struct BakedMesh<'a> {
    pub instance: InstanceId,
    /// For each triangle, through the parts, or empty.
    pub uvs: &'a [[Vec2; 3]],
    /// For each vertex, through the parts, or empty. They are linear, and may exceed 1.
    pub colours: &'a [Vec3],
}

pub(crate) struct Map<'a> {
    /// Linear for occlusion, and sRGB for light.
    pub png: &'a [u8],
    /// Multiplies light.
    pub intensity: f32,
}

/// The scene's visible instances and lights, and its cameras. [`left_out`] says what is lost.
pub(crate) fn glb(scene: &Scene, baked: &Baking) -> Result<Vec<u8>> {
    let (mut file, mut roots) = (Container::default(), Vec::new());
    let mut meshes = Meshes::new(scene, baked);
    let objects: BTreeMap<_, _> = baked.objects.iter().map(|own| (own.instance, own)).collect();
    for (id, instance) in scene.visible_instances() {
        if let Some(mesh) = meshes.add(&mut file, id, objects.get(&id).copied())? {
            let node = json!({ "mesh": mesh });
            roots.push(transforms::add_node(&mut file, &instance.name, node, instance.transform));
        }
    }
    meshes.finish(&mut file)?;
    roots.extend(lights::add(&mut file, scene));
    roots.extend(cameras::add(&mut file, scene));
    file.finish(roots)
}
