//! Times passes with the device's timestamps.

use std::time::Duration;

use super::Gpu;
use crate::error::Result;

/// The device's time in each kind of pass, in the order first run.
pub(crate) type PassTimes = Vec<(&'static str, Duration)>;

/// WebGPU's largest query set.
const MAX_STAMPS: u32 = 4096;

/// The default one times nothing.
#[derive(Default)]
pub(crate) struct Stopwatch {
    stamps: Option<wgpu::QuerySet>,
    names: Vec<&'static str>,
}

impl Stopwatch {
    /// None if the device has no timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: MAX_STAMPS,
        };
        gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            stamps: Some(gpu.capture_errors(|| gpu.device.create_query_set(&descriptor))),
            names: Vec::new(),
        })
    }

    pub fn is_running(&self) -> bool {
        self.stamps.is_some()
    }

    /// Where a pass of this name writes its first stamp; the second follows it.
    pub fn lap(&mut self, name: &'static str) -> Option<(&wgpu::QuerySet, u32)> {
        let first = 2 * self.names.len() as u32;
        let stamps = self.stamps.as_ref().filter(|_| first < MAX_STAMPS)?;
        self.names.push(name);
        Some((stamps, first))
    }

    pub(super) fn compute_pass<'a>(
        &mut self,
        encoder: &'a mut wgpu::CommandEncoder,
        name: &'static str,
    ) -> wgpu::ComputePass<'a> {
        let timestamp_writes =
            self.lap(name).map(|(query_set, first)| wgpu::ComputePassTimestampWrites {
                query_set,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            });
        encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(name),
            timestamp_writes,
        })
    }

    /// The times of the passes submitted since the last reading.
    pub fn read(&mut self, gpu: &Gpu) -> impl Future<Output = Result<PassTimes>> + use<> {
        let names = std::mem::take(&mut self.names);
        let count = 2 * names.len() as u32;
        let reading = self.stamps.as_ref().filter(|_| count > 0).map(|stamps| {
            let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
            let resolved = gpu.buffer("timestamps", 8 * u64::from(count), usage);
            gpu.submit(|encoder| encoder.resolve_query_set(stamps, 0..count, &resolved, 0));
            gpu.read::<[u64; 2]>(&resolved, 0..resolved.size())
        });
        let tick = f64::from(gpu.queue.get_timestamp_period()) * 1e-9;
        async move {
            let mut times = PassTimes::new();
            let Some(reading) = reading else { return Ok(times) };
            // Metal may leave a stamp at 0.
            let laps = names.into_iter().zip(reading.await?).filter(|(_, lap)| !lap.contains(&0));
            for (name, [begin, end]) in laps {
                Self::add(
                    &mut times,
                    name,
                    Duration::from_secs_f64(end.saturating_sub(begin) as f64 * tick),
                );
            }
            Ok(times)
        }
    }

    pub fn add(times: &mut PassTimes, name: &'static str, time: Duration) {
        match times.iter_mut().find(|(known, _)| *known == name) {
            Some((_, total)) => *total += time,
            None => times.push((name, time)),
        }
    }
}
