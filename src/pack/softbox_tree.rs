//! A tree of spheres in which scattered rays find softboxes. It is walked without a stack.

use glam::Vec3;

use crate::layout::{self, NONE, SoftboxNode};

/// Over those of the lights that are softboxes.
pub(super) fn build(lights: &[layout::Light]) -> Vec<SoftboxNode> {
    let softboxes = (0..).zip(lights).filter(|(_, light)| light.half_size.x > 0.0);
    let leaf = |(light, record): (u32, &layout::Light)| SoftboxNode {
        centre: record.position,
        radius: record.half_size.length() * 1.001,
        light,
        ..SoftboxNode::default()
    };
    let (mut leaves, mut nodes) = (softboxes.map(leaf).collect::<Vec<_>>(), Vec::new());
    add(&mut nodes, &mut leaves);
    nodes
}

fn add(nodes: &mut Vec<SoftboxNode>, leaves: &mut [SoftboxNode]) {
    // Testing a few leaves is quicker than testing a parent first.
    if leaves.len() <= 4 {
        for leaf in leaves {
            nodes.push(SoftboxNode { skip: nodes.len() as u32 + 1, ..*leaf });
        }
        return;
    }
    let centres = || leaves.iter().map(|leaf| leaf.centre);
    let (min, max) = (centres().fold(Vec3::MAX, Vec3::min), centres().fold(Vec3::MIN, Vec3::max));
    let (centre, axis) = (min.midpoint(max), (max - min).max_position());
    let reach = leaves.iter().map(|leaf| leaf.centre.distance(centre) + leaf.radius);
    let (index, radius) = (nodes.len(), reach.fold(0.0, f32::max) * 1.001);
    nodes.push(SoftboxNode { centre, radius, light: NONE, ..SoftboxNode::default() });
    leaves.sort_by(|a, b| a.centre[axis].total_cmp(&b.centre[axis]));
    let (first, second) = leaves.split_at_mut(leaves.len() / 2);
    add(nodes, first);
    add(nodes, second);
    nodes[index].skip = nodes.len() as u32;
}
