//! The file's nodes as a hierarchy, with their motion and their visibility.

use glam::DAffine3;
use ufbx::{ElementType, Scene};

use super::convert;
use super::takes::{self, Takes};
use crate::animation::{Interpolation, Property};
use crate::error::Result;
use crate::import::hierarchy::{Hierarchy, Node};
use crate::import::{At, Imported, text};

/// How the names of Unreal Engine's collision shapes begin.
const COLLIDERS: [&str; 4] = ["UBX_", "UCP_", "UCX_", "USP_"];

pub(super) struct Tree {
    pub hierarchy: Hierarchy,
    /// By the number of a node in the file, its number in the hierarchy.
    numbers: Vec<usize>,
    /// Likewise, the node that its mesh or light is attached to.
    holders: Vec<usize>,
}

impl Tree {
    /// The root, which converts the file's units and axes, is given this name.
    pub fn new(scene: &Scene, root: &str, takes: &Takes, imported: &mut Imported) -> Result<Self> {
        let count = scene.nodes.len();
        let (numbers, holders) = (vec![0; count], vec![0; count]);
        let mut tree = Self { hierarchy: Hierarchy::default(), numbers, holders };
        let hidden = hidden_nodes(scene, imported);
        let is_blender = scene.metadata.exporter == ufbx::Exporter::BlenderBinary;
        // Blender never hides a node's children with it. Other programs mark those that stay.
        let inherits = |child: &ufbx::Node| {
            let is_marked = convert::number(&child.element, "Visibility Inheritance") == Some(0.0);
            is_helper(child) || !(is_blender || is_marked)
        };
        let hides_below = |node: &ufbx::Node| {
            let scaled = node.scale_helper.iter().flat_map(|helper| &helper.children);
            scaled.chain(&node.children).all(inherits)
        };
        let hides_below: Vec<_> = (&scene.nodes).into_iter().map(hides_below).collect();
        // ufbx lists parents before their children.
        for node in &scene.nodes {
            let name = if node.is_root { root } else { name_of(node) };
            let owner = owner(node);
            let hides_below = hides_below[index(owner)];
            let is_hidden = hidden[index(owner)];
            let is_owner = !is_helper(node);
            let number = tree.hierarchy.add(Node {
                name: name.into(),
                parent: node.parent.as_ref().map(|parent| tree.number(parent)),
                transform: convert::transform(&node.local_transform),
                is_hidden: is_hidden && hides_below && is_owner,
            })?;
            for (property, keys) in takes.tracks(node) {
                tree.hierarchy.animate(number, *property, keys.clone())?;
            }
            let toggles = takes.curve(&owner.element, "Visibility");
            let mut holder = number;
            if !hides_below && (is_hidden || toggles.is_some()) && node.attrib.is_some() {
                let child = Node::new(name, Some(number), DAffine3::IDENTITY);
                holder = tree.hierarchy.add(Node { is_hidden, ..child })?;
            }
            if let Some(curve) = toggles.filter(|_| holder != number || (hides_below && is_owner)) {
                let keys = curve.iter().map(|&(time, value)| (time, [f64::from(value[0] >= 0.5)]));
                let keys = takes::keyframes(Interpolation::Step, keys).at(text::quoted(name))?;
                tree.hierarchy.animate(holder, Property::Visibility, keys)?;
            }
            (tree.numbers[index(node)], tree.holders[index(node)]) = (number, holder);
        }
        Ok(tree)
    }

    pub fn number(&self, node: &ufbx::Node) -> usize {
        self.numbers[index(node)]
    }

    pub fn holder(&self, node: &ufbx::Node) -> usize {
        self.holders[index(node)]
    }

    /// In the rest pose.
    pub fn global(&self, node: &ufbx::Node) -> DAffine3 {
        self.hierarchy.global(self.number(node))
    }
}

fn index(node: &ufbx::Node) -> usize {
    node.element.typed_id as usize
}

/// ufbx adds such nodes for geometric transforms, and for scales that children do not inherit.
fn is_helper(node: &ufbx::Node) -> bool {
    node.is_geometry_transform_helper || node.is_scale_helper
}

/// The node of the file that this one is, or is a helper of.
pub(super) fn owner(mut node: &ufbx::Node) -> &ufbx::Node {
    while let Some(parent) = node.parent.as_ref().filter(|_| is_helper(node)) {
        node = parent;
    }
    node
}

pub(super) fn name_of(node: &ufbx::Node) -> &str {
    &owner(node).element.name
}

/// By the number of a node in the file.
fn hidden_nodes(scene: &Scene, imported: &mut Imported) -> Vec<bool> {
    let mut hidden = Vec::new();
    for node in &scene.nodes {
        let is_collider = COLLIDERS.iter().any(|start| node.element.name.starts_with(start));
        if is_collider {
            imported.warn("collision shapes, such as those named UCX_, are hidden".into());
        }
        // `Node::visible` is false for every node of the oldest files.
        let is_off = |name| convert::number(&node.element, name) == Some(0.0);
        hidden.push(is_collider || is_off("Visibility") || is_off("Show"));
    }
    let layers = scene.display_layers.iter().filter(|layer| !layer.visible);
    let in_layers = layers.flat_map(|layer| &layer.nodes);
    in_layers.for_each(|node| hidden[index(node)] = true);
    // The first child of a group of levels of detail is the finest.
    for group in scene.nodes.iter().filter(|node| node.attrib_type == ElementType::LodGroup) {
        let levels = group.children.iter().filter(|child| !is_helper(child));
        levels.enumerate().for_each(|(level, child)| hidden[index(child)] = level > 0);
    }
    hidden
}
