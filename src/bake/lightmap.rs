//! A map of baked texels, on its way to becoming an image.

use glam::{IVec2, UVec2, Vec3};

use super::texels::Texels;
use super::walls::Cover;
use crate::error::Result;
use crate::image::{Image, zeroed_plane};
use crate::math::luminance;
use crate::postprocess::FilmSnapshot;
use crate::region::Region;

/// An enclosed texel with less than this share of the map's mean gets no light.
const DARKNESS: f64 = 1e-4;
pub(super) const SIDES: [IVec2; 4] = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Texel {
    /// No triangle has it.
    Empty,
    /// Its light is unlike that of the surface which shows beside it.
    Buried,
    /// It has the light of the footprint with this number.
    Baked { footprint: u32, is_cut: bool },
}

impl Texel {
    pub fn is_baked(self) -> bool {
        matches!(self, Self::Baked { .. })
    }
}

pub(crate) struct Lightmap {
    pub(super) size: UVec2,
    pub(super) texels: Vec<Texel>,
    /// Black where a texel is not baked, until that is filled.
    pub(super) light: Vec<Vec3>,
}

impl Lightmap {
    /// `samples` has a pixel for each footprint. Ambient occlusion is not dark inside a wide solid.
    pub fn new(texels: &Texels, samples: &FilmSnapshot, is_occlusion: bool) -> Result<Self> {
        let Texels { places, covers, size, .. } = texels;
        let light = zeroed_plane(Region::whole(size.to_array()))?;
        let mut map = Self { size: *size, texels: vec![Texel::Empty; light.len()], light };
        let found = samples.planes[0].iter().map(|pixel| pixel.truncate());
        let level = |light| f64::from(luminance(light));
        let dark = DARKNESS * found.clone().map(level).sum::<f64>() / places.len() as f64;
        for (((&place, &cover), light), footprint) in places.iter().zip(covers).zip(found).zip(0..)
        {
            let is_buried = cover == Cover::Buried
                || (cover == Cover::Enclosed && (is_occlusion || level(light) <= dark));
            (map.texels[place as usize], map.light[place as usize]) = match is_buried {
                true => (Texel::Buried, Vec3::ZERO),
                false => (Texel::Baked { footprint, is_cut: cover != Cover::Open }, light),
            };
        }
        Ok(map)
    }

    /// The light of the texels that show.
    pub fn baked_light(&self) -> impl Iterator<Item = Vec3> {
        self.baked().map(|index| self.light[index])
    }

    pub fn into_image(self) -> Image {
        let size = self.size.to_array();
        Image::new(size, Region::whole(size), self.light)
    }

    pub(super) fn baked(&self) -> impl Iterator<Item = usize> {
        (0..self.texels.len()).filter(|&index| self.texels[index].is_baked())
    }

    pub(super) fn position(&self, index: usize) -> IVec2 {
        UVec2::new(index as u32 % self.size.x, index as u32 / self.size.x).as_ivec2()
    }

    /// None outside the map.
    pub(super) fn index(&self, position: IVec2) -> Option<usize> {
        let position = position.as_uvec2();
        position.cmplt(self.size).all().then(|| (position.y * self.size.x + position.x) as usize)
    }

    pub(super) fn beside(&self, index: usize, step: IVec2) -> Option<usize> {
        self.index(self.position(index) + step)
    }
}
