//! Reads the channels of animation clips as tracks.

use std::collections::BTreeSet;

use super::container::Container;
use super::document::{AnimationChannel, Clip, item};
use crate::animation::{Interpolation, Property, Track};
use crate::error::Result;
use crate::import::{At, invalid, limits};

/// Reads the chosen clip. With no choice, it reads every clip that animates nothing that an earlier
/// one does: a file's clips may be alternatives for one character, or one for each moving object.
pub(super) fn read(file: &Container, chosen: Option<usize>) -> Result<Vec<Track>> {
    let (mut tracks, mut moved, mut values) = (Vec::new(), BTreeSet::new(), 0);
    for (index, clip) in file.document.animations.iter().enumerate() {
        let targets = clip.channels.iter().filter_map(target_of);
        if chosen.map_or(targets.clone().any(|target| moved.contains(&target)), |c| c != index) {
            continue;
        }
        moved.extend(targets);
        for (number, channel) in clip.channels.iter().enumerate() {
            let track = read_track(file, clip, channel, &mut values);
            tracks.extend(track.at(format_args!("animations[{index}]: channels[{number}]"))?);
        }
    }
    Ok(tracks)
}

fn target_of(channel: &AnimationChannel) -> Option<(usize, Property)> {
    let property = match channel.target.path.as_str() {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" => Property::Weights,
        _ => return None,
    };
    Some((channel.target.node?, property))
}

fn read_track(
    file: &Container,
    clip: &Clip,
    channel: &AnimationChannel,
    spent: &mut u64,
) -> Result<Option<Track>> {
    let Some((node, property)) = target_of(channel) else { return Ok(None) };
    item(&file.document.nodes, "node", node)?;
    let sampler = item(&clip.samplers, "sampler", channel.sampler)?;
    for accessor in [sampler.input, sampler.output] {
        limits::KEYFRAME_VALUES.spend(spent, file.count(accessor)?)?;
    }
    let interpolation = match sampler.interpolation.as_str() {
        "" | "LINEAR" => Interpolation::Linear,
        "STEP" => Interpolation::Step,
        "CUBICSPLINE" => Interpolation::CubicSpline,
        other => return Err(invalid(format!("'{other}' is not an interpolation"))),
    };
    let times = file.scalars(sampler.input)?;
    let values = match property {
        Property::Weights => file.scalars(sampler.output)?,
        Property::Rotation => file.vectors::<4, [f32; 4]>(sampler.output)?.into_flattened(),
        _ => file.vectors::<3, [f32; 3]>(sampler.output)?.into_flattened(),
    };
    Track::new(node, property, interpolation, times, values).map(Some)
}
