//! A file's motion.

use std::sync::Arc;

use super::gltf::Rig;
use crate::error::{Result, require};
use crate::scene::Scene;

/// Moves the instances, meshes, lights and cameras of the scene that it was imported with.
#[derive(Clone, Debug)]
pub struct Animation(Arc<Rig>);

impl Animation {
    pub(super) fn of(rig: Rig) -> Option<Self> {
        Some(Self(rig.into()))
    }

    /// The time of the last keyframe, in seconds. The pose holds still after it.
    pub fn duration(&self) -> f64 {
        self.0.duration()
    }

    /// Edits only what moves, so a renderer keeps the rest resident.
    pub fn pose(&self, scene: &mut Scene, seconds: f64) -> Result<()> {
        require!(seconds.is_finite(), "the time is not finite");
        self.0.pose(scene, seconds)
    }
}
