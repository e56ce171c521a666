//! The filaments that PrusaSlicer and its descendants paint onto triangles.
//!
//! A triangle's code is a tree in hexadecimal digits, read from the last. A digit's low two bits count
//! the sides that are halved. Its high two give the corner that the split starts from or, in a leaf,
//! the filament, where 3 means that further digits are added to it.

use std::ops::Range;

use foldhash::HashMap;
use glam::Vec3;

use super::model::Mesh;
use crate::error::Result;
use crate::import::{At, invalid, limits};

pub(super) struct Painted<'a> {
    mesh: &'a Mesh,
    /// Of the midpoints, which are numbered after the mesh's vertices.
    added: Vec<Vec3>,
    /// By an edge's vertices, the lower first.
    midpoints: HashMap<[u32; 2], u32>,
    /// Each with the number of the triangle that it is a piece of, and its filament, or 0.
    pieces: Vec<(usize, [u32; 3], u32)>,
}

impl<'a> Painted<'a> {
    pub fn new(mesh: &'a Mesh, range: Range<usize>) -> Result<Self> {
        let (added, midpoints, pieces) = Default::default();
        let mut painted = Self { mesh, added, midpoints, pieces };
        for number in range {
            let code = mesh.painting.get(&number).map_or("0", |code| code);
            let added = painted.add(number, mesh.triangles[number], code);
            added.at(format_args!("triangle {number}"))?;
        }
        Ok(painted)
    }

    fn add(&mut self, number: usize, whole: [u32; 3], code: &str) -> Result<()> {
        let mut digits = code.chars().rev().map_while(|digit| digit.to_digit(16));
        let mut next = || digits.next().ok_or_else(|| invalid("its paint is damaged"));
        // The code has a triangle's last piece first.
        let mut waiting = vec![whole];
        while let Some(triangle) = waiting.pop() {
            limits::PAINTED.check(self.pieces.len() + waiting.len())?;
            let digit = next()?;
            let (halved, mut value) = (digit & 3, digit >> 2);
            let [a, b, c] = [0, 1, 2].map(|corner| triangle[(value as usize + corner) % 3]);
            match halved {
                0 => {
                    let mut goes_on = value == 3;
                    while goes_on {
                        let more = next()?;
                        (value, goes_on) = (value.saturating_add(more), more == 15);
                    }
                    self.pieces.push((number, triangle, value));
                }
                1 => {
                    let bc = self.halve(b, c);
                    waiting.extend([[a, b, bc], [bc, c, a]]);
                }
                2 => {
                    let (ab, ca) = (self.halve(a, b), self.halve(c, a));
                    waiting.extend([[a, ab, ca], [ab, b, ca], [b, c, ca]]);
                }
                _ => {
                    let (ab, bc, ca) = (self.halve(a, b), self.halve(b, c), self.halve(c, a));
                    waiting.extend([[a, ab, ca], [ab, b, bc], [bc, c, ca], [ab, bc, ca]]);
                }
            }
        }
        Ok(())
    }

    pub fn position(&self, vertex: u32) -> Vec3 {
        let (own, vertex) = (&self.mesh.positions, vertex as usize);
        own.get(vertex).copied().unwrap_or_else(|| self.added[vertex - own.len()])
    }

    fn halve(&mut self, a: u32, b: u32) -> u32 {
        let middle = self.position(a).midpoint(self.position(b));
        *self.midpoints.entry([a.min(b), a.max(b)]).or_insert_with(|| {
            self.added.push(middle);
            (self.mesh.positions.len() + self.added.len() - 1) as u32
        })
    }

    /// Cuts each piece wherever its neighbours are cut, so that the mesh stays closed and smooth.
    pub fn each_triangle(
        &self,
        found: &mut impl FnMut(usize, [u32; 3], u32) -> Result<()>,
    ) -> Result<()> {
        let (mut waiting, mut count) = (Vec::new(), 0);
        for &(number, piece, filament) in &self.pieces {
            waiting.push(piece);
            while let Some(triangle) = waiting.pop() {
                let halves = (0..3).find_map(|first| {
                    let [a, b, c] = [0, 1, 2].map(|corner| triangle[(first + corner) % 3]);
                    let &middle = self.midpoints.get(&[a.min(b), a.max(b)])?;
                    Some([[a, middle, c], [middle, b, c]])
                });
                match halves {
                    Some(halves) => waiting.extend(halves),
                    None => {
                        limits::PAINTED.spend(&mut count, 1)?;
                        found(number, triangle, filament)?;
                    }
                }
            }
        }
        Ok(())
    }
}
