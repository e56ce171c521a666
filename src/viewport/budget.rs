//! How much of each kind of work fits into one update.

use std::time::Duration;

use futures_channel::oneshot;
use web_time::Instant;

use crate::gpu::Gpu;

/// Each kind has its own cost, and so its own allowance.
#[derive(Clone, Copy)]
pub(super) enum Work {
    /// Pixels of a whole frame: one sample, denoised and shown.
    Frame,
    /// Paths.
    Tracing,
    /// Pixels of one pass over the film.
    PostProcessing,
}

/// Even a device that is over budget with nothing to do must get somewhere.
const LEAST: [u32; 3] = [1 << 11, 1 << 12, 1 << 16];

struct Submitted {
    work: Work,
    amount: u32,
    at: Instant,
    finished: oneshot::Receiver<Instant>,
}

pub(super) struct Budget {
    usual: Duration,
    allowances: [u32; 3],
    /// What an update takes however little it does: the caller's own drawing, and latency.
    overhead: Duration,
    running: Option<Submitted>,
}

impl Budget {
    pub fn new(gpu: &Gpu) -> Self {
        let allowances = LEAST.map(|least| least << gpu.tuning().head_start);
        Self {
            usual: gpu.tuning().update_time,
            allowances,
            overhead: Duration::ZERO,
            running: None,
        }
    }

    pub fn allowance(&self, work: Work, budget: Option<Duration>) -> u32 {
        if budget == Some(Duration::MAX) { u32::MAX } else { self.allowances[work as usize] }
    }

    pub fn submitted(&mut self, gpu: &Gpu, work: Work, amount: u32, at: Instant) {
        self.running = Some(Submitted { work, amount, at, finished: gpu.finish_time() });
    }

    /// Whether the last update's work is done. If so, its time corrects the allowance.
    pub fn is_free(&mut self, budget: Option<Duration>) -> bool {
        let Some(Submitted { work, amount, at, finished }) = &mut self.running else { return true };
        let Ok(Some(finished)) = finished.try_recv() else { return false };
        let (index, took) = (*work as usize, finished.saturating_duration_since(*at));
        let allowance = self.allowances[index];
        // A stall, such as a driver compiling, says little about the next frame.
        let least = LEAST[index].max(allowance / 4);
        self.overhead = if allowance == LEAST[index] { took } else { self.overhead.min(took) };
        let target = match (*work, budget.unwrap_or(self.usual)) {
            (Work::Frame, target) => target,
            // Where the overhead alone breaks the budget, doing next to nothing would not mend it.
            (_, target) => target.max(2 * self.overhead),
        };
        self.allowances[index] = resized(allowance, *amount, took, target).max(least);
        self.running = None;
        true
    }
}

/// The size at which an image has at most `pixels`, in steps so that it seldom changes.
pub(super) fn reduced(size: [u32; 2], pixels: u64) -> [u32; 2] {
    let at_step = |step: i32| size.map(|side| (f64::from(side) * 0.84f64.powi(step)).ceil() as u32);
    let fits = |[width, height]: &[u32; 2]| u64::from(*width) * u64::from(*height) <= pixels;
    (0..64).map(at_step).find(fits).unwrap_or([1, 1])
}

/// The next allowance, now that `amount` took this long. It falls at once but only doubles,
/// because cheap work may have been all sky.
fn resized(size: u32, amount: u32, took: Duration, budget: Duration) -> u32 {
    let affordable = (f64::from(amount) * budget.div_duration_f64(took)) as u32;
    if took > budget { affordable } else { affordable.min(amount.saturating_mul(2)).max(size) }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUDGET: Duration = Duration::from_millis(100);

    #[test]
    fn allowances_shrink_at_once_and_grow_by_steps() {
        let resized = |size, amount, took| resized(size, amount, took, BUDGET);
        assert_eq!(resized(100_000, 100_000, BUDGET * 10), 10_000);
        assert_eq!(resized(100_000, 100_000, BUDGET / 10), 200_000);
        assert_eq!(resized(100_000, 300, BUDGET / 10), 100_000);
        assert_eq!(resized(1000, 1000, Duration::ZERO), 2000);
    }
}
