//! Volumes from arrays.

use std::sync::Arc;

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use rayfront::{Error, Mesh, Part, VolumeGrids};

use super::arrays::{Rows, transform_of};
use super::errors::{Result, invalid};
use super::scene::Scene;

#[pyclass(frozen, from_py_object, module = "rayfront._native")]
#[derive(Clone)]
pub struct Grid(Arc<rayfront::Grid>);

#[pymethods]
impl Grid {
    /// From a float32 array in C's order. It is read in place, since it may fill much of the memory.
    /// `name` is for errors.
    #[new]
    fn new(py: Python, name: &str, array: PyBuffer<f32>, transform: Rows) -> Result<Self> {
        let (Ok(size), Some(cells @ [_, ..])) = (array.shape().try_into(), array.as_slice(py))
        else {
            return Err(invalid(format!("{name} must be a contiguous array of three dimensions")));
        };
        // SAFETY: the cells are plain, aligned floats, and stay where they are while `array` lives. As
        // with NumPy's own functions, no other thread may write to them during the call.
        let values = unsafe { std::slice::from_raw_parts(cells.as_ptr().cast(), cells.len()) };
        match py.detach(|| rayfront::Grid::new(size, values, transform_of(transform))) {
            Ok(grid) => Ok(Self(grid.into())),
            Err(Error::Invalid(cause)) => Err(invalid(format!("{name}: {cause}"))),
            Err(error) => Err(error.into()),
        }
    }
}

/// The grids are the density, the emission and the temperature.
#[pyfunction]
pub fn add_volume(
    py: Python,
    scene: &Scene,
    grids: [Option<Grid>; 3],
    material: usize,
    transform: Rows,
    name: String,
) -> Result<usize> {
    let mut volume = VolumeGrids::default();
    [volume.density, volume.emission, volume.temperature] = grids.map(|own| Some(own?.0));
    scene.with(py, |contents| {
        let part = Part::volume(volume, contents.material_id(material)?);
        contents.add_mesh(Mesh::new(vec![part])?, transform, name)
    })
}
