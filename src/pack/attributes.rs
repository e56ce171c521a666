//! Vertex attributes, packed as `corner_at` in `wgsl/scene/surface.wgsl` reads them.

use std::collections::HashMap;

use super::tangents;
use super::vertex::{corner_normal, pack_direction, pack_tangent, usable};
use crate::layout::{VERTEX_COLOUR, VERTEX_NORMAL, VERTEX_TANGENT, VERTEX_UV0, VERTEX_UV1};
use crate::scene::Part;

#[derive(Default)]
pub(super) struct Vertices {
    /// The `VERTEX_` flags.
    pub present: u32,
    words: Vec<u32>,
    /// Where in `words` each corner of each triangle starts.
    corners: Vec<u32>,
    /// Where each segment of a curve does. These are not stored, since its record has room for one.
    segments: Vec<u32>,
}

/// Where a part's vertices are in the table of attributes.
pub(super) struct StoredVertices {
    first_word: u32,
    first_corner: u32,
    segments: Vec<u32>,
}

impl StoredVertices {
    /// What the record of a triangle or a segment gets.
    pub fn of(&self, part: &Part, primitive: usize) -> u32 {
        match part.is_curves() {
            true => self.segments.get(primitive).map_or(0, |start| self.first_word + start),
            false => self.first_corner.wrapping_add(3 * primitive as u32),
        }
    }
}

/// The `VERTEX_` flags.
fn attributes_of(part: &Part, has_normals: bool, has_tangents: bool) -> u32 {
    let present = [
        (VERTEX_NORMAL, has_normals),
        (VERTEX_TANGENT, has_tangents),
        (VERTEX_COLOUR, !part.colours.is_empty()),
        (VERTEX_UV0, !part.uvs[0].is_empty()),
        (VERTEX_UV1, !part.uvs[1].is_empty()),
    ];
    present.iter().filter(|(_, has)| *has).map(|(flag, _)| flag).sum()
}

impl Vertices {
    /// `tangent_set` is the UV set that tangents follow, if the material needs them.
    pub fn new(part: &Part, tangent_set: Option<u32>) -> Self {
        if part.is_curves() {
            return Self::of_curves(part);
        }
        let given = tangent_set.is_some() && !part.tangents.is_empty();
        let generated =
            tangent_set.filter(|_| !given).and_then(|set| tangents::generate(part, set));
        let present = attributes_of(part, !part.normals.is_empty(), given || generated.is_some());
        let mut vertices = Self { present, ..Self::default() };
        if present == 0 {
            return vertices;
        }

        // A vertex is stored once, unless its corners differ in tangent or lack a usable normal.
        let mut first_use = vec![None; part.positions.len()];
        let mut others = HashMap::new();
        for (corner, &index) in part.triangles.as_flattened().iter().enumerate() {
            let index = index as usize;
            let tangent = match &generated {
                Some(tangents) => Some(tangents[corner]),
                None => given.then(|| pack_tangent(part.tangents[index])),
            };
            let normal = (!part.normals.is_empty()).then(|| corner_normal(part, corner / 3, index));
            let frame = [normal.map(pack_direction), tangent];
            let mut store = || vertices.store(part, index, frame);
            let (first_frame, first) = *first_use[index].get_or_insert_with(|| (frame, store()));
            let start = if first_frame == frame {
                first
            } else {
                *others.entry((index, frame)).or_insert_with(store)
            };
            vertices.corners.push(start);
        }
        vertices
    }

    /// A segment's two ends follow each other, and the second is often the next segment's first.
    fn of_curves(part: &Part) -> Self {
        let mut vertices = Self { present: attributes_of(part, false, false), ..Self::default() };
        let mut last = None;
        for index in (0..part.segments.len()).filter(|_| attributes_of(part, false, false) != 0) {
            let [first, second] = part.segment_ends(index);
            let shared = last.filter(|&(vertex, _)| vertex == first).map(|(_, start)| start);
            let start = shared.unwrap_or_else(|| vertices.store(part, first, [None; 2]));
            vertices.segments.push(start);
            last = Some((second, vertices.store(part, second, [None; 2])));
        }
        vertices
    }

    fn store(&mut self, part: &Part, index: usize, frame: [Option<u32>; 2]) -> u32 {
        let start = self.words.len() as u32;
        self.words.extend(frame.into_iter().flatten());
        if let Some(colour) = part.colours.get(index) {
            let [r, g, b, a] = colour.to_array().map(|v| u32::from((v * 65535.0).round() as u16));
            self.words.extend([r | g << 16, b | a << 16]);
        }
        for uv in part.uvs.iter().filter_map(|set| set.get(index)) {
            self.words.extend(usable(*uv).to_array().map(f32::to_bits));
        }
        start
    }

    pub fn word_count(&self) -> usize {
        self.words.len() + self.corners.len()
    }

    /// `table` is stored from `start`.
    pub fn append_to(self, table: &mut Vec<u32>, start: usize) -> StoredVertices {
        let first_word = (start + table.len()) as u32;
        table.extend(self.words);
        let first_corner = (start + table.len()) as u32;
        table.extend(self.corners.iter().map(|offset| offset.wrapping_add(first_word)));
        StoredVertices { first_word, first_corner, segments: self.segments }
    }
}
