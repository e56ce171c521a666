//! Cuts a render into batches that each take a short time, whatever the device and the scene.

use std::collections::VecDeque;
use std::ops::Range;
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
/// Samples of one pixel are traced side by side, where their rays are most alike, up to this many.
const COHERENT_SAMPLES: u32 = 16;

/// How far a render has come. It sweeps the pixels again and again, each time with a run of samples.
#[derive(Clone, Debug, Default)]
pub(super) struct Sweep {
    pixels: u32,
    /// The samples of the current sweep; all before them are in every pixel.
    samples: Range<u32>,
    next_pixel: u32,
    /// A rasterised image serves one sample of every pixel, so then no run is longer.
    one_by_one: bool,
}

impl Sweep {
    pub fn over(pixels: u32, one_by_one: bool) -> Self {
        Self { pixels, one_by_one, ..Self::default() }
    }

    /// The samples that every pixel has.
    pub fn complete_samples(&self) -> u32 {
        self.samples.start
    }

    pub fn mean_samples(&self) -> f64 {
        let share = f64::from(self.next_pixel) / f64::from(self.pixels.max(1));
        f64::from(self.samples.start) + share * self.samples.len() as f64
    }

    /// The pixels and samples of the next batch of at most `paths`, unless `goal` is reached.
    pub fn next(&mut self, goal: u32, paths: u32) -> Option<(Range<u32>, Range<u32>)> {
        let done = self.samples.start;
        if self.next_pixel == 0 {
            // Early sweeps are thin, so that a whole image exists soon.
            let run = (done / 2).clamp(1, COHERENT_SAMPLES).max(paths / self.pixels);
            let longest = if self.one_by_one { 1 } else { SMALLEST_BATCH };
            self.samples = done..goal.clamp(done, done + run.min(longest));
        }
        if done >= goal {
            return None;
        }
        let end = self.pixels.min(self.next_pixel + paths / self.samples.len() as u32);
        let batch = (self.next_pixel..end, self.samples.clone());
        self.next_pixel = end;
        if end == self.pixels {
            (self.next_pixel, self.samples.start) = (0, self.samples.end);
        }
        Some(batch)
    }
}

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
    fn every_pixel_gets_every_sample_once_and_in_order() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..50 {
            let (pixels, goal) = (random.u32(1..3000), random.u32(1..700));
            let (mut sweep, mut counts) =
                (Sweep::over(pixels, random.bool()), vec![0; pixels as usize]);
            let mut paths = SMALLEST_BATCH;
            while let Some((batch_pixels, samples)) = sweep.next(goal, paths) {
                assert!((1..=paths as usize).contains(&(batch_pixels.len() * samples.len())));
                for pixel in batch_pixels {
                    assert_eq!(
                        std::mem::replace(&mut counts[pixel as usize], samples.end),
                        samples.start
                    );
                }
                paths = random.u32(SMALLEST_BATCH..20_000);
            }
            assert!(counts.iter().all(|&count| count == goal));
        }
    }

    #[test]
    fn batches_shrink_at_once_and_grow_by_steps() {
        let resized = |size, paths, took| resized(size, paths, took, BATCH_TIME);
        assert_eq!(resized(100_000, 100_000, BATCH_TIME * 10), 10_000);
        assert_eq!(resized(100_000, 100_000, BATCH_TIME / 10), 200_000);
        assert_eq!(resized(100_000, 300, BATCH_TIME / 10), 100_000);
        assert_eq!(resized(1000, 1000, Duration::ZERO), 2000);
    }
}
