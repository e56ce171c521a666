//! Futures that the interface polls once a frame.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

pub struct Task<T>(Pin<Box<dyn Future<Output = T>>>);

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
