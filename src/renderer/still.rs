//! Renders a finished image of any size: in bands, if it is larger than the device's film.

use std::ops::{ControlFlow, Range};
use std::time::Duration;

use web_time::Instant;

use super::Renderer;
use crate::error::{Result, require};
use crate::film::{DENOISER_REACH, Film};
use crate::gpu::Gpu;
use crate::image::Image;
use crate::scene::{Camera, Scene};
use crate::settings::{Denoise, MAX_SAMPLES, Settings};
use crate::trace::Tally;

/// When a render is finished: at whichever limit comes first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Goal {
    /// Samples in every pixel, from 1 to 2^24.
    pub samples: u32,
    /// A limit on the time spent sampling. Every pixel still gets one sample.
    pub time: Option<Duration>,
    /// What is then done about the noise.
    pub denoise: Denoise,
}

impl Goal {
    /// Exactly this many samples in every pixel.
    pub fn samples(samples: u32) -> Self {
        Self { samples, time: None, denoise: Denoise::default() }
    }

    /// Enough for a denoised picture: 256 samples, or 16 on a software adapter.
    pub fn suiting(gpu: &Gpu) -> Self {
        Self::samples(if gpu.is_software() { 16 } else { 256 })
    }

    /// As many samples as this time allows.
    pub fn time(time: Duration) -> Self {
        Self { time: Some(time), ..Self::samples(MAX_SAMPLES) }
    }
}

/// A finished image, and what it took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Still {
    /// The pixels.
    pub image: Image,
    /// Samples a pixel, on average.
    pub samples: f64,
    /// Primary, bounce and shadow rays together.
    pub rays: u64,
    /// Spent compiling shaders.
    pub compile_time: Duration,
    /// From the first submission until the image was back, less `compile_time`.
    pub render_time: Duration,
}

impl Renderer {
    /// Renders until the goal is met. After each batch `on_progress` gets the share that is done;
    /// if it breaks, the image is finished with the samples gathered, and at least one a pixel.
    pub async fn render(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        goal: &Goal,
        mut on_progress: impl FnMut(f64) -> ControlFlow<()>,
    ) -> Result<Still> {
        settings.validate()?;
        require!(
            (1..=MAX_SAMPLES).contains(&goal.samples),
            "samples must be from 1 to {MAX_SAMPLES}"
        );
        require!(
            settings.guides || goal.denoise == Denoise::Off,
            "denoising needs `Settings::guides`"
        );
        let [width, height] = settings.size;
        let image = Image { size: settings.size, pixels: Vec::new(), meter: Vec::new() };
        let (compile_time, render_time) = Default::default();
        let mut still = Still { image, samples: 0.0, rays: 0, compile_time, render_time };
        let mut samples = goal.samples;

        let apron = if goal.denoise == Denoise::Off { 0 } else { DENOISER_REACH };
        for (kept, rendered) in bands(settings.size, Film::capacity(&self.gpu), apron) {
            let band = Settings { rows: Some(rendered.clone()), ..settings.clone() };
            still.compile_time += self.prepare(scene, camera, &band).await?;
            let (start, share) = (Instant::now(), kept.len() as f64 / f64::from(height));
            let mut band_samples = samples;
            while self.step(band_samples)? {
                self.pacer.room(&self.gpu).await?;
                let timed =
                    goal.time.map_or(0.0, |time| start.elapsed().div_duration_f64(time) / share);
                let done = timed.max(self.samples() / f64::from(goal.samples)).min(1.0);
                if on_progress(f64::from(kept.start) / f64::from(height) + share * done).is_break()
                {
                    samples = 1;
                }
                band_samples = if timed >= 1.0 { 1 } else { samples };
            }

            let image = self.read_image(goal.denoise).await?;
            let first = (kept.start - rendered.start) as usize * width as usize;
            still.image.pixels.extend(&image.pixels[first..][..kept.len() * width as usize]);
            still.image.meter.extend(image.meter);
            still.samples += self.samples() * share;
            still.rays += Tally::read(&self.gpu, &self.pool).await?.rays.iter().sum::<u64>();
            still.render_time += start.elapsed();
        }
        Ok(still)
    }
}

/// The rows to keep and the rows to render, band by band. The apron lets the denoiser see across a
/// seam; a sample does not depend on its band, so the bands agree exactly.
fn bands(
    [width, height]: [u32; 2],
    capacity: u64,
    apron: u32,
) -> impl Iterator<Item = (Range<u32>, Range<u32>)> {
    let fit = (capacity / u64::from(width)).min(height.into()) as u32;
    let most = if fit == height { height } else { fit.saturating_sub(2 * apron).max(1) };
    let rows = height.div_ceil(height.div_ceil(most));
    (0..height).step_by(rows as usize).map(move |top| {
        let bottom = height.min(top + rows);
        (top..bottom, top.saturating_sub(apron)..height.min(bottom + apron))
    })
}
