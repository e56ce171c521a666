//! The devices that stay open, set up as the command line sets up its own.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, OnceLock};

use pollster::block_on;
use pyo3::prelude::*;
use rayfront::{Gpu, Traversal};

use super::errors::Result;
use super::process::{claim_driver, compute, lock};
use crate::{AdapterChoice, mesa};

/// What a caller asks of a device.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Request {
    pub adapter: Option<String>,
    pub needs_ray_queries: bool,
}

#[derive(Clone)]
pub struct Device {
    pub gpu: Gpu,
    /// Tells it from every other that this process has opened.
    pub serial: u64,
}

static OPEN: Mutex<BTreeMap<Request, Device>> = Mutex::new(BTreeMap::new());
/// Lavapipe has one width for the whole process, so the first use decides.
static WIDE_SETTINGS: OnceLock<Option<[(&str, OsString); 2]>> = OnceLock::new();

impl Device {
    /// Opens it unless it is open and sound. `may_widen` is false for work that a wide lavapipe cannot do.
    pub fn get(request: &Request, may_widen: bool) -> Result<Self> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        claim_driver()?;
        let mut open = lock(&OPEN);
        if let Some(device) = open.get(request).filter(|device| device.gpu.check().is_ok()) {
            return Ok(device.clone());
        }
        let choice = AdapterChoice { adapter: request.adapter.clone() };
        let traversal = request.needs_ray_queries.then_some(Traversal::Hardware);
        let (gpu, _) = with_mesa_settings(may_widen, || block_on(choice.open_as(traversal)))?;
        let device = Self { gpu, serial: SERIAL.fetch_add(1, Ordering::Relaxed) };
        open.insert(request.clone(), device.clone());
        Ok(device)
    }

    /// Whether it is a lavapipe that can neither rasterise nor run ray queries.
    pub fn is_wide(&self) -> bool {
        self.gpu.is_software() && WIDE_SETTINGS.get().is_some_and(Option::is_some)
    }
}

/// Mesa reads them as it starts. They are then taken back, since they would harm child processes.
fn with_mesa_settings<T>(may_widen: bool, start: impl FnOnce() -> T) -> T {
    // With the GIL, this is as safe as an assignment to `os.environ`.
    Python::attach(|_| {
        mesa::provide_runtime_folder();
        let is_free = || may_widen && !is_lavapipe_loaded();
        let settings = WIDE_SETTINGS.get_or_init(|| is_free().then(mesa::wide_settings).flatten());
        let settings = || settings.iter().flatten();
        let earlier: Vec<_> = settings().map(|(name, _)| (name, env::var_os(name))).collect();
        // SAFETY: Python's threads wait for the GIL, and Rust's for the lock on the environment.
        settings().for_each(|(name, value)| unsafe { env::set_var(name, value) });
        let started = start();
        for (name, value) in earlier {
            // SAFETY: as above.
            unsafe { value.map_or_else(|| env::remove_var(name), |own| env::set_var(name, own)) };
        }
        started
    })
}

/// Another library in this process may be using it already, at the usual width.
fn is_lavapipe_loaded() -> bool {
    std::fs::read_to_string("/proc/self/maps").is_ok_and(|maps| maps.contains("libvulkan_lvp"))
}

/// The name, the back end and whether it is software, of each.
#[pyfunction]
pub fn adapters(py: Python) -> Result<Vec<(String, String, bool)>> {
    compute(py, || {
        claim_driver()?;
        let _open = lock(&OPEN);
        let adapters = with_mesa_settings(true, || block_on(Gpu::adapters()));
        let describe = |info: wgpu::AdapterInfo| {
            (info.name, info.backend.to_string(), info.device_type == wgpu::DeviceType::Cpu)
        };
        Ok(adapters.iter().map(|adapter| describe(adapter.get_info())).collect())
    })
}
