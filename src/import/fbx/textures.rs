//! Adds materials to the scene, with their textures. An unreadable texture gives only a warning.

use foldhash::HashMap;
use glam::{Affine2, Vec2, Vec3};
use ufbx::{Scene, ShaderTextureType, TextureType, WrapMode};

use super::convert;
use super::document::{self, Exporter};
use super::image_files::ImageFiles;
use super::material::{Role, Shading};
use crate::error::Result;
use crate::import::obj::{BUMP_HEIGHT, blinn_roughness, is_mostly_blue};
use crate::import::texture_cache::{SharedBitmap, TextureCache, TextureChannel};
use crate::import::{At, Imported, Options, Resources, polygons, text};
use crate::scene::{self, AlphaMode, BitmapId, MaterialId, Texture, TextureSlot, Wrap};

/// The number of the file's material, the second UV set if it uses that, and whether it is painted.
type MaterialKey = (Option<u32>, Option<String>, bool);

pub(super) struct Materials<'a> {
    files: &'a ImageFiles<'a>,
    cache: TextureCache<'a>,
    exporter: Exporter,
    unit: f32,
    shows_occlusion: bool,
    /// By the number of the file's material.
    shadings: HashMap<u32, (Shading<'a>, Vec<Map<'a>>)>,
    added: HashMap<MaterialKey, MaterialId>,
}

/// An image that a material uses.
struct Map<'a> {
    role: Role,
    texture: &'a ufbx::Texture,
    /// The one that a shader picks.
    channel: Option<usize>,
}

impl<'a> Materials<'a> {
    pub fn new(
        scene: &Scene,
        files: &'a ImageFiles,
        resources: &'a Resources,
        options: &Options,
    ) -> Self {
        Self {
            files,
            cache: TextureCache::new(resources),
            exporter: Exporter::of(scene),
            unit: document::unit(scene),
            shows_occlusion: options.occlusion_maps,
            shadings: HashMap::default(),
            added: HashMap::default(),
        }
    }

    /// Reads the materials that will be asked for, and decodes their images in parallel.
    pub fn preload(
        &mut self,
        used: impl Iterator<Item = &'a ufbx::Material>,
        imported: &mut Imported,
    ) {
        for source in used {
            self.shadings.entry(source.element.typed_id).or_insert_with(|| {
                let shading = Shading::of(source, self.unit, imported);
                let textures = shading.textures.iter();
                let shown =
                    textures.filter(|each| self.shows_occlusion || each.0 != Role::Occlusion);
                let maps = shown.filter_map(|&(role, texture)| Map::of(role, texture, imported));
                let maps = maps.filter(|map| !self.files.path(map.texture).is_empty()).collect();
                (shading, maps)
            });
        }
        let maps = self.shadings.values().flat_map(|(_, maps)| maps);
        self.cache.preload(maps.map(|map| self.files.path(map.texture)), imported);
    }

    fn maps(&self, source: &ufbx::Material) -> &[Map<'a>] {
        &self.shadings[&source.element.typed_id].1
    }

    /// A part has two UV sets: the mesh's first, and this one, which these materials need if any.
    pub fn second_uv_set(
        &self,
        sources: &[&ufbx::Material],
        names: &[&str],
        imported: &mut Imported,
    ) -> usize {
        let maps = sources.iter().flat_map(|source| self.maps(source));
        let sets = maps.filter_map(|map| names.iter().position(|&name| map.texture.uv_set == name));
        let mut later = sets.filter(|&set| set > 0);
        let second = later.next().unwrap_or(1);
        if later.any(|set| set != second) {
            imported.warn("textures on a mesh's third UV set use its first".into());
        }
        second
    }

    /// Also says whether the mesh's vertex colours show. They are often masks for a game's shader, so
    /// they replace only a plain grey.
    pub fn get(
        &mut self,
        source: Option<&ufbx::Material>,
        second_set: Option<&str>,
        has_colours: bool,
        imported: &mut Imported,
    ) -> Result<(MaterialId, bool)> {
        let maps = source.map_or(&[][..], |source| self.maps(source));
        let second_set = second_set.filter(|&set| maps.iter().any(|map| map.texture.uv_set == set));
        let number = source.map(|source| source.element.typed_id);
        let is_grey = |shading: &Shading| {
            let colour = shading.material.base_colour;
            !shading.has(Role::Colour) && colour.abs_diff_eq(Vec3::splat(colour.x), 0.01)
        };
        let is_painted =
            has_colours && number.is_none_or(|number| is_grey(&self.shadings[&number].0));
        let key = (number, second_set.map(String::from), is_painted);
        if let Some(&id) = self.added.get(&key) {
            return Ok((id, is_painted));
        }
        let mut material = match source {
            Some(source) => self.textured(source, second_set, imported)?,
            None => polygons::plain_material(false),
        };
        if is_painted {
            material.base_colour = Vec3::ONE;
        }
        let name = text::quoted(&material.name);
        if material.alpha <= 0.0 {
            imported.warn(format!("the material {name} is invisible, since its opacity is 0"));
        }
        let id = imported.scene.add_material(material).at(format_args!("the material {name}"))?;
        self.added.insert(key, id);
        Ok((id, is_painted))
    }

    fn textured(
        &mut self,
        source: &ufbx::Material,
        second_set: Option<&str>,
        imported: &mut Imported,
    ) -> Result<scene::Material> {
        let (shading, maps) = &self.shadings[&source.element.typed_id];
        let loaded = maps.iter().filter_map(|map| {
            let image = self.cache.load(self.files.path(map.texture), imported)?;
            let uv_set = second_set.is_some_and(|set| map.texture.uv_set == set).into();
            let placed = Texture { uv_set, ..placement(map.texture, source, self.exporter) };
            Some(LoadedMap { role: map.role, image, channel: map.channel, placed })
        });
        let maps: Vec<_> = loaded.collect();
        let (cache, scene, material) =
            (&mut self.cache, &mut imported.scene, shading.material.clone());
        let mut builder = Builder { shading, maps: &maps, material, cache, scene };
        builder.add_base_colour(self.exporter)?;
        builder.add_metallic_roughness(source)?;
        builder.add_others()?;
        builder.add_normals(source)?;
        Ok(builder.material)
    }
}

impl<'a> Map<'a> {
    /// A texture may be a stack of layers or a graph of shaders, of which one image is shown.
    fn of(role: Role, texture: &'a ufbx::Texture, imported: &mut Imported) -> Option<Self> {
        let selector =
            texture.shader.as_ref().filter(|s| s.type_ == ShaderTextureType::SelectOutput);
        let source =
            selector.and_then(|shader| ufbx::find_shader_texture_input(shader, "sourceMap"));
        let inner = source.and_then(|input| input.texture.as_deref()).unwrap_or(texture);
        let is_file = inner.type_ == TextureType::File;
        let Some(file) = is_file.then_some(inner).or((&inner.file_textures).into_iter().next())
        else {
            imported.warn("procedural textures were left out".into());
            return None;
        };
        let is_wrapper = inner.layers.len() == 1 || matches!(role, Role::Bump | Role::CoatBump);
        if !is_file && (inner.file_textures.len() > 1 || !is_wrapper) {
            imported.warn("layered textures and shader graphs show only their first image".into());
        }
        // A bitmap shader's outputs are its colour, and then its four channels.
        let output = selector.filter(|_| is_file).map(|shader| shader.main_texture_output_index);
        let channel = output.filter(|output| (1..=4).contains(output)).map(|at| at as usize - 1);
        Some(Self { role, texture: file, channel })
    }
}

/// How a texture lies on a surface. Its bitmap is yet to be set.
fn placement(texture: &ufbx::Texture, material: &ufbx::Material, exporter: Exporter) -> Texture {
    let own = convert::matrix(&texture.texture_to_uv);
    let [x, y, offset] = [own.x_axis, own.y_axis, own.translation].map(|v| v.truncate().as_vec2());
    let mut transform = Affine2::from_cols(x, y, offset);
    if convert::number(&texture.element, "UVSwap") == Some(1.0) {
        transform = Affine2::from_cols(Vec2::Y, Vec2::X, Vec2::ZERO);
    } else if exporter == Exporter::Blender {
        // It writes the inverse of its mapping's scale, and the opposite of its angle in radians.
        let [scale, rotation] = ["Scaling", "Rotation"].map(|name| {
            texture.element.props.find_prop(name).map(|found| convert::rgb(found.value_vec4))
        });
        let scale = scale.map_or(Vec2::ONE, |scale| scale.truncate().recip());
        transform =
            Affine2::from_scale_angle_translation(scale, -rotation.unwrap_or_default().z, offset);
    }
    // Stingray tiles all of a material's textures at once.
    let [scale, offset] =
        [("Maya|uv_scale", 1.0), ("Maya|uv_offset", 0.0)].map(|(name, default)| {
            let found = material.element.props.find_prop(name);
            found.map_or(Vec2::splat(default), |found| convert::rgb(found.value_vec4).truncate())
        });
    let flip = Affine2::from_cols(Vec2::X, Vec2::NEG_Y, Vec2::Y);
    let transform =
        flip * transform * Affine2::from_scale_angle_translation(scale, 0.0, offset) * flip;
    let wrap = [texture.wrap_u, texture.wrap_v]
        .map(|mode| if mode == WrapMode::Clamp { Wrap::Clamp } else { Wrap::Repeat });
    let transform = if transform.is_finite() { transform } else { Affine2::IDENTITY };
    Texture { transform, wrap, ..Texture::new(BitmapId(0)) }
}

struct LoadedMap {
    role: Role,
    image: SharedBitmap,
    channel: Option<usize>,
    placed: Texture,
}

impl LoadedMap {
    fn value(&self) -> TextureChannel {
        let chosen = self.channel.map(|index| TextureChannel::data(&self.image, index));
        chosen.unwrap_or_else(|| TextureChannel::grey(&self.image))
    }
}

/// A texture replaces its parameter's value, which programs leave as it was before they had one.
struct Builder<'a, 'resources> {
    shading: &'a Shading<'a>,
    maps: &'a [LoadedMap],
    material: scene::Material,
    cache: &'a mut TextureCache<'resources>,
    scene: &'a mut scene::Scene,
}

impl<'a> Builder<'a, '_> {
    fn map(&self, role: Role) -> Option<&'a LoadedMap> {
        self.maps.iter().find(|map| map.role == role)
    }

    fn insert(&mut self, slot: TextureSlot, map: &LoadedMap, bitmap: BitmapId) {
        self.material.textures.insert(slot, Texture { bitmap, ..map.placed });
    }

    fn add_packed(
        &mut self,
        slot: TextureSlot,
        placed_as: &LoadedMap,
        channels: [Option<TextureChannel>; 4],
    ) -> Result<()> {
        self.cache.pack(channels, self.scene).map(|bitmap| self.insert(slot, placed_as, bitmap))
    }

    fn add_base_colour(&mut self, exporter: Exporter) -> Result<()> {
        let (colour, opacity) = (self.map(Role::Colour), self.map(Role::Opacity));
        let opacity = opacity.or(self.map(Role::Transparency));
        let Some(first) = colour.or(opacity) else { return Ok(()) };
        let alpha = opacity.and_then(|map| {
            let coverage = TextureChannel::coverage(&map.image);
            let is_colour =
                colour.is_some_and(|colour| SharedBitmap::ptr_eq(&colour.image, &map.image));
            match map.channel {
                Some(_) => Some(map.value()),
                None if coverage.is_alpha() => Some(coverage),
                // A colour texture that is connected again means its alpha, even where that is all 1.
                None if is_colour => None,
                None if map.role == Role::Transparency && exporter == Exporter::Maya => {
                    Some(coverage.with_curve(|clearness| 1.0 - clearness))
                }
                None => Some(coverage),
            }
        });
        if opacity.is_some() {
            self.material.alpha = 1.0;
            self.material.alpha_mode =
                if alpha.is_some() { AlphaMode::Blend } else { AlphaMode::Opaque };
        }
        if colour.is_some() {
            self.material.base_colour = Vec3::splat(self.shading.colour_factor);
        }
        let channel = |index| colour.map(|map| TextureChannel::new(&map.image, index));
        self.add_packed(TextureSlot::BaseColour, first, [channel(0), channel(1), channel(2), alpha])
    }

    fn add_metallic_roughness(&mut self, source: &ufbx::Material) -> Result<()> {
        let exponent = (source.fbx.specular_exponent.value_vec4.x as f32).max(20.0);
        let roughness = self.maps.iter().find_map(|map| match map.role {
            Role::Roughness => Some((map, map.value())),
            Role::Glossiness => Some((map, map.value().with_curve(|gloss| 1.0 - gloss))),
            Role::Shininess => {
                Some((map, map.value().with_curve(|v| blinn_roughness(exponent * v))))
            }
            _ => None,
        });
        let ((rough, green), metallic) = (roughness.unzip(), self.map(Role::Metallic));
        let Some(first) = rough.or(metallic) else { return Ok(()) };
        if rough.is_some() {
            self.material.roughness = 1.0;
        }
        if metallic.is_some() {
            self.material.metallic = 1.0;
        }
        let channels = [None, green, metallic.map(LoadedMap::value), None];
        self.add_packed(TextureSlot::MetallicRoughness, first, channels)
    }

    fn add_others(&mut self) -> Result<()> {
        let shading = self.shading;
        for map in self.maps {
            let material = &mut self.material;
            // The slot, and the channel that it reads if it reads only one.
            let (slot, channel) = match map.role {
                Role::Specular => {
                    material.specular = 1.0;
                    (TextureSlot::Specular, Some(3))
                }
                Role::SpecularColour => {
                    material.specular_colour = Vec3::splat(shading.specular_factor);
                    material.specular =
                        if material.specular > 0.0 { material.specular } else { 1.0 };
                    (TextureSlot::SpecularColour, None)
                }
                Role::Emission => {
                    material.emission = Vec3::splat(shading.emission_factor);
                    (TextureSlot::Emission, None)
                }
                Role::Transmission => {
                    material.transmission = 1.0;
                    (TextureSlot::Transmission, Some(0))
                }
                Role::Coat => {
                    material.clearcoat = 1.0;
                    (TextureSlot::Clearcoat, Some(0))
                }
                Role::CoatRoughness => {
                    material.clearcoat_roughness = 1.0;
                    (TextureSlot::ClearcoatRoughness, Some(1))
                }
                Role::SheenColour => {
                    material.sheen_colour = Vec3::splat(shading.sheen_factor);
                    (TextureSlot::SheenColour, None)
                }
                Role::SheenRoughness => {
                    material.sheen_roughness = 1.0;
                    (TextureSlot::SheenRoughness, Some(3))
                }
                Role::Occlusion => (TextureSlot::Occlusion, Some(0)),
                _ => continue,
            };
            let gain = if map.role == Role::Specular { shading.specular_factor } else { 1.0 };
            let channels = std::array::from_fn(|index| match channel {
                Some(own) => {
                    (own == index).then(|| map.value().with_curve(|v| (v * gain).min(1.0)))
                }
                None => (index < 3).then(|| TextureChannel::new(&map.image, index)),
            });
            self.add_packed(slot, map, channels)?;
        }
        Ok(())
    }

    /// Programs connect normal maps and height maps to the same properties.
    fn add_normals(&mut self, source: &ufbx::Material) -> Result<()> {
        let flips = ["red", "green"].map(|channel| {
            let name = format!("3dsMax|settings|normal_flip_{channel}");
            convert::number(&source.element, &name) == Some(1.0)
        });
        for (role, slot) in
            [(Role::Bump, TextureSlot::Normal), (Role::CoatBump, TextureSlot::ClearcoatNormal)]
        {
            let Some(map) = self.map(role) else { continue };
            let bitmap = if !is_mostly_blue(&map.image) {
                self.cache.normal_map(map.value(), BUMP_HEIGHT, self.scene)?
            } else if flips.contains(&true) {
                let channel = |index: usize| {
                    let is_flipped = flips.get(index) == Some(&true);
                    let curve = |value| if is_flipped { 1.0 - value } else { value };
                    Some(TextureChannel::data(&map.image, index).with_curve(curve))
                };
                self.cache.pack([channel(0), channel(1), channel(2), None], self.scene)?
            } else {
                self.cache.add_to_scene(&map.image, self.scene)
            };
            self.insert(slot, map, bitmap);
        }
        Ok(())
    }
}
