//! Futures that the interface polls once a frame.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

pub type LocalBoxFuture<T> = Pin<Box<dyn Future<Output = T>>>;

pub struct Task<T>(LocalBoxFuture<T>);

struct Repaint(egui::Context);

impl Wake for Repaint {
    fn wake(self: Arc<Self>) {
        self.0.request_repaint();
    }
}

impl<T> Task<T> {
    pub fn new(future: impl Future<Output = T> + 'static) -> Self {
        Self(Box::pin(future))
    }

    /// Once this has given a value, the task must be dropped.
    pub fn poll(&mut self, context: &egui::Context) -> Option<T> {
        let waker = Waker::from(Arc::new(Repaint(context.clone())));
        match self.0.as_mut().poll(&mut Context::from_waker(&waker)) {
            Poll::Ready(value) => Some(value),
            Poll::Pending => None,
        }
    }
}

/// Any number of running tasks with the same kind of result.
pub struct Tasks<T>(Vec<Task<T>>);

impl<T> Default for Tasks<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Tasks<T> {
    /// Also requests a frame, since a future does nothing until it is first polled.
    pub fn spawn(&mut self, context: &egui::Context, future: impl Future<Output = T> + 'static) {
        self.0.push(Task::new(future));
        context.request_repaint();
    }

    /// Removes the tasks that have finished, and returns their results.
    pub fn poll(&mut self, context: &egui::Context) -> Vec<T> {
        let mut results = Vec::new();
        self.0.retain_mut(|task| task.poll(context).map(|result| results.push(result)).is_none());
        results
    }

    pub fn cancel(&mut self) {
        self.0.clear();
    }

    pub fn is_busy(&self) -> bool {
        !self.0.is_empty()
    }
}
