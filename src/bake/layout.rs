//! Chooses a map's size, and where each triangle lies on it.

use glam::Vec2;

use super::options::{BakeOptions, Unwrap};
use super::surfaces::Surfaces;
use crate::error::{Error, Result};
use crate::memory;
use crate::unwrap::{own_uvs, unwrap};

const USUAL_SIDE: u32 = 1024;
const LARGEST_SIDE: u32 = 8192;
/// About the most that the CPU holds for each texel.
const BYTES_PER_TEXEL: u64 = 256;

pub(crate) struct Layout {
    pub size: [u32; 2],
    /// For each instance, those of each triangle.
    pub uvs: Vec<Vec<[Vec2; 3]>>,
    pub is_unwrapped: bool,
}

impl Layout {
    /// None if `keep_going` said no.
    pub fn choose(
        Surfaces { scene, instances }: &Surfaces,
        options: &BakeOptions,
        asked_size: Option<[u32; 2]>,
        keep_going: &mut dyn FnMut() -> bool,
    ) -> Result<Option<Self>> {
        let mut size = asked_size.unwrap_or([USUAL_SIDE; 2]);
        check_size(size)?;
        match (options.unwrap != Unwrap::Always).then(|| own_uvs(scene, instances)) {
            Some(Ok(uvs)) => return Ok(Some(Self { size, uvs, is_unwrapped: false })),
            Some(Err(reason)) if options.unwrap == Unwrap::Never => {
                return Err(Error::Invalid(format!("{reason}, and unwrapping is turned off")));
            }
            _ => {}
        }
        loop {
            match unwrap(scene, instances, size, options.margin, keep_going) {
                Err(Error::Limit(_)) if asked_size.is_none() && size[0] < LARGEST_SIDE => {
                    size = size.map(|side| 2 * side);
                    check_size(size)?;
                }
                outcome => return Ok(outcome?.map(|uvs| Self { size, uvs, is_unwrapped: true })),
            }
        }
    }
}

fn check_size([width, height]: [u32; 2]) -> Result<()> {
    let map = format!("a map of {width}x{height}");
    if width.max(height) > LARGEST_SIDE {
        return Err(Error::Limit(format!(
            "{map} is past the limit of {LARGEST_SIDE} texels a side"
        )));
    }
    memory::require_room(&map, BYTES_PER_TEXEL * u64::from(width * height))
}
