//! Meshes from arrays, and back.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayfront::glam::{Vec2, Vec3};
use rayfront::{MaterialId, Mesh, Part};

use super::arrays::{Array, values};
use super::errors::{Result, invalid};

/// An attribute that the mesh lacks is empty.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct MeshArrays {
    positions: PyBackedBytes,
    triangles: PyBackedBytes,
    normals: PyBackedBytes,
    uvs: PyBackedBytes,
    second_uvs: PyBackedBytes,
    colours: PyBackedBytes,
    radii: PyBackedBytes,
}

impl MeshArrays {
    pub fn mesh(&self, material: MaterialId) -> Result<Mesh> {
        let mut part = Part::new(values(&self.positions), values(&self.triangles), material);
        part.uvs = [values(&self.uvs), values(&self.second_uvs)];
        (part.normals, part.colours) = (values(&self.normals), values(&self.colours));
        part.radii = values(&self.radii);
        Ok(Mesh::new(vec![part])?)
    }
}

pub fn positions(mesh: &Mesh) -> Array<Vec3> {
    mesh.parts().iter().flat_map(|part| part.positions.iter().copied()).collect()
}

/// With indices that count through all the parts' vertices.
pub fn triangles(mesh: &Mesh) -> Array<[u32; 3]> {
    let (mut triangles, mut first) = (Vec::new(), 0);
    for part in mesh.parts() {
        triangles.extend(part.triangles.iter().map(|corners| corners.map(|index| first + index)));
        first += part.positions.len() as u32;
    }
    Array(triangles)
}

/// Zero for the parts that lack them, and empty if all do.
pub fn uvs(mesh: &Mesh) -> Array<Vec2> {
    let has_any = mesh.parts().iter().any(|part| !part.uvs[0].is_empty());
    let padded = |part: &Part| {
        let mut uvs = part.uvs[0].clone();
        uvs.resize(part.positions.len(), Vec2::ZERO);
        uvs
    };
    mesh.parts().iter().filter(|_| has_any).flat_map(padded).collect()
}

/// The same triangles with other vertices. Without `normals`, a part that had some gets new ones.
pub fn moved(mesh: &Mesh, positions: &[Vec3], normals: &[Vec3]) -> Result<Mesh> {
    let (mut parts, mut first) = (mesh.parts().to_vec(), 0);
    let (given, count) =
        (positions.len(), parts.iter().map(|part| part.positions.len()).sum::<usize>());
    if given != count {
        return Err(invalid(format!("vertices: the mesh has {count}, not {given}")));
    }
    for part in &mut parts {
        let own = first..first + part.positions.len();
        (part.positions, part.tangents) = (positions[own.clone()].into(), Vec::new());
        first = own.end;
        match normals.get(own) {
            Some(normals) => part.normals = normals.into(),
            None if !part.normals.is_empty() => smooth(part),
            None => {}
        }
    }
    Ok(Mesh::new(parts)?)
}

/// Gives each vertex the mean normal of its triangles, weighted by their areas.
fn smooth(part: &mut Part) {
    let mut sums = vec![rayfront::glam::DVec3::ZERO; part.positions.len()];
    for corners in &part.triangles {
        let [a, b, c] = corners.map(|index| part.positions[index as usize].as_dvec3());
        corners.iter().for_each(|&index| sums[index as usize] += (b - a).cross(c - a));
    }
    part.normals = sums.iter().map(|sum| sum.normalize_or_zero().as_vec3()).collect();
}

pub fn smoothed(mesh: &Mesh) -> Result<Mesh> {
    let mut parts = mesh.parts().to_vec();
    parts.iter_mut().for_each(smooth);
    Ok(Mesh::new(parts)?)
}
