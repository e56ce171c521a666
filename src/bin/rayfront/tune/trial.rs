//! Times one set of choices on two scenes, and compares its images with the plain ones.

use std::time::Duration;

use anyhow::{Result, ensure};
use rayfront::glam::Vec3;
use rayfront::{Camera, Denoise, Gpu, Renderer, Scene, Settings, StoppingCriteria, Traversal};

use super::search::{Outcome, plain};
use crate::bench::courtyard::courtyard;
use crate::stored_tuning::Choices;

/// A path that grazes an edge may go either way in hardware, and change its pixel.
const MAX_DIFFERING_SHARE: f64 = 0.02;
const PIXEL_TOLERANCE: f32 = 0.01;
const MEAN_TOLERANCE: f64 = 0.002;
/// What sampling one scene should take, at the plain choices' speed.
const SAMPLING_TIME: Duration = Duration::from_millis(600);

struct Subject {
    scene: Scene,
    camera: Camera,
    samples: u32,
    plain_image: Vec<Vec3>,
}

pub struct Trials<'a> {
    adapter: Option<&'a str>,
    gpu: Gpu,
    settings: Settings,
    /// One whose time goes into traversal, and one whose time goes into shading.
    subjects: Vec<Subject>,
}

impl<'a> Trials<'a> {
    pub async fn new(gpu: Gpu, adapter: Option<&'a str>, size: Option<[u32; 2]>) -> Result<Self> {
        let mut settings = Settings::default();
        (settings.size, settings.max_bounces) = (size.unwrap_or(gpu.tuning().benchmark_size), 8);
        let (demo, mut subjects) = (Scene::demo(), Vec::new());
        let demo_camera = demo.cameras()[0].clone();
        for (scene, camera) in [courtyard()?, (demo, demo_camera)] {
            let mut subject = Subject { scene, camera, samples: 1, plain_image: Vec::new() };
            let plain = plain(Choices::of(gpu.tuning())).applied_to(&gpu)?;
            let time;
            (subject.plain_image, time) = subject.render(&plain, &settings).await?;
            let most = gpu.tuning().benchmark_samples;
            subject.samples = (SAMPLING_TIME.div_duration_f64(time) as u32).clamp(1, most);
            if subject.samples > 1 {
                subject.plain_image = subject.render(&plain, &settings).await?.0;
            }
            subjects.push(subject);
        }
        Ok(Self { adapter, gpu, settings, subjects })
    }

    pub async fn run(&mut self, choices: Choices) -> Outcome {
        let refused = |error| Outcome::Refused(format!("{error:#}"));
        self.rate_of(choices).await.map_or_else(refused, Outcome::MpathsPerSecond)
    }

    /// The geometric mean over the scenes.
    async fn rate_of(&mut self, choices: Choices) -> Result<f64> {
        ensure!(
            choices.traversal == Traversal::Software || !self.gpu.is_software(),
            "a software adapter has no ray tracing units"
        );
        if self.gpu.check().is_err() {
            self.gpu = Gpu::open(self.adapter).await?;
        }
        let gpu = choices.applied_to(&match choices.traversal {
            Traversal::Software => self.gpu.clone(),
            other => Gpu::open_for(self.adapter, other).await?,
        })?;
        self.settings.traversal = choices.traversal;
        let mut product = 1.0;
        for subject in &self.subjects {
            let (image, time) = subject.render(&gpu, &self.settings).await?;
            compare(&image, &subject.plain_image)?;
            product *= image.len() as f64 * f64::from(subject.samples) / time.as_secs_f64() / 1e6;
        }
        Ok(product.powf((self.subjects.len() as f64).recip()))
    }
}

impl Subject {
    /// The image, and the shorter time of two. The first also lets the batches settle.
    async fn render(&self, gpu: &Gpu, settings: &Settings) -> Result<(Vec<Vec3>, Duration)> {
        let (mut renderer, mut goal) =
            (Renderer::new(gpu)?, StoppingCriteria::samples(self.samples));
        goal.denoise = Denoise::Off;
        let first = renderer.render(&self.scene, &self.camera, settings, &goal).await?;
        let second = renderer.render(&self.scene, &self.camera, settings, &goal).await?;
        Ok((second.image.pixels().into(), first.render_time.min(second.render_time)))
    }
}

fn compare(image: &[Vec3], plain: &[Vec3]) -> Result<()> {
    let is_near = |(a, b): &(&Vec3, &Vec3)| a.abs_diff_eq(**b, PIXEL_TOLERANCE * b.max_element());
    let differing = image.iter().zip(plain).filter(|pair| !is_near(pair)).count();
    let share = differing as f64 / plain.len() as f64;
    ensure!(share <= MAX_DIFFERING_SHARE, "{:.1}% of its pixels differ", 100.0 * share);
    // Fireflies would drown the rest.
    let level = |pixels: &[Vec3]| -> f64 {
        pixels.iter().map(|pixel| f64::from(pixel.element_sum()).ln_1p()).sum()
    };
    let change = level(image) / level(plain) - 1.0;
    ensure!(change.abs() <= MEAN_TOLERANCE, "its brightness differs by {:.1}%", 100.0 * change);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_image_like_the_plain_one_agrees() {
        let plain = vec![Vec3::ONE; 1000];
        let with = |count: usize, value: f32| {
            let mut image = plain.clone();
            image[..count].fill(Vec3::splat(value));
            compare(&image, &plain).is_ok()
        };
        assert!(with(0, 0.0) && with(10, 1.2) && with(1000, 1.0001));
        assert!(!with(30, 1.02) && !with(10, 0.0) && !with(1000, 1.009) && !with(1, f32::NAN));
    }
}
