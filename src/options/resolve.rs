//! From options that may be unset to the values in force.

use std::time::Duration;

use super::{OptionInfo, RenderOptions};
use crate::error::{Error, Result, require};
use crate::scene::{Background, Scene};
use crate::settings::{Denoise, MAX_SAMPLES, Settings, ToneCurve, WhiteBalance};

/// Random walks under a surface take many steps before they come out.
const SCATTERING_BOUNCES: u32 = 256;
/// With `noise`, a pixel that stays noisy may get this many times the usual samples.
const NOISE_FACTOR: u32 = 16;
/// A shadow that ran off the frame would show as a box on a page of the background's colour.
const SHADOW_FADE: f32 = 0.2;

impl RenderOptions {
    /// The option whose field has this name.
    pub fn option(name: &str) -> Option<&'static OptionInfo> {
        Self::ALL.iter().find(|option| option.name == name)
    }

    /// The options that are set.
    pub fn given(&self) -> impl Iterator<Item = &'static OptionInfo> {
        Self::ALL.iter().filter(|option| option.get(self).is_some())
    }

    /// A copy in which the other options are unset.
    pub(crate) fn only(&self, is_kept: impl Fn(&OptionInfo) -> bool) -> Self {
        let mut kept = Self::default();
        Self::ALL
            .iter()
            .filter(|option| is_kept(option))
            .for_each(|option| (option.copy)(self, &mut kept));
        kept
    }

    /// The renderer's settings, with defaults that suit the scene.
    pub fn settings(&self, scene: &Scene) -> Settings {
        let usual = Settings::default();
        let bounces =
            if scene.has_scattering_media() { SCATTERING_BOUNCES } else { usual.max_bounces };
        let transparent = self.transparent == Some(true) || self.background.is_some();
        let fades = transparent && self.ground == Some(true);
        Settings {
            size: self.size.unwrap_or(usual.size),
            mode: self.mode.unwrap_or_default(),
            occlusion_distance: self.ao_distance,
            primary: self.primary.unwrap_or_default(),
            traversal: self.traversal.unwrap_or_default(),
            seed: self.seed.unwrap_or_default(),
            max_bounces: self.max_bounces.unwrap_or(bounces),
            caustics: self.caustics.unwrap_or_default(),
            guiding: self.guiding.unwrap_or_default(),
            filter: self.filter.unwrap_or_default(),
            clamp: self.clamp,
            guides: usual.guides,
            transparent,
            opaque_glass: self.opaque_glass.unwrap_or_default(),
            shadow_strength: self.shadow.unwrap_or(usual.shadow_strength),
            shadow_fade: self.shadow_fade.unwrap_or(if fades { SHADOW_FADE } else { 0.0 }),
            region: self.region,
            edges: self.edge_style(),
            source: usual.source,
            pass: usual.pass,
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

    /// Whether the exposure or the white balance is measured in the picture.
    pub(crate) fn is_metered(&self) -> bool {
        self.grade().0.is_none() || self.white_balance() == Some(WhiteBalance::Auto)
    }

    /// None also for a picture that has not been read yet.
    pub(crate) fn loaded_background(&self) -> Option<Background> {
        self.background.as_ref()?.loaded.get().cloned()
    }

    /// A mode that shows no light gets none.
    pub(crate) fn white_balance(&self) -> Option<WhiteBalance> {
        self.white_balance.filter(|_| self.mode.unwrap_or_default().shows_light())
    }

    /// The denoiser that is chosen, or else the best that there is for the mode.
    pub fn denoiser(&self, has_weights: bool) -> Denoise {
        let suits = has_weights && self.mode.unwrap_or_default().shows_light();
        self.denoise.unwrap_or(if suits { Denoise::Neural } else { Denoise::Filter })
    }

    /// The most samples that a pixel gets. `usual` is for when nothing says when to stop.
    pub(crate) fn sample_limit(&self, usual: u32) -> u32 {
        self.spp.unwrap_or(match (self.time, self.noise) {
            (Some(_), _) => MAX_SAMPLES,
            (None, Some(_)) => NOISE_FACTOR * usual,
            (None, None) => usual,
        })
    }

    pub(crate) fn time_limit(&self) -> Option<Duration> {
        Duration::try_from_secs_f32(self.time?).ok()
    }

    /// The frame's size, unless a window may choose it. A region counts the pixels of a fixed frame.
    #[cfg(feature = "viewer")]
    pub(crate) fn fixed_size(&self) -> Option<[u32; 2]> {
        self.size.or(self.region.map(|_| Settings::default().size))
    }

    /// Sets the size, and keeps any region on the same part of the picture.
    #[cfg(feature = "viewer")]
    pub(crate) fn resize(&mut self, size: [u32; 2]) {
        self.region =
            self.region.zip(self.fixed_size()).map(|(region, from)| region.scaled(from, size));
        self.size = Some(size);
    }

    /// The time at which an animation is posed. None for the rest pose.
    pub(crate) fn moment(&self) -> Option<f64> {
        (self.names_moment() || self.shutter_time() > 0.0).then(|| self.at.unwrap_or_default())
    }

    /// Whether they ask for an animation. A shutter may be meant for a turntable.
    pub(crate) fn names_moment(&self) -> bool {
        self.at.is_some() || self.animation.is_some()
    }

    /// How long the shutter is open, in seconds.
    pub(crate) fn shutter_time(&self) -> f64 {
        self.shutter.unwrap_or_default()
    }

    /// Checks every value against its limits and the others.
    pub fn validate(&self) -> Result<()> {
        for (option, text) in
            Self::ALL.iter().filter_map(|option| Some((option, option.get(self)?)))
        {
            let name = option.name;
            let parsed = (option.set)(&mut Self::default(), Some(&text));
            parsed.map_err(|cause| Error::Invalid(format!("{name}: {cause}")))?;
            for other in self.given() {
                require!(
                    !option.conflicts_with(other) || option.is_off(self) || other.is_off(self),
                    "give either `{name}` or `{}`",
                    other.name
                );
            }
        }
        // The size that a region must lie in may yet come from elsewhere.
        let region = self.size.and(self.region);
        Settings { region, ..self.settings(&Scene::new()) }.validate()
    }
}
