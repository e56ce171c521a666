//! Shading normals for a subdivided mesh, which part at its creases.

use glam::Vec3;
use opensubdiv_rs::far::TopologyLevel;

use crate::import::polygon_mesh::{Corner, PolygonMesh};

/// For each corner, the number of its fan: the corners at its point that no sharp edge parts from it.
pub(super) fn fans(level: &TopologyLevel, mesh: &PolygonMesh) -> Vec<u32> {
    let starts = Vec::from_iter(mesh.faces().filter_map(|mut corners| Some(corners.next()?.index)));
    let corner_in = |face: u32, point: u32| {
        let place = level.face_vertices(face as usize).iter().position(|&other| other == point);
        (starts[face as usize] as usize) + place.unwrap_or(0)
    };
    let (mut fans, mut count) = (mesh.corners.clone(), mesh.positions.len() as u32);
    for point in 0..level.num_vertices() {
        let edges = level.vertex_edges(point).iter().map(|&edge| edge as usize);
        let is_crease = |&edge: &usize| level.edge_sharpness(edge) > 0.0;
        if !edges.clone().any(|edge| is_crease(&edge) && !level.is_edge_boundary(edge)) {
            continue;
        }
        let corners =
            Vec::from_iter(level.vertex_faces(point).iter().map(|&f| corner_in(f, point as u32)));
        for &corner in &corners {
            (fans[corner], count) = (count, count + 1);
        }
        for edge in edges.filter(|edge| !is_crease(edge)) {
            let &[one, other] = level.edge_faces(edge) else { continue };
            let [kept, joined] = [one, other].map(|face| fans[corner_in(face, point as u32)]);
            for &corner in &corners {
                fans[corner] = if fans[corner] == joined { kept } else { fans[corner] };
            }
        }
    }
    fans
}

/// By fan, the normals of its corners, each weighted as Max (1999) does.
pub(super) fn fan_normals(mesh: &PolygonMesh, positions: &[Vec3], fans: &[u32]) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; fans.iter().max().map_or(0, |&last| last as usize + 1)];
    for corners in mesh.faces() {
        let (count, ring) = (corners.len(), corners.clone().cycle());
        for ((before, corner), after) in
            corners.zip(ring.clone().skip(1)).zip(ring.skip(2)).take(count)
        {
            let edge = |to: Corner| positions[to.point as usize] - positions[corner.point as usize];
            let [out, back] = [after, before].map(|to| edge(to) / edge(to).length_squared());
            let normal = if mesh.is_clockwise { back.cross(out) } else { out.cross(back) };
            sums[fans[corner.index as usize] as usize] +=
                if normal.is_finite() { normal } else { Vec3::ZERO };
        }
    }
    sums.iter().map(|sum| sum.normalize_or_zero()).collect()
}
