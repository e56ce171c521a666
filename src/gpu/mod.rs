//! The device, its errors, and the plumbing that every pass shares.

mod adapter;
mod binding;
mod faults;
mod kernel;
mod pass_counter;
mod pipeline_cache;
mod readback;
mod resources;
pub(crate) mod shader;
mod stopwatch;
mod visible_devices;

use std::collections::HashMap;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::Poll;

use futures_channel::oneshot;

pub(crate) use binding::Binding;
use faults::Faults;
pub(crate) use kernel::Kernel;
use pass_counter::PassCounter;
use pipeline_cache::PipelineCache;
pub(crate) use readback::Readback;
pub(crate) use resources::GrowingBuffer;
pub(crate) use stopwatch::{PassTimes, Stopwatch};

use crate::error::{Error, Result};
use crate::tuning::Tuning;

/// A wgpu device and queue. Clones share them, and the pipelines compiled so far.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    faults: Arc<Faults>,
    /// By WGSL source.
    kernels: Arc<Mutex<HashMap<String, Kernel>>>,
    pipeline_cache: Arc<OnceLock<PipelineCache>>,
    pass_counter: Arc<PassCounter>,
    /// The neural denoiser's last weights, with what tells them from others.
    pub(crate) weights: Arc<Mutex<Option<(String, wgpu::Buffer)>>>,
    tuning: Tuning,
    /// Tests make larger allocations fail.
    #[cfg(test)]
    pub(crate) spare_bytes: u64,
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_cpu(device: &wgpu::Device) -> bool {
    device.adapter_info().device_type == wgpu::DeviceType::Cpu
}

impl Gpu {
    /// Uses the caller's device, which needs no features and no more than WebGPU's default limits.
    /// Call it once for a device, and clone the result.
    ///
    /// This replaces the device's handlers for uncaptured errors and for its loss. Either fault,
    /// whoever caused it, makes every later call fail with [`Error::Device`], so put an error scope
    /// around work of your own that may fail. [`Gpu::from_shared_device`] leaves the handlers alone.
    pub fn from_device(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self::new(Faults::from_handlers(&device), device, queue)
    }

    /// As [`Gpu::from_device`], for a host that has its own handlers for uncaptured errors and for
    /// the device's loss. They stay in place, and the host's errors do not affect rayfront.
    ///
    /// rayfront puts error scopes around its own calls. An error of its own, or the loss of the
    /// device, makes every later call fail with [`Error::Device`]. Commands that it records into an
    /// encoder of yours are checked when you finish that encoder, so their errors go to you.
    pub fn from_shared_device(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self::new(Faults::from_scopes(&device), device, queue)
    }

    #[cfg_attr(target_family = "wasm", expect(clippy::arc_with_non_send_sync))]
    fn new(faults: Faults, device: wgpu::Device, queue: wgpu::Queue) -> Self {
        Self {
            tuning: if is_cpu(&device) { Tuning::CPU } else { Tuning::GPU },
            pass_counter: Arc::new(faults.capture(|| PassCounter::new(&device))),
            device,
            queue,
            faults: Arc::new(faults),
            kernels: Arc::default(),
            weights: Arc::default(),
            pipeline_cache: Arc::default(),
            #[cfg(test)]
            spare_bytes: u64::MAX,
        }
    }

    /// How work is shaped for this device: at first [`Tuning::GPU`], or [`Tuning::CPU`] on a
    /// software adapter.
    pub fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    /// The same device with another tuning, for what is made from the result.
    pub fn with_tuning(&self, tuning: Tuning) -> Result<Self> {
        tuning.validate()?;
        Ok(Self { tuning, ..self.clone() })
    }

    /// The device, for buffers and pipelines of your own.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The device's queue.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The adapter's name, driver and back end.
    pub fn adapter_info(&self) -> wgpu::AdapterInfo {
        self.device.adapter_info()
    }

    /// Whether the adapter is a CPU, such as lavapipe or WARP.
    pub fn is_software(&self) -> bool {
        is_cpu(&self.device)
    }

    /// Runs any callbacks that are due, and fails if the device has failed or been lost.
    pub fn check(&self) -> Result<()> {
        self.faults.poll();
        let polled = self.device.poll(wgpu::PollType::Poll);
        match (lock(&self.faults.first).as_ref(), polled) {
            (Some(fault), _) => Err(Error::Device(fault.clone())),
            (None, Ok(_)) => Ok(()),
            (None, Err(error)) => Err(Error::Device(error.to_string())),
        }
    }

    /// Waits for a callback. Native wgpu runs callbacks only while it is polled, so there each poll
    /// of this future sleeps briefly. wgpu's own timed wait panics if another thread polls meanwhile.
    pub(crate) async fn wait_for<T>(&self, callback: &mut oneshot::Receiver<T>) -> Result<T> {
        // The pauses grow, so that a little work is not waited on for many times its length.
        let mut pause = self.tuning.polling_pause / 16;
        std::future::poll_fn(|context| {
            self.check()?;
            let answer = Pin::new(&mut *callback).poll(context);
            if answer.is_pending() && cfg!(not(target_family = "wasm")) {
                std::thread::sleep(pause);
                pause = self.tuning.polling_pause.min(pause * 3 / 2);
                context.waker().wake_by_ref();
            }
            let abandoned = |_| Error::Device("the device abandoned its work".into());
            Poll::map(answer, |answer| answer.map_err(abandoned))
        })
        .await
    }

    /// Resolves to the time at which everything submitted so far is seen to have run.
    pub(crate) fn finish_time(&self) -> oneshot::Receiver<web_time::Instant> {
        let (sender, finished) = oneshot::channel();
        self.queue.on_submitted_work_done(move || {
            let _ = sender.send(web_time::Instant::now());
        });
        finished
    }

    /// Submits one compute pass. The next readback fails if the device did not run it to its end.
    pub(crate) fn compute(
        &self,
        stopwatch: &mut Stopwatch,
        name: &'static str,
        record: impl FnOnce(&mut wgpu::ComputePass),
    ) {
        self.submit(|encoder| {
            let mut pass = stopwatch.compute_pass(encoder, name);
            record(&mut pass);
            self.pass_counter.record(&mut pass);
        });
        self.pass_counter.count_submission();
    }

    /// Records commands and submits them.
    pub(crate) fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        self.capture_errors(|| {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            record(&mut encoder);
            self.queue.submit([encoder.finish()]);
        });
    }

    /// Submits the writes that are waiting in the queue.
    pub(crate) fn flush(&self) {
        self.capture_errors(|| self.queue.submit([]));
    }

    /// Every direct call to the device or queue that can fail goes within this. On a shared device
    /// it is what brings the error to [`Gpu::check`], and keeps it from the host's handler.
    pub(crate) fn capture_errors<T>(&self, calls: impl FnOnce() -> T) -> T {
        self.faults.capture(calls)
    }
}
