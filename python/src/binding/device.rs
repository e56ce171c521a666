//! The devices that stay open, set up as the command line sets up its own.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use pollster::block_on;
use pyo3::prelude::*;
use rayfront::{Gpu, Traversal};

use super::driver::{drive, is_wide};
use super::errors::Result;
use super::process::lock;
use crate::AdapterChoice;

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

impl Device {
    /// Opens it unless it is open and sound. Call it within [`drive`].
    pub fn get(request: &Request) -> Result<Self> {
        static SERIAL: AtomicU64 = AtomicU64::new(0);
        let mut open = lock(&OPEN);
        if let Some(device) = open.get(request).filter(|device| device.gpu.check().is_ok()) {
            return Ok(device.clone());
        }
        let choice = AdapterChoice { adapter: request.adapter.clone() };
        let traversal = request.needs_ray_queries.then_some(Traversal::Hardware);
        let (gpu, _) = block_on(choice.open_as(traversal))?;
        let device = Self { gpu, serial: SERIAL.fetch_add(1, Ordering::Relaxed) };
        open.insert(request.clone(), device.clone());
        Ok(device)
    }

    /// Whether it is a lavapipe that can neither rasterise nor run ray queries.
    pub fn is_wide(&self) -> bool {
        self.gpu.is_software() && is_wide()
    }
}

/// The name, the back end and whether it is software, of each.
#[pyfunction]
pub fn adapters(py: Python) -> Result<Vec<(String, String, bool)>> {
    drive(py, true, || {
        let adapters = block_on(Gpu::adapters());
        let describe = |info: wgpu::AdapterInfo| {
            (info.name, info.backend.to_string(), info.device_type == wgpu::DeviceType::Cpu)
        };
        Ok(adapters.iter().map(|adapter| describe(adapter.get_info())).collect())
    })
}
