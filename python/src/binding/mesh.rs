//! Meshes from arrays, and back.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayfront::glam::{Vec2, Vec3};
use rayfront::{CurveBasis, MaterialId, Mesh, Part};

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
    /// Only curves have these: the number of points in each strand, and the basis's name.
    strands: Option<(PyBackedBytes, String)>,
}

impl MeshArrays {
    pub fn mesh(&self, material: MaterialId) -> Result<Mesh> {
        let (positions, radii) = (values(&self.positions), values(&self.radii));
        let mut part = match &self.strands {
            Some((counts, basis)) => {
                let counts = Vec::from_iter(values::<u32>(counts).iter().map(|&own| own as usize));
                Part::curves(positions, radii, &counts, basis_named(basis)?, material)?
            }
            None => {
                let mut part = Part::new(positions, values(&self.triangles), material);
                part.radii = radii;
                part
            }
        };
        part.uvs = [values(&self.uvs), values(&self.second_uvs)];
        (part.normals, part.colours) = (values(&self.normals), values(&self.colours));
        Ok(Mesh::new(vec![part])?)
    }
}

fn basis_named(name: &str) -> Result<CurveBasis> {
    Ok(match name {
        "linear" => CurveBasis::Linear,
        "catmull-rom" => CurveBasis::CatmullRom,
        "b-spline" => CurveBasis::BSpline,
        "bezier" => CurveBasis::Bezier,
        other => return Err(invalid(format!("basis: there is no '{other}'"))),
    })
}

pub fn positions(mesh: &Mesh) -> Array<Vec3> {
    mesh.parts().iter().flat_map(|part| part.positions.iter().copied()).collect()
}

pub fn triangles(mesh: &Mesh) -> Array<[u32; 3]> {
    joined(mesh, |part| part.triangles.iter().copied())
}

pub fn segments(mesh: &Mesh) -> Array<[u32; 2]> {
    joined(mesh, |part| part.segments().map(|ends| ends.map(|index| index as u32)))
}

/// The parts' primitives, with indices that count through all the parts' vertices.
fn joined<'a, const N: usize, I: Iterator<Item = [u32; N]>>(
    mesh: &'a Mesh,
    primitives: impl Fn(&'a Part) -> I,
) -> Array<[u32; N]> {
    let (mut all, mut first) = (Vec::new(), 0);
    for part in mesh.parts() {
        all.extend(primitives(part).map(|indices| indices.map(|index| first + index)));
        first += part.positions.len() as u32;
    }
    Array(all)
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
