//! Makes the photon map that the next samples need, a batch at a time.

use crate::error::Result;
use crate::gpu::Gpu;
use crate::layout::{BATCH_PHOTONS, LaunchParameters, ShaderVariant};
use crate::pack::{Glass, Viewpoint};
use crate::settings::Settings;
use crate::trace::{Epoch, PhotonMap, Schedule, Tracer};

pub(super) struct PhotonPass {
    pub tracer: Tracer,
    pub map: PhotonMap,
    /// The map that the buffers hold, and how many of its photons have been submitted.
    progress: Option<(Epoch, u32)>,
}

impl PhotonPass {
    /// Takes over what it can from an earlier one.
    pub fn new(
        gpu: &Gpu,
        glass: &Glass,
        view: &LaunchParameters,
        settings: &Settings,
        variant: ShaderVariant,
        earlier: Option<Self>,
    ) -> Result<Self> {
        let (tracer, map) = earlier.map(|earlier| (earlier.tracer, earlier.map)).unzip();
        let [half_x, half_y] = [view.frame_width, view.frame_height].map(|side| side as f32 / 2.0);
        // A panorama's is above 1, which leaves nothing outside the view.
        let half_diagonal = f64::from(half_x.hypot(half_y) * view.pixel_size);
        let (reach, spread) =
            if view.orthographic == 0 { (0.0, half_diagonal) } else { (half_diagonal, 0.0) };
        let (mut position, mut forward) = (view.position, -view.back);
        let shift = view.right * (half_x - view.centre_x) + view.up * (view.centre_y - half_y);
        if view.orthographic != 0 {
            position += shift * view.pixel_size;
        } else if shift != glam::Vec3::ZERO {
            forward = (forward + shift * view.pixel_size).normalize();
        }
        let viewpoint =
            Viewpoint { position: position.as_dvec3(), forward: forward.as_dvec3(), reach, spread };
        Ok(Self {
            tracer: Tracer::new(gpu, Schedule::for_photons(settings, &variant), variant, tracer),
            map: PhotonMap::new(gpu, glass.plan(&viewpoint), settings.size, map)?,
            progress: None,
        })
    }

    pub fn restart(&mut self) {
        self.progress = None;
    }

    /// The photons of this map that have yet to be submitted.
    pub fn missing(&self, epoch: &Epoch) -> u32 {
        let done = self.progress.as_ref().filter(|(begun, _)| begun == epoch);
        epoch.photons - done.map_or(0, |(_, done)| *done)
    }

    /// The next of those, up to `most`. The first clears the map.
    pub fn next_batch(
        &mut self,
        gpu: &Gpu,
        epoch: &Epoch,
        most: u32,
        view: LaunchParameters,
    ) -> LaunchParameters {
        let first = epoch.photons - self.missing(epoch);
        if first == 0 {
            self.map.clear(gpu, epoch);
        }
        let count = most.min(epoch.photons - first);
        self.progress = Some((epoch.clone(), first + count));
        let batch = LaunchParameters {
            kind: BATCH_PHOTONS,
            first_pixel: first,
            pixel_count: count,
            sample_count: 1,
            run_pixels: epoch.photons,
            ..view
        };
        self.map.describe(epoch, batch)
    }
}
