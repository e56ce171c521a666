//! Cuts a render into batches that each take a short time, whatever the device and the scene.

use std::collections::VecDeque;
use std::time::Duration;

use futures_channel::oneshot;
use web_time::Instant;

use crate::error::Result;
use crate::gpu::Gpu;

/// Far below any desktop's watchdog, and long enough to hide the cost of submitting.
const BATCH_TIME: Duration = Duration::from_millis(100);
const FIRST_BATCH: u32 = 1 << 12;
pub(super) const SMALLEST_BATCH: u32 = 1 << 8;
/// The device works on one batch while the next waits.
const IN_FLIGHT: usize = 2;

struct InFlight {
    submitted: Instant,
    finished: oneshot::Receiver<Instant>,
    paths: u32,
}

/// Limits the batches in flight, and sizes new ones by how long the last took.
pub(super) struct Pacer {
    in_flight: VecDeque<InFlight>,
    last_finish: Instant,
    capacity: u32,
    pub batch_paths: u32,
}

impl Pacer {
    pub fn new(capacity: u32) -> Self {
        Self {
            in_flight: VecDeque::new(),
            last_finish: Instant::now(),
            capacity,
            batch_paths: FIRST_BATCH.min(capacity),
        }
    }

    /// Starts small again, for work whose cost is unknown.
    pub fn forget(&mut self) {
        self.batch_paths = self.batch_paths.min(FIRST_BATCH);
    }

    pub fn submitted(&mut self, gpu: &Gpu, paths: u32) {
        let finished = gpu.finish_time();
        self.in_flight.push_back(InFlight { submitted: Instant::now(), finished, paths });
    }

    pub fn has_room(&mut self) -> bool {
        while let Some(Ok(Some(finished))) =
            self.in_flight.front_mut().map(|batch| batch.finished.try_recv())
        {
            self.retire(finished);
        }
        self.in_flight.len() < IN_FLIGHT
    }

    pub async fn room(&mut self, gpu: &Gpu) -> Result<()> {
        while !self.has_room() {
            let oldest = &mut self.in_flight[0];
            let finished = gpu.wait_for(&mut oldest.finished).await?;
            self.retire(finished);
        }
        Ok(())
    }

    fn retire(&mut self, finished: Instant) {
        let Some(batch) = self.in_flight.pop_front() else { return };
        let took = finished.saturating_duration_since(batch.submitted.max(self.last_finish));
        self.last_finish = finished;
        self.batch_paths = resized(self.batch_paths, batch.paths, took, BATCH_TIME)
            .clamp(SMALLEST_BATCH, self.capacity.max(SMALLEST_BATCH));
    }
}

/// The next batch's size, now that `paths` took this long. It falls at once but only doubles,
/// because a cheap batch may have been all sky.
pub(crate) fn resized(size: u32, paths: u32, took: Duration, budget: Duration) -> u32 {
    let affordable = (f64::from(paths) * budget.div_duration_f64(took)) as u32;
    if took > budget { affordable } else { affordable.min(paths.saturating_mul(2)).max(size) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn batches_shrink_at_once_and_grow_by_steps() {
        let resized = |size, paths, took| resized(size, paths, took, BATCH_TIME);
        assert_eq!(resized(100_000, 100_000, BATCH_TIME * 10), 10_000);
        assert_eq!(resized(100_000, 100_000, BATCH_TIME / 10), 200_000);
        assert_eq!(resized(100_000, 300, BATCH_TIME / 10), 100_000);
        assert_eq!(resized(1000, 1000, Duration::ZERO), 2000);
    }
}
