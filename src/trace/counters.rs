//! The counts that the passes keep in the queue buffer's header.

use super::pool::{COUNTER_BYTES, Pool};
use crate::error::{Error, Result};
use crate::gpu::{Gpu, Readback};
use crate::layout::{TOTAL_CUT_SHORT, TOTAL_NODES, TOTAL_PRIMARY, TOTAL_TRIANGLES};

/// Each array holds primary, bounce and shadow rays.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counters {
    pub rays: [u64; 3],
    /// Counted only by a variant that `counts_work`.
    pub nodes: [u64; 3],
    pub triangles: [u64; 3],
}

impl Counters {
    pub fn clear(encoder: &mut wgpu::CommandEncoder, pool: &Pool) {
        encoder.clear_buffer(&pool.queues, 0, Some(COUNTER_BYTES.end));
    }

    /// Fails if any ray went unanswered, since the image would then be wrong.
    pub fn read(gpu: &Gpu, pool: &Pool) -> impl Future<Output = Result<Self>> + use<> {
        let reading = gpu.read::<u64>(&pool.queues, COUNTER_BYTES);
        async move {
            let totals = reading.await?;
            if totals[TOTAL_CUT_SHORT as usize] > 0 {
                return Err(Self::cut_short());
            }
            let three = |first: u32| std::array::from_fn(|kind| totals[first as usize + kind]);
            Ok(Self {
                rays: three(TOTAL_PRIMARY),
                nodes: three(TOTAL_NODES),
                triangles: three(TOTAL_TRIANGLES),
            })
        }
    }

    /// The paths that are still alive, and the rounds of their batch that have had any.
    pub fn read_progress(gpu: &Gpu, pool: &Pool) -> Readback<u32> {
        gpu.readback(&pool.queues, 0..8)
    }

    pub fn cut_short() -> Error {
        Error::Device(
            "the driver cut a long shader loop short, as old versions of lavapipe do at 65,535 \
             iterations. Use a newer Mesa or another adapter for this scene"
                .into(),
        )
    }
}
