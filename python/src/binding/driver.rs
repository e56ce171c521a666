//! The command line's settings for Mesa, in a process that is not ours.
//!
//! Lavapipe reads its width from the environment whenever it compiles. Left there, the width would crash
//! any other library or child process that rasterises. So it is there only while a call uses the device.

use std::env;
use std::ffi::OsString;
use std::sync::{Mutex, OnceLock};

use pyo3::Python;

use super::errors::Result;
use super::process::{claim_driver, compute, lock};
use crate::mesa;

type Variable = (&'static str, Option<OsString>);

/// Lavapipe has one width for the whole process, so the first use decides.
static WIDE_SETTINGS: OnceLock<Vec<Variable>> = OnceLock::new();
/// How many calls are under way, and the values from before the first of them.
static CALLS: Mutex<(usize, Vec<Variable>)> = Mutex::new((0, Vec::new()));

/// Whether a lavapipe would be one that can neither rasterise nor run ray queries.
pub fn is_wide() -> bool {
    WIDE_SETTINGS.get().is_some_and(|settings| !settings.is_empty())
}

/// As [`compute`], for work on a device. `may_widen` is false if a wide lavapipe could not do it.
pub fn drive<T: Send>(
    py: Python,
    may_widen: bool,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    claim_driver()?;
    let settings = WIDE_SETTINGS.get_or_init(|| {
        mesa::provide_runtime_folder();
        let wide = (may_widen && !is_lavapipe_loaded()).then(mesa::wide_settings).flatten();
        wide.into_iter().flatten().map(|(name, value)| (name, Some(value))).collect()
    });
    let _call = Call::begin(py, settings);
    compute(py, work)
}

/// Another library in this process may be using it already, at the usual width.
fn is_lavapipe_loaded() -> bool {
    std::fs::read_to_string("/proc/self/maps").is_ok_and(|maps| maps.contains("libvulkan_lvp"))
}

struct Call<'py>(Python<'py>);

impl<'py> Call<'py> {
    fn begin(py: Python<'py>, settings: &[Variable]) -> Self {
        let (count, earlier) = &mut *lock(&CALLS);
        if *count == 0 {
            *earlier = settings.iter().map(|(name, _)| (*name, env::var_os(name))).collect();
            assign(py, settings);
        }
        *count += 1;
        Self(py)
    }
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        let (count, earlier) = &mut *lock(&CALLS);
        *count -= 1;
        if *count == 0 {
            assign(self.0, earlier);
        }
    }
}

fn assign(_: Python, variables: &[Variable]) {
    for (name, value) in variables {
        // SAFETY: the GIL is held and our driver is idle, so this is as safe as changing `os.environ`.
        unsafe {
            match value {
                Some(value) => env::set_var(name, value),
                None => env::remove_var(name),
            }
        }
    }
}
