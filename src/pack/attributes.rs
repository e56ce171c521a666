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
}

impl Vertices {
    /// `tangent_set` is the UV set that tangents follow, if the material needs them.
    pub fn new(part: &Part, tangent_set: Option<u32>) -> Self {
        let given = tangent_set.is_some() && !part.tangents.is_empty();
        let generated =
            tangent_set.filter(|_| !given).and_then(|set| tangents::generate(part, set));
        let present = [
            (VERTEX_NORMAL, !part.normals.is_empty()),
            (VERTEX_TANGENT, given || generated.is_some()),
            (VERTEX_COLOUR, !part.colours.is_empty()),
            (VERTEX_UV0, !part.uvs[0].is_empty()),
            (VERTEX_UV1, !part.uvs[1].is_empty()),
        ];
        let present = present.iter().filter(|(_, has)| *has).map(|(flag, _)| flag).sum();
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

    /// `table` is stored from `start`. Returns where the first triangle's three vertex offsets are.
    pub fn append_to(self, table: &mut Vec<u32>, start: usize) -> u32 {
        let first_word = (start + table.len()) as u32;
        table.extend(self.words);
        let first_corner = (start + table.len()) as u32;
        table.extend(self.corners.iter().map(|offset| offset.wrapping_add(first_word)));
        first_corner
    }
}
