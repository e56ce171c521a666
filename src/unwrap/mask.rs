//! The cells of a grid that a chart and its margin take.

use std::cmp::Reverse;

use glam::{DVec2, UVec2};

/// Cells that follow each other in a row.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Run {
    pub row: u32,
    pub start: u32,
    pub length: u32,
}

#[derive(PartialEq)]
pub(super) struct Mask {
    pub size: UVec2,
    /// Long ones come first, in scattered rows, so that a bad place is soon found out.
    pub runs: Vec<Run>,
}

/// Which cells some triangles touch.
pub(super) struct Coverage {
    pub size: UVec2,
    cells: Vec<bool>,
}

impl Coverage {
    pub fn new(size: UVec2, triangles: impl Iterator<Item = [DVec2; 3]>) -> Self {
        let mut cells = vec![false; size.x as usize * size.y as usize];
        let cell = |place: f64, axis: usize| (place as usize).min(size[axis] as usize - 1);
        for corners @ [a, b, c] in triangles {
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            let [first, last] = [low.y, high.y].map(|y| cell(y, 1));
            for row in first..=last {
                let band = [row as f64, row as f64 + 1.0];
                let [left, right] =
                    if first == last { [low.x, high.x] } else { span(corners, band) };
                if left <= right {
                    cells[row * size.x as usize..][cell(left, 0)..=cell(right, 0)].fill(true);
                }
            }
        }
        Self { size, cells }
    }

    /// After a quarter turn that takes (x, y) to (height - y, x).
    pub fn turned(&self) -> Self {
        let [width, height] = self.size.to_array().map(|side| side as usize);
        let column = |x| (0..height).rev().map(move |y| self.cells[y * width + x]);
        Self {
            size: UVec2::new(self.size.y, self.size.x),
            cells: (0..width).flat_map(column).collect(),
        }
    }

    /// Grown towards +x and +y. Where two such masks do not meet, `gap` cells lie between the charts.
    pub fn with_margin(&self, gap: u32) -> Mask {
        let (size, mut runs) = (self.size + gap, Vec::<Run>::new());
        // For each column, the first row that the cells so far do not reach.
        let mut ends = vec![0; self.size.x as usize];
        let mut rows = self.cells.chunks(self.size.x as usize);
        for row in 0..size.y {
            for (end, _) in ends.iter_mut().zip(rows.next().unwrap_or(&[])).filter(|own| *own.1) {
                *end = row + gap + 1;
            }
            for (x, _) in (0..).zip(&ends).filter(|(_, end)| **end > row) {
                match runs.last_mut() {
                    Some(run) if run.row == row && x <= run.start + run.length => {
                        run.length = x + gap + 1 - run.start;
                    }
                    _ => runs.push(Run { row, start: x, length: gap + 1 }),
                }
            }
        }
        runs.sort_by_key(|run| (Reverse(run.length.ilog2()), run.row.reverse_bits()));
        Mask { size, runs }
    }
}

/// The least and greatest x of a triangle between two heights. They are out of order if it has none.
pub(super) fn span([a, b, c]: [DVec2; 3], [bottom, top]: [f64; 2]) -> [f64; 2] {
    let [mut left, mut right] = [f64::INFINITY, f64::NEG_INFINITY];
    for [from, to] in [[a, b], [b, c], [c, a]] {
        // Two triangles must round the edge that they share alike.
        let [from, to] = if from.y < to.y { [from, to] } else { [to, from] };
        if from.y < to.y && from.y <= top && to.y >= bottom {
            let slope = (to.x - from.x) / (to.y - from.y);
            for x in [bottom.max(from.y), top.min(to.y)].map(|y| from.x + (y - from.y) * slope) {
                (left, right) = (left.min(x), right.max(x));
            }
        }
    }
    [left, right]
}
