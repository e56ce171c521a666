//! The order in which pixels get their samples.

use std::ops::Range;

use crate::trace::SMALLEST_BATCH;

/// Samples of one pixel are traced side by side, where their rays are most alike, up to this many.
const COHERENT_SAMPLES: u32 = 16;
/// As in `pixel_of` in `wgsl/state/batch.wgsl`.
const STRIP_ROWS: u32 = 8;

/// How far a render has come. It sweeps the pixels again and again, each time with a run of samples.
#[derive(Clone, Debug, Default)]
pub(super) struct SampleScheduler {
    size: [u32; 2],
    /// Once some pixels are clean, the rest: x in the low half and y in the high.
    listed: Option<Vec<u32>>,
    /// The samples of the current sweep; all before them are in every pixel that is not clean.
    pub samples: Range<u32>,
    pub next_pixel: u32,
    pub paths: u64,
}

impl SampleScheduler {
    pub fn over(size: [u32; 2]) -> Self {
        Self { size, ..Self::default() }
    }

    fn area(&self) -> u32 {
        self.size[0] * self.size[1]
    }

    pub fn listed(&self) -> Option<&[u32]> {
        self.listed.as_deref()
    }

    /// How many are still being sampled.
    pub fn pixels(&self) -> u32 {
        self.listed().map_or(self.area(), |listed| listed.len() as u32)
    }

    /// The samples that every pixel has, unless it was clean with fewer.
    pub fn complete_samples(&self) -> u32 {
        self.samples.start
    }

    pub fn mean_samples(&self) -> f64 {
        self.paths as f64 / f64::from(self.area().max(1))
    }

    /// The share of the work that is done, counting a clean pixel as finished.
    pub fn progress(&self, criteria: u32) -> f64 {
        let swept = f64::from(self.next_pixel) * self.samples.len() as f64;
        let left =
            f64::from(self.pixels()) * f64::from(criteria.saturating_sub(self.samples.start));
        1.0 - (left - swept).max(0.0) / f64::from(self.area()) / f64::from(criteria)
    }

    pub fn has_reached(&self, criteria: u32) -> bool {
        self.samples.start >= criteria || self.pixels() == 0
    }

    /// Stops sampling the pixels that `keeps` rejects, given their index in the film.
    pub fn narrow(&mut self, aovs: impl Fn(usize) -> bool) {
        let width = self.size[0];
        let all = || strips(self.size).map(|[x, y]| x | y << 16).collect();
        let listed = self.listed.get_or_insert_with(all);
        listed.retain(|&pixel| aovs(index_of(pixel, width)));
    }

    /// 1 for each pixel of the film that is still being sampled, and else 0. None while all are.
    pub fn mask(&self) -> Option<Vec<f32>> {
        let (listed, mut mask) = (self.listed()?, vec![0.0; self.area() as usize]);
        listed.iter().for_each(|&pixel| mask[index_of(pixel, self.size[0])] = 1.0);
        Some(mask)
    }

    /// Whether `next` could have left it so.
    pub fn is_possible(&self) -> bool {
        let is_under_way = (1..=SMALLEST_BATCH as usize).contains(&self.samples.len());
        self.next_pixel == 0 || (is_under_way && self.next_pixel < self.pixels())
    }

    /// The pixels and samples of the next batch of at most `paths`, unless `goal` is reached. A
    /// rasterised image serves one sample of every pixel, so that needs them `one_by_one`.
    pub fn next(&mut self, criteria: u32, paths: u32, one_by_one: bool) -> Option<[Range<u32>; 2]> {
        if self.has_reached(criteria) {
            return None;
        }
        let (done, pixels) = (self.samples.start, self.pixels());
        if self.next_pixel == 0 {
            // Early sweeps are thin, so that a whole image exists soon.
            let run = (done / 2).clamp(1, COHERENT_SAMPLES).max(paths / pixels);
            let longest = if one_by_one { 1 } else { SMALLEST_BATCH };
            self.samples = done..criteria.min(done + run.min(longest));
        }
        let end = pixels.min(self.next_pixel + paths / self.samples.len() as u32);
        let batch = [self.next_pixel..end, self.samples.clone()];
        self.paths += (batch[0].len() * batch[1].len()) as u64;
        self.next_pixel = end;
        if end == pixels {
            (self.next_pixel, self.samples.start) = (0, self.samples.end);
        }
        Some(batch)
    }
}

/// A frame's pixels in the order that batches take them: down strips of rows.
pub(crate) fn strips([width, height]: [u32; 2]) -> impl Iterator<Item = [u32; 2]> {
    let strip = move |top: u32| {
        (0..width).flat_map(move |x| (top..height.min(top + STRIP_ROWS)).map(move |y| [x, y]))
    };
    (0..height).step_by(STRIP_ROWS as usize).flat_map(strip)
}

fn index_of(listed: u32, width: u32) -> usize {
    ((listed >> 16) * width + (listed & 0xffff)) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pixel_gets_every_sample_once_and_in_order() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..50 {
            let (size, criteria, one_by_one) =
                ([0; 2].map(|_| random.u32(1..55)), random.u32(1..700), random.bool());
            let mut scheduler = SampleScheduler::over(size);
            if random.bool() {
                scheduler.narrow(|index| index % 3 == 0);
            }
            let (mut counts, mut paths) = (vec![0; scheduler.pixels() as usize], SMALLEST_BATCH);
            while let Some([pixels, samples]) = scheduler.next(criteria, paths, one_by_one) {
                assert!((1..=paths as usize).contains(&(pixels.len() * samples.len())));
                for pixel in pixels {
                    let before = std::mem::replace(&mut counts[pixel as usize], samples.end);
                    assert_eq!(before, samples.start);
                }
                assert!(scheduler.is_possible());
                paths = random.u32(SMALLEST_BATCH..20_000);
            }
            assert!(counts.iter().all(|&count| count == criteria));
            assert_eq!(
                (scheduler.progress(criteria), scheduler.paths),
                (1.0, u64::from(scheduler.pixels() * criteria))
            );
        }
    }
}
