//! How objects and their vertices move while the shutter is open.

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayfront::Mesh;
use rayfront::glam::Vec3;

use super::arrays::{Array, Rows, transform_of, values};
use super::errors::Result;
use super::mesh;
use super::scene::Scene;

/// The steps are in the object's own space.
#[pyfunction]
pub fn set_motion(py: Python, scene: &Scene, index: usize, steps: Vec<Rows>) -> Result<()> {
    let motion = steps.into_iter().map(transform_of).collect();
    scene.with(py, |contents| contents.edit_instance(index, |own| own.motion = motion))
}

/// The positions at each later step.
#[pyfunction]
pub fn vertex_motion(py: Python, scene: &Scene, index: usize) -> Result<Vec<Array<Vec3>>> {
    scene.with(py, |contents| {
        Ok(contents.mesh(index)?.into_iter().flat_map(Mesh::motion).map(mesh::positions).collect())
    })
}

#[pyfunction]
pub fn set_vertex_motion(
    py: Python,
    scene: &Scene,
    index: usize,
    steps: Vec<PyBackedBytes>,
) -> Result<()> {
    scene.with(py, |contents| {
        contents.edit_mesh(index, |first| {
            let shapes = steps.iter().map(|positions| mesh::moved(first, &values(positions), &[]));
            Ok(first.clone().with_motion(shapes.collect::<Result<_>>()?)?)
        })
    })
}
