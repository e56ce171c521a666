//! An environment from a colour, an array or a file.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use rayfront::{EnvironmentMap, Sky, import};

use super::arrays::values;
use super::errors::Result;

#[derive(FromPyObject)]
pub enum SkyFields {
    Map([u32; 2], PyBackedBytes),
    Constant([f32; 3]),
    File(PathBuf),
}

impl SkyFields {
    pub fn sky(self) -> Result<Sky> {
        Ok(match self {
            Self::Map(size, pixels) => Sky::map("", EnvironmentMap::new(size, values(&pixels))?),
            Self::Constant(radiance) => Sky::constant(radiance.into()),
            Self::File(path) => Sky::map(&path.to_string_lossy(), import::load_environment(&path)?),
        })
    }
}
