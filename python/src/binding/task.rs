//! What a working thread and the thread that waits for it tell each other.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use pyo3::prelude::*;
use rayfront::{ControlFlow, Error, Gpu, JobObserver, RenderResult, Renderer};

use super::device::{Device, Request};
use super::errors::with_keywords;
use super::process::lock;

#[derive(Default)]
struct Report {
    /// Of the current frame.
    done: f64,
    frames: Vec<PathBuf>,
    video: Option<PathBuf>,
    warnings: Vec<String>,
}

#[pyclass(frozen, module = "rayfront._native")]
#[derive(Default)]
pub struct Task {
    is_cancelled: AtomicBool,
    report: Mutex<Report>,
}

#[pymethods]
impl Task {
    #[new]
    fn new() -> Self {
        Self::default()
    }

    fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// In frames.
    fn done(&self) -> f64 {
        let report = lock(&self.report);
        report.frames.len() as f64 + report.done
    }

    /// The files that hold the result.
    fn files(&self) -> Vec<PathBuf> {
        let report = lock(&self.report);
        report.video.clone().map_or_else(|| report.frames.clone(), |video| vec![video])
    }

    fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.report).warnings)
    }
}

impl Task {
    pub fn warn(&self, message: &str) {
        lock(&self.report).warnings.push(with_keywords(message));
    }

    fn finish_frame(&self, file: &Path) {
        let mut report = lock(&self.report);
        report.done = 0.0;
        report.frames.push(file.into());
    }
}

pub struct Observer<'a> {
    pub task: &'a Task,
    pub request: &'a Request,
}

impl JobObserver for Observer<'_> {
    fn progress(&mut self, done: f64) -> ControlFlow {
        lock(&self.task.report).done = done;
        match self.task.is_cancelled.load(Ordering::Relaxed) {
            true => ControlFlow::Pause,
            false => ControlFlow::Continue,
        }
    }

    fn warning(&mut self, message: &str) {
        self.task.warn(message);
    }

    fn skipped(&mut self, file: &Path) {
        self.task.finish_frame(file);
    }

    fn wrote(&mut self, file: &Path, _: &RenderResult, _: &Renderer) -> rayfront::Result<()> {
        self.task.finish_frame(file);
        Ok(())
    }

    fn wrote_video(&mut self, file: &Path, _: u32) {
        lock(&self.task.report).video = Some(file.into());
    }

    async fn replace_device(&mut self, _: &Gpu) -> rayfront::Result<Gpu> {
        Device::get(self.request).map(|device| device.gpu).map_err(Error::from)
    }
}
