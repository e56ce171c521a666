//! Turns a USD surface into a material.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{Affine2, Vec2, Vec3, Vec4};
use openusd::sdf::Path;

use super::network::{Image, Input, Model, Surface};
use super::prim::Stage;
use super::{hair, values};
use crate::error::Result;
use crate::import::texture_cache::{TextureCache, TextureChannel};
use crate::import::udim::{self, TileCache, Tiles};
use crate::import::{At, Imported, Resources, polygons};
use crate::math::{linear_to_srgb, srgb_to_linear};
use crate::scene::{AlphaMode, Material, MaterialId, Texture, TextureSlot, Volume};

/// A see-through surface that is no rougher than this is glass. A rougher one would blur what is
/// behind it, which UsdPreviewSurface never does.
const ROUGHEST_GLASS: f32 = 0.25;

/// What a mesh adds to a surface. Each distinct one makes a material of its own.
#[derive(Clone, Default)]
pub(super) struct Usage {
    /// In place of the colour and the opacity, from the mesh's primvars. White stands for vertex colours.
    pub colour: Option<Vec3>,
    pub opacity: Option<f32>,
    pub has_vertex_colour: bool,
    pub has_vertex_opacity: bool,
    /// The names of the mesh's sets of texture coordinates.
    pub uv_names: Vec<String>,
    /// The UDIM tiles that the faces lie on.
    pub tiles: Tiles,
}

type MaterialKey = (Option<Path>, [Option<u32>; 4], bool, Vec<Option<usize>>, Tiles);

pub(super) struct Materials<'a> {
    surfaces: HashMap<Path, Option<Rc<Surface>>>,
    made: HashMap<MaterialKey, MaterialId>,
    textures: TextureCache<'a>,
    tiles: TileCache,
    pub has_occlusion: bool,
    /// Blender writes glass as a clear surface whose colour is the glass's.
    pub is_from_blender: bool,
}

/// A material's path, and its surface.
pub(super) type Bound = Option<(Path, Rc<Surface>)>;

impl<'a> Materials<'a> {
    pub fn new(resources: &'a Resources) -> Self {
        let (surfaces, made, tiles) = Default::default();
        let textures = TextureCache::new(resources);
        Self { surfaces, made, textures, tiles, has_occlusion: false, is_from_blender: false }
    }

    /// The first of these materials that has a surface.
    pub fn first_of(
        &mut self,
        paths: Vec<Path>,
        stage: &Stage,
        imported: &mut Imported,
    ) -> Result<Bound> {
        for path in &paths {
            if !self.surfaces.contains_key(path) {
                // A preview surface beside hair only stands in for it.
                let hair = stage.prim(path.clone()).and_then(|own| hair::surface(&own, imported));
                let surface = match hair.at(path)? {
                    None => Surface::of(stage, path, imported).at(path)?,
                    hair => hair,
                };
                self.surfaces.insert(path.clone(), surface.map(Rc::new));
            }
            if let Some(surface) = &self.surfaces[path] {
                return Ok(Some((path.clone(), surface.clone())));
            }
        }
        if !paths.is_empty() {
            imported.warn(
                "materials that are missing or have no UsdPreviewSurface were replaced by the \
                 meshes' display colours"
                    .into(),
            );
        }
        Ok(None)
    }

    pub fn get(
        &mut self,
        bound: &Bound,
        usage: &Usage,
        imported: &mut Imported,
    ) -> Result<MaterialId> {
        let colour = usage.colour.map_or([None; 3], |colour| colour.to_array().map(Some));
        let numbers = [colour[0], colour[1], colour[2], usage.opacity].map(|n| n.map(f32::to_bits));
        let names = bound.iter().flat_map(|(_, surface)| surface.uv_names());
        let sets = names.map(|name| usage.uv_names.iter().position(|own| own == name)).collect();
        let path = bound.as_ref().map(|(path, _)| path.clone());
        let key = (path, numbers, usage.has_vertex_opacity, sets, usage.tiles);
        if let Some(&id) = self.made.get(&key) {
            return Ok(id);
        }
        let mut material = match bound {
            Some((path, surface)) => {
                let material = Material {
                    name: surface.name.clone(),
                    hair: surface.hair,
                    ..Material::default()
                };
                Builder { materials: self, surface, usage, imported, material }.build().at(path)?
            }
            None => {
                let plain = polygons::plain_material(false);
                let base_colour = usage.colour.unwrap_or(plain.base_colour);
                Material { base_colour, alpha: usage.opacity.unwrap_or(1.0), ..plain }
            }
        };
        if material.alpha_mode == AlphaMode::Opaque
            && (material.alpha < 1.0 || usage.has_vertex_opacity)
        {
            material.alpha_mode = AlphaMode::Blend;
        }
        let id = imported.scene.add_material(material)?;
        self.made.insert(key, id);
        Ok(id)
    }
}

/// An input as a factor, and the channels of an image that multiply it.
struct Factor {
    value: Vec3,
    image: Option<([TextureChannel; 3], Placement)>,
}

/// A texture that has no bitmap yet.
type Placement = Texture;

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Colour,
    Number,
    Normal,
}

struct Builder<'a, 'files> {
    materials: &'a mut Materials<'files>,
    surface: &'a Surface,
    usage: &'a Usage,
    imported: &'a mut Imported,
    material: Material,
}

impl Builder<'_, '_> {
    fn build(mut self) -> Result<Material> {
        use TextureSlot::*;
        let (surface, is_preview) = (self.surface, self.surface.model == Model::Preview);
        let paths = surface.inputs.iter().filter_map(|(name, input)| match input {
            Input::Image(image) if !matches!(*name, "displacement" | "occlusion") => {
                Some(&*image.path)
            }
            _ => None,
        });
        self.materials.textures.preload(paths.filter(|p| !udim::is_pattern(p)), self.imported);

        let [colour, roughness, coat_roughness] = match surface.model {
            Model::Preview => [0.18, 0.5, 0.01],
            Model::Standard => [0.8, 0.2, 0.1],
            Model::OpenPbr => [0.8, 0.3, 0.0],
        };
        let base = self.factor("diffuseColor", colour, Meaning::Colour)?;
        let opacity = self.factor("opacity", 1.0, Meaning::Number)?;
        self.material.base_colour =
            self.usage.colour.unwrap_or(base.value) * self.number("base", 1.0);
        self.material.alpha = self.usage.opacity.unwrap_or(opacity.value.x);
        self.pack(BaseColour, [Some(&base), Some(&base), Some(&base), Some(&opacity)])?;

        let roughness = self.factor("roughness", roughness, Meaning::Number)?;
        self.material.roughness = roughness.value.x;
        if self.number("useSpecularWorkflow", 0.0) == 0.0 {
            let metallic = self.factor("metallic", 0.0, Meaning::Number)?;
            self.pack(MetallicRoughness, [None, Some(&roughness), Some(&metallic), None])?;
            (self.material.metallic, self.material.ior) =
                (metallic.value.x, self.number("ior", 1.5));
        } else {
            self.pack(MetallicRoughness, [None, Some(&roughness), None, None])?;
            // An index of 1.5 reflects 0.04 head on.
            self.material.specular_colour =
                self.colour("specularColor", 0.0, SpecularColour)? / 0.04;
        }

        let (colour, strength) = if is_preview { (0.0, 1.0) } else { (1.0, 0.0) };
        let strength = self.number("emission", strength);
        self.material.emission = self.colour("emissiveColor", colour, Emission)? * strength;
        self.material.clearcoat = self.scalar("clearcoat", 0.0, Clearcoat, 0)?;
        self.material.clearcoat_roughness =
            self.scalar("clearcoatRoughness", coat_roughness, ClearcoatRoughness, 1)?;
        if self.materials.has_occlusion {
            self.scalar("occlusion", 1.0, Occlusion, 0)?;
        }
        let normal = self.factor("normal", 1.0, Meaning::Normal)?;
        if normal.image.is_some() {
            self.material.normal_scale = normal.value.x;
            self.pack(Normal, [Some(&normal), Some(&normal), Some(&normal), None])?;
        }
        if matches!(surface.inputs.get("displacement"), Some(Input::Image(_))) {
            self.imported.warn("displacement was left out".into());
        }
        if is_preview {
            self.set_transparency(opacity.image.is_some())
        } else {
            self.set_transmission()?
        }
        Ok(self.material)
    }

    fn set_transparency(&mut self, is_textured: bool) {
        let mode = match self.surface.inputs.get("opacityMode") {
            Some(Input::Value(mode)) => values::text(mode.clone()),
            _ => None,
        };
        let (threshold, material) = (self.number("opacityThreshold", 0.0), &mut self.material);
        let is_glass = mode.as_deref() != Some("presence") && material.roughness <= ROUGHEST_GLASS;
        if threshold > 0.0 {
            material.alpha_mode = AlphaMode::Mask(threshold);
        } else if is_textured {
            material.alpha_mode = AlphaMode::Blend;
        } else if material.alpha < 1.0 && is_glass && material.metallic <= 0.0 {
            // What shows through keeps the surface's highlights, and takes none of its colour.
            material.transmission = 1.0 - std::mem::replace(&mut material.alpha, 1.0).max(0.0);
            if !self.materials.is_from_blender {
                material.base_colour = material.base_colour.lerp(Vec3::ONE, material.transmission);
            }
        }
    }

    fn set_transmission(&mut self) -> Result<()> {
        self.imported.warn(
            "MaterialX surfaces keep only their base, metal, coat, emission, glass and opacity"
                .into(),
        );
        if matches!(self.surface.inputs.get("opacity"), Some(Input::Image(_))) {
            self.material.alpha_mode = AlphaMode::Blend;
        }
        let transmission = self.scalar("transmission", 0.0, TextureSlot::Transmission, 0)?;
        if transmission > 0.0 {
            let tint = self.factor("transmission_color", 1.0, Meaning::Colour)?.value;
            self.material.base_colour = self.material.base_colour.lerp(tint, transmission);
            (self.material.transmission, self.material.volume) =
                (transmission, Some(Volume::default()));
        }
        Ok(())
    }

    /// For an input that cannot have a texture.
    fn number(&self, name: &str, default: f32) -> f32 {
        match self.surface.inputs.get(name) {
            Some(Input::Value(value)) => values::floats(value).first().copied().unwrap_or(default),
            _ => default,
        }
    }

    fn colour(&mut self, name: &str, default: f32, slot: TextureSlot) -> Result<Vec3> {
        let factor = self.factor(name, default, Meaning::Colour)?;
        self.pack(slot, [Some(&factor), Some(&factor), Some(&factor), None]).map(|()| factor.value)
    }

    fn scalar(
        &mut self,
        name: &str,
        default: f32,
        slot: TextureSlot,
        channel: usize,
    ) -> Result<f32> {
        let factor = self.factor(name, default, Meaning::Number)?;
        let channels = std::array::from_fn(|index| (index == channel).then_some(&factor));
        self.pack(slot, channels).map(|()| factor.value.x)
    }

    /// Makes a slot's texture from what each of its channels shows, if any of that is an image.
    fn pack(&mut self, slot: TextureSlot, factors: [Option<&Factor>; 4]) -> Result<()> {
        let images = factors.map(|factor| factor?.image.as_ref());
        let Some((_, placement)) = images.iter().flatten().next() else { return Ok(()) };
        if images.iter().flatten().any(|(_, other)| other.transform != placement.transform) {
            self.imported.warn(
                "colour and opacity, or roughness and metal, have maps that lie differently; both \
                 lie as the first does"
                    .into(),
            );
        }
        let channels = std::array::from_fn(|index| Some(images[index]?.0[index % 3].clone()));
        let bitmap = self.materials.textures.pack(channels, &mut self.imported.scene)?;
        self.material.textures.insert(slot, Texture { bitmap, ..*placement });
        Ok(())
    }

    fn factor(&mut self, name: &str, default: f32, meaning: Meaning) -> Result<Factor> {
        let constant = match self.surface.inputs.get(name) {
            None => None,
            Some(Input::Value(value)) => Some(value),
            Some(Input::Primvar(_, fallback)) => {
                if !matches!(name, "diffuseColor" | "opacity") {
                    self.imported.warn("primvars are read only for colour and opacity".into());
                }
                fallback.as_ref()
            }
            Some(Input::Image(image)) => match self.image(image, meaning)? {
                Some(factor) => return Ok(factor),
                None => image.fallback.as_ref(),
            },
        };
        // A mesh whose texture is missing should not be as dark as an unset colour makes it.
        let is_lost = matches!(self.surface.inputs.get(name), Some(Input::Image(_)));
        let default = if is_lost && name == "diffuseColor" { 0.6 } else { default };
        let value = match constant.map(values::floats).unwrap_or_default()[..] {
            [red, green, blue, ..] => Vec3::new(red, green, blue),
            [number, ..] => Vec3::splat(number),
            [] => Vec3::splat(default),
        };
        Ok(Factor { value, image: None })
    }

    fn image(&mut self, image: &Image, meaning: Meaning) -> Result<Option<Factor>> {
        let Some(uv_set) = self.usage.uv_names.iter().position(|name| *name == image.primvar)
        else {
            self.imported.warn("textures on UV sets past the first two were left out".into());
            return Ok(None);
        };
        let Materials { textures, tiles, .. } = self.materials;
        let (bitmap, transform) = if udim::is_pattern(&image.path) {
            let loaded = tiles.load(&image.path, self.usage.tiles, textures, self.imported)?;
            let Some((bitmap, tiles)) = loaded else { return Ok(None) };
            let to_tiles = Affine2::from_scale(tiles.size().as_vec2().recip())
                * Affine2::from_translation(-tiles.origin().as_vec2());
            (bitmap, to_tiles * image.transform)
        } else {
            let Some(bitmap) = textures.load(&image.path, self.imported) else { return Ok(None) };
            (bitmap, image.transform)
        };

        let is_srgb = image.is_srgb.unwrap_or(meaning == Meaning::Colour) && !bitmap.is_float();
        let mut value = Vec3::ONE;
        let channels = [0, 1, 2].map(|axis| {
            let index = image.channel.unwrap_or(if meaning == Meaning::Number { 0 } else { axis });
            let (scale, bias) = (image.scale[index], image.bias[index]);
            let is_srgb = is_srgb && index < 3;
            let decode = move |stored| if is_srgb { srgb_to_linear(stored) } else { stored };
            let data = TextureChannel::data(&bitmap, index);
            match meaning {
                // Many files leave out the scale and bias that turn a map's colours into a direction.
                Meaning::Normal if scale < 0.0 => data.with_curve(|stored| 1.0 - stored),
                Meaning::Normal => data,
                Meaning::Colour if bias == 0.0 && (is_srgb || bitmap.is_float()) => {
                    value[axis] = scale;
                    TextureChannel::new(&bitmap, index)
                }
                Meaning::Colour => data
                    .with_curve(|stored| linear_to_srgb((decode(stored) * scale + bias).max(0.0))),
                Meaning::Number if bias == 0.0 && scale <= 1.0 && !is_srgb => {
                    value[axis] = scale;
                    data
                }
                Meaning::Number => data.with_curve(|stored| decode(stored) * scale + bias),
            }
        });
        if meaning == Meaning::Normal && image.bias != Vec4::ZERO {
            value = Vec3::splat(image.scale.x.abs() / 2.0);
        }
        let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
        let placement = Texture {
            uv_set: uv_set as u32,
            transform: flip * transform * flip,
            wrap: image.wrap,
            ..Texture::new(crate::scene::BitmapId(0))
        };
        Ok(Some(Factor { value, image: Some((channels, placement)) }))
    }
}
