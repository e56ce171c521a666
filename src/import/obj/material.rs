//! From MTL's Phong model and its PBR fields to the layered material.

use std::f32::consts::TAU;

use glam::Vec3;

use super::library::{MaterialDefinition, TextureMap};
use crate::error::Result;
use crate::import::Imported;
use crate::import::texture_cache::{SharedBitmap, TextureCache, TextureChannel, uv_transform};
use crate::scene::{AlphaMode, BitmapId, Material, Texture, TextureSlot, Volume, Wrap};

/// How far a height map's white stands above its black, in texture widths. MTL does not say.
const BUMP_HEIGHT: f32 = 0.004;

pub(super) fn image_paths(definition: &MaterialDefinition) -> impl Iterator<Item = &str> {
    definition.maps.values().map(|map| map.path.as_str())
}

pub(super) fn convert(
    definition: &MaterialDefinition,
    texture_cache: &mut TextureCache,
    imported: &mut Imported,
) -> Result<Material> {
    let mut material = factors(definition);
    add_maps(definition, &mut material, texture_cache, imported)?;
    Ok(material)
}

/// A colour at full brightness; white for black.
fn hue(colour: Vec3) -> Vec3 {
    if colour.max_element() > 1e-6 { colour / colour.max_element() } else { Vec3::ONE }
}

fn factors(definition: &MaterialDefinition) -> Material {
    let colour = |key| definition.values.get(key).copied();
    let number = |key| colour(key).map(|value| value.x);
    let (diffuse, specular) = (colour("kd").unwrap_or(Vec3::splat(0.6)), colour("ks"));
    let illum = number("illum").map_or(2, |illum| illum as u32);
    // Exporters disagree on whether a Tr of 1 is clear or opaque, so it is taken as opaque.
    let opacity = number("d").or(number("tr").filter(|&tr| tr < 1.0).map(|tr| 1.0 - tr));
    let opacity = opacity.unwrap_or(1.0).min(1.0);
    let ior = number("ni").filter(|&ior| ior > 1.0).unwrap_or(1.5);
    // Blinn's exponent as a Beckmann width (Walter et al. 2007). MTL's scale ends at 1000.
    let gloss = number("ns").map(|n| if n < 1000.0 { (2.0 / (n + 2.0)).powf(0.25) } else { 0.0 });
    let is_pbr = number("pr").is_some() || number("pm").is_some();
    let mut material = Material {
        name: definition.name.clone(),
        base_colour: diffuse,
        emission: colour("ke").unwrap_or_default(),
        ior,
        roughness: number("pr").or(gloss).unwrap_or(0.5),
        metallic: number("pm").unwrap_or(0.0),
        sheen_colour: colour("ps").unwrap_or_default(),
        sheen_roughness: 0.5,
        clearcoat: number("pc").unwrap_or(0.0),
        clearcoat_roughness: number("pcr").unwrap_or(0.0),
        anisotropy: number("aniso").unwrap_or(0.0),
        anisotropy_rotation: number("anisor").unwrap_or(0.0).fract() * TAU,
        ..Material::default()
    };
    let specular = specular.unwrap_or_default();
    let tint = hue(colour("tf").or(colour("kt")).unwrap_or_default());
    match illum {
        6 | 7 => {
            (material.transmission, material.volume) = (1.0, Some(Volume::default()));
            material.base_colour = tint;
            material.roughness = number("pr").unwrap_or(0.0);
        }
        // Maya writes illum 4 for opaque materials too.
        4 | 9 if opacity < 1.0 => {
            material.transmission = 1.0 - opacity;
            material.base_colour = diffuse.lerp(hue(diffuse) * tint, 1.0 - opacity);
            material.roughness = number("pr").unwrap_or(0.0);
        }
        _ if is_pbr => {}
        3 | 5 | 8 if specular.max_element() > 0.0 => {
            material.metallic = specular.max_element() / (specular + diffuse).max_element();
            material.base_colour = (specular + diffuse).min(Vec3::ONE);
            material.roughness = gloss.unwrap_or(0.0);
        }
        0 | 1 => material.specular = 0.0,
        _ => {
            // Exporters write 0.5 for an ordinary dielectric.
            material.specular = (2.0 * specular.max_element()).min(1.0);
            material.specular_colour = hue(specular);
        }
    }
    if opacity < 1.0 && material.transmission == 0.0 {
        (material.alpha, material.alpha_mode) = (opacity, AlphaMode::Blend);
    }
    material
}

/// A map replaces its factor and is not multiplied by it, since exporters write arbitrary factors.
fn add_maps(
    definition: &MaterialDefinition,
    material: &mut Material,
    texture_cache: &mut TextureCache,
    imported: &mut Imported,
) -> Result<()> {
    let keys =
        ["map_kd", "map_d", "map_ks", "map_ke", "map_pr", "map_pm", "map_ps", "norm", "bump"];
    let [diffuse, opacity, specular, emission, roughness, metallic, sheen, normal, bump] = keys
        .map(|key| {
            let map = definition.maps.get(key)?;
            Some((map, texture_cache.load(&map.path, imported)?))
        });
    let scene = &mut imported.scene;
    let mut textures = Vec::new();
    fn channel(
        found: &Option<(&TextureMap, SharedBitmap)>,
        read: impl Fn(&SharedBitmap) -> TextureChannel,
    ) -> Option<TextureChannel> {
        found.as_ref().map(|(_, image)| read(image))
    }

    if let Some((map, _)) = diffuse.as_ref().or(opacity.as_ref()) {
        let [red, green, blue] =
            [0, 1, 2].map(|i| channel(&diffuse, |p| TextureChannel::new(p, i)));
        let bitmap = texture_cache
            .pack([red, green, blue, channel(&opacity, TextureChannel::coverage)], scene)?;
        textures.push((TextureSlot::BaseColour, texture(map, bitmap)));
        material.base_colour = if diffuse.is_some() { Vec3::ONE } else { material.base_colour };
        if opacity.is_some() {
            (material.alpha, material.alpha_mode) = (1.0, AlphaMode::Blend);
            // Blender marks a cut-out as glass.
            material.transmission *= f32::from(material.volume.is_some());
        }
    }
    if let Some((map, _)) = roughness.as_ref().or(metallic.as_ref()) {
        let [green, blue] =
            [&roughness, &metallic].map(|found| channel(found, TextureChannel::grey));
        let bitmap = texture_cache.pack([None, green, blue, None], scene)?;
        textures.push((TextureSlot::MetallicRoughness, texture(map, bitmap)));
        material.roughness = if roughness.is_some() { 1.0 } else { material.roughness };
        material.metallic = if metallic.is_some() { 1.0 } else { material.metallic };
    }
    if specular.is_some() {
        (material.specular, material.specular_colour) = (1.0, Vec3::ONE);
    }
    if emission.is_some() {
        material.emission = material.emission.max(Vec3::ONE);
    }
    if sheen.is_some() {
        material.sheen_colour = Vec3::ONE;
    }
    for (slot, found) in [
        (TextureSlot::SpecularColour, specular),
        (TextureSlot::Emission, emission),
        (TextureSlot::SheenColour, sheen),
    ] {
        textures.extend(
            found.map(|(map, p)| (slot, texture(map, texture_cache.add_to_scene(&p, scene)))),
        );
    }
    let is_declared_normal = normal.is_some();
    if let Some((map, image)) = normal.or(bump) {
        // Blender and others write normal maps as bump maps.
        let bitmap = match is_declared_normal || is_mostly_blue(&image) {
            true => texture_cache.add_to_scene(&image, scene),
            false => texture_cache.normal_map(TextureChannel::grey(&image), BUMP_HEIGHT, scene)?,
        };
        textures.push((TextureSlot::Normal, texture(map, bitmap)));
        material.normal_scale = map.bump_strength;
    }
    material.textures.extend(textures);
    Ok(())
}

fn texture(map: &TextureMap, bitmap: BitmapId) -> Texture {
    let wrap = [if map.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2];
    Texture { transform: uv_transform(map.scale, map.offset), wrap, ..Texture::new(bitmap) }
}

fn is_mostly_blue(image: &SharedBitmap) -> bool {
    let samples = image.pixels().iter().step_by(image.pixels().len() / 997 + 1);
    let sum: Vec3 = samples.map(|&[r, g, b, _]| Vec3::from([r, g, b].map(f32::from))).sum();
    sum.z > 1.3 * sum.x.max(sum.y)
}
