//! Tells which instances are copies of each other.

use openusd::pcp::{LayerId, Node};
use openusd::sdf::Path;

use super::prim::{Stage, failure};
use crate::error::Result;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Prototype {
    /// What an instance's own arcs lead to: each layer, path, and offset and scale in time.
    Arcs(Vec<(LayerId, Path, [u64; 2])>),
    /// The root of what a point instancer places.
    Prim(Path),
}

impl Prototype {
    /// None unless the prim is an instance. `openusd` would tell too, but in a time that grows with
    /// the number of instances before this one.
    pub fn of(stage: &Stage, path: &Path) -> Result<Option<Self>> {
        let prim = stage.composed.prim(path);
        if !prim.is_instance().map_err(failure)? {
            return Ok(None);
        }
        let index = prim.prim_index().graph().map_err(failure)?;
        let is_from_own_arc = |node: &&Node| {
            let parent = |node: &Node| node.parent().map(|parent| index.node(parent));
            std::iter::successors(Some(*node), |node| parent(node)).any(|node| {
                let depth = usize::from(node.namespace_depth());
                parent(node).is_some_and(|parent| parent.path().prim_element_count() <= depth)
            })
        };
        let arcs = index.nodes().filter(is_from_own_arc).map(|node| {
            let time = node.map_to_root().time_offset();
            (node.layer_id(), node.path().clone(), [time.offset, time.scale].map(f64::to_bits))
        });
        Ok(Some(Self::Arcs(arcs.collect())))
    }
}
