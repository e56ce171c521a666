//! Poses a scene at a given time: keyframes, skinning, morph targets, and what the nodes carry.
//!
//! Importers fill in this data. Nothing here knows a file format.

mod attachment;
mod deform;
mod model;
mod parameter;
mod shutter;
mod track;
mod transform;

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::DAffine3;

pub(crate) use attachment::{Attachment, IndexOffsets, light_direction};
pub(crate) use deform::{DeformableMesh, DeformablePart, Skin};
pub(crate) use model::{AnimatedModel, MovedNodes, RestPose};
pub(crate) use parameter::{AnimatedParameter, Input, Setter};
pub(crate) use track::{Interpolation, Keyframes, Property, Track};
pub(crate) use transform::LocalTransform;

use crate::error::{Result, require};
use crate::scene::Scene;

/// Changes the instances, meshes, materials, lights and cameras of the scene that it was imported with.
#[derive(Clone, Debug)]
pub struct Animation(Vec<PlacedModel>);

/// One copy of a model in the scene.
#[derive(Clone, Debug)]
struct PlacedModel {
    model: Arc<AnimatedModel>,
    offsets: IndexOffsets,
    to_world: DAffine3,
    moved_nodes: MovedNodes,
}

impl Animation {
    /// For a scene that holds only this model.
    pub(crate) fn of(model: AnimatedModel) -> Self {
        let (offsets, to_world) = (IndexOffsets::ZERO, DAffine3::IDENTITY);
        Self(vec![PlacedModel {
            model: model.into(),
            offsets,
            to_world,
            moved_nodes: BTreeMap::new(),
        }])
    }

    /// Adds this model's animation to that of a larger scene, in which the model was placed.
    pub(crate) fn add_to(
        &self,
        whole: &mut Option<Self>,
        offsets: IndexOffsets,
        to_world: DAffine3,
        moved_nodes: &MovedNodes,
    ) {
        let placed = self.0.iter().map(|own| {
            let materials = own.offsets.materials.and(offsets.materials);
            let offsets = IndexOffsets { materials, ..offsets };
            PlacedModel {
                model: own.model.clone(),
                offsets,
                to_world,
                moved_nodes: moved_nodes.clone(),
            }
        });
        whole.get_or_insert(Self(Vec::new())).0.extend(placed);
    }

    /// For a model whose materials have been replaced.
    pub(crate) fn leave_materials(&mut self) {
        self.0.iter_mut().for_each(|placed| placed.offsets.materials = None);
    }

    /// The time of the last keyframe, in seconds. The pose holds still after it.
    pub fn duration(&self) -> f64 {
        self.0.iter().map(|placed| placed.model.duration()).fold(0.0, f64::max)
    }

    /// Edits only what is animated, so a renderer need not upload the rest again.
    pub fn pose(&self, scene: &mut Scene, seconds: f64) -> Result<()> {
        self.pose_with(scene, seconds, true)
    }

    /// Unless it `deforms`, meshes keep the shapes that they have, which is far quicker.
    fn pose_with(&self, scene: &mut Scene, seconds: f64, deforms: bool) -> Result<()> {
        require!(seconds.is_finite(), "the time is not finite");
        self.0.iter().try_for_each(|PlacedModel { model, offsets, to_world, moved_nodes }| {
            model.pose(scene, offsets, to_world, moved_nodes, seconds, deforms)
        })
    }
}
