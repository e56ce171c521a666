//! What is shown behind a transparent picture.

use std::sync::{Arc, LazyLock};

use glam::{UVec2, Vec2, Vec3};

use super::Bitmap;
use crate::math::srgb_to_linear;

/// What a transparent picture is laid over. It lights nothing, and keeps its colours whatever the
/// exposure, white balance and tone curve.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Background {
    /// Linear, from 0 to 1.
    Colour(Vec3),
    /// In sRGB. It is scaled to fill the frame, and centred. Where it has alpha it lies over white.
    Picture(Arc<Bitmap>),
}

impl Background {
    /// Width and height. A colour is one pixel.
    pub(crate) fn size(&self) -> [u32; 2] {
        match self {
            Self::Colour(_) => [1, 1],
            Self::Picture(bitmap) => bitmap.size(),
        }
    }

    /// The scale and then the offset that take a point of the frame to one of a picture that fills it.
    pub(crate) fn placement(picture: [u32; 2], frame: [u32; 2]) -> (f32, Vec2) {
        let [picture, frame] = [picture, frame].map(|size| UVec2::from(size).as_vec2());
        let scale = (picture / frame).min_element();
        (scale, (picture - frame * scale) / 2.0)
    }

    /// The linear colour behind a pixel of a frame of this size.
    pub(crate) fn at(&self, pixel: [u32; 2], frame: [u32; 2]) -> Vec3 {
        let bitmap = match self {
            Self::Colour(colour) => return *colour,
            Self::Picture(bitmap) => bitmap,
        };
        let (scale, offset) = Self::placement(bitmap.size(), frame);
        let centre = (UVec2::from(pixel).as_vec2() + 0.5) * scale + offset - 0.5;
        // A tent that is at least a pixel wide in both pictures.
        let radius = scale.max(1.0);
        let first = (centre - radius).ceil().as_uvec2();
        let last = (centre + radius).as_uvec2().min(UVec2::from(bitmap.size()) - 1);
        let (mut sum, mut total) = (Vec3::ZERO, 0.0);
        for (x, y) in (first.y..=last.y).flat_map(|y| (first.x..=last.x).map(move |x| (x, y))) {
            let weight =
                (1.0 - (UVec2::new(x, y).as_vec2() - centre).abs() / radius).element_product();
            sum += over_white(bitmap.pixels()[y as usize * bitmap.size()[0] as usize + x as usize])
                * weight;
            total += weight;
        }
        sum / total
    }
}

fn over_white([red, green, blue, alpha]: [u8; 4]) -> Vec3 {
    static LINEAR: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| srgb_to_linear(byte as f32 / 255.0)));
    let colour = Vec3::from([red, green, blue].map(|byte| LINEAR[usize::from(byte)]));
    Vec3::ONE.lerp(colour, f32::from(alpha) / 255.0)
}
