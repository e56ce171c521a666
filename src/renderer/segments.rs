//! Cuts a batch's rounds into segments, so that rounds with no paths left are not submitted.
//!
//! The first segment is as long as recent batches needed. The count of live paths then comes back, and
//! either the batch ends or another segment follows.

use std::ops::Range;

use crate::error::Result;
use crate::gpu::Readback;
use crate::layout::{BATCH_KINDS, LaunchParameters};

/// The rounds of a first segment, until a batch has told.
const FIRST_GUESS: u32 = 8;

/// How many last rounds are submitted without waiting to hear if they are needed. For a still, the
/// answer takes about as long as a few empty rounds.
pub(super) const BLIND_IN_STILL: u32 = 4;
/// A viewport gets the answer only with its next update.
pub(crate) const BLIND_IN_VIEWPORT: u32 = 48;

/// A batch whose last segment has yet to be submitted.
pub(super) struct OpenBatch {
    pub batch: LaunchParameters,
    pub next_round: u32,
    /// From `Counters::read_progress`.
    pub progress: Readback<u32>,
}

#[derive(Default)]
pub(super) struct Segments {
    pub open: Option<OpenBatch>,
    /// The kind and the progress of an earlier batch that was submitted to its last round.
    pub closed: Option<(u32, Readback<u32>)>,
    /// For each kind of batch.
    needed_rounds: [Option<u32>; BATCH_KINDS as usize],
}

impl Segments {
    /// The first segment of a batch of this kind that may need `rounds`.
    pub fn first(&mut self, kind: u32, rounds: u32, blind: u32) -> Result<Range<u32>> {
        if let Some((kind, closed)) = &mut self.closed
            && let Some(&[_, needed]) = closed.values()?
        {
            self.needed_rounds[*kind as usize] = Some(needed);
            self.closed = None;
        }
        let needed = self.needed_rounds[kind as usize];
        let length = needed.map_or(FIRST_GUESS, |needed| needed + needed / 8 + 1);
        Ok(segment(0, length, rounds, blind))
    }

    /// The open batch's next segment, which is empty if no path is left. None until that is known.
    pub fn next(&mut self, rounds: u32, blind: u32) -> Result<Option<Range<u32>>> {
        let Some(OpenBatch { batch, next_round, progress }) = &mut self.open else {
            return Ok(None);
        };
        let Some(&[live, needed]) = progress.values()? else { return Ok(None) };
        let next = match live {
            0 => rounds..rounds,
            _ => segment(*next_round, (*next_round / 2).max(FIRST_GUESS), rounds, blind),
        };
        let kind = batch.kind as usize;
        (self.needed_rounds[kind], self.open) = (Some(needed), None);
        Ok(Some(next))
    }
}

fn segment(start: u32, length: u32, rounds: u32, blind: u32) -> Range<u32> {
    let end = start + length;
    start..if rounds.saturating_sub(end) <= blind { rounds } else { end }
}
