//! Flattens the node hierarchy, composing transforms in f64.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::document::{Document, Node, item};
use crate::error::{Result, require};

pub(super) struct Placed<'a> {
    pub index: usize,
    pub node: &'a Node,
    pub transform: DAffine3,
}

/// The nodes of the file's scene, depth first.
pub(super) fn flatten(document: &Document) -> Result<Vec<Placed<'_>>> {
    let roots = match (document.scene, document.scenes.is_empty()) {
        (None, true) => parentless(document),
        (chosen, _) => item(&document.scenes, "scene", chosen.unwrap_or(0))?.nodes.clone(),
    };
    let (mut placed, mut seen) = (Vec::new(), vec![false; document.nodes.len()]);
    let mut waiting: Vec<_> = roots.iter().rev().map(|&root| (root, DAffine3::IDENTITY)).collect();
    while let Some((index, parent)) = waiting.pop() {
        let node = item(&document.nodes, "node", index)?;
        require!(
            !std::mem::replace(&mut seen[index], true),
            "nodes[{index}] is in a cycle, or has two parents"
        );
        let transform = parent * local_transform(node);
        waiting.extend(node.children.iter().rev().map(|&child| (child, transform)));
        placed.push(Placed { index, node, transform });
    }
    Ok(placed)
}

fn parentless(document: &Document) -> Vec<usize> {
    let children: std::collections::HashSet<_> =
        document.nodes.iter().flat_map(|node| &node.children).collect();
    (0..document.nodes.len()).filter(|index| !children.contains(index)).collect()
}

fn local_transform(node: &Node) -> DAffine3 {
    if let Some(matrix) = &node.matrix {
        return DAffine3::from_mat4(DMat4::from_cols_array(matrix));
    }
    let rotation = node
        .rotation
        .and_then(|q| DVec4::from(q).try_normalize())
        .map_or(DQuat::IDENTITY, DQuat::from_vec4);
    let scale = node.scale.map_or(DVec3::ONE, DVec3::from);
    DAffine3::from_scale_rotation_translation(scale, rotation, node.translation.into())
}
