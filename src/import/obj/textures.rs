//! From a material's maps to the textures of the layered material.

use glam::Vec3;

use super::exporter::Exporter;
use super::library::MaterialDefinition;
use super::material::blinn_roughness;
use super::texture_map::TextureMap;
use crate::error::Result;
use crate::import::texture_cache::{SharedBitmap, TextureCache, TextureChannel, uv_transform};
use crate::import::udim::{self, TileCache, Tiles};
use crate::import::{Imported, Resources};
use crate::scene::{AlphaMode, BitmapId, Material, Scene, Texture, TextureSlot, Wrap};

/// How far a height map's white stands above its black, in texture widths. MTL does not say.
pub(in crate::import) const BUMP_HEIGHT: f32 = 0.004;

struct LoadedMap<'a> {
    map: &'a TextureMap,
    image: SharedBitmap,
    /// What the image shows, if it is from a UDIM texture.
    tiles: Option<Tiles>,
}

impl LoadedMap<'_> {
    fn texture(&self, bitmap: BitmapId) -> Texture {
        let TextureMap { mut scale, mut offset, clamp, .. } = *self.map;
        if let Some(tiles) = self.tiles {
            let size = tiles.size().as_vec2();
            (scale, offset) = (scale / size, (offset - tiles.origin().as_vec2()) / size);
        }
        let wrap = [if clamp || self.tiles.is_some() { Wrap::Clamp } else { Wrap::Repeat }; 2];
        Texture { transform: uv_transform(scale, offset), wrap, ..Texture::new(bitmap) }
    }

    /// The map as one value, read from the channel that it names, or else from the usual one.
    fn scalar(&self, usual: impl Fn(&SharedBitmap) -> TextureChannel) -> TextureChannel {
        let TextureMap { base, gain, channel, .. } = *self.map;
        let named = channel.map(|index| TextureChannel::data(&self.image, index));
        let channel = named.unwrap_or_else(|| usual(&self.image));
        // Left without a curve, a channel may need no copy of its image.
        match (base, gain) == (0.0, 1.0) {
            true => channel,
            false => channel.with_curve(|value| base + gain * value),
        }
    }

    fn grey(&self) -> TextureChannel {
        self.scalar(TextureChannel::grey)
    }

    fn has_alpha(&self) -> bool {
        TextureChannel::coverage(&self.image).is_alpha()
    }
}

pub(super) struct Textures<'a> {
    cache: TextureCache<'a>,
    tile_cache: TileCache,
}

impl<'a> Textures<'a> {
    /// Decodes, in parallel, the images that these materials show on these tiles.
    pub fn load<'d>(
        used: impl Iterator<Item = (&'d MaterialDefinition, Tiles)>,
        resources: &'a Resources,
        imported: &mut Imported,
    ) -> Self {
        let mut paths = Vec::new();
        for (definition, tiles) in used {
            paths.extend(definition.maps.values().flat_map(|map| tiles.file_names(&map.path)));
        }
        let mut cache = TextureCache::new(resources);
        cache.preload(paths.iter().map(String::as_str), imported);
        Self { cache, tile_cache: TileCache::default() }
    }

    /// A map replaces its factor and is not multiplied by it, since exporters write arbitrary
    /// factors.
    pub fn add_to(
        &mut self,
        material: &mut Material,
        definition: &MaterialDefinition,
        tiles: Tiles,
        imported: &mut Imported,
    ) -> Result<()> {
        let mut maps = Vec::new();
        for (&key, map) in &definition.maps {
            let loaded = if udim::is_pattern(&map.path) {
                let found = self.tile_cache.load(&map.path, tiles, &mut self.cache, imported)?;
                found.map(|(image, tiles)| LoadedMap { map, image, tiles: Some(tiles) })
            } else {
                let found = self.cache.load(&map.path, imported);
                found.map(|image| LoadedMap { map, image, tiles: None })
            };
            maps.extend(loaded.map(|loaded| (key, loaded)));
        }
        let (cache, scene) = (&mut self.cache, &mut imported.scene);
        let mut builder = Builder { definition, maps: &maps, material, cache, scene };
        builder.add_base_colour()?;
        builder.add_metallic_roughness()?;
        builder.add_specular()?;
        builder.add_emission_and_sheen();
        builder.add_normal()
    }
}

struct Builder<'a, 'resources> {
    definition: &'a MaterialDefinition,
    maps: &'a [(&'static str, LoadedMap<'a>)],
    material: &'a mut Material,
    cache: &'a mut TextureCache<'resources>,
    scene: &'a mut Scene,
}

impl<'a> Builder<'a, '_> {
    fn map(&self, key: &str) -> Option<&'a LoadedMap<'a>> {
        self.maps.iter().find(|found| found.0 == key).map(|found| &found.1)
    }

    fn add_whole(&mut self, slot: TextureSlot, loaded: &LoadedMap) {
        let bitmap = self.cache.add_to_scene(&loaded.image, self.scene);
        self.material.textures.insert(slot, loaded.texture(bitmap));
    }

    fn add_packed(
        &mut self,
        slot: TextureSlot,
        placed_as: &LoadedMap,
        channels: [Option<TextureChannel>; 4],
    ) -> Result<()> {
        let bitmap = self.cache.pack(channels, self.scene)?;
        self.material.textures.insert(slot, placed_as.texture(bitmap));
        Ok(())
    }

    fn add_base_colour(&mut self) -> Result<()> {
        let (diffuse, opacity) = (self.map("map_kd"), self.map("map_d"));
        let Some(first) = diffuse.or(opacity) else { return Ok(()) };
        let coverage = match (opacity, diffuse) {
            // A colour texture that is named again means its alpha, even where that is all 1.
            (Some(opacity), Some(diffuse))
                if opacity.map.path == diffuse.map.path && opacity.map.channel.is_none() =>
            {
                opacity.has_alpha().then_some(opacity)
            }
            // SketchUp always cuts a texture out by its alpha.
            (None, Some(diffuse)) if self.definition.exporter == Exporter::SketchUp => {
                diffuse.has_alpha().then_some(diffuse)
            }
            _ => opacity,
        };
        let colour = |index| diffuse.map(|loaded| TextureChannel::new(&loaded.image, index));
        let alpha = coverage.map(|loaded| loaded.scalar(TextureChannel::coverage));
        self.add_packed(TextureSlot::BaseColour, first, [colour(0), colour(1), colour(2), alpha])?;
        let material = &mut *self.material;
        if let Some(diffuse) = diffuse {
            material.base_colour = Vec3::splat(diffuse.map.gain);
        }
        if coverage.is_some() {
            material.alpha_mode = AlphaMode::Blend;
        }
        if coverage.and(opacity).is_some() {
            material.alpha = 1.0;
            // Blender before 2.80 marks a cut-out as thin glass.
            material.transmission *= f32::from(material.volume.is_some());
        }
        Ok(())
    }

    fn add_metallic_roughness(&mut self) -> Result<()> {
        let (roughness, metallic) = (self.map("map_pr"), self.map("map_pm"));
        // The format has map_Ns scale the exponent. Blender puts the roughness there, and its later
        // versions then write no exponent.
        let gloss = self.map("map_ns");
        let exponent = self.definition.number("ns");
        let exponent = exponent.filter(|_| !self.definition.exporter.is_blender());
        let green = roughness.map(LoadedMap::grey).or(gloss.map(|gloss| match exponent {
            Some(exponent) => gloss.grey().with_curve(|value| blinn_roughness(exponent * value)),
            None => gloss.grey(),
        }));
        let Some(first) = roughness.or(gloss).or(metallic) else { return Ok(()) };
        if green.is_some() {
            self.material.roughness = 1.0;
        }
        if metallic.is_some() {
            self.material.metallic = 1.0;
        }
        let channels = [None, green, metallic.map(LoadedMap::grey), None];
        self.add_packed(TextureSlot::MetallicRoughness, first, channels)
    }

    fn add_specular(&mut self) -> Result<()> {
        let Some(specular) = self.map("map_ks") else { return Ok(()) };
        (self.material.specular, self.material.specular_colour) = (1.0, Vec3::ONE);
        if self.definition.exporter.is_blender() {
            // This is no colour but a level, like its Ks.
            let weight = specular.grey().with_curve(|level| (2.0 * level).min(1.0));
            return self.add_packed(
                TextureSlot::Specular,
                specular,
                [None, None, None, Some(weight)],
            );
        }
        self.add_whole(TextureSlot::SpecularColour, specular);
        Ok(())
    }

    fn add_emission_and_sheen(&mut self) {
        if let Some(emission) = self.map("map_ke") {
            self.material.emission = self.material.emission.max(Vec3::ONE);
            self.add_whole(TextureSlot::Emission, emission);
        }
        if let Some(sheen) = self.map("map_ps") {
            self.material.sheen_colour = Vec3::ONE;
            self.add_whole(TextureSlot::SheenColour, sheen);
        }
    }

    fn add_normal(&mut self) -> Result<()> {
        let normal = self.map("norm");
        let Some(loaded) = normal.or(self.map("bump")) else { return Ok(()) };
        self.material.normal_scale = loaded.map.bump_strength;
        // Blender and others write normal maps as bump maps.
        if normal.is_some() || is_mostly_blue(&loaded.image) {
            self.add_whole(TextureSlot::Normal, loaded);
        } else {
            let widths = loaded.tiles.map_or(1, |tiles| tiles.size().x) as f32;
            let bitmap = self.cache.normal_map(loaded.grey(), BUMP_HEIGHT / widths, self.scene)?;
            self.material.textures.insert(TextureSlot::Normal, loaded.texture(bitmap));
        }
        Ok(())
    }
}

pub(in crate::import) fn is_mostly_blue(image: &SharedBitmap) -> bool {
    let samples = image.pixels().iter().step_by(image.pixels().len() / 997 + 1);
    let sum: Vec3 = samples.map(|&[r, g, b, _]| Vec3::from([r, g, b].map(f32::from))).sum();
    sum.z > 1.3 * sum.x.max(sum.y)
}
