//! Sparse grids in one table of words, as `wgsl/volumes/grid.wgsl` reads them.
//!
//! A block or a cell is two words. The first is where its cells or voxels start, and the second holds a
//! cell's least and greatest value, rounded outwards to 16 bits each. If the first is 0, the second is the
//! one value that it has everywhere. Each voxel is 10 bits of its cell's range.

use std::collections::BTreeMap;

use glam::{DVec3, IVec3, UVec3};
use rayon::prelude::*;

use crate::error::{Error, Result};
use crate::memory;
use crate::scene::{Grid, LEAF_SIDE, Leaf, Scene, VolumeGrids, voxel_number};

/// Cells along a block's side.
const BLOCK_SIDE: i32 = 4;
const BLOCK_WORDS: usize = 2 * 64;
/// A cell also has the first voxels of its neighbours, so 9³, and a word holds three.
const CELL_VOXELS: usize = 729;
const CELL_WORDS: usize = CELL_VOXELS / 3;
/// So many are packed before they are moved to the table, which bounds the memory beside it.
const CELLS_PER_STEP: usize = 1 << 14;

/// Where a grid is in the table.
#[derive(Clone, Copy)]
pub(super) struct PackedGrid {
    pub first_block: u32,
    pub blocks: UVec3,
    /// The first block's lowest voxel.
    pub origin: IVec3,
}

#[derive(Default)]
pub(crate) struct Voxels {
    /// Taken when they are uploaded.
    pub words: Vec<u32>,
    /// By the grid's stamp.
    grids: BTreeMap<u64, PackedGrid>,
}

impl Voxels {
    pub(super) fn new(scene: &Scene) -> Result<Self> {
        // Nothing starts at word 0.
        let mut all = Self { words: vec![0; 4], ..Self::default() };
        for (stamp, grid) in grids_of(scene) {
            let packed = all.add(grid)?;
            all.grids.insert(stamp, packed);
        }
        all.words.resize(all.words.len().next_multiple_of(4), 0);
        Ok(all)
    }

    pub(super) fn suit(&self, scene: &Scene) -> bool {
        self.grids.keys().eq(grids_of(scene).keys())
    }

    /// None if it is all zeros, or only geometry was packed.
    pub(super) fn of(&self, grid: &Grid) -> Option<PackedGrid> {
        self.grids.get(&grid.stamp).copied()
    }

    fn add(&mut self, grid: &Grid) -> Result<PackedGrid> {
        let cell_of = |voxel: DVec3| (voxel / f64::from(LEAF_SIDE)).floor().as_ivec3();
        let (first, last) = (cell_of(grid.support().min), cell_of(grid.support().max));
        let blocks = ((last - first) / BLOCK_SIDE + 1).as_uvec3();
        let first_block = self.grow(2 * blocks.as_u64vec3().element_product() as usize)?;
        let block_of = |cell: IVec3| {
            let block = ((cell - first) / BLOCK_SIDE).as_uvec3();
            first_block + 2 * ((block.x * blocks.y + block.y) * blocks.z + block.z) as usize
        };
        // A cell reaches into the leaves above it.
        let mut cells: Vec<_> =
            grid.leaves().flat_map(|(place, _)| CORNERS.map(|step| place - step)).collect();
        cells.retain(|cell| cell.cmpge(first).all() && cell.cmple(last).all());
        cells.par_sort_unstable_by_key(|&cell| (block_of(cell), cell.to_array()));
        cells.dedup();

        for cells in cells.chunks(CELLS_PER_STEP) {
            let packed: Vec<_> = cells.par_iter().map(|&cell| pack_cell(grid, cell)).collect();
            for (&cell, (values, voxels)) in cells.iter().zip(packed).filter(|(_, own)| own.0 != 0)
            {
                let block = block_of(cell);
                if self.words[block] == 0 {
                    self.words[block] = self.grow(BLOCK_WORDS)? as u32;
                }
                let within = (cell - first) % BLOCK_SIDE;
                let at = self.words[block] as usize
                    + 2 * ((within.x * 4 + within.y) * 4 + within.z) as usize;
                self.words[at + 1] = values;
                if let Some(voxels) = voxels {
                    let start = self.grow(CELL_WORDS)?;
                    self.words[start..].copy_from_slice(&voxels[..]);
                    self.words[at] = start as u32;
                }
                self.drop_if_uniform(block);
            }
        }
        Ok(PackedGrid { first_block: first_block as u32, blocks, origin: first * LEAF_SIDE })
    }

    /// A block that has just been filled with one value needs no cells.
    fn drop_if_uniform(&mut self, block: usize) {
        let start = self.words[block] as usize;
        let value = self.words[start + BLOCK_WORDS - 1];
        if start + BLOCK_WORDS == self.words.len()
            && self.words[start..].chunks(2).all(|cell| cell == [0, value])
        {
            self.words.truncate(start);
            self.words[block..block + 2].copy_from_slice(&[0, value]);
        }
    }

    /// Adds zeros, and returns where they start.
    fn grow(&mut self, count: usize) -> Result<usize> {
        let start = self.words.len();
        if start as u64 + count as u64 > i32::MAX as u64 {
            return Err(Error::Limit("the scene's grids take more than 8 GiB".into()));
        }
        memory::reserve("the scene's grids", &mut self.words, count)?;
        self.words.resize(start + count, 0);
        Ok(start)
    }
}

const CORNERS: [IVec3; 8] = {
    let (mut corners, mut index) = ([IVec3::ZERO; 8], 0);
    while index < 8 {
        corners[index as usize] = IVec3::new(index >> 2, index >> 1 & 1, index & 1);
        index += 1;
    }
    corners
};

/// Hidden instances' too, so that showing one again costs nothing.
fn grids_of(scene: &Scene) -> BTreeMap<u64, &Grid> {
    let shown = scene.meshes().filter(|&(id, _)| !scene.is_mesh_hidden(id));
    let volumes = shown.flat_map(|(_, mesh)| mesh.parts()).filter_map(|part| part.grids());
    let grids =
        volumes.flat_map(VolumeGrids::each).flatten().filter(|grid| !grid.support().is_empty());
    grids.map(|grid| (grid.stamp, &**grid)).collect()
}

/// Its second word, and its voxels unless they are all alike.
fn pack_cell(grid: &Grid, cell: IVec3) -> (u32, Option<Box<[u32; CELL_WORDS]>>) {
    let leaves = CORNERS.map(|step| grid.leaf(cell + step).unwrap_or(&Leaf::Uniform(0.0)));
    if let Leaf::Uniform(value) = leaves[0]
        && leaves.iter().all(|leaf| *leaf == leaves[0])
    {
        return (value.to_bits(), None);
    }
    let values: [f32; CELL_VOXELS] = std::array::from_fn(|index| {
        let voxel = IVec3::new(index as i32 / 81, index as i32 / 9 % 9, index as i32 % 9);
        leaves[(voxel >> 3i32).dot(IVec3::new(4, 2, 1)) as usize].value(voxel_number(voxel))
    });
    // Floats that are not negative are in the order of their bits.
    let (least, most) = values.iter().fold((u32::MAX, 0), |(least, most), value| {
        (least.min(value.to_bits()), most.max(value.to_bits()))
    });
    if least == most {
        return (least, None);
    }
    let (low, high) = (least >> 16, most.div_ceil(1 << 16).min(f32::MAX.to_bits() >> 16));
    let [bottom, top] = [low, high].map(|bits| f64::from(f32::from_bits(bits << 16)));
    let level = |value: f32| {
        (((f64::from(value) - bottom) / (top - bottom) * 1023.0 + 0.5) as u32).min(1023)
    };
    let word = |index: usize| (0..3).map(|nth| level(values[3 * index + nth]) << (10 * nth)).sum();
    (high << 16 | low, Some(Box::new(std::array::from_fn(word))))
}
