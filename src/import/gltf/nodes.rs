//! Flattens the node hierarchy, composing transforms in f64.

use glam::{DAffine3, DMat4, DVec3, DVec4};

use super::document::{Document, Node, item};
use crate::animation::{LocalTransform, RestPose};
use crate::error::{Result, require};
use crate::scene::{self, Nodes};

/// A node, with its transform relative to the model's root.
pub(super) struct FlatNode<'a> {
    pub index: usize,
    parent: Option<usize>,
    pub node: &'a Node,
    pub transform: DAffine3,
    /// Whether it or an ancestor is invisible.
    pub is_hidden: bool,
}

/// Nodes depth first: those of the chosen scene, then the rest, which may be its joints.
pub(super) struct NodeTree<'a> {
    nodes: Vec<FlatNode<'a>>,
    /// How many of the nodes are in the chosen scene.
    shown: usize,
    /// By node index.
    pub transforms: Vec<DAffine3>,
}

impl<'a> NodeTree<'a> {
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
            Self { nodes: Vec::new(), shown: 0, transforms: vec![DAffine3::IDENTITY; count] };
        let mut seen = vec![false; count];
        roots.iter().try_for_each(|&root| tree.descend(document, root, &mut seen))?;
        tree.shown = tree.nodes.len();
        if let Some(index) = seen.iter().position(|&seen| !seen) {
            // A file with no scenes shows all its nodes, so each must be reachable from a root.
            require!(!document.scenes.is_empty(), "nodes[{index}] is in a cycle, or below one");
        }
        for root in parentless {
            // A fault outside the scene is no reason to refuse it.
            _ = tree.descend(document, root, &mut seen);
        }
        Ok(tree)
    }

    pub fn shown(&self) -> &[FlatNode<'a>] {
        &self.nodes[..self.shown]
    }

    /// The nodes that hold something. `counts` gives a node's own instances and lights.
    pub fn with_contents(
        &self,
        document: &Document,
        counts: impl Fn(&Node) -> Result<[usize; 2]>,
    ) -> Result<Nodes> {
        let (mut positions, mut ends) = (vec![0; self.transforms.len()], [0; 2]);
        let listed = self.shown().iter().enumerate().map(|(position, flat)| {
            positions[flat.index] = position;
            let (starts, own) = (ends, counts(flat.node)?);
            ends = [starts[0] + own[0], starts[1] + own[1]];
            let mesh_name = || document.meshes.get(flat.node.mesh?)?.name.clone();
            Ok(scene::Node {
                name: flat.node.name.clone().or_else(mesh_name).unwrap_or_default(),
                number: flat.index,
                parent: flat.parent.map(|parent| positions[parent]),
                end: 0,
                transform: flat.transform,
                instances: starts[0]..ends[0],
                lights: starts[1]..ends[1],
            })
        });
        listed.collect::<Result<_>>().map(Nodes::new)
    }

    pub fn rest_pose(&self) -> RestPose {
        let mut rest = RestPose {
            hierarchy: self.nodes.iter().map(|flat| (flat.index, flat.parent)).collect(),
            transforms: vec![LocalTransform::IDENTITY; self.transforms.len()],
            hides: vec![false; self.transforms.len()],
        };
        for &FlatNode { index, node, .. } in &self.nodes {
            (rest.transforms[index], rest.hides[index]) = (local_transform(node), hides(node));
        }
        rest
    }

    fn descend(&mut self, document: &'a Document, root: usize, seen: &mut [bool]) -> Result<()> {
        let mut waiting = vec![(root, None, false)];
        while let Some((index, parent, is_parent_hidden)) = waiting.pop() {
            let node = item(&document.nodes, "node", index)?;
            require!(
                !std::mem::replace(&mut seen[index], true),
                "nodes[{index}] is in a cycle, or has two parents"
            );
            let transform = local_transform(node).to_global(parent, &self.transforms);
            self.transforms[index] = transform;
            let is_hidden = is_parent_hidden || hides(node);
            waiting
                .extend(node.children.iter().rev().map(|&child| (child, Some(index), is_hidden)));
            self.nodes.push(FlatNode { index, parent, node, transform, is_hidden });
        }
        Ok(())
    }
}

fn hides(node: &Node) -> bool {
    node.extensions["KHR_node_visibility"]["visible"] == false
}

fn local_transform(node: &Node) -> LocalTransform {
    LocalTransform {
        matrix: node.matrix.map(|columns| DAffine3::from_mat4(DMat4::from_cols_array(&columns))),
        translation: node.translation.into(),
        rotation: node.rotation.map_or(DVec4::W, DVec4::from),
        scale: node.scale.map_or(DVec3::ONE, DVec3::from),
    }
}
