//! Living in a host process, which has other threads and may fork.

use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::Python;
use rayfront::Error;

use super::errors::Result;

const STACK_BYTES: usize = 8 << 20;

static IMPORTER: AtomicU32 = AtomicU32::new(0);
/// The process that loaded a graphics driver, or 0.
static DRIVER_OWNER: AtomicU32 = AtomicU32::new(0);

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn note_import() {
    IMPORTER.store(std::process::id(), Ordering::Relaxed);
}

/// Works without the GIL. A forked child lacks the threads of rayon's pool, so it makes its own.
pub fn compute<T: Send>(py: Python, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    py.detach(|| {
        if IMPORTER.load(Ordering::Relaxed) == std::process::id() {
            return work();
        }
        let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        pool.map_err(|error| Error::OutOfMemory(error.to_string()))?.install(work)
    })
}

fn has_inherited_driver() -> bool {
    ![0, std::process::id()].contains(&DRIVER_OWNER.load(Ordering::Relaxed))
}

/// A driver's threads do not survive a fork, and a child that waited for them would hang. Call it
/// before taking any lock that device work holds.
pub fn claim_driver() -> Result<()> {
    if has_inherited_driver() {
        let cause = "this process was forked after its parent had used the GPU; start it with \
                     multiprocessing's \"spawn\" or \"forkserver\", or fork before the first render or query";
        return Err(Error::Device(cause.into()).into());
    }
    DRIVER_OWNER.store(std::process::id(), Ordering::Relaxed);
    Ok(())
}

/// Something on the device. A forked child must not even free it.
pub struct OnDevice<T>(Mutex<Option<T>>);

impl<T> Default for OnDevice<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T> OnDevice<T> {
    /// Waits for any other thread's work with it, so the GIL must have been released.
    pub fn lock(&self) -> Result<MutexGuard<'_, Option<T>>> {
        claim_driver()?;
        // A panic may have left it half changed.
        Ok(self.0.lock().unwrap_or_else(|poisoned| {
            self.0.clear_poison();
            let mut guard = poisoned.into_inner();
            *guard = None;
            guard
        }))
    }
}

impl<T> Drop for OnDevice<T> {
    fn drop(&mut self) {
        if has_inherited_driver() {
            std::mem::forget(std::mem::take(&mut self.0));
        }
    }
}
