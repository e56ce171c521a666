//! Faces that lie in the plane as one piece.

use glam::DVec2;

use super::outline;
use super::surface::Surface;

#[derive(Default)]
pub(super) struct Chart {
    /// Of the surface, in ascending order.
    pub faces: Vec<u32>,
    /// Of the surface, in ascending order.
    pub vertices: Vec<u32>,
    /// For each face, indices into `vertices` and `uvs`.
    pub triangles: Vec<[u32; 3]>,
    /// In the surface's units of length.
    pub uvs: Vec<DVec2>,
    pub area: f64,
    /// After [`Chart::align`], the UVs lie between zero and this, and x is the longer.
    pub size: DVec2,
}

impl Chart {
    /// With every UV at zero. The faces must be in ascending order.
    pub fn new(surface: &Surface, faces: Vec<u32>) -> Self {
        let mut vertices: Vec<_> = faces.iter().flat_map(|&face| surface.vertices(face)).collect();
        vertices.sort_unstable();
        vertices.dedup();
        let local = |vertex: u32| vertices.partition_point(|&other| other < vertex) as u32;
        Self {
            triangles: faces.iter().map(|&face| surface.vertices(face).map(local)).collect(),
            uvs: vec![DVec2::ZERO; vertices.len()],
            area: faces.iter().map(|&face| surface[face].area).sum(),
            size: DVec2::ZERO,
            faces,
            vertices,
        }
    }

    /// Some of its faces, where they are.
    pub fn part(&self, surface: &Surface, faces: Vec<u32>) -> Self {
        let part = Self::new(surface, faces);
        Self { uvs: part.vertices.iter().filter_map(|&v| self.uv_of(v)).collect(), ..part }
    }

    pub fn uv_of(&self, vertex: u32) -> Option<DVec2> {
        self.vertices.binary_search(&vertex).ok().map(|index| self.uvs[index])
    }

    pub fn corners(&self, triangle: usize) -> [DVec2; 3] {
        self.triangles[triangle].map(|index| self.uvs[index as usize])
    }

    /// Turns and moves it into the smallest box.
    pub fn align(&mut self) {
        let back = outline::long_axis(&self.uvs) * DVec2::new(1.0, -1.0);
        self.uvs.iter_mut().for_each(|uv| *uv = back.rotate(*uv));
        let [low, high] = outline::bounds(self.uvs.iter().copied());
        self.uvs.iter_mut().for_each(|uv| *uv -= low);
        self.size = high - low;
    }

    /// Whether it covers some place twice, given that no face is flipped.
    pub fn overlaps_itself(&self, surface: &Surface) -> bool {
        let mut edges = Vec::new();
        for (index, &face) in self.faces.iter().enumerate() {
            let corners = self.corners(index);
            for (side, link) in surface[face].links.iter().enumerate() {
                if link.is_none_or(|link| self.faces.binary_search(&link.face).is_err()) {
                    edges.push([corners[side], corners[(side + 1) % 3]]);
                }
            }
        }
        edges.is_empty() || outline::overlaps_itself(edges, 1e-6 * self.size.x)
    }
}
