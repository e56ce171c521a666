//! Textures, their samplers, and their bitmaps as PNG images.

use std::collections::BTreeMap;

use glam::{Affine2, Vec2};
use rayon::prelude::*;
use serde_json::{Value, json};

use super::container::Container;
use crate::error::{Error, Result};
use crate::scene::{Bitmap, BitmapId, Scene, Texture, TextureSlot, Wrap};

const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;
const REPEAT: u32 = 10497;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Image {
    /// Floats that are colours must be encoded as sRGB, and other floats must not.
    Bitmap {
        id: BitmapId,
        is_float_colour: bool,
    },
    Baked,
}

/// The two filters, and the two wrapping modes.
type Sampler = [u32; 4];

/// Adds each image, sampler and texture once.
#[derive(Default)]
pub(super) struct Textures {
    images: BTreeMap<Image, usize>,
    samplers: BTreeMap<Sampler, usize>,
    textures: BTreeMap<(Image, Sampler), usize>,
}

impl Textures {
    /// A `textureInfo` object.
    pub fn info(
        &mut self,
        file: &mut Container,
        scene: &Scene,
        slot: TextureSlot,
        texture: &Texture,
    ) -> Value {
        let is_float_colour = slot.is_srgb() && scene.bitmap(texture.bitmap).is_float();
        let [along_u, along_v] = texture.wrap.map(|wrap| match wrap {
            Wrap::Repeat => REPEAT,
            Wrap::Clamp => CLAMP_TO_EDGE,
            Wrap::Mirror => MIRRORED_REPEAT,
        });
        let magnified = if texture.nearest { NEAREST } else { LINEAR };
        let sampler = [magnified, LINEAR_MIPMAP_LINEAR, along_u, along_v];
        let index = self.add(file, Image::Bitmap { id: texture.bitmap, is_float_colour }, sampler);
        let mut info = json!({ "index": index, "texCoord": texture.uv_set });
        if texture.transform != Affine2::IDENTITY {
            let (scale, angle) = scale_and_angle(texture.transform);
            let offset = texture.transform.translation.to_array();
            info["extensions"]["KHR_texture_transform"] =
                json!({ "offset": offset, "rotation": -angle, "scale": scale.to_array() });
        }
        info
    }

    /// The baked map's `textureInfo`. It has no mipmaps, which would mix its charts.
    pub fn baked_info(&mut self, file: &mut Container, uv_set: usize) -> Value {
        let index = self.add(file, Image::Baked, [LINEAR, LINEAR, CLAMP_TO_EDGE, CLAMP_TO_EDGE]);
        json!({ "index": index, "texCoord": uv_set })
    }

    fn add(&mut self, file: &mut Container, image: Image, sampler: Sampler) -> usize {
        *self.textures.entry((image, sampler)).or_insert_with(|| {
            let source = self.images.entry(image);
            let source = *source.or_insert_with(|| file.push("images", json!({})));
            let [magnified, minified, s, t] = sampler;
            let json =
                json!({ "magFilter": magnified, "minFilter": minified, "wrapS": s, "wrapT": t });
            let sampler =
                *self.samplers.entry(sampler).or_insert_with(|| file.push("samplers", json));
            file.push("textures", json!({ "source": source, "sampler": sampler }))
        })
    }

    /// Encodes the images in parallel.
    pub fn finish(self, file: &mut Container, scene: &Scene, baked_png: &[u8]) -> Result<()> {
        let encode = |(image, index)| match image {
            Image::Baked => Ok((index, baked_png.to_vec())),
            Image::Bitmap { id, is_float_colour } => {
                match png_of(scene.bitmap(id), is_float_colour) {
                    Ok(png) => Ok((index, png)),
                    Err(error) => {
                        Err(Error::Limit(format!("bitmap {} as PNG: {error}", id.index())))
                    }
                }
            }
        };
        for (index, png) in self.images.into_par_iter().map(encode).collect::<Result<Vec<_>>>()? {
            let view = file.view(&png, None)?;
            file.json["images"][index] = json!({ "bufferView": view, "mimeType": "image/png" });
        }
        Ok(())
    }
}

/// Without any shear. Unlike glam's, it allows a scale of zero.
pub(super) fn scale_and_angle(transform: Affine2) -> (Vec2, f32) {
    let [x, y] = [transform.matrix2.x_axis, transform.matrix2.y_axis];
    let is_upright = x.y == 0.0 && y.x == 0.0;
    let along = if is_upright { Vec2::X } else { x.normalize_or(-y.perp().normalize_or(Vec2::Y)) };
    (Vec2::new(along.dot(x), along.perp_dot(y)), along.to_angle())
}

fn png_of(bitmap: &Bitmap, is_float_colour: bool) -> Result<Vec<u8>, png::EncodingError> {
    let ([width, height], pixels) = (bitmap.size(), bitmap.pixels());
    let has_alpha = pixels.iter().any(|pixel| pixel[3] < 255);
    let (channels, is_wide) = (3 + usize::from(has_alpha), bitmap.is_precise() && !is_float_colour);
    let mut bytes = Vec::with_capacity(pixels.len() * channels * (1 + usize::from(is_wide)));
    for (index, pixel) in pixels.iter().enumerate() {
        if is_wide {
            let words = bitmap.data(index).to_array().map(|value| (value * 65535.0).round() as u16);
            bytes.extend(words.map(u16::to_be_bytes)[..channels].as_flattened());
        } else {
            bytes.extend(&pixel[..channels]);
        }
    }
    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, width, height);
    encoder.set_color(if has_alpha { png::ColorType::Rgba } else { png::ColorType::Rgb });
    encoder.set_depth(if is_wide { png::BitDepth::Sixteen } else { png::BitDepth::Eight });
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&bytes)?;
    writer.finish()?;
    Ok(png)
}
