//! The choices about rendering that a file can hold.

use serde::{Deserialize, Serialize};

use super::scene_file::exactly;
use crate::error::{Result, require};
use crate::scene::Scene;
use crate::settings::{Denoise, MAX_SAMPLES, Mode, PixelFilter, Primary, Settings, ToneCurve};

/// Random walks under a surface take many steps before they come out.
const SCATTERING_BOUNCES: u32 = 256;

/// How a scene is to be rendered; whatever is `None` is left to the defaults. Each field is the
/// `render` flag of the same name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RenderOptions {
    /// See [`Settings::size`].
    #[serde(default, deserialize_with = "exactly")]
    pub size: Option<[u32; 2]>,
    /// Samples a pixel.
    #[serde(alias = "samples")]
    pub spp: Option<u32>,
    /// See [`Settings::seed`].
    pub seed: Option<u32>,
    /// See [`Settings::mode`].
    pub mode: Option<Mode>,
    /// See [`Settings::occlusion_distance`].
    pub ao_distance: Option<f32>,
    /// See [`Settings::primary`].
    pub primary: Option<Primary>,
    /// See [`Settings::max_bounces`].
    pub max_bounces: Option<u32>,
    /// See [`Settings::filter`].
    pub filter: Option<PixelFilter>,
    /// See [`Settings::clamp`].
    pub clamp: Option<f32>,
    /// What is done about noise.
    pub denoise: Option<Denoise>,
    /// The tone curve.
    pub tone: Option<ToneCurve>,
    /// In stops; by default the image is metered.
    pub exposure: Option<f32>,
}

impl RenderOptions {
    /// The settings, with defaults that suit the scene.
    pub fn settings(&self, scene: &Scene) -> Settings {
        let usual = Settings::default();
        let bounces =
            if scene.has_scattering_media() { SCATTERING_BOUNCES } else { usual.max_bounces };
        Settings {
            size: self.size.unwrap_or(usual.size),
            mode: self.mode.unwrap_or_default(),
            occlusion_distance: self.ao_distance,
            primary: self.primary.unwrap_or_default(),
            seed: self.seed.unwrap_or_default(),
            max_bounces: self.max_bounces.unwrap_or(bounces),
            filter: self.filter.unwrap_or_default(),
            clamp: self.clamp,
            ..usual
        }
    }

    /// The exposure, unless it is to be metered, and the tone curve. A mode that shows no light
    /// gets neither.
    pub fn grade(&self) -> (Option<f32>, ToneCurve) {
        match self.mode.unwrap_or_default().shows_light() {
            true => (self.exposure, self.tone.unwrap_or_default()),
            false => (Some(0.0), ToneCurve::Linear),
        }
    }

    /// The denoiser that is chosen, or else the best that there is for the mode.
    pub fn denoiser(&self, has_weights: bool) -> Denoise {
        let suits = has_weights && self.mode.unwrap_or_default().shows_light();
        self.denoise.unwrap_or(if suits { Denoise::Neural } else { Denoise::Filter })
    }

    /// Checks every value against its limits.
    pub fn validate(&self) -> Result<()> {
        require!(
            self.spp.is_none_or(|samples| (1..=MAX_SAMPLES).contains(&samples)),
            "spp must be from 1 to {MAX_SAMPLES}"
        );
        require!(
            self.exposure.is_none_or(|stops| stops.abs() <= 100.0),
            "the exposure must be within 100 stops"
        );
        self.settings(&Scene::new()).validate()
    }
}
