//! Arrays as bytes, in both directions.

use bytemuck::{NoUninit, Pod};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use rayfront::glam::{DAffine3, DMat4};

pub fn values<T: Pod>(bytes: &[u8]) -> Vec<T> {
    bytemuck::pod_collect_to_vec(bytes)
}

/// Becomes a `bytearray`, which NumPy can wrap as a writable array.
pub struct Array<T>(pub Vec<T>);

impl<T> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self(items.into_iter().collect())
    }
}

impl<'py, T: NoUninit> IntoPyObject<'py> for Array<T> {
    type Target = PyByteArray;
    type Output = Bound<'py, PyByteArray>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        let bytes: &[u8] = bytemuck::cast_slice(&self.0);
        PyByteArray::new_with(py, bytes.len(), |target| {
            target.copy_from_slice(bytes);
            Ok(())
        })
    }
}

/// A transform, row by row.
pub type Rows = [[f64; 4]; 4];

pub fn transform_of(rows: Rows) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array_2d(&rows).transpose())
}

pub fn rows_of(transform: DAffine3) -> Rows {
    DMat4::from(transform).transpose().to_cols_array_2d()
}

/// In f64, so that the way back gives the same bits.
pub fn degrees(radians: f32) -> f64 {
    f64::from(radians).to_degrees()
}

pub fn radians(degrees: f64) -> f32 {
    degrees.to_radians() as f32
}
