//! Finds the closed surfaces of a mesh, which are what gets capped. Unlike solid glass, a cap can
//! forgive cracks, so this asks less of a surface than `scene::shells` does.

use std::collections::{BTreeMap, HashMap};

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use crate::math::Bounds;
use crate::scene::Mesh;
use crate::scene::disjoint_sets::DisjointSets;

/// Vertices are joined on a grid with this many cells across the mesh, since the two sides of a seam
/// often differ in their last bits.
const WELD_CELLS: f64 = 262_144.0;
/// A surface counts as closed if its holes are at most this share of its area. That forgives cracks,
/// T-junctions and a lost triangle in a scan.
const LARGEST_OPENING: f64 = 1e-3;

/// The closed, connected surfaces of a mesh.
#[derive(Debug)]
pub(super) struct Shells {
    /// By part and triangle, the number of the shell that it belongs to.
    pub numbers: Vec<Vec<Option<u32>>>,
    pub all: Vec<Shell>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Shell {
    pub bounds: Bounds,
    /// Negative if it faces inwards, as a cavity does.
    pub volume: f64,
}

/// A triangle by its part and its number there.
type Face = (usize, usize);

impl Shells {
    /// Parts that are closed by themselves stay apart, even where they touch. The rest may close
    /// each other.
    pub fn of(mesh: &Mesh) -> Self {
        let parts = mesh.parts();
        let numbers = parts.iter().map(|part| vec![None; part.triangles.len()]).collect();
        let mut shells = Self { numbers, all: Vec::new() };
        let faces_of = |part: usize| (0..parts[part].triangles.len()).map(move |nth| (part, nth));
        for part in 0..parts.len() {
            shells.number(mesh, &Vec::from_iter(faces_of(part)));
        }
        if parts.len() > 1 {
            let all = (0..parts.len()).flat_map(faces_of);
            let open: Vec<_> =
                all.filter(|&(part, nth)| shells.numbers[part][nth].is_none()).collect();
            shells.number(mesh, &open);
        }
        shells
    }

    fn number(&mut self, mesh: &Mesh, faces: &[Face]) {
        let (points, triangles) = welded(mesh, faces);
        let mut connected = DisjointSets::new(points.len());
        for &[a, b, c] in &triangles {
            connected.join(a as usize, b as usize, false);
            connected.join(a as usize, c as usize, false);
        }
        // Each surface's area times the allowed share, less its openings.
        let mut allowance = vec![0.0; points.len()];
        for triangle in &triangles {
            let [a, b, c] = triangle.map(|index| points[index as usize]);
            let area = (b - a).cross(c - a).length() / 2.0;
            allowance[connected.root(triangle[0] as usize)] += LARGEST_OPENING * area;
        }
        for (vertex, area) in openings(&points, &triangles) {
            allowance[connected.root(vertex)] -= area;
        }
        let mut numbers = vec![None; points.len()];
        for (&(part, nth), triangle) in faces.iter().zip(&triangles) {
            let root = connected.root(triangle[0] as usize);
            if allowance[root] > 0.0 {
                let number = *numbers[root].get_or_insert_with(|| {
                    self.all.push(Shell { bounds: Bounds::EMPTY, volume: 0.0 });
                    self.all.len() - 1
                });
                self.numbers[part][nth] = Some(number as u32);
                let corners = triangle.map(|index| points[index as usize]);
                let (shell, [a, b, c]) = (&mut self.all[number], corners.map(|p| p - points[root]));
                shell.bounds = shell.bounds.union(Bounds::around(corners));
                shell.volume += a.dot(b.cross(c)) / 6.0;
            }
        }
    }
}

/// The faces' distinct points, and the faces as indices into those.
fn welded(mesh: &Mesh, faces: &[Face]) -> (Vec<DVec3>, Vec<[u32; 3]>) {
    let (origin, scale) = (mesh.bounds().min, WELD_CELLS / mesh.bounds().size().length());
    let (mut points, mut cells) =
        (Vec::new(), HashMap::<_, _, foldhash::fast::FixedState>::default());
    let mut index_of = |point: DVec3| {
        *cells.entry(((point - origin) * scale).round().as_uvec3()).or_insert_with(|| {
            points.push(point);
            points.len() as u32 - 1
        })
    };
    let corners = faces.iter().map(|&(part, nth)| mesh.parts()[part].corners(nth));
    let triangles = corners.map(|corners| corners.map(|p| index_of(p.as_dvec3()))).collect();
    (points, triangles)
}

/// A vertex of each rim, and roughly the area inside that rim.
fn openings(points: &[DVec3], triangles: &[[u32; 3]]) -> Vec<(usize, f64)> {
    let undirected = |&[a, b]: &[u32; 2]| (a.min(b), a.max(b));
    let edges = triangles.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
    let mut edges: Vec<_> = edges.filter(|[a, b]| a != b).collect();
    edges.par_sort_unstable_by_key(|edge| (undirected(edge), edge[0]));
    let uses = edges.chunk_by(|a, b| undirected(a) == undirected(b));
    let unpaired = uses.filter(|uses| uses.len() % 2 == 1);
    let unpaired: Vec<_> = unpaired.map(|uses| uses[uses.len() / 2]).collect();

    let mut joined = DisjointSets::new(points.len());
    unpaired.iter().for_each(|&[a, b]| joined.join(a as usize, b as usize, false));
    let mut rims = BTreeMap::<_, (DVec3, DMat3, f64)>::new();
    for edge in unpaired {
        let root = joined.root(edge[0] as usize);
        let [a, b] = edge.map(|index| points[index as usize] - points[root]);
        let (own, centre) = (a.cross(b) / 2.0, (a + b) / 3.0);
        let (area, moment, reach) = rims.entry(root).or_insert((DVec3::ZERO, DMat3::ZERO, 0.0));
        *area += own;
        *moment += DMat3::from_cols(own * centre.x, own * centre.y, own * centre.z);
        *reach = reach.max(a.length()).max(b.length());
    }
    // The two ends of a slit tube cancel in the vector area, but not in its first moment.
    let area_of = |(area, moment, reach): (DVec3, DMat3, f64)| {
        let largest = moment.to_cols_array().into_iter().map(f64::abs).fold(0.0, f64::max);
        area.length().max(largest / reach)
    };
    rims.into_iter().map(|(root, rim)| (root, area_of(rim))).collect()
}
