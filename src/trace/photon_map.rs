//! The buffers of a photon map, and which samples each map serves.

use std::ops::Range;

use crate::error::Result;
use crate::gpu::{Binding, Gpu, GrowingBuffer};
use crate::layout::{LaunchParameters, Photon};
use crate::pack::PhotonPlan;
use crate::settings::Settings;

/// This many samples of a pixel read a map once between them, so it serves a multiple of them.
const SAMPLES_PER_READING: u32 = 8;
/// After this many, maps serve more samples, so that the last few pixels of an adaptive render do not
/// each cost a frame's photons.
const MAPS_OF_ONE_LENGTH: u32 = 16;
/// A map has about a photon for each pixel, within these limits.
const FEWEST_PHOTONS: u32 = 1 << 14;
const MOST_PHOTONS: u32 = 1 << 20;
/// It has this many times fewer for faint light, and again for a frame of a moving picture.
const SAVING: u32 = 4;
/// The grid's words for each photon: ten that must start as 0, and two for each of eight nodes.
const GRID_WORDS: [u64; 2] = [10, 16];

/// One map. It follows from the settings and the number of a sample alone, so every tile, part and
/// resumed render makes the same.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Epoch {
    pub samples: Range<u32>,
    pub photons: u32,
    number: u32,
}

pub(crate) struct PhotonMap {
    plan: PhotonPlan,
    /// The targets and the sources, and then the photons and their grid.
    buffers: [GrowingBuffer; 4],
    pub plan_group: wgpu::BindGroup,
    pub map_group: wgpu::BindGroup,
    /// The photons of a whole map.
    capacity: u32,
}

impl PhotonMap {
    pub fn plan_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Binding::Read, Binding::Read])
    }

    pub fn map_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        gpu.layout(&[Binding::Write, Binding::Write])
    }

    /// Takes over the buffers of an earlier one.
    pub fn new(
        gpu: &Gpu,
        plan: PhotonPlan,
        frame: [u32; 2],
        earlier: Option<Self>,
    ) -> Result<Self> {
        let buffer = || GrowingBuffer::new(gpu, "the photons");
        let mut buffers = match earlier {
            Some(earlier) => earlier.buffers,
            None => [buffer()?, buffer()?, buffer()?, buffer()?],
        };
        let wanted = (frame[0] * frame[1] / 4 * 3).next_power_of_two().min(MOST_PHOTONS);
        let wanted = (wanted / if plan.is_faint { SAVING } else { 1 }).max(FEWEST_PHOTONS);
        let room = gpu.storage_limit() / (4 * GRID_WORDS.iter().sum::<u64>());
        let capacity = wanted.min(1 << room.ilog2());

        let [targets, sources, photons, grid] = &mut buffers;
        targets.fill(gpu, &plan.targets)?;
        sources.fill(gpu, &plan.sources)?;
        photons.reserve(gpu, capacity as usize * size_of::<Photon>())?;
        grid.reserve(gpu, capacity as usize * 4 * GRID_WORDS.iter().sum::<u64>() as usize)?;
        Ok(Self {
            plan_group: gpu
                .bind_buffers(&Self::plan_layout(gpu), &[&targets.buffer, &sources.buffer]),
            map_group: gpu.bind_buffers(&Self::map_layout(gpu), &[&photons.buffer, &grid.buffer]),
            plan,
            buffers,
            capacity,
        })
    }

    pub fn epoch_of(&self, sample: u32, settings: &Settings) -> Epoch {
        // A small picture keeps each map for longer, so that it never has more photons than paths.
        let pixels = settings.size[0] * settings.size[1];
        let shortest = (self.capacity / pixels).max(1).next_multiple_of(SAMPLES_PER_READING);
        if sample == 0 && settings.pass.is_frame {
            return Epoch { samples: 0..1, photons: self.capacity / SAVING, number: u32::MAX };
        }
        let (mut first, mut number, mut length) = (0, 0, shortest);
        while sample - first >= MAPS_OF_ONE_LENGTH * length {
            first += MAPS_OF_ONE_LENGTH * length;
            (number, length) = (number + MAPS_OF_ONE_LENGTH, length + shortest);
        }
        let later = (sample - first) / length;
        let samples = first + later * length..first + (later + 1) * length;
        Epoch { samples, photons: self.capacity, number: number + later }
    }

    /// Tells a batch about the map that it makes or reads.
    pub fn describe(&self, epoch: &Epoch, batch: LaunchParameters) -> LaunchParameters {
        LaunchParameters {
            photon_seed: batch.seed.wrapping_mul(0x9e37_79b9) ^ epoch.number.wrapping_mul(4),
            photon_count: epoch.photons,
            // At this rate both the blur and the noise of the mean vanish (Knaus and Zwicker 2011).
            photon_scale: (epoch.number.wrapping_add(1).max(1) as f32).powf(-1.0 / 6.0),
            photon_flux: self.plan.flux,
            photon_targets: self.plan.targets.len() as u32,
            photon_sources: self.plan.sources.len() as u32,
            ..batch
        }
    }

    pub fn clear(&self, gpu: &Gpu, epoch: &Epoch) {
        let ([.., photons, grid], count) = (&self.buffers, u64::from(epoch.photons));
        gpu.submit(|encoder| {
            encoder.clear_buffer(&photons.buffer, 0, Some(count * size_of::<Photon>() as u64));
            encoder.clear_buffer(&grid.buffer, 0, Some(count * 4 * GRID_WORDS[0]));
        });
    }

    pub fn bytes(&self) -> u64 {
        self.buffers.iter().map(|own| own.buffer.size()).sum()
    }
}
