//! How much a file may ask for. `docs/formats.md` lists these.

use crate::error::{Error, Result};

/// A limit, and what it counts.
#[derive(Clone, Copy)]
pub(super) struct Limit(pub u64, &'static str);

pub(super) const FILE_BYTES: Limit = Limit(8 << 30, "bytes in a file");
pub(super) const UNPACKED_BYTES: Limit = Limit(1 << 31, "bytes of decompressed data");
pub(super) const ARCHIVED_FILES: Limit = Limit(1 << 16, "files in an archive");
pub(super) const NESTED_ARCHIVES: Limit = Limit(4, "nested archives");
pub(super) const TRIANGLES: Limit = Limit(1 << 27, "triangles");
pub(super) const VERTICES: Limit = Limit(1 << 28, "vertices");
pub(super) const GRIDS: Limit = Limit(1 << 12, "grids in a file");
pub(super) const POINTS: Limit = Limit(1 << 27, "points");
#[cfg(any(feature = "3mf", feature = "fbx", feature = "usd"))]
pub(super) const NODES: Limit = Limit(1 << 22, "nodes");
#[cfg(any(feature = "3mf", feature = "fbx"))]
pub(super) const NESTED_NODES: Limit = Limit(256, "nested nodes");
pub(super) const INSTANCES: Limit = Limit(crate::scene::MAX_INSTANCES as u64, "instances");
/// Ear clipping takes quadratic time at worst.
pub(super) const CONCAVE_CORNERS: Limit = Limit(1 << 15, "corners in a concave polygon");
pub(super) const IMAGE_SIDE: Limit = Limit(1 << 15, "pixels along an image's side");
pub(super) const IMAGE_PIXELS: Limit = Limit(1 << 28, "pixels in an image");
/// Of 8 bits. A pixel with more counts as several.
pub(super) const TEXTURE_PIXELS: Limit =
    Limit(if usize::BITS > 32 { 1 << 31 } else { 1 << 29 }, "pixels of textures");
pub(super) const PROFILE_BYTES: Limit = Limit(64 << 20, "bytes in an IES file");
pub(super) const PROFILE_VALUES: Limit =
    Limit(crate::scene::MAX_PROFILE_VALUES as u64, "values in a light's profile");
pub(super) const KEYFRAME_VALUES: Limit = Limit(1 << 27, "values in keyframes");
pub(super) const TESSELLATED: Limit = Limit(1 << 26, "triangles from curved shapes");
#[cfg(feature = "fbx")]
pub(super) const FBX_MEMORY: Limit = Limit(8 << 30, "bytes for a parsed FBX file");
#[cfg(feature = "3mf")]
pub(super) const PAINTED: Limit = Limit(1 << 25, "triangles in a painted mesh");
#[cfg(feature = "3mf")]
pub(super) const LAYERS: Limit = Limit(64, "layers or materials in a mixture");
pub(super) const NESTED_BLOCKS: Limit = Limit(1 << 10, "nested blocks");
pub(super) const NESTED_INCLUDES: Limit = Limit(64, "nested includes");
pub(super) const INCLUDES: Limit = Limit(1 << 16, "includes");
pub(super) const REPEATED_BYTES: Limit = Limit(1 << 28, "bytes of files included more than once");
pub(super) const SKY_MAPS: Limit = Limit(8, "infinite lights with maps");

#[cfg(feature = "usd")]
pub(super) use usd::*;
#[cfg(feature = "usd")]
mod usd {
    use super::Limit;

    pub const PRIMS: Limit = Limit(1 << 20, "prims");
    pub const NESTED_PRIMS: Limit = Limit(128, "nested prims");
    pub const NESTED_LAYERS: Limit = Limit(64, "nested layers");
    pub const STAGE_LAYERS: Limit = Limit(1 << 13, "layers");
    pub const NESTED_PACKAGES: Limit = Limit(4, "nested packages");
    pub const NESTED_BRACKETS: Limit = Limit(128, "nested brackets");
    pub const TRANSFORM_KEYS: Limit = Limit(1 << 20, "keys in one transform");
}

impl Limit {
    pub fn check(self, count: impl TryInto<u64>) -> Result<()> {
        let (Self(most, what), count) = (self, count.try_into().unwrap_or(u64::MAX));
        match count <= most {
            true => Ok(()),
            false => Err(Error::Limit(format!("{count} {what} are past the limit of {most}"))),
        }
    }

    /// Adds to a running total, and checks that.
    pub fn spend(self, total: &mut u64, count: impl TryInto<u64>) -> Result<()> {
        *total = total.saturating_add(count.try_into().unwrap_or(u64::MAX));
        self.check(*total)
    }
}
