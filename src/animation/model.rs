//! One model's node hierarchy, the tracks that move its nodes, and what is attached to them.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3, DVec4};

use super::attachment::{Attachment, IndexOffsets};
use super::track::{Property, Track};
use super::transform::LocalTransform;
use crate::error::{Error, Result};
use crate::scene::Scene;

#[derive(Debug)]
pub(crate) struct AnimatedModel {
    /// Each node and its parent. Parents come before their children.
    hierarchy: Vec<(usize, Option<usize>)>,
    /// By node index.
    rest_pose: Vec<LocalTransform>,
    tracks: Vec<Track>,
    /// Each with the index of its node.
    attachments: Vec<(usize, Attachment)>,
}

impl AnimatedModel {
    /// Keeps only the attachments that can move. Every node index must be within `rest_pose`.
    pub fn new(
        hierarchy: Vec<(usize, Option<usize>)>,
        rest_pose: Vec<LocalTransform>,
        tracks: Vec<Track>,
        mut attachments: Vec<(usize, Attachment)>,
    ) -> Self {
        let mut moves = vec![false; rest_pose.len()];
        tracks.iter().for_each(|track| moves[track.node] = true);
        for &(node, parent) in &hierarchy {
            moves[node] |= parent.is_some_and(|parent| moves[parent]);
        }
        attachments.retain(|(node, attachment)| moves[*node] || attachment.is_skinned());
        Self { hierarchy, rest_pose, tracks, attachments }
    }

    pub fn duration(&self) -> f64 {
        self.tracks.iter().map(Track::end).fold(0.0, f64::max)
    }

    pub fn pose(
        &self,
        scene: &mut Scene,
        offsets: &IndexOffsets,
        to_world: &DAffine3,
        seconds: f64,
    ) -> Result<()> {
        let (mut locals, mut weights) = (self.rest_pose.clone(), BTreeMap::new());
        for track in &self.tracks {
            let (value, local) = (track.at(seconds), &mut locals[track.node]);
            match track.property {
                Property::Translation => local.translation = DVec3::from_slice(&value),
                Property::Rotation => local.rotation = DVec4::from_slice(&value),
                Property::Scale => local.scale = DVec3::from_slice(&value),
                Property::Weights => _ = weights.insert(track.node, value),
            }
            // A matrix would hide the animated translation, rotation or scale.
            local.matrix = local.matrix.filter(|_| track.property == Property::Weights);
        }
        let mut globals = vec![DAffine3::IDENTITY; locals.len()];
        for &(node, parent) in &self.hierarchy {
            globals[node] = locals[node].to_global(parent, &globals);
        }
        self.attachments.iter().try_for_each(|(node, attachment)| {
            let weights = weights.get(node).map(Vec::as_slice);
            attachment
                .update(*node, &globals, weights, offsets, to_world, scene)
                .map_err(|error| Error::Invalid(format!("nodes[{node}] at {seconds} s: {error}")))
        })
    }
}
