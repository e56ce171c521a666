//! Flattens the node hierarchy, composing transforms in f64.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::document::{Document, Node, item};
use crate::error::{Result, require};

pub(super) struct Placed<'a> {
    pub index: usize,
    pub parent: Option<usize>,
    pub node: &'a Node,
    pub transform: DAffine3,
}

/// Nodes depth first: those of the chosen scene, then the rest, which may be its joints.
pub(super) struct Tree<'a> {
    pub placed: Vec<Placed<'a>>,
    shown: usize,
    /// By node index.
    pub transforms: Vec<DAffine3>,
}

impl<'a> Tree<'a> {
    pub fn new(document: &'a Document, scene: Option<usize>) -> Result<Self> {
        let count = document.nodes.len();
        let mut is_child = vec![false; count];
        for &child in document.nodes.iter().flat_map(|node| &node.children) {
            is_child.get_mut(child).into_iter().for_each(|is_child| *is_child = true);
        }
        let parentless: Vec<_> = (0..count).filter(|&index| !is_child[index]).collect();
        let roots = match (scene.or(document.scene), document.scenes.is_empty()) {
            (None, true) => &parentless,
            (chosen, _) => &item(&document.scenes, "scene", chosen.unwrap_or(0))?.nodes,
        };
        let mut tree =
            Self { placed: Vec::new(), shown: 0, transforms: vec![DAffine3::IDENTITY; count] };
        let mut seen = vec![false; count];
        roots.iter().try_for_each(|&root| tree.descend(document, root, &mut seen))?;
        tree.shown = tree.placed.len();
        if let Some(index) = seen.iter().position(|&seen| !seen) {
            // With no scenes, every node is shown that a root leads to.
            require!(!document.scenes.is_empty(), "nodes[{index}] is in a cycle, or below one");
        }
        for root in parentless {
            // A fault outside the scene is no reason to refuse it.
            _ = tree.descend(document, root, &mut seen);
        }
        Ok(tree)
    }

    pub fn shown(&self) -> &[Placed<'a>] {
        &self.placed[..self.shown]
    }

    fn descend(&mut self, document: &'a Document, root: usize, seen: &mut [bool]) -> Result<()> {
        let mut waiting = vec![(root, None)];
        while let Some((index, parent)) = waiting.pop() {
            let node = item(&document.nodes, "node", index)?;
            require!(
                !std::mem::replace(&mut seen[index], true),
                "nodes[{index}] is in a cycle, or has two parents"
            );
            let transform = Pose::of(node).under(parent, &self.transforms);
            self.transforms[index] = transform;
            waiting.extend(node.children.iter().rev().map(|&child| (child, Some(index))));
            self.placed.push(Placed { index, parent, node, transform });
        }
        Ok(())
    }
}

/// A node's transform within its parent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pose {
    /// It takes the place of the other three.
    pub matrix: Option<DAffine3>,
    pub translation: DVec3,
    pub rotation: DVec4,
    pub scale: DVec3,
}

impl Pose {
    pub const IDENTITY: Self =
        Self { matrix: None, translation: DVec3::ZERO, rotation: DVec4::W, scale: DVec3::ONE };

    pub fn of(node: &Node) -> Self {
        Self {
            matrix: node
                .matrix
                .map(|columns| DAffine3::from_mat4(DMat4::from_cols_array(&columns))),
            translation: node.translation.into(),
            rotation: node.rotation.map_or(DVec4::W, DVec4::from),
            scale: node.scale.map_or(DVec3::ONE, DVec3::from),
        }
    }

    pub fn transform(&self) -> DAffine3 {
        self.matrix.unwrap_or_else(|| {
            let rotation = DQuat::from_vec4(self.rotation.normalize_or(DVec4::W));
            DAffine3::from_scale_rotation_translation(self.scale, rotation, self.translation)
        })
    }

    pub fn under(&self, parent: Option<usize>, transforms: &[DAffine3]) -> DAffine3 {
        parent.map_or(DAffine3::IDENTITY, |parent| transforms[parent]) * self.transform()
    }
}
