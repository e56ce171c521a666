//! Stopping parallel work from a callback that must stay on the caller's thread.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

const POLL: Duration = Duration::from_millis(25);

/// Whether the work should stop. A function that takes one returns None if it did.
#[derive(Default)]
pub(super) struct Cancel(AtomicBool);

impl Cancel {
    pub fn check(&self) -> Option<()> {
        (!self.0.load(Ordering::Relaxed)).then_some(())
    }
}

/// Runs `work` on another thread while this one asks `keep_going`. Where there are no threads, as in
/// a browser, it asks only at the start.
pub(super) fn watched<T: Send>(
    keep_going: &mut dyn FnMut() -> bool,
    work: impl Fn(&Cancel) -> Option<T> + Sync,
) -> Option<T> {
    keep_going().then_some(())?;
    let (cancel, work) = (&Cancel::default(), &work);
    let (sender, receiver) = mpsc::channel();
    thread::scope(|scope| {
        if thread::Builder::new().spawn_scoped(scope, move || sender.send(work(cancel))).is_err() {
            return work(cancel);
        }
        loop {
            match receiver.recv_timeout(POLL) {
                Err(RecvTimeoutError::Timeout) if keep_going() => {}
                Ok(result) => return result,
                Err(_) => {
                    cancel.0.store(true, Ordering::Relaxed);
                    return None;
                }
            }
        }
    })
}
