//! Samples a list of path starts of any length, as the pixels of one frame after another.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use glam::DVec3;

use super::RenderJob;
use super::frame::FrameRender;
use super::observer::JobObserver;
use crate::error::Result;
use crate::gpu::Gpu;
use crate::layout;
use crate::math::Bounds;
use crate::postprocess::FilmSnapshot;
use crate::region::Region;
use crate::renderer::{ControlFlow, RenderResult, Renderer, StoppingCriteria, strips};
use crate::scene::{Camera, Projection};
use crate::settings::{Denoise, Primary, Settings};
use crate::source::{PathStart, PathStarts, Source};

/// The most that one frame's table of starts takes. It is half of what WebGPU promises a binding.
const MOST_TABLE_BYTES: u64 = 64 << 20;

/// How a list of starts is to be sampled.
pub(super) struct Sampling<'a> {
    pub starts: &'a PathStarts,
    /// The finest detail that matters, in metres. It sizes photons and the guiding field's cells.
    pub detail: f64,
    /// What the usual samples are multiplied by, if no option says how many to take.
    pub sample_factor: u32,
    pub keeps_guides: bool,
}

/// What was found, and the work that it took.
pub(super) struct Sampled {
    /// With a pixel for each start, and no window.
    pub film: FilmSnapshot,
    pub paths: f64,
    pub rays: u64,
    pub compile_time: Duration,
    pub render_time: Duration,
    pub is_cut_short: bool,
}

impl RenderJob {
    /// None if the observer cancelled it. An error does not yet name the scene.
    pub(super) async fn sample_starts(
        &mut self,
        renderer: &mut Renderer,
        sampling: &Sampling<'_>,
        observer: &mut impl JobObserver,
    ) -> Result<Option<Sampled>> {
        let film = FilmSnapshot { window: Region::whole([0; 2]), planes: Default::default() };
        let (paths, rays, compile_time, render_time, is_cut_short) = Default::default();
        let mut sampled = Sampled { film, paths, rays, compile_time, render_time, is_cut_short };
        let total = sampling.starts.pixels.len() as f64;
        let mut observer = Scaled { observer, shares: 0.0..0.0, is_stopped: false };
        for range in frames(sampling.starts, renderer.gpu()) {
            observer.shares = range.start as f64 / total..range.end as f64 / total;
            let mut outcome = self.sample_frame(renderer, sampling, &range, &mut observer).await;
            if self.gives_up_hardware(&outcome, renderer) {
                outcome = self.sample_frame(renderer, sampling, &range, &mut observer).await;
            }
            let Some(result) = outcome? else { return Ok(None) };
            let (size, film) = (result.image.size(), &renderer.accumulation()?.film);
            let found = FilmSnapshot::of(film, Region::whole(size)).await?;
            let kept = sampled.film.planes.iter_mut().zip(&found.planes);
            for (all, plane) in kept.filter(|(_, plane)| !plane.is_empty()) {
                all.extend(batch_order(size).take(range.len()).map(|index| plane[index]));
            }
            let paths = result.samples * result.image.pixels().len() as f64;
            // The first round counts its paths as rays, even where they come with a hit.
            let untraced = if sampling.starts.fragments.is_empty() { 0 } else { paths as u64 };
            sampled.paths += result.samples * range.len() as f64;
            sampled.rays += result.rays.saturating_sub(untraced);
            sampled.compile_time += result.compile_time;
            sampled.render_time += result.render_time;
        }
        self.tell_scene_warnings(renderer, &mut observer);
        Ok(Some(Sampled { is_cut_short: observer.is_stopped, ..sampled }))
    }

    async fn sample_frame(
        &self,
        renderer: &mut Renderer,
        sampling: &Sampling<'_>,
        range: &Range<usize>,
        observer: &mut impl JobObserver,
    ) -> Result<Option<RenderResult>> {
        let width = range.len().isqrt() as u32;
        let size = [width, (range.len() as u32).div_ceil(width)];
        let starts = laid_out(sampling.starts, range.clone(), size);
        // Photons and the guiding field take their sizes from the camera.
        let camera = Camera {
            position: Bounds::around(starts.pixels.iter().map(|start| start.origin)).centre(),
            projection: Projection::Orthographic {
                height: sampling.detail as f32 * size[1] as f32,
            },
            ..Camera::default()
        };
        let frame = self.frame(renderer, 1, false);
        let FrameRender { settings, criteria, .. } = frame;
        let usual = renderer.gpu().tuning().usual_samples * sampling.sample_factor;
        let share = range.len() as f64 / sampling.starts.pixels.len() as f64;
        let criteria = StoppingCriteria {
            samples: self.options().sample_limit(usual),
            time: criteria.time.map(|time| time.mul_f64(share)),
            part: None,
            denoise: Denoise::Off,
            layers: false,
            ..criteria
        };
        let settings = Settings {
            size,
            source: Source::Given(Arc::new(starts)),
            // Or the pixels of every frame would have the same random numbers.
            seed: settings.seed.wrapping_add((range.start as u32).wrapping_mul(0x9e37_79b9)),
            guides: sampling.keeps_guides || criteria.needs_guides(),
            primary: Primary::Traced,
            transparent: false,
            opaque_glass: true,
            shadow_fade: 0.0,
            region: None,
            edges: None,
            ..settings
        };
        FrameRender { name: None, camera: &camera, settings, criteria, ..frame }
            .render(renderer, observer)
            .await
    }
}

/// Runs of starts whose tables are about equally large, and fit the device.
fn frames(starts: &PathStarts, gpu: &Gpu) -> Vec<Range<usize>> {
    let bytes = |start: &PathStart| {
        (size_of::<layout::PathStart>() + start.fragments.len() * size_of::<layout::Fragment>())
            as u64
    };
    let total: u64 = starts.pixels.iter().map(bytes).sum();
    let each = total / total.div_ceil(MOST_TABLE_BYTES.min(gpu.storage_limit() / 2)).max(1);
    let (mut frames, mut first, mut taken) = (Vec::new(), 0, 0);
    for (index, start) in starts.pixels.iter().enumerate() {
        taken += bytes(start);
        if taken > each || index + 1 == starts.pixels.len() {
            frames.push(first..index + 1);
            (first, taken) = (index + 1, 0);
        }
    }
    frames
}

/// The indices of a frame's pixels, in the order that batches take them.
fn batch_order(size: [u32; 2]) -> impl Iterator<Item = usize> {
    strips(size).map(move |[x, y]| (y * size[0] + x) as usize)
}

/// Some of the starts as a frame. The pixels that are left over repeat them.
fn laid_out(all: &PathStarts, range: Range<usize>, size: [u32; 2]) -> PathStarts {
    let own = &all.pixels[range];
    let used = own[0].fragments.start..own[own.len() - 1].fragments.end;
    let blank = PathStart { origin: DVec3::ZERO, direction: glam::Vec3::ZERO, fragments: 0..0 };
    let mut pixels = vec![blank; (size[0] * size[1]) as usize];
    for (nth, (index, start)) in batch_order(size).zip(own.iter().cycle()).enumerate() {
        let first = start.fragments.start - used.start;
        let count = start.fragments.len().min(if nth < own.len() { usize::MAX } else { 1 });
        pixels[index] = PathStart { fragments: first..first + count, ..*start };
    }
    PathStarts { pixels, fragments: all.fragments[used].into() }
}

/// Shows one frame's progress as a part of the whole, and stops every later frame once it is stopped.
struct Scaled<'a, O> {
    observer: &'a mut O,
    shares: Range<f64>,
    is_stopped: bool,
}

impl<O: JobObserver> JobObserver for Scaled<'_, O> {
    fn progress(&mut self, done: f64) -> ControlFlow {
        let Range { start, end } = self.shares;
        match self.observer.progress(start + done * (end - start)) {
            ControlFlow::Continue if !self.is_stopped => ControlFlow::Continue,
            ControlFlow::Pause => ControlFlow::Pause,
            _ => {
                self.is_stopped = true;
                ControlFlow::Stop
            }
        }
    }

    fn warning(&mut self, message: &str) {
        self.observer.warning(message);
    }

    fn replace_device(&mut self, lost: &Gpu) -> impl Future<Output = Result<Gpu>> {
        self.observer.replace_device(lost)
    }
}
