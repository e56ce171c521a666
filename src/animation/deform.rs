//! Morph targets and skins.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3, Mat3, Mat4, Vec3, Vec4};
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::scene::{Mesh, Part};

/// The weights that are animated, by the index of their morph target.
pub(super) type MorphWeights = BTreeMap<usize, f64>;

/// One part of a mesh in its rest pose, with its morph targets and joint weights.
#[derive(Debug)]
pub(crate) struct DeformablePart {
    pub rest: Part,
    /// What each target adds to positions, normals and tangents; any may be empty.
    pub targets: Vec<[Vec<Vec3>; 3]>,
    /// Each set gives every vertex four joint indices, and their four weights.
    pub influences: Vec<[Vec<Vec4>; 2]>,
}

impl DeformablePart {
    pub fn rigid(rest: Part) -> Self {
        Self { rest, targets: Vec::new(), influences: Vec::new() }
    }

    fn morphed(&self, weight_of: impl Fn(usize) -> f64) -> Part {
        let mut part = self.rest.clone();
        for (index, [positions, normals, tangents]) in self.targets.iter().enumerate() {
            let weight = weight_of(index) as f32;
            if weight != 0.0 {
                part.positions
                    .iter_mut()
                    .zip(positions)
                    .for_each(|(p, delta)| *p += delta * weight);
                part.normals.iter_mut().zip(normals).for_each(|(n, delta)| *n += delta * weight);
                let deltas = tangents.iter().map(|delta| (delta * weight).extend(0.0));
                part.tangents.iter_mut().zip(deltas).for_each(|(tangent, delta)| *tangent += delta);
            }
        }
        part
    }

    /// Linear blend skinning. A vertex whose weights are all zero is transformed by `unskinned`.
    /// The triangles come out counter-clockwise, even where the joints mirror them.
    fn skin(
        &self,
        part: &mut Part,
        joints: &[Joint],
        unskinned: Joint,
        is_clockwise: bool,
    ) -> Result<()> {
        let joint = |index: usize| {
            joints.get(index).copied().ok_or_else(|| {
                Error::Invalid(format!("there is no joint {index}: the file has {}", joints.len()))
            })
        };
        let mut is_mirrored = Vec::with_capacity(part.positions.len());
        for vertex in 0..part.positions.len() {
            // The joints vote on mirroring, since a sharp twist can turn even a blend of rotations over.
            let (mut sum, mut votes, mut total) = (Mat4::ZERO, 0.0, 0.0);
            for [indices, weights] in &self.influences {
                for (index, weight) in
                    indices[vertex].to_array().into_iter().zip(weights[vertex].to_array())
                {
                    if weight > 0.0 {
                        let Joint { matrix, handedness } = joint(index as usize)?;
                        sum += matrix * weight;
                        votes += handedness * weight;
                        total += weight;
                    }
                }
            }
            let Joint { matrix, handedness } = match total > 0.0 {
                true => Joint { matrix: sum / total, handedness: votes.signum() },
                false => unskinned,
            };
            is_mirrored.push(handedness < 0.0);
            let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(matrix);
            part.positions[vertex] = (matrix * part.positions[vertex].extend(1.0)).truncate();
            if let Some(radius) = part.radii.get_mut(vertex) {
                let scale = x.dot(y.cross(z)).abs().cbrt();
                *radius *= if scale.is_normal() { scale } else { 1.0 };
            }
            if let Some(normal) = part.normals.get_mut(vertex) {
                *normal =
                    Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * *normal * handedness;
            }
            if let Some(tangent) = part.tangents.get_mut(vertex) {
                *tangent = (matrix * tangent.with_w(0.0)).with_w(tangent.w * handedness);
            }
        }
        for triangle in &mut part.triangles {
            let mirrored = triangle.iter().filter(|&&vertex| is_mirrored[vertex as usize]).count();
            if (mirrored >= 2) != is_clockwise {
                triangle.swap(1, 2);
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Joint {
    matrix: Mat4,
    /// -1 if it mirrors, and otherwise 1.
    handedness: f32,
}

impl Joint {
    /// From the bind pose to the space of `to_model`.
    fn new(transform: DAffine3, to_model: DAffine3) -> Self {
        let matrix = Mat4::from((to_model.inverse() * transform).as_affine3a());
        // From both factors, so that a joint which is scaled to nothing sides with the unmirrored.
        Self {
            matrix,
            handedness: if mirrors(transform) == mirrors(to_model) { 1.0 } else { -1.0 },
        }
    }
}

fn mirrors(transform: DAffine3) -> bool {
    transform.matrix3.determinant() < 0.0
}

#[derive(Debug)]
pub(crate) struct Skin {
    /// Each joint's node, and its inverse bind matrix. Not empty.
    pub joints: Vec<(usize, DAffine3)>,
}

impl Skin {
    /// What each joint does to the bind pose, given every node's transform.
    fn transforms(&self, globals: &[DAffine3]) -> impl Iterator<Item = DAffine3> {
        self.joints.iter().map(|&(node, bind)| globals[node] * bind)
    }
}

/// A mesh whose shape depends on the pose of its node.
#[derive(Debug)]
pub(crate) struct DeformableMesh {
    node: usize,
    parts: Arc<Vec<DeformablePart>>,
    pub(super) skin: Option<Arc<Skin>>,
    default_weights: Vec<f32>,
    /// Whether a skin's triangles run clockwise in the bind pose.
    is_clockwise: bool,
}

impl DeformableMesh {
    /// `rest` holds every node's transform in the rest pose.
    pub fn new(
        node: usize,
        parts: Arc<Vec<DeformablePart>>,
        skin: Option<Arc<Skin>>,
        default_weights: Vec<f32>,
        rest: &[DAffine3],
    ) -> Self {
        // A mirrored node has clockwise triangles. If no joint does that mirroring, it is already
        // in the vertices.
        let is_clockwise = mirrors(rest[node])
            && skin.as_ref().is_some_and(|skin| !skin.transforms(rest).any(mirrors));
        Self { node, parts, skin, default_weights, is_clockwise }
    }

    /// The deformed mesh's transform within the model, given every node's transform.
    pub(super) fn placement(&self, globals: &[DAffine3]) -> DAffine3 {
        let Some(skin) = self.skin.as_deref() else { return globals[self.node] };
        // A skinned mesh ignores its own node's transform. Its vertices are kept relative to the
        // first joint, so that f32 stays precise far from the origin. If the whole is mirrored then
        // so is that space, and the corners of each triangle keep the file's order.
        let is_mirrored = skin.transforms(globals).all(mirrors) != self.is_clockwise;
        DAffine3::from_translation(globals[skin.joints[0].0].translation)
            * DAffine3::from_scale(DVec3::ONE.with_x(if is_mirrored { -1.0 } else { 1.0 }))
    }

    /// The deformed mesh and its transform within the model, given every node's transform.
    pub fn deform(
        &self,
        globals: &[DAffine3],
        weights: Option<&MorphWeights>,
    ) -> Result<(Mesh, DAffine3)> {
        let weight_of = |target: usize| {
            let default = self.default_weights.get(target).map_or(0.0, |&weight| weight.into());
            weights.and_then(|weights| weights.get(&target).copied()).unwrap_or(default)
        };
        let Some(skin) = self.skin.as_deref() else {
            let parts = self.parts.par_iter().map(|part| part.morphed(weight_of)).collect();
            return Ok((Mesh::new(parts)?, globals[self.node]));
        };
        let to_model = self.placement(globals);
        let joints: Vec<_> =
            skin.transforms(globals).map(|transform| Joint::new(transform, to_model)).collect();
        let unskinned = Joint::new(globals[self.node], to_model);
        let parts = self.parts.par_iter().map(|deformable| {
            let mut part = deformable.morphed(weight_of);
            // A part with no joints is mirrored by its node, not in its vertices.
            let is_clockwise = self.is_clockwise && !deformable.influences.is_empty();
            deformable.skin(&mut part, &joints, unskinned, is_clockwise).map(|()| part)
        });
        Ok((Mesh::new(parts.collect::<Result<_>>()?)?, to_model))
    }
}
