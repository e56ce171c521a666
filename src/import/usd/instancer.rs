//! Point instancers.

use std::collections::HashSet;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use openusd::sdf::Value;

use super::prim::Prim;
use super::transform::{animate, compose};
use super::values::Samples;
use crate::animation::{Interpolation, Keyframes, LocalTransform, Property};
use crate::error::{Result, require};
use crate::import::hierarchy::{Content, Hierarchy, Node};
use crate::import::{Imported, limits};

/// Places the prototypes below the instancer's node.
pub(super) fn add(
    prim: &Prim,
    prototypes: &[Arc<Hierarchy>],
    node: usize,
    hierarchy: &mut Hierarchy,
    imported: &mut Imported,
) -> Result<()> {
    let (choices, timeline) = (prim.indices("protoIndices")?, prim.stage.timeline);
    let orientations = if prim.has("orientationsf") { "orientationsf" } else { "orientations" };
    let points = PointTransforms {
        positions: prim.samples("positions")?,
        orientations: prim.samples(orientations)?,
        scales: prim.samples("scales")?,
    };
    let rest = points.at(timeline.start);
    require!(
        rest.len() == choices.len(),
        "it has {} positions for {} instances",
        rest.len(),
        choices.len()
    );
    for &choice in &choices {
        require!((choice as usize) < prototypes.len(), "it has no prototype {}", choice as i32);
    }
    let own_ids = prim.value("ids")?.map(ids).unwrap_or_default();
    let id = |point: usize| own_ids.get(point).copied().unwrap_or(point as i64);
    let inactive: HashSet<_> =
        prim.stage.field(prim.path(), "inactiveIds")?.into_iter().flat_map(ids).collect();
    let active = (0..choices.len()).filter(|&point| !inactive.contains(&id(point)));
    let (hiding_times, hidden): (Vec<_>, Vec<HashSet<_>>) =
        (prim.timed_values("invisibleIds")?.into_iter())
            .map(|(time, value)| (time, HashSet::from_iter(ids(value))))
            .unzip();
    let is_hidden = |point: usize, time: f64| {
        let sample = hiding_times.partition_point(|&other| other <= time).saturating_sub(1);
        hidden.get(sample).is_some_and(|hidden| hidden.contains(&id(point)))
    };

    let animated = [&points.positions, &points.orientations, &points.scales]
        .into_iter()
        .filter(|s| s.is_animated());
    let mut times = timeline.key_times(animated.flat_map(|samples| samples.times.iter().copied()));
    if points.positions.values.iter().any(|positions| positions.len() != 3 * rest.len()) {
        imported.warn("instancers whose number of points changes keep their first state".into());
        times.truncate(1);
    }
    if times.len() == 1 && hidden.len() <= 1 {
        let mut copies = vec![Vec::<DAffine3>::new(); prototypes.len()];
        for point in active.filter(|&point| !is_hidden(point, timeline.start)) {
            copies[choices[point] as usize].push(rest[point].to_affine());
        }
        let mut placed = prototypes.iter().cloned().zip(copies);
        return placed.try_for_each(|(of, copies)| {
            hierarchy.attach(node, Content::Prototype(of, copies.into()))
        });
    }

    let toggle_times = timeline.key_times(hiding_times.iter().copied());
    limits::KEYFRAME_VALUES
        .check((10 * times.len() + toggle_times.len()) as u64 * rest.len() as u64)?;
    let frames = Vec::from_iter(times.iter().map(|&time| points.at(time)));
    let seconds = timeline.seconds(&times);
    for point in active {
        let (name, is_hidden_at_rest) = (prim.name().into(), is_hidden(point, timeline.start));
        let own =
            Node { name, parent: Some(node), transform: rest[point], is_hidden: is_hidden_at_rest };
        let own = hierarchy.add(own)?;
        animate(
            hierarchy,
            own,
            &seconds,
            &Vec::from_iter(frames.iter().map(|frame| frame[point])),
        )?;
        if toggle_times.iter().any(|&time| is_hidden(point, time) != is_hidden_at_rest) {
            let shown =
                toggle_times.iter().map(|&time| f32::from(!is_hidden(point, time))).collect();
            let keys = Keyframes::new(
                Interpolation::Step,
                timeline.seconds(&toggle_times),
                shown,
                Some(1),
            )?;
            hierarchy.animate(own, Property::Visibility, keys)?;
        }
        let prototype = prototypes[choices[point] as usize].clone();
        hierarchy.attach(own, Content::Prototype(prototype, [DAffine3::IDENTITY].into()))?;
    }
    Ok(())
}

struct PointTransforms {
    positions: Samples,
    orientations: Samples,
    scales: Samples,
}

impl PointTransforms {
    fn at(&self, time: f64) -> Vec<LocalTransform> {
        let (turns, scales) = (self.orientations.quaternions_at(time), self.scales.at(time));
        let transform = |(point, &position): (usize, &[f64; 3])| {
            let scale = scales.as_chunks().0.get(point).map_or(DVec3::ONE, |&scale| scale.into());
            compose(position.into(), turns.get(point).copied().unwrap_or(DQuat::IDENTITY), scale)
        };
        self.positions.at(time).as_chunks().0.iter().enumerate().map(transform).collect()
    }
}

fn ids(value: Value) -> Vec<i64> {
    match value {
        Value::Int64Vec(ids) => ids,
        Value::IntVec(ids) => ids.into_iter().map(i64::from).collect(),
        Value::Int64(id) => vec![id],
        Value::ValueVec(values) => values.into_iter().flat_map(ids).collect(),
        Value::Int64ListOp(list) => {
            [list.explicit_items, list.added_items, list.prepended_items, list.appended_items]
                .concat()
        }
        _ => Vec::new(),
    }
}
