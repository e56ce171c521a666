//! Morph targets and skins.

use std::sync::Arc;

use glam::{DAffine3, Mat3, Mat4, Vec3, Vec4};
use rayon::prelude::*;

use super::container::Container;
use super::document::item;
use super::mesh::Source;
use crate::error::{Result, require};
use crate::import::At;
use crate::scene::{Mesh, Part};

/// A part at rest, and what can move its vertices.
#[derive(Debug)]
pub(super) struct Pliable {
    pub rest: Part,
    /// What each target adds to positions, normals and tangents; any may be empty.
    targets: Vec<[Vec<Vec3>; 3]>,
    /// Sets of four joints a vertex, and of their weights.
    influences: Vec<[Vec<Vec4>; 2]>,
}

impl Pliable {
    pub fn rigid(rest: Part) -> Self {
        Self { rest, targets: Vec::new(), influences: Vec::new() }
    }

    pub fn read(rest: Part, source: &Source) -> Result<Self> {
        let (count, mut pliable) = (rest.positions.len(), Self::rigid(rest));
        for (index, target) in source.primitive.targets.iter().enumerate() {
            let read = |name| -> Result<Vec<Vec3>> {
                let Some(&accessor) = target.get(name) else { return Ok(Vec::new()) };
                let given = source.file.count(accessor)?;
                require!(given == count, "it has {given} values for {count} positions");
                source.file.vectors::<3, _>(accessor)
            };
            let read = |name| read(name).at(format_args!("targets[{index}]: {name}"));
            pliable.targets.push([read("POSITION")?, read("NORMAL")?, read("TANGENT")?]);
        }
        for set in 0.. {
            let joints = source.attribute::<4, _>(&format!("JOINTS_{set}"))?;
            if joints.is_empty() {
                break;
            }
            let weights = source.attribute::<4, _>(&format!("WEIGHTS_{set}"))?;
            require!(
                joints.len() == count && weights.len() == count,
                "JOINTS_{set} and WEIGHTS_{set} do not match its {count} positions"
            );
            pliable.influences.push([joints, weights]);
        }
        Ok(pliable)
    }

    fn morphed(&self, weights: &[f64]) -> Part {
        let mut part = self.rest.clone();
        for ([positions, normals, tangents], &weight) in self.targets.iter().zip(weights) {
            let weight = weight as f32;
            if weight != 0.0 {
                part.positions.iter_mut().zip(positions).for_each(|(p, step)| *p += step * weight);
                part.normals.iter_mut().zip(normals).for_each(|(n, step)| *n += step * weight);
                let steps = tangents.iter().map(|step| (step * weight).extend(0.0));
                part.tangents.iter_mut().zip(steps).for_each(|(tangent, step)| *tangent += step);
            }
        }
        part
    }

    /// A vertex that no joint pulls follows `unskinned`.
    fn skin(&self, part: &mut Part, joints: &[Mat4], unskinned: Mat4) -> Result<()> {
        for vertex in 0..part.positions.len() {
            let (mut sum, mut total) = (Mat4::ZERO, 0.0);
            for [indices, weights] in &self.influences {
                for (index, weight) in
                    indices[vertex].to_array().into_iter().zip(weights[vertex].to_array())
                {
                    if weight > 0.0 {
                        sum += *item(joints, "joint", index as usize)? * weight;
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
pub(super) struct Skin {
    /// Each joint's node, and its inverse bind matrix.
    joints: Vec<(usize, DAffine3)>,
}

impl Skin {
    pub fn read(file: &Container, index: usize) -> Result<Self> {
        let skin = item(&file.document.skins, "skin", index)?;
        let attempt = || {
            let binds =
                skin.inverse_bind_matrices.map(|accessor| file.vectors::<16, [f32; 16]>(accessor));
            let binds = binds
                .transpose()?
                .unwrap_or(vec![Mat4::IDENTITY.to_cols_array(); skin.joints.len()]);
            require!(!skin.joints.is_empty(), "it has no joints");
            require!(binds.len() >= skin.joints.len(), "it has fewer matrices than joints");
            let joint = |(&node, bind)| {
                item(&file.document.nodes, "node", node)?;
                Ok((node, DAffine3::from_mat4(Mat4::from_cols_array(bind).as_dmat4())))
            };
            Ok(Self { joints: skin.joints.iter().zip(&binds).map(joint).collect::<Result<_>>()? })
        };
        attempt().at(format_args!("skins[{index}]"))
    }
}

/// A mesh whose shape depends on the pose of its node.
#[derive(Debug)]
pub(super) struct Deformer {
    pub node: usize,
    pub parts: Arc<Vec<Pliable>>,
    pub skin: Option<Arc<Skin>>,
    pub default_weights: Vec<f64>,
}

impl Deformer {
    /// The mesh and the transform that places it, given every node's transform.
    pub fn shape(
        &self,
        transforms: &[DAffine3],
        weights: Option<&[f64]>,
    ) -> Result<(Mesh, DAffine3)> {
        let weights = weights.unwrap_or(&self.default_weights);
        let Some(Skin { joints }) = self.skin.as_deref() else {
            let parts = self.parts.par_iter().map(|part| part.morphed(weights)).collect();
            return Ok((Mesh::new(parts)?, transforms[self.node]));
        };
        // Joints alone place a skin. Its vertices stay near the first, where f32 has digits to spare.
        let placing = DAffine3::from_translation(transforms[joints[0].0].translation);
        let local = |world: DAffine3| Mat4::from((placing.inverse() * world).as_affine3a());
        let joints: Vec<_> =
            joints.iter().map(|&(node, bind)| local(transforms[node] * bind)).collect();
        let parts = self.parts.par_iter().map(|pliable| {
            let mut part = pliable.morphed(weights);
            pliable.skin(&mut part, &joints, local(transforms[self.node])).map(|()| part)
        });
        Ok((Mesh::new(parts.collect::<Result<_>>()?)?, placing))
    }
}
