//! From a triangle's layers to a material, and the colours and coordinates of its corners.

use foldhash::HashMap;
use glam::{Affine2, FloatExt, Vec2, Vec3, Vec4};

use super::groups::{Blend, Entries, Finish, Image};
use super::layers::{self, Layer, Stack};
use super::model::Model;
use crate::error::Result;
use crate::import::texture_cache::{SharedBitmap, TextureCache, TextureChannel, largest_size};
use crate::import::{Imported, Resources, invalid, polygons};
use crate::math::to_byte;
use crate::scene::{AlphaMode, BitmapId, Material, MaterialId, Texture, TextureSlot, Volume};

/// Each triangle could ask for an image of its own.
const MOST_BLENDED_PIXELS: u64 = 1 << 25;
/// Maps between layers are rounded to this many steps a unit, so that triangles share an image.
const MAP_STEPS: f32 = 4096.0;

/// What decides a material.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Surface {
    /// The number of a slicer's filament.
    pub filament: Option<u32>,
    base: Option<[u32; 2]>,
    finish: Option<[u32; 2]>,
    /// Empty if it has no texture. The coordinates are those of the highest texture.
    layers: Vec<(Source, Blend)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    /// The bits of linear RGBA.
    Colour([u32; 4]),
    /// An image's id, and the map to its coordinates in `MAP_STEPS`.
    Texture(u32, [i32; 6]),
}

/// How a triangle looks.
#[derive(Clone, Default)]
pub(super) struct Look {
    pub surface: Surface,
    /// None if it has no colour of its own.
    pub colours: Option<[Vec4; 3]>,
    pub uvs: Option<[Vec2; 3]>,
}

impl Look {
    pub fn of(stack: &Stack, imported: &mut Imported) -> Self {
        let mut surface = Surface { base: stack.base, finish: stack.finish, ..Surface::default() };
        let uvs = stack.layers.iter().rev().find_map(|(layer, _)| match *layer {
            Layer::Texture { uvs, .. } => Some(uvs),
            Layer::Colour(_) => None,
        });
        let Some(highest) = uvs else {
            let corner = |corner: usize| {
                let colours = stack.layers.iter().filter_map(|&(layer, blend)| match layer {
                    Layer::Colour(colours) => Some((colours[corner], blend)),
                    Layer::Texture { .. } => None,
                });
                // Only a base material's own colour has an alpha, and writers leave it 0 by mistake.
                let is_bare_base = stack.base.is_some() && stack.layers.len() == 1;
                let alpha = colours.clone().next().map(|(lowest, _)| lowest.w);
                let alpha = alpha.filter(|&alpha| is_bare_base && alpha > 0.0);
                layers::blended(colours).with_w(alpha.unwrap_or(1.0))
            };
            return Self { surface, colours: Some([0, 1, 2].map(corner)), uvs };
        };
        let mut is_exact = true;
        let is_in_one_tile = highest.iter().all(|uv| uv.clamp(Vec2::ZERO, Vec2::ONE) == *uv);
        for &(layer, blend) in &stack.layers {
            let source = match layer {
                Layer::Colour(colours) => {
                    is_exact &= colours == [colours[0]; 3];
                    Source::Colour(colours[0].to_array().map(f32::to_bits))
                }
                Layer::Texture { image, uvs } => {
                    let map = layers::between(highest, uvs);
                    is_exact &= uvs == highest || (map.is_some() && is_in_one_tile);
                    let steps = map.unwrap_or(Affine2::IDENTITY).to_cols_array();
                    Source::Texture(image, steps.map(|value| (value * MAP_STEPS).round() as i32))
                }
            };
            surface.layers.push((source, blend));
        }
        if !is_exact {
            imported
                .warn("layers that vary apart from their highest texture are approximated".into());
        }
        Self { surface, colours: None, uvs }
    }
}

pub(super) struct Materials<'a> {
    cache: TextureCache<'a>,
    /// By the path of the model, the surface, and the bits of the colour.
    added: HashMap<(&'a str, Surface, Option<[u32; 4]>), MaterialId>,
    blended_pixels: u64,
}

impl<'a> Materials<'a> {
    pub fn new(resources: &'a Resources) -> Self {
        Self { cache: TextureCache::new(resources), added: HashMap::default(), blended_pixels: 0 }
    }

    /// `colour` is the base colour and alpha, unless the surface has a texture or no colour at all.
    pub fn get(
        &mut self,
        model: &'a Model,
        surface: &Surface,
        colour: Option<Vec4>,
        imported: &mut Imported,
    ) -> Result<MaterialId> {
        let has_ids = *surface != Surface { filament: surface.filament, ..Surface::default() };
        let bits = colour.map(|colour| colour.to_array().map(f32::to_bits));
        let key = (if has_ids { &*model.path } else { "" }, surface.clone(), bits);
        if let Some(&id) = self.added.get(&key) {
            return Ok(id);
        }
        let mut material = polygons::plain_material(false);
        if let Some(colour) = colour {
            (material.base_colour, material.alpha) = (colour.truncate(), colour.w);
            material.alpha_mode = if colour.w < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque };
        }
        material.name = name(model, surface).unwrap_or(material.name);
        let finish = surface.finish.and_then(|[group, index]| {
            model.groups.finishes.get(&group)?.get(index as usize).copied()
        });
        let mut builder = Builder { materials: self, model, material, imported };
        if !surface.layers.is_empty() {
            builder.material.base_colour = Vec3::ONE;
        }
        finish.map(|finish| builder.add_finish(finish)).transpose()?;
        builder.add_layers(surface, finish)?;
        let id = builder.imported.scene.add_material(builder.material)?;
        self.added.insert(key, id);
        Ok(id)
    }
}

fn name(model: &Model, surface: &Surface) -> Option<String> {
    let base = || {
        let [group, index] = surface.base?;
        let Entries::Bases(bases) = &model.groups.properties.get(&group)?.entries else {
            return None;
        };
        Some(bases.get(index as usize)?.name.clone()).filter(|name| !name.is_empty())
    };
    surface.filament.map(|number| format!("filament {number}")).or_else(base)
}

struct Builder<'b, 'a> {
    materials: &'b mut Materials<'a>,
    model: &'a Model,
    material: Material,
    imported: &'b mut Imported,
}

impl<'a> Builder<'_, 'a> {
    /// None if its file cannot be read.
    fn load(&mut self, id: u32) -> Result<Option<(&'a Image, SharedBitmap)>> {
        let image = self.model.groups.images.get(&id);
        let image = image.ok_or_else(|| invalid(format!("there is no texture {id}")))?;
        Ok(self.materials.cache.load(&image.path, self.imported).map(|pixels| (image, pixels)))
    }

    fn insert(&mut self, slot: TextureSlot, image: &Image, bitmap: BitmapId) {
        let texture =
            Texture { wrap: image.wrap, nearest: image.is_nearest, ..Texture::new(bitmap) };
        self.material.textures.insert(slot, texture);
    }

    fn add_finish(&mut self, finish: Finish) -> Result<()> {
        let material = &mut self.material;
        let (slot, images) = match finish {
            Finish::Metallic { tint, metallic, roughness, images } => {
                material.base_colour *= tint;
                (material.metallic, material.roughness) = (metallic, roughness);
                (TextureSlot::MetallicRoughness, images)
            }
            Finish::Specular { tint, specular, glossiness, images } => {
                material.base_colour *= tint;
                // An index of 1.5 reflects 0.04 head on.
                (material.specular_colour, material.roughness) =
                    (specular / 0.04, 1.0 - glossiness);
                (TextureSlot::SpecularGlossiness, images)
            }
            Finish::Translucent { attenuation, ior, roughness } => {
                let distance = attenuation.max_element().max(1.0).recip();
                let volume = Volume {
                    attenuation_colour: (-attenuation * distance).exp().min(Vec3::ONE),
                    attenuation_distance: distance,
                    ..Volume::default()
                };
                let (name, glass) =
                    (material.name.clone(), Material::glass(ior.max(1.0), roughness));
                *material = Material { name, volume: Some(volume), ..glass };
                return Ok(());
            }
        };
        let mut load = |id: Option<u32>| id.map_or(Ok(None), |id| self.load(id));
        let (first, second) = (load(images[0])?, load(images[1])?);
        let Some((image, _)) = first.as_ref().or(second.as_ref()) else { return Ok(()) };
        let [first_value, second_value] = [&first, &second]
            .map(|loaded| loaded.as_ref().map(|(_, pixels)| TextureChannel::data(pixels, 0)));
        let colour = |index| first.as_ref().map(|(_, pixels)| TextureChannel::new(pixels, index));
        let channels = match slot {
            TextureSlot::MetallicRoughness => [None, second_value, first_value, None],
            _ => [colour(0), colour(1), colour(2), second_value],
        };
        let bitmap = self.materials.cache.pack(channels, &mut self.imported.scene)?;
        self.insert(slot, image, bitmap);
        Ok(())
    }

    fn add_layers(&mut self, surface: &Surface, finish: Option<Finish>) -> Result<()> {
        let (mut layers, mut images) = (Vec::new(), Vec::new());
        for &(source, blend) in &surface.layers {
            match source {
                Source::Colour(bits) => {
                    layers.push((Loaded::Colour(bits.map(f32::from_bits).into()), blend))
                }
                Source::Texture(id, steps) => {
                    let Some((image, pixels)) = self.load(id)? else { continue };
                    let map = Affine2::from_cols_array(&steps.map(|step| step as f32 / MAP_STEPS));
                    images.push((image, pixels.clone()));
                    layers.push((Loaded::Texture(image, pixels, map), blend));
                }
            }
        }
        let colour_at = |uv| layers::blended(layers.iter().map(|(layer, b)| (layer.at(uv), *b)));
        let Some((highest, pixels)) = images.last() else {
            if !surface.layers.is_empty() {
                let plain = polygons::plain_material(false).base_colour;
                let colour =
                    if layers.is_empty() { plain } else { colour_at(Vec2::ZERO).truncate() };
                self.material.base_colour *= colour;
            }
            return Ok(());
        };
        let size = largest_size(images.iter().map(|(_, pixels)| pixels));
        let spent = self.materials.blended_pixels;
        if layers.len() == 1 || spent > MOST_BLENDED_PIXELS {
            if layers.len() > 1 {
                let warning =
                    "there are too many blends of layers; some show only the highest texture";
                self.imported.warn(warning.into());
            }
            self.add_whole(TextureSlot::BaseColour, highest, pixels);
            return Ok(());
        }
        self.materials.blended_pixels += u64::from(size[0]) * u64::from(size[1]);
        let blend_at = |[x, y]: [usize; 2]| {
            let uv = (Vec2::new(x as f32, y as f32) + 0.5) / Vec2::from(size.map(|s| s as f32));
            colour_at(Vec2::new(uv.x, 1.0 - uv.y))
        };
        // Glass takes its colour from its volume, so only what covers it is painted.
        let is_glass = matches!(finish, Some(Finish::Translucent { .. }));
        let lowest = layers[0].0.at(Vec2::ZERO).truncate();
        let colours = self.materials.cache.generate(size, |place| {
            let blend = blend_at(place);
            let bare = if is_glass { blend.w } else { 0.0 };
            layers::encoded(blend.truncate() + (1.0 - lowest) * bare)
        })?;
        self.add_whole(TextureSlot::BaseColour, highest, &colours);
        if surface.base.is_some() && finish.is_some() {
            self.cover_finish(highest, size, |place| blend_at(place).w)?;
        }
        Ok(())
    }

    /// Layers on top of a metal or a glass are paint, which hides it.
    fn cover_finish(
        &mut self,
        image: &Image,
        size: [u32; 2],
        bare: impl Fn([usize; 2]) -> f32 + Sync,
    ) -> Result<()> {
        let own = std::mem::replace(&mut self.material.roughness, 1.0);
        let paint = Material::default().roughness;
        let factors = self.materials.cache.generate(size, |place| {
            let bare = bare(place);
            [bare, paint.lerp(own, bare), bare, 1.0].map(to_byte)
        })?;
        self.add_whole(TextureSlot::MetallicRoughness, image, &factors);
        if self.material.transmission > 0.0 {
            self.add_whole(TextureSlot::Transmission, image, &factors);
        }
        Ok(())
    }

    fn add_whole(&mut self, slot: TextureSlot, image: &Image, pixels: &SharedBitmap) {
        let bitmap = self.materials.cache.add_to_scene(pixels, &mut self.imported.scene);
        self.insert(slot, image, bitmap);
    }
}

enum Loaded<'a> {
    Colour(Vec4),
    Texture(&'a Image, SharedBitmap, Affine2),
}

impl Loaded<'_> {
    fn at(&self, uv: Vec2) -> Vec4 {
        match self {
            Self::Colour(colour) => *colour,
            Self::Texture(image, pixels, map) => {
                layers::sample(pixels, image.wrap, map.transform_point2(uv))
            }
        }
    }
}
