//! The choices whose best value depends on the device.

use std::time::Duration;

use crate::error::{Result, require};

/// How work is shaped for a device. The four fields that `rayfront tune` times change how long an
/// image takes, and not what it shows. Give it to [`Gpu::with_tuning`](crate::Gpu::with_tuning).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tuning {
    /// How many entries of a ray's traversal stack are in workgroup memory: 0 to 64.
    pub shared_stack: u32,
    /// How many rays an invocation traces, each as soon as the last is done: 1 to 64.
    pub rays_per_lane: u32,
    /// Of the passes over paths and rays: 32, 64, 128 or 256.
    pub workgroup_size: u32,
    /// The most paths in flight: 2^8 to 2^23. The pool grows to this only if the work needs it.
    pub pool_paths: u32,
    /// The size of an image that is large enough to time, and quick.
    pub benchmark_size: [u32; 2],
    /// The samples a pixel of that image.
    pub benchmark_samples: u32,

    /// The invocations that keep the device busy. Fewer rays than this get one each.
    pub(crate) filling_lanes: u32,
    /// What a batch of a still may take: short for a watchdog, long against the cost of submitting.
    pub(crate) batch_time: Duration,
    /// Roughly, in a large interior.
    pub(crate) paths_per_second: u32,
    /// Enough for a denoised picture, in a time that people will wait.
    pub(crate) usual_samples: u32,
    /// The pixels of one submission of a pass over the film.
    pub(crate) film_step: u32,
    /// The rays of one dispatch of queries: a power of two, far below a watchdog's limit.
    pub(crate) query_step: u32,
    pub(crate) sorts_queries: bool,
    /// Whether the neural denoiser does, where the device offers it.
    pub(crate) uses_f16: bool,
    /// The samples at which a viewport first runs the neural denoiser, if it gathers so many.
    pub(crate) neural_samples: u32,
    /// What one update of a viewport may take, and how often its least work is doubled at first.
    pub(crate) update_time: Duration,
    pub(crate) head_start: u32,
    /// Between two looks at whether the device has finished.
    pub(crate) polling_pause: Duration,
}

impl Tuning {
    /// What suits most GPUs.
    pub const GPU: Self = Self {
        // Sixteen entries would halve the occupancy of an AMD card.
        shared_stack: 8,
        rays_per_lane: 4,
        workgroup_size: 64,
        // Late bounces must still fill the device.
        pool_paths: 1 << 21,
        benchmark_size: [1920, 1080],
        benchmark_samples: 16,
        filling_lanes: 1 << 18,
        batch_time: Duration::from_millis(100),
        paths_per_second: 10_000_000,
        usual_samples: 256,
        film_step: 1 << 24,
        query_step: 1 << 20,
        sorts_queries: false,
        uses_f16: true,
        neural_samples: 8,
        // Work is seen to finish only on a later refresh of the screen, so it gets two.
        update_time: Duration::from_millis(36),
        head_start: 5,
        polling_pause: Duration::from_micros(100),
    };

    /// What suits a software adapter, such as lavapipe or WARP.
    pub const CPU: Self = Self {
        shared_stack: 8,
        rays_per_lane: 32,
        workgroup_size: 64,
        // It should stay in the cache.
        pool_paths: 1 << 15,
        benchmark_size: [480, 270],
        benchmark_samples: 4,
        filling_lanes: 1 << 10,
        // It has no watchdog, and each dispatch must wake its threads.
        batch_time: Duration::from_millis(800),
        paths_per_second: 100_000,
        usual_samples: 16,
        film_step: 1 << 20,
        query_step: 1 << 16,
        sorts_queries: true,
        // A CPU only emulates it.
        uses_f16: false,
        neural_samples: u32::MAX,
        update_time: Duration::from_millis(100),
        head_start: 2,
        // The adapter needs the cores.
        polling_pause: Duration::from_millis(1),
    };

    pub(crate) fn validate(&self) -> Result<()> {
        require!(self.shared_stack <= 64, "shared_stack must be at most 64");
        require!((1..=64).contains(&self.rays_per_lane), "rays_per_lane must be from 1 to 64");
        require!(
            [32, 64, 128, 256].contains(&self.workgroup_size),
            "workgroup_size must be 32, 64, 128 or 256"
        );
        require!(
            (1 << 8..=1 << 23).contains(&self.pool_paths),
            "pool_paths must be from 256 to 8388608"
        );
        Ok(())
    }
}
