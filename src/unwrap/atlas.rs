//! The free cells of an atlas, and the first place where a mask fits among them.

use std::ops::Range;

use foldhash::HashMap;
use glam::UVec2;

use super::mask::{Mask, Run};

pub(super) struct Atlas {
    size: UVec2,
    /// The free stretches of each row, from the left.
    rows: Vec<Vec<Range<u32>>>,
    /// No run is shorter, so shorter stretches are forgotten.
    shortest_run: u32,
    /// By size of mask, the row where the last search ended. Starting there keeps many small charts
    /// from each searching the whole atlas.
    resume_rows: HashMap<[u32; 2], u32>,
}

impl Atlas {
    pub fn new(size: UVec2, shortest_run: u32) -> Self {
        let rows = vec![Vec::from_iter(std::iter::once(0..size.x)); size.y as usize];
        Self { size, rows, shortest_run, resume_rows: HashMap::default() }
    }

    /// Places whichever of the masks ends in the lowest row. Returns its index and its corner.
    pub fn place(&mut self, masks: &[Mask]) -> Option<(usize, UVec2)> {
        let (mut best, mut ceiling) = (None, self.size.y + 1);
        for (index, mask) in masks.iter().enumerate() {
            if masks[..index].contains(mask) || mask.size.x > self.size.x {
                continue;
            }
            let first = self.resume_rows.get(&mask.size.to_array()).copied().unwrap_or(0);
            let rows = first..ceiling.saturating_sub(mask.size.y);
            let found = rows.clone().find_map(|y| Some(UVec2::new(self.fit(mask, y)?, y)));
            if let Some(corner) = found {
                (best, ceiling) = (Some((index, corner)), corner.y + mask.size.y);
            }
        }
        let (index, corner) = best?;
        for mask in masks {
            let row = self.resume_rows.entry(mask.size.to_array()).or_default();
            *row = ceiling.saturating_sub(mask.size.y).max(*row);
        }
        masks[index].runs.iter().for_each(|run| self.take(run, corner));
        Some((index, corner))
    }

    /// The least x at which the mask fits with its first row at `y`. Each run in turn pushes it to
    /// the right, until all are content.
    fn fit(&self, mask: &Mask, y: u32) -> Option<u32> {
        let mut x = 0;
        'pushed: while x + mask.size.x <= self.size.x {
            for run in &mask.runs {
                let (row, start) = (&self.rows[(y + run.row) as usize], x + run.start);
                let ahead = &row[row.partition_point(|free| free.end < start + run.length)..];
                let free = ahead.iter().find(|free| free.end - free.start >= run.length)?;
                if free.start > start {
                    x = free.start - run.start;
                    continue 'pushed;
                }
            }
            return Some(x);
        }
        None
    }

    fn take(&mut self, run: &Run, corner: UVec2) {
        let (row, start) = (&mut self.rows[(corner.y + run.row) as usize], corner.x + run.start);
        let index = row.partition_point(|free| free.end <= start);
        let rest = [row[index].start..start, start + run.length..row[index].end];
        let useful = rest.into_iter().filter(|free| free.end - free.start >= self.shortest_run);
        row.splice(index..=index, useful);
    }
}
