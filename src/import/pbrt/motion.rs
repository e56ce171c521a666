//! Animated transforms, as the nodes and tracks of an animation.

use glam::{DAffine3, DVec3};

use crate::animation::{
    AnimatedModel, Animation, Attachment, Interpolation, Keyframes, LocalTransform, Property,
    RestPose, Track,
};
use crate::error::Result;
use crate::import::{Imported, limits};
use crate::scene::{Decomposed, InstanceId, MeshId};

/// Of one motion's translation, rotation and stretch.
const KEY_VALUES: usize = 2 * (3 + 4 + 9);

/// A transform that differs between two times.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Motion {
    /// At the start and at the end. They hold before and after.
    pub transforms: [DAffine3; 2],
    pub times: [f64; 2],
    /// To apply before the transforms. It takes no part in their decomposition.
    pub local: DAffine3,
}

/// Collects all that moves.
#[derive(Default)]
pub(super) struct Animator {
    /// Each with its parent, which is an earlier one.
    nodes: Vec<(Option<usize>, LocalTransform)>,
    /// Each with the node that it translates and rotates. The next node has its stretch.
    motions: Vec<(usize, [f64; 2], [Decomposed; 2])>,
    attachments: Vec<(usize, Attachment)>,
}

impl Animator {
    /// Returns the node's number.
    pub fn add_fixed(&mut self, parent: Option<usize>, matrix: DAffine3) -> usize {
        self.nodes
            .push((parent, LocalTransform { matrix: Some(matrix), ..LocalTransform::IDENTITY }));
        self.nodes.len() - 1
    }

    /// Returns the node that has the motion, without its local transform.
    pub fn add_moving(&mut self, parent: usize, motion: &Motion) -> Result<usize> {
        limits::KEYFRAME_VALUES.check((self.motions.len() + 1) * KEY_VALUES)?;
        let ends = motion.transforms.map(Decomposed::new);
        let (node, Decomposed { translation, rotation, stretch }) = (self.nodes.len(), ends[0]);
        let (rotation, scale) = (rotation.into(), DVec3::ONE);
        self.nodes
            .push((Some(parent), LocalTransform { matrix: None, translation, rotation, scale }));
        self.motions.push((node, motion.times, ends));
        Ok(self.add_fixed(Some(node), DAffine3::from_mat3(stretch)))
    }

    /// `transform` is relative to the node.
    pub fn attach_instance(&mut self, node: usize, id: InstanceId, transform: DAffine3) {
        // Only a mesh that deforms is looked up, so spheres need none.
        let (mesh, instances) = (MeshId(0), vec![(id, transform)]);
        self.attachments.push((node, Attachment::Mesh { mesh, deformable: None, instances }));
    }

    /// `axes` transforms the file's world space to rayfront's.
    pub fn add_camera(&mut self, axes: DAffine3, motion: &Motion) -> Result<()> {
        let root = self.add_fixed(None, axes);
        let moving = self.add_moving(root, motion)?;
        let node = self.add_fixed(Some(moving), motion.local);
        self.attachments.push((node, Attachment::Camera(0)));
        Ok(())
    }

    /// If anything moves, sets the animation, and the options that blur it between these times.
    pub fn finish(self, [open, close]: [f64; 2], imported: &mut Imported) -> Result<()> {
        if self.attachments.is_empty() {
            return Ok(());
        }
        // An animation has no time before 0.
        let starts = self.motions.iter().map(|(_, times, _)| times[0]);
        let origin = starts.fold(open.min(0.0), f64::min);
        let mut tracks = Vec::new();
        for &(node, [start, end], ends) in &self.motions {
            let times = [start, end.max(start)].map(|time| (time - origin) as f32);
            let mut add = |node, property: Property, interpolation, values: &[f64]| -> Result<()> {
                let (from, to) = values.split_at(values.len() / 2);
                if from != to {
                    let values = values.iter().map(|&value| value as f32).collect();
                    let keys =
                        Keyframes::new(interpolation, times.into(), values, property.width())?;
                    tracks.push(Track { node, property, keys });
                }
                Ok(())
            };
            let translations = ends.map(|end| end.translation.to_array());
            let rotations = ends.map(|end| end.rotation.to_array());
            let stretches = ends.map(|end| end.stretch.to_cols_array());
            add(node, Property::Translation, Interpolation::Linear, translations.as_flattened())?;
            add(node, Property::Rotation, Interpolation::Spherical, rotations.as_flattened())?;
            add(node + 1, Property::Stretch, Interpolation::Linear, stretches.as_flattened())?;
        }
        let (parents, transforms): (Vec<_>, Vec<_>) = self.nodes.into_iter().unzip();
        let (hides, hierarchy) = (vec![false; parents.len()], (0..).zip(parents).collect());
        let rest = RestPose { hierarchy, transforms, hides };
        let model = AnimatedModel::new(rest, tracks, Vec::new(), self.attachments);
        imported.animation = Some(Animation::of(model));
        imported.render.at = Some(open - origin).filter(|&at| at > 0.0);
        imported.render.shutter = Some(close - open).filter(|&time| time > 0.0);
        Ok(())
    }
}
