//! Cameras and lights that face a target node, whatever their own rotation.

use glam::{DAffine3, DQuat, DVec3};
use ufbx::{AnimStack, Scene};

use super::nodes::{self, Tree};
use super::takes::{self, Takes};
use crate::animation::{Interpolation, LocalTransform, Property};
use crate::error::Result;
use crate::import::hierarchy::Node;
use crate::scene::Camera;

/// The node to attach this one's camera or light to: a new child if it has a target.
pub(super) fn holder(
    scene: &Scene,
    node: &ufbx::Node,
    takes: &Takes,
    tree: &mut Tree,
) -> Result<usize> {
    let connections = nodes::owner(node).element.connections_dst.iter();
    let mut aims = connections.filter(|connection| connection.dst_prop == "LookAtProperty");
    let target = aims.find_map(|connection| ufbx::as_node(&connection.src));
    let Some(target) = target else { return Ok(tree.holder(node)) };
    let rotation = turn(tree.global(node), tree.global(target).translation).into();
    let number = tree.hierarchy.add(Node {
        name: nodes::name_of(node).into(),
        parent: Some(tree.holder(node)),
        transform: LocalTransform { rotation, ..LocalTransform::IDENTITY },
        is_hidden: false,
    })?;
    let moves = ancestry(node).chain(ancestry(target)).any(|each| !takes.tracks(each).is_empty());
    if let Some(stack) = takes.stacks.first().filter(|_| moves) {
        let keys = takes::frames(scene, stack).map(|time| {
            let [own, target] = [node, target].map(|each| global_at(each, stack, time));
            (time, turn(own, target.translation).to_array())
        });
        let keys = takes::keyframes(Interpolation::Spherical, keys)?;
        tree.hierarchy.animate(number, Property::Rotation, keys)?;
    }
    Ok(number)
}

fn ancestry(node: &ufbx::Node) -> impl Iterator<Item = &ufbx::Node> {
    std::iter::successors(Some(node), |node| node.parent.as_deref())
}

fn global_at(node: &ufbx::Node, stack: &AnimStack, time: f64) -> DAffine3 {
    let locals = ancestry(node).map(|node| takes::local_at(node, stack, time).to_affine());
    locals.fold(DAffine3::IDENTITY, |below, local| local * below)
}

/// The rotation within a node that makes it face the target, upright.
fn turn(global: DAffine3, target: DVec3) -> DQuat {
    let both = Camera::posed(&global).zip(Camera::looking(global.translation, target).ok());
    both.map_or(DQuat::IDENTITY, |(own, aimed)| own.orientation.inverse() * aimed.orientation)
}
