//! Texture graphs, baked down to a factor and at most one image.

use glam::{Vec2, Vec3};

use super::SceneBuilder;
use super::syntax::Parameters;
use crate::error::Result;
use crate::import::invalid;
use crate::import::text::quoted;
use crate::import::texture_cache::{
    SharedBitmap, TextureChannel, largest_size, stretched_pixel, uv_transform,
};
use crate::math::{linear_to_srgb, srgb_to_linear, to_byte};
use crate::scene::{BitmapId, Texture, Wrap};

#[derive(Clone)]
pub(super) struct ImageTexture {
    pub image: SharedBitmap,
    is_srgb: bool,
    /// The UV transform, wrapping and filter. Its `bitmap` is a placeholder.
    pub layout: Texture,
}

/// A material's parameter: a factor, times an optional image.
#[derive(Clone)]
pub(super) struct MaterialInput {
    pub factor: Vec3,
    pub map: Option<ImageTexture>,
}

impl ImageTexture {
    fn decoding(&self) -> [f32; 256] {
        std::array::from_fn(|byte| self.linear(byte as f32 / 255.0))
    }

    fn linear(&self, stored: f32) -> f32 {
        if self.is_srgb { srgb_to_linear(stored) } else { stored }
    }

    pub fn texture(&self, bitmap: BitmapId) -> Texture {
        Texture { bitmap, ..self.layout }
    }

    /// Red, green and blue as sRGB.
    pub fn colour_channels(&self) -> [TextureChannel; 3] {
        let channels = [0, 1, 2].map(|index| TextureChannel::new(&self.image, index));
        if self.is_srgb {
            channels
        } else {
            channels.map(|channel| channel.with_curve(linear_to_srgb))
        }
    }
}

impl MaterialInput {
    pub fn constant(factor: Vec3) -> Self {
        Self { factor, map: None }
    }

    pub fn mean(&self) -> Vec3 {
        let Some(map) = &self.map else { return self.factor };
        let (pixels, decode) = (map.image.pixels(), map.decoding());
        let samples = pixels.iter().step_by(pixels.len() / 4093 + 1);
        let count = samples.len() as f32;
        let sum: Vec3 = samples.map(|&pixel| decoded(pixel, &decode)).sum();
        self.factor * sum / count
    }

    /// The image's values, with the factor applied, through a curve.
    pub fn channel(&self, curve: impl Fn(f32) -> f32) -> Option<TextureChannel> {
        let map = self.map.as_ref()?;
        Some(
            TextureChannel::grey(&map.image)
                .with_curve(|stored| curve(self.factor.y * map.linear(stored))),
        )
    }
}

fn decoded([red, green, blue, _]: [u8; 4], decode: &[f32; 256]) -> Vec3 {
    [red, green, blue].map(|byte| decode[usize::from(byte)]).into()
}

impl SceneBuilder<'_> {
    pub fn input(&mut self, given: &Parameters, names: &str) -> Result<Option<MaterialInput>> {
        let Some(parameter) = given.get(names) else { return Ok(None) };
        if parameter.kind != "texture" {
            return Ok(Some(MaterialInput::constant(self.colour(parameter)?)));
        }
        let name = parameter.words.first().copied().unwrap_or_default();
        let found = self.textures.get(name).cloned();
        found.map(Some).ok_or_else(|| invalid(format!("there is no texture {}", quoted(name))))
    }

    pub fn input_or(
        &mut self,
        given: &Parameters,
        names: &str,
        default: f32,
    ) -> Result<MaterialInput> {
        Ok(self.input(given, names)?.unwrap_or(MaterialInput::constant(Vec3::splat(default))))
    }

    /// For a parameter that cannot have a texture here.
    pub fn mean_or(&mut self, given: &Parameters, names: &str, default: Vec3) -> Result<Vec3> {
        let Some(input) = self.input(given, names)? else { return Ok(default) };
        if input.map.is_some() {
            self.warn(format!("a texture on '{names}' is replaced by its mean"));
        }
        Ok(input.mean())
    }

    pub fn texture(
        &mut self,
        class: &str,
        is_float: bool,
        given: &Parameters,
    ) -> Result<MaterialInput> {
        let mix = |[first, second, amount]: [Vec3; 3]| first + (second - first) * amount;
        match class {
            "constant" => self.input_or(given, "value", 1.0),
            "imagemap" => self.image_map(given, is_float),
            "scale" => {
                let first = self.input_or(given, "tex|tex1", 1.0)?;
                let second = self.input_or(given, "scale|tex2", 1.0)?;
                if first.map.is_some() && second.map.is_some() {
                    return self.combine([first, second], |[first, second]| first * second);
                }
                Ok(MaterialInput {
                    factor: first.factor * second.factor,
                    map: first.map.or(second.map),
                })
            }
            "mix" => {
                let first = self.input_or(given, "tex1", 0.0)?;
                let second = self.input_or(given, "tex2", 1.0)?;
                let amount = self.input_or(given, "amount", 0.5)?;
                self.combine([first, second, amount], mix)
            }
            "checkerboard" if given.number_or("dimension", 2.0) == 2.0 => {
                given.mark_used("aamode");
                let odd = |[x, y]: [usize; 2]| [if x == y { 255 } else { 0 }; 4];
                let mut layout = Texture { nearest: true, ..self.layout(given) };
                layout.transform = uv_transform(Vec2::splat(0.5), Vec2::ZERO) * layout.transform;
                let map = ImageTexture {
                    image: self.texture_cache.generate([2, 2], odd)?,
                    is_srgb: false,
                    layout,
                };
                let first = self.input_or(given, "tex1", 1.0)?;
                let second = self.input_or(given, "tex2", 0.0)?;
                self.combine(
                    [first, second, MaterialInput { factor: Vec3::ONE, map: Some(map) }],
                    mix,
                )
            }
            _ => {
                self.warn(format!("{} textures are replaced by a plain colour", quoted(class)));
                let first = self.input_or(given, "tex1|inside|v00", 0.5)?.mean();
                let second = self.input_or(given, "tex2|outside|v11", 0.5)?.mean();
                given.unused().for_each(|name| given.mark_used(name));
                Ok(MaterialInput::constant(first.midpoint(second)))
            }
        }
    }

    fn layout(&mut self, given: &Parameters) -> Texture {
        if let Some(mapping) = given.word("mapping").filter(|&mapping| mapping != "uv") {
            self.warn(format!("the texture mapping {} is replaced by 'uv'", quoted(mapping)));
        }
        let pair =
            |u, v, default| Vec2::new(given.number_or(u, default), given.number_or(v, default));
        let transform = uv_transform(pair("uscale", "vscale", 1.0), pair("udelta", "vdelta", 0.0));
        Texture { transform, ..Texture::new(BitmapId(0)) }
    }

    fn image_map(&mut self, given: &Parameters, is_float: bool) -> Result<MaterialInput> {
        given.mark_used("maxanisotropy|trilinear");
        let path = given.word("filename").ok_or_else(|| invalid("it has no filename"))?;
        let mut layout = self.layout(given);
        layout.nearest = given.word("filter") == Some("point");
        if let Some(wrap @ ("clamp" | "black")) = given.word("wrap") {
            layout.wrap = [Wrap::Clamp; 2];
            if wrap == "black" {
                self.warn("the wrap mode 'black' is replaced by 'clamp'".into());
            }
        }
        let factor = Vec3::splat(given.number_or("scale", 1.0));
        let inverts = given.flag_or("invert", false);
        // The image decoder converts HDR files to sRGB.
        let is_radiance =
            [".exr", ".hdr", ".pfm"].iter().any(|end| path.to_lowercase().ends_with(end));
        let is_linear = (given.word("encoding") == Some("linear")) | !given.flag_or("gamma", true);
        let Some(image) = self.texture_cache.load(path, &mut self.imported) else {
            return Ok(MaterialInput::constant(if is_float { factor } else { factor / 2.0 }));
        };
        let mut map = ImageTexture { image, is_srgb: is_radiance || !is_linear, layout };
        if is_float && TextureChannel::coverage(&map.image).is_alpha() {
            let (size, source) = (map.image.size(), map.image);
            let image = self
                .texture_cache
                .generate(size, |at| [stretched_pixel(&source, at, size)[3]; 4])?;
            map = ImageTexture { image, is_srgb: false, layout };
        }
        let input = MaterialInput { factor, map: Some(map) };
        if inverts { self.combine([input], |[value]| 1.0 - value) } else { Ok(input) }
    }

    /// An image with no transform.
    pub fn plain_map(&mut self, path: &str) -> Option<ImageTexture> {
        let layout = Texture::new(BitmapId(0));
        Some(ImageTexture {
            image: self.texture_cache.load(path, &mut self.imported)?,
            is_srgb: true,
            layout,
        })
    }

    /// Bakes a formula of the inputs into one image, with the UV layout of the last textured input.
    /// `formula` must be linear in each argument.
    fn combine<const N: usize>(
        &mut self,
        mut inputs: [MaterialInput; N],
        formula: impl Fn([Vec3; N]) -> Vec3 + Sync,
    ) -> Result<MaterialInput> {
        let Some(layout) = inputs.iter().rev().find_map(|input| Some(input.map.as_ref()?.layout))
        else {
            return Ok(MaterialInput::constant(formula(inputs.map(|input| input.factor))));
        };
        for input in &mut inputs {
            if input.map.as_ref().is_some_and(|map| map.layout.transform != layout.transform) {
                self.warn("where textures of different scale meet, one gives only its mean".into());
                *input = MaterialInput::constant(input.mean());
            }
        }
        let extreme = |corner: usize| {
            let is_dark = |index: usize| inputs[index].map.is_some() && corner >> index & 1 == 1;
            formula(std::array::from_fn(|i| inputs[i].factor * f32::from(!is_dark(i))))
        };
        let factor = (0..1 << N).map(extreme).fold(Vec3::splat(1e-12), Vec3::max);
        let size = largest_size(inputs.iter().flat_map(|input| &input.map).map(|map| &map.image));
        let maps =
            inputs.each_ref().map(|input| input.map.as_ref().map(|map| (map, map.decoding())));
        let image = self.texture_cache.generate(size, |place| {
            let texel = |i: usize| match &maps[i] {
                Some((map, decode)) => decoded(stretched_pixel(&map.image, place, size), decode),
                None => Vec3::ONE,
            };
            let value = formula(std::array::from_fn(|i| inputs[i].factor * texel(i))) / factor;
            value.map(linear_to_srgb).extend(1.0).to_array().map(to_byte)
        })?;
        Ok(MaterialInput { factor, map: Some(ImageTexture { image, is_srgb: true, layout }) })
    }
}
