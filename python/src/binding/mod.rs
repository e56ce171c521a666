//! The classes and functions that Python sees.

mod arrays;
mod baking;
mod camera;
mod caster;
mod contents;
mod device;
mod driver;
mod errors;
mod frame;
mod job;
mod light;
mod material;
mod mesh;
mod motion;
mod options;
mod process;
mod scene;
mod sky;
mod task;
mod volume;

use std::ffi::OsString;
use std::process::ExitCode;

use pyo3::prelude::*;

/// Runs the command line, and returns its exit status.
#[pyfunction]
fn run_command(py: Python, words: Vec<OsString>) -> u8 {
    py.detach(|| u8::from(crate::run(words) != ExitCode::SUCCESS))
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        baking::Baked,
        camera::{as_rendered, quaternion},
        caster::Caster,
        device::adapters,
        errors::{DeviceError, FileError, LimitError, NoAdapterError},
        frame::Frame,
        job::Job,
        light::Profile,
        material::{Bitmap, colour_of_melanin, preset, preset_names},
        motion::{set_motion, set_vertex_motion, vertex_motion},
        options::option_names,
        run_command,
        scene::Scene,
        task::Task,
        volume::{Grid, add_volume},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(_: &Bound<'_, PyModule>) -> PyResult<()> {
        super::process::note_import();
        crate::silence_caught_panics();
        Ok(())
    }
}
