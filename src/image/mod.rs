//! Rendered pixels, and their encoding as PNG, JPEG, WebP and OpenEXR.

mod display;
mod edges;
mod exposure;
pub(crate) mod file;
#[cfg(feature = "import-core")]
pub(crate) mod lossy;
mod matte;
mod metadata;
pub(crate) mod open_exr;
mod pixmap;
pub(crate) mod png;
mod tone;
mod white_balance;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use glam::Vec3;

pub(crate) use display::Grade;
pub(crate) use exposure::{SurfaceLevels, stops_for};
pub use metadata::Metadata;
pub(crate) use metadata::{CAUSTICS, CONTENTS, PANORAMA, SEE_THROUGH_GLASS, SHADOW_FADE, WEIGHTS};
pub(crate) use pixmap::Pixmap;
pub(crate) use white_balance::{balance_for, illuminant_for};

use crate::error::Result;
use crate::memory;
use crate::region::Region;

/// Radiance in linear Rec.709, row 0 at the top. Where there is alpha, it is premultiplied.
#[derive(Clone, Debug)]
pub struct Image {
    /// What it was made with. Its files keep this.
    pub recipe: Metadata,
    /// The size of the whole picture, and the part of that which the pixels cover.
    pub(crate) frame: [u32; 2],
    pub(crate) window: Region,
    pub(crate) pixels: Vec<Vec3>,
    pub(crate) channels: BTreeMap<String, Vec<f32>>,
    pub(crate) stops: f32,
    /// The colour of the light on the scene, as it was metered.
    pub(crate) illuminant: Vec3,
    /// None if it was not metered, or shows no surface.
    pub(crate) surfaces: Option<SurfaceLevels>,
}

impl Image {
    pub(crate) fn new(frame: [u32; 2], window: Region, pixels: Vec<Vec3>) -> Self {
        let (recipe, channels) = Default::default();
        Self {
            recipe,
            frame,
            window,
            pixels,
            channels,
            stops: 0.0,
            illuminant: Vec3::ONE,
            surfaces: None,
        }
    }

    pub(crate) fn black(frame: [u32; 2], window: Region) -> Result<Self> {
        Ok(Self::new(frame, window, zeroed_plane(window)?))
    }

    /// Width and height: those of the region, if only one was rendered.
    pub fn size(&self) -> [u32; 2] {
        self.window.size()
    }

    /// The pixels, row by row.
    pub fn pixels(&self) -> &[Vec3] {
        &self.pixels
    }

    /// A channel beside the colour, by its name in an OpenEXR file: `A` with
    /// `Settings::transparent`, and those that `StoppingCriteria::layers` lists. Where the background
    /// shows through glass, `background.R`, `.G` and `.B` are the share of it that shows, and
    /// `coverage.Y` is the alpha that the image would have with opaque glass and no shadows.
    pub fn channel(&self, name: &str) -> Option<&[f32]> {
        self.channels.get(name).map(Vec::as_slice)
    }

    /// The exposure, in stops, that suits the light falling on the scene. It is 0 for ordinary
    /// levels, and for an image rendered without `Settings::guides`.
    pub fn auto_exposure(&self) -> f32 {
        self.stops
    }

    /// Where the pixel of this index lies in the frame.
    fn position(&self, index: usize) -> [u32; 2] {
        let ([left, top], [width, _]) = (self.window.origin(), self.size());
        [left + index as u32 % width, top + index as u32 / width]
    }

    pub(crate) fn add_channel(&mut self, name: &str, values: impl Iterator<Item = f32>) {
        self.channels.insert(name.into(), values.collect());
    }

    /// Takes every channel of a part of another image.
    pub(crate) fn paste(&mut self, other: &Self, part: Region) -> Result<()> {
        let (from, to) = (other.window, self.window);
        from.copy(&other.pixels, part, to, &mut self.pixels);
        for (name, values) in &other.channels {
            let own = match self.channels.entry(name.clone()) {
                Entry::Occupied(channel) => channel.into_mut(),
                Entry::Vacant(place) => place.insert(zeroed_plane(to)?),
            };
            from.copy(values, part, to, own);
        }
        Ok(())
    }
}

/// One value for each pixel.
pub(crate) fn zeroed_plane<T: bytemuck::Zeroable>(window: Region) -> Result<Vec<T>> {
    let [width, height] = window.size();
    memory::zeroed(&format!("an image of {width}x{height}"), window.area())
}
