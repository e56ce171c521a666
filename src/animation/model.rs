//! One model's node hierarchy, what is attached to its nodes, and all that its clips change.

use std::collections::BTreeMap;

use glam::{DAffine3, DMat3, DVec3, DVec4};

use super::attachment::{Attachment, IndexOffsets, NodePose};
use super::deform::MorphWeights;
use super::parameter::AnimatedParameter;
use super::track::{Property, Track};
use super::transform::LocalTransform;
use crate::error::{Error, Result};
use crate::scene::Scene;

/// By node index, how a user has moved a node's meshes and lights from where the animation puts them,
/// in the model's coordinates.
pub(crate) type MovedNodes = BTreeMap<usize, DAffine3>;

/// A model's nodes as they are where no track changes them.
#[derive(Debug)]
pub(crate) struct RestPose {
    /// Each node and its parent. Parents come before their children.
    pub hierarchy: Vec<(usize, Option<usize>)>,
    /// By node index.
    pub transforms: Vec<LocalTransform>,
    /// By node index, whether the node hides itself and all below it.
    pub hides: Vec<bool>,
}

impl RestPose {
    /// Marks every node that is below a marked one.
    fn inherited(&self, mut marks: Vec<bool>) -> Vec<bool> {
        for &(node, parent) in &self.hierarchy {
            marks[node] |= parent.is_some_and(|parent| marks[parent]);
        }
        marks
    }
}

#[derive(Debug)]
pub(crate) struct AnimatedModel {
    rest: RestPose,
    tracks: Vec<Track>,
    parameters: Vec<AnimatedParameter>,
    /// Each with the index of its node.
    attachments: Vec<(usize, Attachment)>,
    /// By node index, whether tracks change its transform or shape, and its visibility.
    moves: Vec<bool>,
    toggles: Vec<bool>,
}

impl AnimatedModel {
    /// Keeps only the attachments that can change. Every node index must be within `rest`.
    pub fn new(
        rest: RestPose,
        tracks: Vec<Track>,
        parameters: Vec<AnimatedParameter>,
        mut attachments: Vec<(usize, Attachment)>,
    ) -> Self {
        let [mut moves, toggles] = [false, true].map(|is_visibility| {
            let mut marks = vec![false; rest.transforms.len()];
            for track in &tracks {
                marks[track.node] |= (track.property == Property::Visibility) == is_visibility;
            }
            rest.inherited(marks)
        });
        if moves.contains(&true) {
            let skinned = attachments.iter().filter(|(_, attachment)| attachment.is_skinned());
            skinned.for_each(|&(node, _)| moves[node] = true);
        }
        attachments.retain(|&(node, _)| moves[node] || toggles[node]);
        Self { rest, tracks, parameters, attachments, moves, toggles }
    }

    pub fn duration(&self) -> f64 {
        let tracks = self.tracks.iter().map(|track| track.keys.end());
        tracks.chain(self.parameters.iter().map(AnimatedParameter::end)).fold(0.0, f64::max)
    }

    pub fn pose(
        &self,
        scene: &mut Scene,
        offsets: &IndexOffsets,
        to_world: &DAffine3,
        moved_nodes: &MovedNodes,
        seconds: f64,
        deforms: bool,
    ) -> Result<()> {
        let (mut locals, mut hides) = (self.rest.transforms.clone(), self.rest.hides.clone());
        let mut weights: BTreeMap<usize, MorphWeights> = BTreeMap::new();
        for &Track { node, property, ref keys } in &self.tracks {
            let (value, local) = (keys.at(seconds), &mut locals[node]);
            match property {
                Property::Translation => local.translation = DVec3::from_slice(&value),
                Property::Rotation => local.rotation = DVec4::from_slice(&value),
                Property::Scale => local.scale = DVec3::from_slice(&value),
                Property::Stretch => {
                    local.matrix = Some(DAffine3::from_mat3(DMat3::from_cols_slice(&value)));
                    continue;
                }
                Property::Weights => weights.entry(node).or_default().extend((0..).zip(value)),
                Property::Weight(target) => {
                    _ = weights.entry(node).or_default().insert(target, value[0])
                }
                Property::Visibility => hides[node] = value[0] == 0.0,
            }
            // A matrix would hide the animated translation, rotation or scale.
            local.matrix.take_if(|_| !property.is_morph() && property != Property::Visibility);
        }
        let mut globals = vec![DAffine3::IDENTITY; locals.len()];
        for &(node, parent) in &self.rest.hierarchy {
            globals[node] = locals[node].to_global(parent, &globals);
        }
        let hidden = self.rest.inherited(hides);
        for &(node, ref attachment) in &self.attachments {
            if self.toggles[node] {
                attachment.set_hidden(hidden[node], offsets, scene)?;
            }
            if self.moves[node] {
                let moved = moved_nodes.get(&node).map(|moved| *to_world * *moved);
                let to_world = moved.as_ref().unwrap_or(to_world);
                let pose =
                    NodePose { node, globals: &globals, weights: weights.get(&node), deforms };
                attachment.update(pose, offsets, to_world, scene).map_err(|error| {
                    Error::Invalid(format!("nodes[{node}] at {seconds} s: {error}"))
                })?;
            }
        }
        let update = |each: &AnimatedParameter| each.update(seconds, offsets, to_world, scene);
        let updated = self.parameters.iter().try_for_each(update);
        updated.map_err(|error| Error::Invalid(format!("at {seconds} s: {error}")))
    }
}
