//! The tree of nodes that a model's file puts its objects and lights in.

use std::ops::Range;

use glam::DAffine3;

/// A node that has objects or lights, or has some below it. A tree lists its nodes depth first.
#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub name: String,
    /// Its number in the model's file, by which an animation knows it.
    pub number: usize,
    pub parent: Option<usize>,
    /// One past the last node below it.
    pub end: usize,
    /// To the model's coordinates, in the rest pose.
    pub transform: DAffine3,
    /// The model's instances and lights that it or a node below it holds. Its own come first.
    pub instances: Range<usize>,
    pub lights: Range<usize>,
}

/// Empty for a format that has no nodes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Nodes(Vec<Node>);

impl std::ops::Deref for Nodes {
    type Target = [Node];

    fn deref(&self) -> &[Node] {
        &self.0
    }
}

impl Nodes {
    /// Takes every node depth first, each with only its own instances and lights, and no `end`.
    pub fn new(mut all: Vec<Node>) -> Self {
        for index in (0..all.len()).rev() {
            let (instances, lights) = (all[index].instances.end, all[index].lights.end);
            if let Some(parent) = all[index].parent.map(|parent| &mut all[parent]) {
                parent.instances.end = parent.instances.end.max(instances);
                parent.lights.end = parent.lights.end.max(lights);
            }
        }
        let (mut kept, mut positions) = (Vec::<Node>::new(), Vec::new());
        for node in all {
            positions.push(kept.len());
            if !node.instances.is_empty() || !node.lights.is_empty() {
                let parent = node.parent.map(|parent| positions[parent]);
                kept.push(Node { parent, end: kept.len() + 1, ..node });
            }
        }
        for index in (0..kept.len()).rev() {
            if let Some(parent) = kept[index].parent {
                kept[parent].end = kept[parent].end.max(kept[index].end);
            }
        }
        Self(kept)
    }

    /// The instances and lights of this node, without those below it.
    pub fn own(&self, index: usize) -> (Range<usize>, Range<usize>) {
        let Node { instances, lights, end, .. } = &self[index];
        match self.get(index + 1).filter(|_| index + 1 < *end) {
            Some(child) => {
                (instances.start..child.instances.start, lights.start..child.lights.start)
            }
            None => (instances.clone(), lights.clone()),
        }
    }

    /// The nodes directly below this one, or with none the roots.
    #[cfg(feature = "viewer")]
    pub fn children(&self, parent: Option<usize>) -> impl Iterator<Item = usize> {
        let (first, end) = parent.map_or((0, self.len()), |parent| (parent + 1, self[parent].end));
        let within = move |index: usize| (index < end).then_some(index);
        std::iter::successors(within(first), move |&index| within(self[index].end))
    }

    /// The node whose own instance or light this is.
    #[cfg(feature = "viewer")]
    pub fn holder(&self, index: usize, range: fn(&Node) -> &Range<usize>) -> Option<usize> {
        let last = self.partition_point(|node| range(node).start <= index).checked_sub(1)?;
        range(&self[last]).contains(&index).then_some(last)
    }
}
