//! What to render, apart from the scene and the camera.

use std::time::Duration;

use glam::Vec3;

use crate::error::{Error, Result, require};
use crate::region::Region;
use crate::source::Source;

/// Samplers keep a pixel's coordinates in 16 bits each.
const MAX_SIDE: u32 = 32768;
const MAX_PIXELS: u64 = 1 << 28;
const MAX_BOUNCES: u32 = 1024;
/// The film counts samples in an f32.
pub(crate) const MAX_SAMPLES: u32 = 1 << 24;

/// An enum whose variants have the names that flags and scene files use.
macro_rules! choices {
    ($($(#[$doc:meta])+ $choice:ident { $($(#[$note:meta])+ $variant:ident = $name:literal,)+ })+) => {$(
        $(#[$doc])+
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[cfg_attr(feature = "import-core", derive(serde::Serialize, serde::Deserialize))]
        #[non_exhaustive]
        pub enum $choice {
            $($(#[$note])+ #[cfg_attr(feature = "import-core", serde(rename = $name))] $variant,)+
        }

        impl $crate::settings::Choice for $choice {
            const ALL: &[Self] = &[$(Self::$variant),+];

            fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)+ }
            }
        }
    )+};
}
#[cfg(feature = "import-core")]
pub(crate) use choices;

/// A setting with a few named values.
pub trait Choice: Copy + PartialEq + 'static {
    /// Every value.
    const ALL: &[Self];

    /// The value as flags and scene files spell it.
    fn name(self) -> &'static str;
}

choices! {
    /// The axis that points up in a file whose format does not say.
    Up {
        /// Coordinates are taken as they are.
        #[default]
        Y = "y",
        /// The model is turned, so that its +Z becomes +Y.
        Z = "z",
    }

    /// The kinds of [`Projection`](crate::Projection), without their sizes.
    ProjectionKind {
        /// Rays fan out from the lens.
        #[default]
        Perspective = "perspective",
        /// Rays are parallel.
        Orthographic = "orthographic",
        /// An upright panorama of every direction.
        Equirectangular = "equirectangular",
    }

    /// A side from which a model is seen. Its front faces +Z.
    View {
        /// From +Z.
        Front = "front",
        /// From -Z.
        Back = "back",
        /// From -X.
        Left = "left",
        /// From +X.
        Right = "right",
        /// From above, with the front at the bottom of the picture.
        Top = "top",
        /// From below, with the front at the top of the picture.
        Bottom = "bottom",
        /// Along a cube's diagonal, showing the front, the right and the top.
        Iso = "iso",
        /// Likewise, showing the front, the left and the top.
        IsoLeft = "iso-left",
        /// Likewise, showing the back, the left and the top.
        IsoBack = "iso-back",
        /// From the front, a little to the right and above, as the default view is.
        #[default]
        ThreeQuarter = "three-quarter",
    }

    /// What light is followed.
    Mode {
        /// All of it.
        #[default]
        Path = "path",
        /// Direct light, also as seen in mirrors and through clear glass.
        Direct = "direct",
        /// None: a pixel is the share of its surface's view that nothing nearby blocks.
        AmbientOcclusion = "ao",
        /// None: a pixel runs from dark to bright with the nodes and triangles that its ray tested.
        TraversalCost = "cost",
    }

    /// How light is found that comes through glass or by way of a mirror.
    Caustics {
        /// Light sampling passes through windows and bulbs, and photons carry the rest of the light of
        /// small lights. The photons blur a little, and less with every sample.
        #[default]
        On = "on",
        /// Light sampling passes through windows and bulbs, and there are no photons.
        Windows = "windows",
        /// Only by the paths from the camera, which cannot find a light that has no size.
        Off = "off",
    }

    /// Whether a still first learns where its light comes from, and then sends more paths that way.
    /// Every choice converges to the same image.
    Guiding {
        /// If the render is long and noisy, and a trial shows that it pays.
        #[default]
        Auto = "auto",
        /// Always.
        On = "on",
        /// Never.
        Off = "off",
    }

    /// How the surface that a camera ray meets is found. Both converge to the same image.
    Primary {
        /// By tracing, like every other ray.
        #[default]
        Traced = "traced",
        /// By rasterising meshes. Where that cannot serve, as with depth of field, rays are traced.
        Rasterised = "raster",
    }

    /// What finds the triangles that a path's rays meet. Both converge to the same image.
    Traversal {
        /// Our own BVH, in compute shaders.
        #[default]
        Software = "software",
        /// The ray tracing units of a device from [`Gpu::open_for`](crate::Gpu::open_for).
        Hardware = "hardware",
    }

    /// How samples around a pixel are weighted.
    PixelFilter {
        /// Evenly over the one pixel.
        Box = "box",
        /// Falling off linearly to the neighbouring pixels' centres.
        Tent = "tent",
        /// With a deviation of 0.4 pixels.
        #[default]
        Gaussian = "gaussian",
    }

    /// How noise is removed from an image that is read. The samples themselves are never changed.
    Denoise {
        /// Not at all.
        Off = "off",
        /// By an edge-aware wavelet filter.
        #[default]
        Filter = "filter",
        /// By Open Image Denoise's network, which needs its [`Weights`](crate::Weights).
        Neural = "neural",
    }

    /// How radiance is fitted into a display's range.
    ToneCurve {
        /// Khronos PBR Neutral, which keeps base colours true.
        #[default]
        Neutral = "neutral",
        /// Sobotka's original AgX, which is filmic and holds the widest range. It shows mid-grey as
        /// 128, and Blender's AgX as 118.
        Agx = "agx",
        /// No curve: values above 1 clip.
        Linear = "linear",
    }
}

impl Mode {
    /// Whether pixels are light, which needs exposure and a tone curve, and not already colours.
    pub(crate) fn shows_light(self) -> bool {
        matches!(self, Self::Path | Self::Direct)
    }
}

/// The light that is shown as white.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum WhiteBalance {
    /// The light that falls on the paler surfaces in the picture.
    Auto,
    /// A lamp or daylight of this colour temperature, from 2,000 to 25,000. 6,500 changes nothing.
    Kelvin(f32),
}

/// Lines along silhouettes, creases and the borders of parts, drawn over the finished picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Edges {
    /// In pixels: above 0, and at most [`Edges::WIDEST`].
    pub width: f32,
    /// A line is drawn where the shading normal jumps by more than this, in radians up to pi.
    pub crease_angle: f32,
    /// Linear, from 0 to 1. Neither the exposure nor the tone curve changes it.
    pub colour: Vec3,
}

impl Default for Edges {
    fn default() -> Self {
        Self { width: 1.5, crease_angle: 25f32.to_radians(), colour: Vec3::ZERO }
    }
}

impl Edges {
    /// The greatest width.
    pub const WIDEST: f32 = 16.0;

    fn validate(&self) -> Result<()> {
        let (Self { width, crease_angle, colour }, widest) = (*self, Self::WIDEST);
        require!(width > 0.0 && width <= widest, "edges must be from 0 to {widest} pixels wide");
        let is_angle = crease_angle > 0.0 && crease_angle <= std::f32::consts::PI;
        require!(is_angle, "the crease angle must be from 0 to pi");
        require!(colour == colour.saturate(), "the edges' colour must be from 0 to 1");
        Ok(())
    }
}

/// Changing any of these restarts accumulation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// Width and height: at most 32,768 each, and 2^28 pixels in all.
    pub size: [u32; 2],
    /// What light is followed.
    pub mode: Mode,
    /// How far [`Mode::AmbientOcclusion`] looks, in metres; by default a tenth of the scene's size.
    pub occlusion_distance: Option<f32>,
    /// How camera rays find their surfaces.
    pub primary: Primary,
    /// What traces the rays.
    pub traversal: Traversal,
    /// The same seed gives the same bits on one adapter.
    pub seed: u32,
    /// Scattering events on a path, at most 1024: 0 shows only emitters and sky, 1 direct light.
    pub max_bounces: u32,
    /// How light is found that comes through glass or by way of a mirror.
    pub caustics: Caustics,
    /// Whether [`Renderer::render`](crate::Renderer::render) guides its paths.
    pub guiding: Guiding,
    /// The pixel filter.
    pub filter: PixelFilter,
    /// The most that one sample of indirect light may add. It trades fireflies for a bias.
    pub clamp: Option<f32>,
    /// Whether to gather albedo, normal and depth, which denoising and automatic exposure need.
    pub guides: bool,
    /// Whether the sky is left out where the camera sees it, and the image gets an alpha channel.
    pub transparent: bool,
    /// Whether glass shows the environment, and shadow catchers as plain surfaces. Otherwise it shows
    /// what the camera would see without it, and is see-through in a transparent image.
    pub opaque_glass: bool,
    /// Multiplies the shadows on shadow catchers: from 0 to 2.
    pub shadow_strength: f32,
    /// The share of the frame, from each edge, over which those shadows fade out: from 0 to 0.5.
    pub shadow_fade: f32,
    /// The pixels to render, if not all.
    pub region: Option<Region>,
    /// Feature edges. An image keeps them in the channels `edges.R`, `.G`, `.B` and `.A`, and shows
    /// them once it is tone-mapped.
    pub edges: Option<Edges>,
    pub(crate) source: Source,
    pub(crate) pass: PassParameters,
}

/// What a still or a viewport asks of one accumulation, beyond the public settings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct PassParameters {
    pub first_sample: u32,
    /// Whether to keep the film's matte, even if neither alpha nor a shadow catcher needs it.
    pub keeps_matte: bool,
    /// Whether rays go through pixel centres, and bring back only an id and a depth in metres.
    pub is_id_pass: bool,
    /// Whether the region may run past the frame's right edge, where a panorama's columns repeat.
    pub wraps: bool,
    /// Whether it is a viewport's, and whether its first sample is a frame of a moving picture.
    pub is_interactive: bool,
    pub is_frame: bool,
    /// Roughly how many paths the whole frame will get; 0 if that is not known.
    pub expected_paths: u64,
    /// Roughly how long the whole frame will be sampled, if that is known.
    pub expected_time: Option<Duration>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            size: [1280, 720],
            mode: Mode::default(),
            occlusion_distance: None,
            primary: Primary::default(),
            traversal: Traversal::default(),
            seed: 0,
            max_bounces: 16,
            caustics: Caustics::default(),
            guiding: Guiding::default(),
            filter: PixelFilter::default(),
            clamp: None,
            guides: true,
            transparent: false,
            opaque_glass: false,
            shadow_strength: 1.0,
            shadow_fade: 0.0,
            region: None,
            edges: None,
            source: Source::Camera,
            pass: PassParameters::default(),
        }
    }
}

impl Settings {
    /// The cost of traversal can be counted only in software.
    pub(crate) fn uses_hardware(&self) -> bool {
        self.traversal == Traversal::Hardware && self.mode != Mode::TraversalCost
    }

    /// Checks the values against their limits, as rendering will.
    pub fn validate(&self) -> Result<()> {
        let [width, height] = self.size;
        require!(width > 0 && height > 0, "an image of {width}x{height} has no pixels");
        if width.max(height) > MAX_SIDE || u64::from(width) * u64::from(height) > MAX_PIXELS {
            return Err(Error::Limit(format!(
                "{width}x{height} is past the limit of {MAX_SIDE} pixels a side and {MAX_PIXELS} in all"
            )));
        }
        let columns = if self.pass.wraps { 4 * MAX_SIDE } else { width };
        require!(
            self.window().area() > 0 && Region::whole([columns, height]).holds(self.window()),
            "the region {} must have pixels, and lie within the image of {width}x{height}",
            self.window()
        );
        if self.max_bounces > MAX_BOUNCES {
            return Err(Error::Limit(format!("at most {MAX_BOUNCES} bounces are supported")));
        }
        require!(
            (0.0..=2.0).contains(&self.shadow_strength),
            "the shadow strength must be from 0 to 2"
        );
        require!((0.0..=0.5).contains(&self.shadow_fade), "the shadow fade must be from 0 to 0.5");
        self.edges.as_ref().map(Edges::validate).transpose()?;
        require!(self.clamp.is_none_or(|clamp| clamp > 0.0), "the clamp must be above 0");
        require!(
            self.occlusion_distance.is_none_or(|distance| distance > 0.0),
            "the occlusion distance must be above 0"
        );
        Ok(())
    }

    pub(crate) fn window(&self) -> Region {
        self.region.unwrap_or(Region::whole(self.size))
    }
}
