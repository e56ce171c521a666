//! How a viewport shows its samples.

use std::time::Duration;

use glam::Vec3;

use crate::film::Weights;
use crate::image::balance_for;
use crate::layout::{self, FilmParameters};
use crate::scene::Background;
use crate::settings::{Denoise, ToneCurve, WhiteBalance};

/// What a [`Viewport`](super::Viewport) shows of each pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Channel {
    /// The picture.
    #[default]
    Colour,
    /// The colour of the first surface that is not a mirror or clear glass.
    Albedo,
    /// That surface's normal in the world.
    Normal,
    /// The distance to the first surface: brighter is nearer, and mid grey is the camera's focus.
    Depth,
    /// The relative standard error, as a heat map from 0.1% to 100%.
    Variance,
}

/// How a [`Viewport`](super::Viewport) shows its samples, and when it has enough. Changing any of
/// these but `noise` keeps the samples gathered.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DisplaySettings {
    /// The samples a pixel at which the picture counts as converged.
    pub samples: u32,
    /// The picture also counts as converged once it has been sampled for this long.
    pub time: Option<Duration>,
    /// A pixel gets no more samples once it is this clean: about its relative standard error.
    pub noise: Option<f32>,
    /// What is done about noise.
    pub denoise: Denoise,
    /// For [`Denoise::Neural`]. The filter stands in without them, and while the picture moves or
    /// has few samples.
    pub weights: Option<Weights>,
    /// Whether samples are carried over while the camera and instances move.
    pub temporal: bool,
    /// In stops; by default the picture is metered.
    pub exposure: Option<f32>,
    /// By default the light's colour is left as it is.
    pub white_balance: Option<WhiteBalance>,
    /// What shows behind the picture, with `Settings::transparent`. The picture is then opaque.
    pub background: Option<Background>,
    /// The tone curve.
    pub tone: ToneCurve,
    /// What is shown.
    pub channel: Channel,
    /// The device's time for one update; by default 36 ms, or 100 on a software adapter. The
    /// resolution drops while moving to keep within it. `Duration::MAX` sets no limit.
    pub budget: Option<Duration>,
    /// Whether to time the passes, which costs a little.
    pub times_passes: bool,
}

impl Default for DisplaySettings {
    fn default() -> Self {
        Self {
            samples: 256,
            time: None,
            noise: None,
            denoise: Denoise::default(),
            weights: None,
            temporal: true,
            exposure: None,
            white_balance: None,
            background: None,
            tone: ToneCurve::default(),
            channel: Channel::default(),
            budget: None,
            times_passes: false,
        }
    }
}

impl DisplaySettings {
    /// What the display pass is told. `stops` is the exposure, and `focus` is in the units of the film's depths.
    pub(super) fn parameters(&self, stops: f32, illuminant: Vec3, focus: f32) -> FilmParameters {
        let balance = balance_for(self.white_balance, illuminant);
        FilmParameters {
            balanced_red: balance.x_axis,
            balanced_green: balance.y_axis,
            balanced_blue: balance.z_axis,
            channel: match self.channel {
                Channel::Colour => layout::CHANNEL_COLOUR,
                Channel::Albedo => layout::CHANNEL_ALBEDO,
                Channel::Normal => layout::CHANNEL_NORMAL,
                Channel::Depth => layout::CHANNEL_DEPTH,
                Channel::Variance => layout::CHANNEL_VARIANCE,
            },
            tone: match self.tone {
                ToneCurve::Neutral => layout::TONE_NEUTRAL,
                ToneCurve::Agx => layout::TONE_AGX,
                ToneCurve::Linear => layout::TONE_LINEAR,
            },
            gain: match self.channel {
                Channel::Depth => focus.recip(),
                _ => stops.exp2(),
            },
            ..FilmParameters::default()
        }
    }
}
