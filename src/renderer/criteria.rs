//! When a still is finished, and the metadata that records how it was made.

use std::ops::Range;
use std::time::Duration;

use crate::error::{Result, require};
use crate::gpu::Gpu;
use crate::image::{Metadata, PANORAMA, SHADOW_FADE};
use crate::postprocess::FORMAT;
use crate::scene::{Camera, Projection};
use crate::settings::{Choice, Denoise, Edges, Guiding, MAX_SAMPLES, PassParameters, Settings};
use crate::tuning::Tuning;

/// When a render is finished, at whichever limit comes first, and what is then made of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct StoppingCriteria {
    /// Samples in every pixel, from 1 to 2^24.
    pub samples: u32,
    /// A limit on the time spent sampling. Every pixel still gets one sample.
    pub time: Option<Duration>,
    /// A pixel gets no more samples once it is this clean: about its relative standard error.
    pub noise: Option<f32>,
    /// Only these of the samples, undenoised, in an image whose OpenEXR file
    /// [`PartialRenders`](crate::PartialRenders) can merge.
    pub part: Option<Range<u32>>,
    /// What is then done about the noise.
    pub denoise: Denoise,
    /// Whether the image gets the channels `albedo.R`, `.G`, `.B`, `normal.X`, `.Y`, `.Z`,
    /// `depth.Z`, `id.Y`, `variance.Y` and `samples.Y`.
    pub layers: bool,
}

impl StoppingCriteria {
    /// Exactly this many samples in every pixel.
    pub fn samples(samples: u32) -> Self {
        let denoise = Denoise::default();
        Self { samples, time: None, noise: None, part: None, denoise, layers: false }
    }

    /// Enough for a denoised picture: 256 samples, or 16 on a software adapter.
    pub fn suiting(gpu: &Gpu) -> Self {
        Self::samples(gpu.tuning().usual_samples)
    }

    /// As many samples as this time allows.
    pub fn time(time: Duration) -> Self {
        Self { time: Some(time), ..Self::samples(MAX_SAMPLES) }
    }

    /// Checks it and the settings against their limits and each other, as rendering will.
    pub fn validate(&self, settings: &Settings) -> Result<()> {
        settings.validate()?;
        let samples = self.samples;
        require!((1..=MAX_SAMPLES).contains(&samples), "samples must be from 1 to {MAX_SAMPLES}");
        require!(self.noise.is_none_or(|noise| noise > 0.0), "the noise must be above 0");
        require!(
            settings.guides || !self.needs_guides(),
            "denoising, layers, parts and a criteria for noise need `Settings::guides`"
        );
        let Some(part) = &self.part else { return Ok(()) };
        require!(
            !part.is_empty() && part.end <= samples,
            "the sample range {part:?} must hold a sample, and lie within 0..{samples}"
        );
        require!(
            self.time.is_none() && self.noise.is_none(),
            "a part takes all its samples, so it can have no limit on time or noise"
        );
        Ok(())
    }

    pub(crate) fn needs_guides(&self) -> bool {
        self.denoise != Denoise::Off || self.needs_matte()
    }

    fn needs_matte(&self) -> bool {
        self.layers || self.noise.is_some() || self.part.is_some()
    }

    /// The most that the finished image takes in memory.
    #[cfg(feature = "import-core")]
    pub(crate) fn image_bytes(&self, settings: &Settings) -> u64 {
        let film = 4 * crate::film::Plane::ALL.len() as u64;
        let groups = [
            (true, 3),
            (settings.transparent, 1),
            (settings.transparent && !settings.opaque_glass, 4),
            (settings.edges.is_some(), 4),
            (self.layers, 10),
            (self.part.is_some(), film),
        ];
        let channels: u64 = groups.iter().map(|&(is_kept, count)| u64::from(is_kept) * count).sum();
        settings.window().area() as u64 * channels * size_of::<f32>() as u64
    }

    pub(super) fn pass_parameters(&self, settings: &Settings, tuning: &Tuning) -> PassParameters {
        // Of the whole frame, so that all its parts and regions build the same trees.
        let paths = settings.size.map(f64::from).iter().product::<f64>() * f64::from(self.samples);
        let rate = f64::from(tuning.paths_per_second);
        let time = Duration::from_secs_f64(paths / rate);
        // Adaptive sampling's limit is 16 times the usual samples by default, and few pixels reach it.
        let likely = if self.noise.is_some() { paths / 16.0 } else { paths };
        PassParameters {
            first_sample: self.part.as_ref().map_or(0, |part| part.start),
            keeps_matte: self.needs_matte(),
            is_id_pass: false,
            wraps: false,
            is_interactive: false,
            is_frame: false,
            expected_paths: self.time.map_or(likely, |time| likely.min(time.as_secs_f64() * rate))
                as u64,
            expected_time: Some(time.min(self.time.unwrap_or(time))),
        }
    }

    /// The samples of this render.
    pub(super) fn count(&self) -> u32 {
        self.part.as_ref().map_or(self.samples, |part| part.len() as u32)
    }

    /// Parts are denoised once they are merged.
    pub(super) fn denoiser(&self) -> Denoise {
        if self.part.is_some() { Denoise::Off } else { self.denoise }
    }

    /// Another name for [`StoppingCriteria::metadata`].
    pub fn recipe(&self, scene: Metadata, camera: &Camera, settings: &Settings) -> Metadata {
        self.metadata(scene, camera, settings)
    }

    /// All that decides an image's pixels: `metadata`, which tells the scene from others, with notes
    /// of these criteria, the camera and the settings.
    pub fn metadata(
        &self,
        mut metadata: Metadata,
        camera: &Camera,
        settings: &Settings,
    ) -> Metadata {
        fn some(value: Option<impl ToString>) -> Option<String> {
            value.map(|value| value.to_string())
        }
        // Every field is named, so that a new one cannot be left out of the metadata unnoticed.
        let Settings {
            size: [width, height],
            mode,
            occlusion_distance,
            primary,
            seed,
            max_bounces,
            filter,
            clamp,
            guiding,
            transparent,
            shadow_strength,
            shadow_fade,
            region,
            edges,
            // `note_glass` needs the scene.
            caustics: _,
            opaque_glass: _,
            traversal: _,
            guides: _,
            source: _,
            pass: _,
        } = *settings;
        let notes = [
            ("format", some(Some(FORMAT))),
            ("size", Some(format!("{width}x{height}"))),
            ("region", some(region)),
            ("edges", edges.map(describe_edges)),
            ("camera", Some(describe(camera))),
            (PANORAMA, some(camera.is_panorama().then_some("yes"))),
            ("mode", Some(mode.name().into())),
            ("ao-distance", some(occlusion_distance)),
            ("primary", Some(primary.name().into())),
            ("seed", some(Some(seed))),
            ("max-bounces", some(Some(max_bounces))),
            ("filter", Some(filter.name().into())),
            ("clamp", some(clamp)),
            ("guiding", some((guiding != Guiding::Auto).then_some(guiding.name()))),
            ("transparent", some(transparent.then_some("yes"))),
            ("shadow", some((shadow_strength != 1.0).then_some(shadow_strength))),
            (SHADOW_FADE, some((shadow_fade != 0.0).then_some(shadow_fade))),
            ("spp", some(Some(self.samples))),
            ("time", some(self.time.map(|time| time.as_secs_f32()))),
            ("noise", some(self.noise)),
            ("sample-range", self.part.as_ref().map(|part| format!("{part:?}"))),
            ("layers", some(self.layers.then_some("yes"))),
        ];
        for (name, value) in notes {
            metadata.take(name);
            value.inspect(|value| metadata.note(name, value));
        }
        if self.part.is_none() {
            metadata.note("denoise", self.denoise.name());
        }
        metadata
    }
}

fn describe_edges(Edges { width, crease_angle, colour }: Edges) -> String {
    format!("width {width} angle {:.3} colour {colour:.5}", crease_angle.to_degrees())
}

/// Rounded, since machines differ in the last bits of a view that they work out.
fn describe(camera: &Camera) -> String {
    let list = |values: &[f64], digits: i32| {
        let largest = values.iter().fold(1e-30, |most, value| value.abs().max(most));
        let scale = 10f64.powi(digits - largest.log10().ceil() as i32);
        let rounded =
            values.iter().map(|value| ((value * scale).round() / scale + 0.0).to_string());
        rounded.collect::<Vec<_>>().join(",")
    };
    let (kind, extent) = match camera.projection {
        Projection::Perspective { fov } => ("fov", fov.to_degrees()),
        Projection::Orthographic { height } => ("height", height),
        Projection::Equirectangular => ("panorama", 360.0),
    };
    let [extent, aperture, focus] = [extent, camera.aperture_radius, camera.focus_distance]
        .map(|value| list(&[value.into()], 5));
    let position = list(&camera.position.to_array(), 9);
    let turn = list(&camera.orientation.to_array(), 6);
    let mut text = format!(
        "at {position} quaternion {turn} {kind} {extent} aperture {aperture} focus {focus}"
    );
    if camera.shift != glam::Vec2::ZERO {
        text += &format!(" shift {}", list(&camera.shift.as_dvec2().to_array(), 6));
    }
    if !camera.has_square_pixels() {
        text += &format!(" pixels {}", list(&[camera.pixel_aspect.into(), camera.skew.into()], 6));
    }
    if let Some(last) = camera.motion.last() {
        // Machines may differ in how many steps they take.
        text += &format!(" moving {}", list(&last.to_cols_array(), 4));
    }
    text + if camera.is_two_point() { " two-point" } else { "" }
}
