//! A model in a larger scene: what its file holds, and where one `[[model]]` has put that.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use glam::DAffine3;

use super::entries::ModelEntry;
use crate::animation::{Animation, IndexOffsets};
use crate::error::Result;
use crate::scene::{Instance, InstanceId, LightId, Material, MaterialId, Nodes, Scene};

/// A model's file with one set of materials, which are in the larger scene. Equal entries share it.
#[derive(Debug)]
pub(crate) struct ModelContents {
    /// Its instances, lights and cameras, with the larger scene's meshes and materials.
    pub unplaced: Scene,
    pub nodes: Arc<Nodes>,
    pub animation: Option<Animation>,
    pub first_mesh: usize,
    /// Empty if one material of the scene file takes the place of them all.
    pub materials: Range<usize>,
    /// Those materials as the entry gives them, and the names that the model's file gives them.
    pub given_materials: Vec<Material>,
    pub material_names: Vec<String>,
    pub has_environment: bool,
}

impl ModelContents {
    /// `materials` are numbers in `scene`, which is the larger one.
    pub fn materials_in(scene: &Scene, materials: Range<usize>) -> Vec<Material> {
        materials.map(|index| scene.material(MaterialId(index as u32)).clone()).collect()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct NodeEdit {
    pub name: Option<String>,
    /// Moves the node and all below it, in the model's coordinates, before its parent's does.
    pub offset: DAffine3,
}

#[derive(Clone, Debug)]
pub(crate) struct PlacedModel {
    /// Only the keys that decide `contents`: the file, its options and its materials.
    pub entry: Arc<ModelEntry>,
    pub contents: Arc<ModelContents>,
    pub name: Option<String>,
    pub transform: DAffine3,
    pub first_instance: usize,
    pub first_light: usize,
    /// None if its cameras are left out.
    pub first_camera: Option<usize>,
    /// By the nodes' places in the tree.
    pub node_edits: BTreeMap<usize, NodeEdit>,
}

impl PlacedModel {
    /// Adds its instances, its lights and perhaps its cameras to the scene.
    pub fn place(
        scene: &mut Scene,
        entry: Arc<ModelEntry>,
        contents: Arc<ModelContents>,
        transform: DAffine3,
        has_cameras: bool,
    ) -> Result<Self> {
        let (first_instance, first_light) = (scene.instance_numbers(), scene.light_numbers());
        let first_camera = has_cameras.then_some(scene.cameras().len());
        scene.place(&contents.unplaced, transform, has_cameras)?;
        let node_edits = BTreeMap::new();
        Ok(Self {
            entry,
            contents,
            name: None,
            transform,
            first_instance,
            first_light,
            first_camera,
            node_edits,
        })
    }

    pub fn file(&self) -> &str {
        self.entry.file.as_ref().map_or("", |file| file.get_ref())
    }

    /// Its file's name, without the folder and the extension.
    #[cfg(feature = "viewer")]
    pub fn file_stem(&self) -> &str {
        let name = self.file().rsplit(['/', '\\']).next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    /// The numbers of its instances in the larger scene, removed ones too.
    pub fn instances(&self) -> Range<usize> {
        self.first_instance..self.first_instance + self.contents.unplaced.instance_numbers()
    }

    pub fn lights(&self) -> Range<usize> {
        self.first_light..self.first_light + self.contents.unplaced.light_numbers()
    }

    pub fn cameras(&self) -> Range<usize> {
        self.first_camera
            .map_or(0..0, |first| first..first + self.contents.unplaced.cameras().len())
    }

    /// The larger scene's id for the instance that has this number in the model.
    pub fn instance(&self, index: usize) -> InstanceId {
        InstanceId((self.first_instance + index) as u32)
    }

    pub fn light(&self, index: usize) -> LightId {
        LightId((self.first_light + index) as u32)
    }

    /// For each node that is moved, its own offset with those of the nodes above it.
    fn total_offsets(&self) -> BTreeMap<usize, DAffine3> {
        let mut totals = BTreeMap::<_, DAffine3>::new();
        for (&node, edit) in
            self.node_edits.iter().filter(|(_, edit)| edit.offset != DAffine3::IDENTITY)
        {
            (node..self.contents.nodes[node].end)
                .for_each(|below| *totals.entry(below).or_default() *= edit.offset);
        }
        totals
    }

    /// Gives what is left of its instances and lights the state that the model's file, its
    /// transform and its nodes' offsets give them.
    pub fn reset(&self, scene: &mut Scene) -> Result<()> {
        let ModelContents { unplaced, nodes, .. } = &*self.contents;
        let whole = (0..unplaced.instance_numbers(), 0..unplaced.light_numbers());
        let moved = self
            .total_offsets()
            .into_iter()
            .map(|(node, offset)| (nodes.own(node), self.transform * offset));
        for ((instances, lights), to_world) in [(whole, self.transform)].into_iter().chain(moved) {
            for (own, id) in instances.map(|index| (InstanceId(index as u32), self.instance(index)))
            {
                if let (Ok(instance), true) = (unplaced.try_instance(own), scene.has_instance(id)) {
                    let transform = to_world * instance.transform;
                    scene.set_instance(id, Instance { transform, ..instance.clone() })?;
                    scene.set_instance_hidden(id, unplaced.is_instance_hidden(own))?;
                }
            }
            for (own, id) in lights.map(|index| (LightId(index as u32), self.light(index))) {
                if let (Ok(light), true) = (unplaced.try_light(own), scene.has_light(id)) {
                    scene.set_light(id, light.placed(&to_world))?;
                    scene.set_light_hidden(id, unplaced.is_light_hidden(own))?;
                }
            }
        }
        Ok(())
    }

    /// What poses all these models, where they now stand.
    pub fn animation(models: &[Self]) -> Option<Animation> {
        let mut whole = None;
        for model in models {
            let ModelContents { animation: Some(animation), nodes, first_mesh, materials, .. } =
                &*model.contents
            else {
                continue;
            };
            let offsets = IndexOffsets {
                meshes: *first_mesh,
                instances: model.first_instance,
                lights: model.first_light,
                cameras: model.first_camera,
                materials: model.entry.material.is_none().then_some(materials.start),
            };
            let moved = model
                .total_offsets()
                .into_iter()
                .map(|(node, offset)| (nodes[node].number, offset));
            animation.add_to(&mut whole, offsets, model.transform, &moved.collect());
        }
        whole
    }
}
