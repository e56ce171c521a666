//! What to render, apart from the scene and the camera.

use crate::error::{Error, Result, require};

/// Samplers keep a pixel's coordinates in 16 bits each.
const MAX_SIDE: u32 = 32768;
const MAX_PIXELS: u64 = 1 << 28;
const MAX_BOUNCES: u32 = 1024;
/// The film counts samples in an f32.
pub(crate) const MAX_SAMPLES: u32 = 1 << 24;

/// How samples around a pixel are weighted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum PixelFilter {
    /// Evenly over the one pixel.
    Box,
    /// Falling off linearly to the neighbouring pixels' centres.
    Tent,
    /// With a deviation of 0.4 pixels.
    #[default]
    Gaussian,
}

/// How noise is removed from an image that is read. The samples themselves are never changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Denoise {
    /// Not at all.
    Off,
    /// By an edge-aware wavelet filter.
    #[default]
    Filter,
}

/// Changing any of these restarts accumulation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Width and height: at most 32,768 each, and 2^28 pixels in all.
    pub size: [u32; 2],
    /// The same seed gives the same bits on one adapter.
    pub seed: u32,
    /// Scattering events on a path, at most 1024: 0 shows only emitters and sky, 1 direct light.
    pub max_bounces: u32,
    /// The pixel filter.
    pub filter: PixelFilter,
    /// The most that one sample of indirect light may add. It trades fireflies for a bias.
    pub clamp: Option<f32>,
    /// Whether to gather albedo, normal and depth, which denoising and automatic exposure need.
    pub guides: bool,
    /// The rows to render, if not all.
    pub(crate) rows: Option<std::ops::Range<u32>>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: [1280, 720],
            seed: 0,
            max_bounces: 16,
            filter: PixelFilter::default(),
            clamp: None,
            guides: true,
            rows: None,
        }
    }
}

impl Settings {
    /// Checks the values against their limits, as rendering will.
    pub fn validate(&self) -> Result<()> {
        let [width, height] = self.size;
        require!(width > 0 && height > 0, "an image of {width}x{height} has no pixels");
        if width.max(height) > MAX_SIDE || u64::from(width) * u64::from(height) > MAX_PIXELS {
            return Err(Error::Limit(format!(
                "{width}x{height} is past the limit of {MAX_SIDE} pixels a side and {MAX_PIXELS} in all"
            )));
        }
        if self.max_bounces > MAX_BOUNCES {
            return Err(Error::Limit(format!("at most {MAX_BOUNCES} bounces are supported")));
        }
        require!(self.clamp.is_none_or(|clamp| clamp > 0.0), "the clamp must be above 0");
        Ok(())
    }

    pub(crate) fn rows(&self) -> std::ops::Range<u32> {
        self.rows.clone().unwrap_or(0..self.size[1])
    }
}
