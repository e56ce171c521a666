//! Morph targets and skins.

use std::sync::Arc;

use glam::{DAffine3, Mat3, Mat4, Vec3, Vec4};
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::scene::{Mesh, Part};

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

    fn morphed(&self, weights: &[f64]) -> Part {
        let mut part = self.rest.clone();
        for ([positions, normals, tangents], &weight) in self.targets.iter().zip(weights) {
            let weight = weight as f32;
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
    fn skin(&self, part: &mut Part, joints: &[Mat4], unskinned: Mat4) -> Result<()> {
        let joint = |index: usize| {
            joints.get(index).copied().ok_or_else(|| {
                Error::Invalid(format!("there is no joint {index}: the file has {}", joints.len()))
            })
        };
        for vertex in 0..part.positions.len() {
            let (mut sum, mut total) = (Mat4::ZERO, 0.0);
            for [indices, weights] in &self.influences {
                for (index, weight) in
                    indices[vertex].to_array().into_iter().zip(weights[vertex].to_array())
                {
                    if weight > 0.0 {
                        sum += joint(index as usize)? * weight;
                        total += weight;
                    }
                }
            }
            let matrix = if total > 0.0 { sum / total } else { unskinned };
            let Mat3 { x_axis: x, y_axis: y, z_axis: z } = Mat3::from_mat4(matrix);
            part.positions[vertex] = (matrix * part.positions[vertex].extend(1.0)).truncate();
            if let Some(normal) = part.normals.get_mut(vertex) {
                *normal = Mat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * *normal;
            }
            if let Some(tangent) = part.tangents.get_mut(vertex) {
                *tangent = (matrix * tangent.with_w(0.0)).with_w(tangent.w);
            }
        }
        Ok(())
    }
}

#[derive(Debug)]
pub(crate) struct Skin {
    /// Each joint's node, and its inverse bind matrix. Not empty.
    pub joints: Vec<(usize, DAffine3)>,
}

/// A mesh whose shape depends on the pose of its node.
#[derive(Debug)]
pub(crate) struct DeformableMesh {
    pub node: usize,
    pub parts: Arc<Vec<DeformablePart>>,
    pub skin: Option<Arc<Skin>>,
    pub default_weights: Vec<f64>,
}

impl DeformableMesh {
    /// The deformed mesh and its transform within the model, given every node's transform.
    pub fn deform(
        &self,
        globals: &[DAffine3],
        weights: Option<&[f64]>,
    ) -> Result<(Mesh, DAffine3)> {
        let weights = weights.unwrap_or(&self.default_weights);
        let Some(Skin { joints }) = self.skin.as_deref() else {
            let parts = self.parts.par_iter().map(|part| part.morphed(weights)).collect();
            return Ok((Mesh::new(parts)?, globals[self.node]));
        };
        // A skinned mesh ignores its own node's transform. Its vertices are kept relative to the
        // first joint, so that f32 stays precise far from the origin.
        let to_model = DAffine3::from_translation(globals[joints[0].0].translation);
        let local = |world: DAffine3| Mat4::from((to_model.inverse() * world).as_affine3a());
        let joints: Vec<_> =
            joints.iter().map(|&(node, bind)| local(globals[node] * bind)).collect();
        let parts = self.parts.par_iter().map(|deformable| {
            let mut part = deformable.morphed(weights);
            deformable.skin(&mut part, &joints, local(globals[self.node])).map(|()| part)
        });
        Ok((Mesh::new(parts.collect::<Result<_>>()?)?, to_model))
    }
}
