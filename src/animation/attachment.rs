//! The meshes, lights and cameras that move with a node, and the scene edits that move them.

use glam::{DAffine3, DVec3, Vec3};

use super::deform::{DeformableMesh, MorphWeights};
use crate::error::Result;
use crate::scene::{Camera, InstanceId, LightId, MeshId, Scene};

/// What is added to a model's own ids to give their numbers in a larger scene that holds the model.
#[derive(Clone, Copy, Debug)]
pub(crate) struct IndexOffsets {
    pub meshes: usize,
    pub instances: usize,
    pub lights: usize,
    /// None if the model's cameras were left out.
    pub cameras: Option<usize>,
    /// None if the model was given another material in place of its own.
    pub materials: Option<usize>,
}

impl IndexOffsets {
    /// For a scene that holds only the model.
    pub const ZERO: Self =
        Self { meshes: 0, instances: 0, lights: 0, cameras: Some(0), materials: Some(0) };
}

/// The ids are those of the scene that the model was imported as.
#[derive(Debug)]
pub(crate) enum Attachment {
    Mesh {
        mesh: MeshId,
        deformable: Option<DeformableMesh>,
        /// Each instance, and its transform relative to the node.
        instances: Vec<(InstanceId, DAffine3)>,
    },
    Light(LightId),
    Camera(usize),
}

/// One node at one moment.
pub(super) struct NodePose<'a> {
    pub node: usize,
    /// Every node's transform.
    pub globals: &'a [DAffine3],
    /// This node's animated morph weights.
    pub weights: Option<&'a MorphWeights>,
    /// Whether its mesh is to take its shape.
    pub deforms: bool,
}

impl Attachment {
    /// A skinned mesh follows its joints, so it can move while its own node stays still.
    pub(super) fn is_skinned(&self) -> bool {
        matches!(self, Self::Mesh { deformable: Some(DeformableMesh { skin: Some(_), .. }), .. })
    }

    /// A camera works wherever it is, hidden or not.
    pub(super) fn set_hidden(
        &self,
        hidden: bool,
        offsets: &IndexOffsets,
        scene: &mut Scene,
    ) -> Result<()> {
        match self {
            Self::Mesh { instances, .. } => instances.iter().try_for_each(|(id, _)| {
                scene.hide_instance(offsets.instances + id.index(), hidden)
            }),
            Self::Light(id) => scene.hide_light(offsets.lights + id.index(), hidden),
            Self::Camera(_) => Ok(()),
        }
    }

    pub(super) fn update(
        &self,
        NodePose { node, globals, weights, deforms }: NodePose,
        offsets: &IndexOffsets,
        to_world: &DAffine3,
        scene: &mut Scene,
    ) -> Result<()> {
        let mut transform = *to_world * globals[node];
        match self {
            Self::Mesh { mesh, deformable, instances } => {
                if let Some(deformable) = deformable
                    && (deformable.skin.is_some() || weights.is_some())
                {
                    if deforms {
                        let (deformed, _) = deformable.deform(globals, weights)?;
                        scene.reshape_mesh(offsets.meshes + mesh.index(), deformed)?;
                    }
                    transform = *to_world * deformable.placement(globals);
                }
                instances.iter().try_for_each(|&(id, to_node)| {
                    scene.move_instance(offsets.instances + id.index(), transform * to_node)
                })
            }
            Self::Light(id) => scene.edit_light(offsets.lights + id.index(), |light| {
                (light.position, light.direction) =
                    (transform.translation, light_direction(&transform))
            }),
            Self::Camera(index) => {
                Camera::posed(&transform).zip(offsets.cameras).map_or(Ok(()), |(posed, first)| {
                    scene.edit_camera(first + index, |camera| {
                        (camera.position, camera.orientation) = (posed.position, posed.orientation);
                        camera.motion.clear();
                    })
                })
            }
        }
    }
}

/// A light shines along its node's -Z axis.
pub(crate) fn light_direction(transform: &DAffine3) -> Vec3 {
    -transform.matrix3.z_axis.normalize_or(DVec3::Z).as_vec3()
}
