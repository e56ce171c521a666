//! A prim's stack of transform operations, and the tracks that animate its node.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::prim::Prim;
use super::values::{self, Samples, Timeline};
use crate::animation::{Interpolation, Keyframes, LocalTransform, Property};
use crate::error::Result;
use crate::import::hierarchy::Hierarchy;
use crate::import::{invalid, limits};

/// In degrees. Between keys a node turns the short way and its pivot moves in a straight line, so
/// larger turns get more keys.
const LARGEST_TURN: f64 = 2.0;

#[derive(Default)]
pub(super) struct Operations {
    /// Outermost first.
    operations: Vec<Operation>,
    /// Whether the prim ignores its ancestors' transforms.
    pub is_absolute: bool,
}

struct Operation {
    /// Such as `rotateXYZ`.
    kind: String,
    is_inverse: bool,
    samples: Samples,
}

impl Operations {
    pub fn of(prim: &Prim) -> Result<Self> {
        let mut stack = Self::default();
        for entry in prim.texts("xformOpOrder")? {
            if entry == "!resetXformStack!" {
                stack = Self { operations: Vec::new(), is_absolute: true };
                continue;
            }
            let name = entry.trim_start_matches("!invert!");
            let (kind, samples) = (name.split(':').nth(1).unwrap_or_default(), prim.samples(name)?);
            let operation = Operation { kind: kind.into(), is_inverse: name != entry, samples };
            // One that is listed and has no value does nothing.
            if !operation.samples.times.is_empty() {
                let unknown = || invalid(format!("{name} is not a transform of a known kind"));
                operation.matrix(0.0).ok_or_else(unknown)?;
                stack.operations.push(operation);
            }
        }
        Ok(stack)
    }

    pub fn is_empty(&self) -> bool {
        self.operations.is_empty() && !self.is_absolute
    }

    pub fn at(&self, time: f64) -> DAffine3 {
        let matrices = self.operations.iter().filter_map(|operation| operation.matrix(time));
        matrices.fold(DAffine3::IDENTITY, |outer, inner| outer * inner)
    }

    /// Has one time if the transform is constant.
    pub fn key_times(&self, timeline: Timeline) -> Result<Vec<f64>> {
        let animated = self.operations.iter().filter(|operation| operation.samples.is_animated());
        let sampled = timeline.key_times(animated.clone().flat_map(|op| op.samples.times.clone()));
        let (mut times, mut spent) = (vec![timeline.start], 0);
        for pair in sampled.windows(2) {
            let turn: f64 = animated.clone().map(|op| op.degrees_between(pair[0], pair[1])).sum();
            let steps = ((turn / LARGEST_TURN).ceil() as u64).max(1);
            limits::TRANSFORM_KEYS.spend(&mut spent, steps)?;
            let step = (pair[1] - pair[0]) / steps as f64;
            times.extend((1..steps).map(|index| pair[0] + step * index as f64).chain([pair[1]]));
        }
        Ok(times)
    }
}

impl Operation {
    /// None if its kind is unknown, or its value is not of that kind.
    fn matrix(&self, time: f64) -> Option<DAffine3> {
        let numbers = self.samples.at(time);
        let (kind, axes) = self.kind.split_at(self.kind.trim_end_matches(['X', 'Y', 'Z']).len());
        let axis = |letter: u8| usize::from(letter - b'X');
        let vector = |rest: DVec3| match (axes.as_bytes(), &numbers[..]) {
            (&[letter], &[number]) => Some(rest + DVec3::AXES[axis(letter)] * (number - rest.x)),
            (_, &[x, y, z]) => Some(DVec3::new(x, y, z)),
            _ => None,
        };
        let matrix = match kind {
            "translate" => DAffine3::from_translation(vector(DVec3::ZERO)?),
            "scale" => DAffine3::from_scale(vector(DVec3::ONE)?),
            "rotate" => {
                let angles = vector(DVec3::ZERO)?;
                // The first letter's turn is applied first.
                let turns = axes.bytes().rev().map(axis).map(|axis| {
                    DMat3::from_axis_angle(DVec3::AXES[axis], angles[axis].to_radians())
                });
                DAffine3::from_mat3(turns.product())
            }
            "orient" => DAffine3::from_quat(*self.samples.quaternions_at(time).first()?),
            "transform" => *values::matrices(&numbers).first()?,
            _ => return None,
        };
        Some(if self.is_inverse { matrix.inverse() } else { matrix })
    }

    fn degrees_between(&self, from: f64, to: f64) -> f64 {
        let [from, to] = [from, to].map(|time| self.samples.at(time));
        match (from.as_array(), to.as_array()) {
            (Some(from), Some(to)) if self.kind == "orient" => {
                values::quaternion(from).angle_between(values::quaternion(to)).to_degrees()
            }
            _ if self.kind.starts_with("rotate") => {
                from.iter().zip(to).map(|(from, to)| (to - from).abs()).sum()
            }
            _ => 0.0,
        }
    }
}

/// Loses any shear. A matrix that flattens space keeps the rotation of `before`.
pub(super) fn decompose(matrix: DAffine3, before: LocalTransform) -> LocalTransform {
    let (translation, DMat3 { x_axis, y_axis, z_axis }) = (matrix.translation, matrix.matrix3);
    let (scale, rotation) = match matrix.matrix3.determinant().is_normal() {
        true => {
            let (scale, rotation, _) = matrix.to_scale_rotation_translation();
            (scale, rotation.normalize().into())
        }
        false => (DVec3::new(x_axis.length(), y_axis.length(), z_axis.length()), before.rotation),
    };
    LocalTransform { matrix: None, translation, rotation, scale }
}

pub(super) fn compose(translation: DVec3, rotation: DQuat, scale: DVec3) -> LocalTransform {
    LocalTransform { matrix: None, translation, rotation: rotation.into(), scale }
}

/// Adds a track for each of translation, rotation and scale that changes among the poses. The
/// node's rest pose must be the first.
pub(super) fn animate(
    hierarchy: &mut Hierarchy,
    node: usize,
    seconds: &[f32],
    poses: &[LocalTransform],
) -> Result<()> {
    let vectors = |get: fn(&LocalTransform) -> DVec3| {
        Vec::from_iter(poses.iter().flat_map(|pose| get(pose).as_vec3().to_array()))
    };
    let rotations = poses.iter().flat_map(|pose| pose.rotation.as_vec4().to_array()).collect();
    for (property, interpolation, values) in [
        (Property::Translation, Interpolation::Linear, vectors(|pose| pose.translation)),
        (Property::Rotation, Interpolation::Spherical, rotations),
        (Property::Scale, Interpolation::Linear, vectors(|pose| pose.scale)),
    ] {
        let width = values.len() / poses.len();
        if values.chunks(width).any(|value| value != &values[..width]) {
            let keys = Keyframes::new(interpolation, seconds.into(), values, Some(width))?;
            hierarchy.animate(node, property, keys)?;
        }
    }
    Ok(())
}
