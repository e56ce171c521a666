//! A file's motion.

use std::sync::Arc;

use glam::DAffine3;

use super::gltf::Rig;
use crate::error::{Result, require};
use crate::scene::Scene;

/// Moves the instances, meshes, lights and cameras of the scene that it was imported with.
#[derive(Clone, Debug)]
pub struct Animation(Vec<(Arc<Rig>, Berth)>);

/// Where a model is within a larger scene: how many of each thing come before its own.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Berth {
    pub meshes: usize,
    pub instances: usize,
    pub lights: usize,
    pub cameras: usize,
    pub transform: DAffine3,
}

impl Animation {
    pub(super) fn of(rig: Rig) -> Self {
        Self(vec![(rig.into(), Berth::default())])
    }

    /// Adds this model's motion to that of a scene in which it was placed.
    pub(super) fn join(&self, whole: &mut Option<Self>, berth: Berth) {
        let rigs = self.0.iter().map(|(rig, _)| (rig.clone(), berth));
        whole.get_or_insert(Self(Vec::new())).0.extend(rigs);
    }

    /// The time of the last keyframe, in seconds. The pose holds still after it.
    pub fn duration(&self) -> f64 {
        self.0.iter().map(|(rig, _)| rig.duration()).fold(0.0, f64::max)
    }

    /// Edits only what moves, so a renderer keeps the rest resident.
    pub fn pose(&self, scene: &mut Scene, seconds: f64) -> Result<()> {
        require!(seconds.is_finite(), "the time is not finite");
        self.0.iter().try_for_each(|(rig, berth)| rig.pose(scene, berth, seconds))
    }
}
