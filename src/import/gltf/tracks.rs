//! Keyframes, and the values between them.

use std::collections::BTreeSet;

use glam::{DQuat, DVec4};

use super::container::Container;
use super::document::{Channel, Clip, item};
use crate::error::{Result, require};
use crate::import::{At, invalid, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Path {
    Translation,
    Rotation,
    Scale,
    Weights,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Interpolation {
    Step,
    Linear,
    /// Each key has three values: the slope before it, its own, and the slope after it.
    CubicSpline,
}

/// How one property of one node changes.
#[derive(Debug)]
pub(super) struct Track {
    pub node: usize,
    pub path: Path,
    interpolation: Interpolation,
    /// Not empty, and in order.
    times: Vec<f32>,
    values: Vec<f32>,
    width: usize,
}

/// The chosen clip. By default, the first and each other that moves only what no earlier one
/// does: exporters write both alternatives for one character and a clip for each object.
pub(super) fn read(file: &Container, chosen: Option<usize>) -> Result<Vec<Track>> {
    let (mut tracks, mut moved, mut values) = (Vec::new(), BTreeSet::new(), 0);
    for (index, clip) in file.document.animations.iter().enumerate() {
        let targets = clip.channels.iter().filter_map(target_of);
        if chosen.map_or(targets.clone().any(|target| moved.contains(&target)), |c| c != index) {
            continue;
        }
        moved.extend(targets);
        for (number, channel) in clip.channels.iter().enumerate() {
            let track = Track::read(file, clip, channel, &mut values);
            tracks.extend(track.at(format_args!("animations[{index}]: channels[{number}]"))?);
        }
    }
    Ok(tracks)
}

fn target_of(channel: &Channel) -> Option<(usize, Path)> {
    let path = match channel.target.path.as_str() {
        "translation" => Path::Translation,
        "rotation" => Path::Rotation,
        "scale" => Path::Scale,
        "weights" => Path::Weights,
        _ => return None,
    };
    Some((channel.target.node?, path))
}

impl Track {
    fn read(
        file: &Container,
        clip: &Clip,
        channel: &Channel,
        spent: &mut u64,
    ) -> Result<Option<Self>> {
        let Some((node, path)) = target_of(channel) else { return Ok(None) };
        item(&file.document.nodes, "node", node)?;
        let keyframes = item(&clip.samplers, "sampler", channel.sampler)?;
        for accessor in [keyframes.input, keyframes.output] {
            limits::KEYFRAME_VALUES.spend(spent, file.count(accessor)?)?;
        }
        let interpolation = match keyframes.interpolation.as_str() {
            "" | "LINEAR" => Interpolation::Linear,
            "STEP" => Interpolation::Step,
            "CUBICSPLINE" => Interpolation::CubicSpline,
            other => return Err(invalid(format!("'{other}' is not an interpolation"))),
        };
        let times = file.scalars(keyframes.input)?;
        let (values, lanes) = match path {
            Path::Weights => (file.scalars(keyframes.output)?, None),
            Path::Rotation => {
                (file.vectors::<4, [f32; 4]>(keyframes.output)?.into_flattened(), Some(4))
            }
            _ => (file.vectors::<3, [f32; 3]>(keyframes.output)?.into_flattened(), Some(3)),
        };
        require!(times.iter().chain(&values).all(|value| value.is_finite()), "a key is not finite");
        require!(!times.is_empty() && times.is_sorted(), "its times are missing or out of order");
        let keys = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let width = lanes.unwrap_or(values.len() / keys);
        require!(width * keys == values.len(), "its values do not match its {} times", times.len());
        Ok(Some(Self { node, path, interpolation, times, values, width }))
    }

    pub fn end(&self) -> f64 {
        self.times[self.times.len() - 1].into()
    }

    /// The first and last keys hold before and after the others.
    pub fn at(&self, seconds: f64) -> Vec<f64> {
        // In f32, so that a frame's time falls exactly on the key that was written for it.
        let next = self.times.partition_point(|&time| time <= seconds as f32);
        let (before, after) = (next.saturating_sub(1), next.min(self.times.len() - 1));
        let span = f64::from(self.times[after]) - f64::from(self.times[before]);
        let t = if span > 0.0 {
            ((seconds - f64::from(self.times[before])) / span).max(0.0)
        } else {
            0.0
        };
        let blend = |terms: &[(usize, f64)]| -> Vec<f64> {
            let term = |lane, &(row, weight): &(usize, f64)| {
                weight * f64::from(self.values[row * self.width + lane])
            };
            (0..self.width).map(|lane| terms.iter().map(|t| term(lane, t)).sum()).collect()
        };
        match self.interpolation {
            Interpolation::Step => blend(&[(before, 1.0)]),
            Interpolation::Linear if self.path == Path::Rotation => {
                let [from, to] = [before, after].map(|key| {
                    DQuat::from_vec4(
                        DVec4::from_slice(&blend(&[(key, 1.0)])).normalize_or(DVec4::W),
                    )
                });
                from.slerp(to, t).to_array().into()
            }
            Interpolation::Linear => blend(&[(before, 1.0 - t), (after, t)]),
            Interpolation::CubicSpline => {
                let ease = t * t * (3.0 - 2.0 * t);
                blend(&[
                    (3 * before + 1, 1.0 - ease),
                    (3 * before + 2, span * t * (1.0 - t) * (1.0 - t)),
                    (3 * after, span * t * t * (t - 1.0)),
                    (3 * after + 1, ease),
                ])
            }
        }
    }
}
