//! Vertex attributes, packed as `corner_at` in `wgsl/scene/surface.wgsl` reads them.

use std::collections::HashMap;

use glam::{Vec2, Vec3, Vec4};

use super::{pack_direction, tangents};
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

    /// `table` is stored from `start`. Returns where the first triangle's three vertex offsets are.
    pub fn append_to(self, table: &mut Vec<u32>, start: usize) -> u32 {
        let first_word = (start + table.len()) as u32;
        table.extend(self.words);
        let first_corner = (start + table.len()) as u32;
        table.extend(self.corners.iter().map(|offset| offset.wrapping_add(first_word)));
        first_corner
    }
}

/// Exporters write NaN for vertices that were never unwrapped.
pub(super) fn usable(uv: Vec2) -> Vec2 {
    if uv.abs().cmplt(Vec2::splat(1e9)).all() { uv } else { Vec2::ZERO }
}

/// The vertex's normal, or the triangle's where that is missing or zero.
pub(super) fn corner_normal(part: &Part, triangle: usize, index: usize) -> Vec3 {
    part.normals.get(index).and_then(|normal| normal.try_normalize()).unwrap_or_else(|| {
        let [a, b, c] = part.corners(triangle).map(Vec3::as_dvec3);
        (b - a).cross(c - a).normalize_or(glam::DVec3::Z).as_vec3()
    })
}

/// The lowest bit holds the bitangent's sign.
pub(super) fn pack_tangent(tangent: Vec4) -> u32 {
    pack_direction(tangent.truncate().normalize_or(Vec3::X)) & !1 | u32::from(tangent.w < 0.0)
}
