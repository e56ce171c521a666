//! The tree that OpenVDB and NanoVDB share: a root, two levels of nodes, and leaves of 8³ voxels.

use std::collections::HashSet;

use glam::{DAffine3, IVec3};
use rayon::prelude::*;

use super::cursor::Mask;
use crate::error::{Result, require};
use crate::import::At;
use crate::scene::{Grid, GridBuilder, LEAF_SIDE, LEAF_VOXELS};

/// So many leaves are unpacked at once, and then wait to be added in order.
const BATCH: usize = 4096;

pub(super) type LeafValues = [f32; LEAF_VOXELS];

/// A level of nodes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Level {
    Upper,
    Lower,
}

impl Level {
    /// Of an upper node, or of a tile of the root, in voxels.
    pub const ROOT_SIDE: i32 = 4096;

    fn bits(self) -> usize {
        if self == Self::Upper { 5 } else { 4 }
    }

    /// How many children or tiles a node has.
    pub fn slots(self) -> usize {
        1 << (3 * self.bits())
    }

    /// Of a child or a tile, in voxels.
    pub fn slot_side(self) -> i32 {
        if self == Self::Upper { 128 } else { LEAF_SIDE }
    }

    pub fn slot_origin(self, node: IVec3, slot: usize) -> IVec3 {
        let (slot, bits) = (slot as i32, self.bits() as i32);
        let place = IVec3::new(slot >> (2 * bits), slot >> bits, slot) & ((1 << bits) - 1);
        node + place * self.slot_side()
    }
}

/// A grid's tiles and where its leaves are, which shows its size before it takes the memory.
pub(super) struct Tree<Leaf> {
    pub background: f32,
    is_level_set: bool,
    root_slots: HashSet<IVec3>,
    /// The origin, the side and the value.
    tiles: Vec<(IVec3, i32, f32)>,
    /// How many leaves the tiles stand for.
    tiled_leaves: u64,
    leaves: Vec<(IVec3, Leaf)>,
}

impl<Leaf: Sync> Tree<Leaf> {
    pub fn new(background: f32, is_level_set: bool) -> Self {
        let (root_slots, tiles, leaves) = Default::default();
        Self { background, is_level_set, root_slots, tiles, tiled_leaves: 0, leaves }
    }

    /// What a stored value stands for.
    fn value(&self, stored: f32, is_active: bool) -> f32 {
        match self.is_level_set {
            // As OpenVDB's `sdfToFogVolume`: it rises from the surface to the narrow band's inner edge.
            true if stored < 0.0 => (-stored / self.background.abs()).min(1.0),
            true => 0.0,
            // The background goes on for ever, so it counts as empty.
            false if !is_active && stored == self.background => 0.0,
            false => stored,
        }
    }

    /// For each tile and child of the root.
    pub fn claim(&mut self, origin: IVec3) -> Result<()> {
        require!(
            origin & (Level::ROOT_SIDE - 1) == IVec3::ZERO && self.root_slots.insert(origin),
            "the tree is damaged: its node at {origin} overlaps another"
        );
        Ok(())
    }

    pub fn add_tile(
        &mut self,
        origin: IVec3,
        side: i32,
        stored: f32,
        is_active: bool,
    ) -> Result<()> {
        let value = self.value(stored, is_active);
        if value > 0.0 || value.is_nan() {
            self.tiles.push((origin, side, value));
            self.tiled_leaves += ((side / LEAF_SIDE) as u64).pow(3);
            self.check_size()?;
        }
        Ok(())
    }

    pub fn add_leaf(&mut self, origin: IVec3, leaf: Leaf) -> Result<()> {
        self.leaves.push((origin, leaf));
        self.check_size()
    }

    fn check_size(&self) -> Result<()> {
        let leaves = self.leaves.len() as u64;
        GridBuilder::check_leaves(leaves, leaves + self.tiled_leaves)
    }

    /// In the order that they were added.
    pub fn leaves_mut(&mut self) -> impl Iterator<Item = &mut Leaf> {
        self.leaves.iter_mut().map(|(_, leaf)| leaf)
    }

    /// `read` gives a leaf's stored values, and says which of them are active.
    pub fn into_grid<'a>(
        self,
        transform: DAffine3,
        read: impl Fn(&Leaf) -> Result<(LeafValues, Mask<'a>)> + Sync,
    ) -> Result<Grid> {
        let mut builder = GridBuilder::default();
        let values_of = |(origin, leaf): &(IVec3, Leaf)| -> Result<LeafValues> {
            let (stored, active) = read(leaf).at(format_args!("the leaf at {origin}"))?;
            Ok(std::array::from_fn(|index| self.value(stored[index], active.is_on(index))))
        };
        for batch in self.leaves.chunks(BATCH) {
            let unpacked: Vec<_> = batch.par_iter().map(values_of).collect();
            for ((origin, _), values) in batch.iter().zip(unpacked) {
                builder.set_leaf(*origin, &values?)?;
            }
        }
        for &(origin, side, value) in &self.tiles {
            builder.fill(origin, side, value)?;
        }
        builder.finish(transform)
    }
}
