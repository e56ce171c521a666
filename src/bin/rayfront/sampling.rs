//! The flags that say what to render, and for how long.

use std::ops::Range;
use std::time::Duration;

use clap::Args;
use rayfront::import::RenderOptions;
use rayfront::{Goal, Mode, PixelFilter, Primary, Region, Scene, Settings, Traversal};

use crate::values::{self, NumberOrWord};

/// With `--noise`, a stubborn pixel may get this many times the usual samples.
const PATIENCE: u32 = 16;

#[derive(Args)]
#[command(next_help_heading = "Sampling")]
pub struct Sampling {
    /// The image's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// Samples a pixel; with `--noise`, the most [default: 256, or 16 on a software adapter; with
    /// `--noise`, 16 times that]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    spp: Option<u32>,
    /// Stop sampling after this long
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
    time: Option<Duration>,
    /// Stop sampling each pixel at about this relative error: 0.05 for a draft, 0.02 for a final
    #[arg(long, value_name = "THRESHOLD", value_parser = values::fraction)]
    noise: Option<f32>,
    /// Only samples A to B-1 of the `--spp`, as an EXR for `rayfront merge`
    #[arg(long, value_name = "A..B", value_parser = values::sample_range, conflicts_with_all = ["time", "noise"])]
    pub sample_range: Option<Range<u32>>,
    /// The same seed gives the same image on one adapter [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// All light, direct light with mirror reflections, ambient occlusion, or a heat map of
    /// traversal [default: path]
    #[arg(long, value_parser = values::choice::<Mode>(), ignore_case = true)]
    mode: Option<Mode>,
    /// How far `--mode ao` looks [default: a tenth of the scene's size]
    #[arg(long, value_name = "METRES", value_parser = values::positive)]
    ao_distance: Option<f32>,
    /// How camera rays find their surfaces [default: traced]
    #[arg(long, value_parser = values::choice::<Primary>(), ignore_case = true)]
    primary: Option<Primary>,
    /// What traces the rays; hardware needs an adapter with ray queries [default: software, or what
    /// `rayfront tune` chose]
    #[arg(long, value_parser = values::choice::<Traversal>(), ignore_case = true)]
    pub traversal: Option<Traversal>,
    /// Scattering events on a path; 1 is direct light [default: 16, or 256 with scattering media]
    #[arg(long, value_name = "N")]
    max_bounces: Option<u32>,
    /// The pixel filter [default: gaussian]
    #[arg(long, value_parser = values::choice::<PixelFilter>(), ignore_case = true)]
    filter: Option<PixelFilter>,
    /// The most that one sample of indirect light may add [default: off]
    #[arg(long, value_name = "off|X", value_parser = values::clamp)]
    clamp: Option<NumberOrWord>,
    /// Leave out the background, and add an alpha channel
    #[arg(long, help_heading = "Compositing")]
    transparent: bool,
    /// Add albedo, normal, depth, object id, variance and sample count to the EXR
    #[arg(long, help_heading = "Compositing")]
    pub layers: bool,
    /// Only these pixels, counted from the top left
    #[arg(long, value_name = "X,Y,W,H", value_parser = values::region, help_heading = "Compositing")]
    region: Option<Region>,
}

impl Sampling {
    /// A flag overrides what the file asks for.
    pub fn over(&self, mut options: RenderOptions) -> RenderOptions {
        let has_other_limit = self.time.is_some() || self.noise.is_some();
        options.size = self.size.or(options.size);
        options.spp = self.spp.or(options.spp.filter(|_| !has_other_limit));
        options.seed = self.seed.or(options.seed);
        options.mode = self.mode.or(options.mode);
        options.ao_distance = self.ao_distance.or(options.ao_distance);
        options.primary = self.primary.or(options.primary);
        options.max_bounces = self.max_bounces.or(options.max_bounces);
        options.filter = self.filter.or(options.filter);
        options.clamp = self.clamp.map_or(options.clamp, |clamp| clamp.0);
        options
    }

    /// Guides are gathered if a flag here needs them, or the caller does.
    pub fn settings(&self, options: &RenderOptions, scene: &Scene, needs_guides: bool) -> Settings {
        let mut settings = options.settings(scene);
        settings.guides =
            needs_guides || self.layers || self.noise.is_some() || self.sample_range.is_some();
        (settings.transparent, settings.region) = (self.transparent, self.region);
        settings
    }

    /// `usual` is for when nothing is asked.
    pub fn goal(&self, options: &RenderOptions, usual: Goal) -> Goal {
        let patience = self.noise.map_or(1, |_| PATIENCE);
        let mut goal = self.time.map_or(Goal::samples(patience * usual.samples), Goal::time);
        goal.samples = options.spp.unwrap_or(goal.samples);
        (goal.noise, goal.part, goal.layers) = (self.noise, self.sample_range.clone(), self.layers);
        goal
    }
}
