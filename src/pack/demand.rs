//! What a scene's tables are wanted for.

use super::trees::Effort;

/// How much of a scene is needed.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Detail {
    Geometry,
    Everything,
}

/// What the tables are wanted for.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    pub detail: Detail,
    /// New trees are built with this effort, and any that had less are built again.
    pub effort: Effort,
    /// Whether each mesh must have a tree of its own, as hardware traversal needs.
    pub needs_own_trees: bool,
    /// The device's `max_texture_dimension_2d`.
    pub texture_limit: u32,
    /// How often the largest textures are halved beyond that, to spare memory.
    pub texture_halvings: u32,
    /// The bytes that a storage binding holds, and that a whole table does. The gaps that edits
    /// leave must not take a table past either.
    pub table_limits: [u64; 2],
}

impl Demand {
    pub fn new(detail: Detail, effort: Effort, texture_limit: u32) -> Self {
        let table_limits = [u64::MAX; 2];
        Self {
            detail,
            effort,
            needs_own_trees: false,
            texture_limit,
            texture_halvings: 0,
            table_limits,
        }
    }
}
