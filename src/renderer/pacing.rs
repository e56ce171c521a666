//! Cuts a render into batches that each take a short time, whatever the device and the scene.

use std::collections::VecDeque;
use std::task::Poll;
use std::time::Duration;

use futures_channel::oneshot;
use web_time::Instant;

use super::accumulation::Submitted;
use super::scheduler::SampleScheduler;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::layout::ShaderVariant;
use crate::trace::SMALLEST_BATCH;

/// The size that a dear batch allowed doubles in the time of this many full ones. It outlasts a stretch of sky, which
/// passes quickly, and the mark of a single stall fades.
const MEMORY: u32 = 30;
/// Until every pixel's cost has been seen, a batch covers at most this share of them, or is small.
const UNSEEN_SHARE: u32 = 16;
const SMALL_BATCH: u32 = 1 << 12;
/// The device works on one segment while the next waits.
const IN_FLIGHT: usize = 2;
/// A render hands control back to its executor at the first batch after this time.
const LONGEST_TURN: Duration = Duration::from_millis(30);

async fn yield_now() {
    let mut has_yielded = false;
    std::future::poll_fn(|context| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await
}

struct InFlight {
    submitted: Instant,
    finished: oneshot::Receiver<Instant>,
    segment: Submitted,
}

/// What batches have cost so far.
struct Costs {
    batch_time: Duration,
    /// The least that one took: the part of its time that no smaller batch would save.
    fixed: Duration,
    /// The most paths that the dearest recent pixels allow.
    affordable: f64,
    paths: u32,
}

impl Costs {
    fn unknown(batch_time: Duration) -> Self {
        Self { batch_time, fixed: Duration::MAX, affordable: f64::INFINITY, paths: SMALLEST_BATCH }
    }

    fn learn(&mut self, paths: u32, took: Duration) {
        self.fixed = self.fixed.min(took);
        // A high fixed cost is many short dispatches, which no watchdog minds.
        let allowed = (3 * self.fixed).clamp(self.batch_time, 4 * self.batch_time);
        let share = (took - self.fixed).div_duration_f64(allowed);
        self.affordable *= took.div_duration_f64(MEMORY * self.batch_time).exp2();
        // The time of a short batch is mostly noise.
        if share > 0.25 {
            self.affordable = self.affordable.min(f64::from(paths) / share.min(64.0));
        }
        let grown = paths.saturating_mul(if share < 0.1 { 4 } else { 2 });
        self.paths = self.paths.max(grown).min(self.affordable as u32).max(SMALLEST_BATCH);
    }
}

/// Limits the work in flight, and sizes new batches by how long earlier ones took.
pub(super) struct Pacer {
    in_flight: VecDeque<InFlight>,
    last_finish: Instant,
    last_yield: Instant,
    /// In the segments of a batch that have finished.
    spent: Duration,
    costs: Costs,
    /// What the costs were learnt with.
    variant: Option<ShaderVariant>,
}

impl Pacer {
    pub fn new(batch_time: Duration) -> Self {
        let (in_flight, last_finish) = (VecDeque::new(), Instant::now());
        Self {
            in_flight,
            last_finish,
            last_yield: last_finish,
            spent: Duration::ZERO,
            costs: Costs::unknown(batch_time),
            variant: None,
        }
    }

    /// Starts small again, for work whose cost is unknown.
    pub fn forget(&mut self) {
        self.costs = Costs::unknown(self.costs.batch_time);
    }

    /// Forgets the costs if they are those of other shaders.
    pub fn follow(&mut self, variant: ShaderVariant) {
        if self.variant.replace(variant) != Some(variant) {
            self.forget();
        }
    }

    /// The most that a batch of pixels like the last ones should have.
    pub fn settled_paths(&self) -> u32 {
        self.costs.paths
    }

    /// The most that the scheduler's next batch should have.
    pub fn paths_for(&self, scheduler: &SampleScheduler) -> u32 {
        match scheduler.complete_samples() {
            0 => self.costs.paths.min((scheduler.pixels() / UNSEEN_SHARE).max(SMALL_BATCH)),
            _ => self.costs.paths,
        }
    }

    pub fn submitted(&mut self, gpu: &Gpu, segment: Submitted, at: Instant) {
        self.in_flight.push_back(InFlight { submitted: at, finished: gpu.finish_time(), segment });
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
        // Some drivers do the work as it is submitted. The render would then never wait, and a
        // program that polls it between frames would freeze until it ends.
        if self.last_yield.elapsed() > LONGEST_TURN && cfg!(not(target_family = "wasm")) {
            yield_now().await;
            self.last_yield = Instant::now();
        }
        while !self.has_room() {
            let oldest = &mut self.in_flight[0];
            let finished = gpu.wait_for(&mut oldest.finished).await?;
            self.retire(finished);
        }
        Ok(())
    }

    fn retire(&mut self, finished: Instant) {
        let Some(InFlight { submitted, segment, .. }) = self.in_flight.pop_front() else { return };
        let took = finished.saturating_duration_since(submitted.max(self.last_finish));
        self.last_finish = finished;
        self.spent = if segment.is_first { took } else { self.spent + took };
        if segment.is_last {
            self.costs.learn(segment.paths, self.spent);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BATCH_TIME: Duration = Duration::from_millis(100);

    /// Runs batches that take `fixed` and `each` microseconds a path. Returns their seconds.
    fn run(costs: &mut Costs, batches: usize, fixed: u64, each: f64) -> Vec<f64> {
        let batch = |_| {
            let paths = costs.paths.min(1 << 21);
            let took = Duration::from_micros(fixed + (each * f64::from(paths)) as u64);
            costs.learn(paths, took);
            took.as_secs_f64()
        };
        (0..batches).map(batch).collect()
    }

    #[test]
    fn a_high_fixed_cost_does_not_collapse_the_batch() {
        for fixed in [90_000, 150_000] {
            let last = run(&mut Costs::unknown(BATCH_TIME), 20, fixed, 0.5)[19];
            assert!((3e-6 * fixed as f64..0.7).contains(&last), "{last}");
        }
    }

    #[test]
    fn a_stretch_of_sky_does_not_size_the_batch_for_glass() {
        let mut costs = Costs::unknown(BATCH_TIME);
        run(&mut costs, 20, 500, 5.0);
        run(&mut costs, 300, 500, 0.05);
        let glass = run(&mut costs, 1, 500, 5.0)[0];
        assert!((0.05..0.2).contains(&glass), "{glass}");
    }

    #[test]
    fn batches_recover_from_a_stall() {
        let mut costs = Costs::unknown(BATCH_TIME);
        run(&mut costs, 20, 500, 1.0);
        run(&mut costs, 1, 2_000_000, 1.0);
        assert!(run(&mut costs, 1000, 500, 1.0)[999] > 0.09);
    }
}
