//! From MTL's Phong model and its PBR fields to the factors of the layered material.

use std::f32::consts::TAU;

use glam::Vec3;

use super::exporter::Exporter;
use super::library::MaterialDefinition;
use crate::math::srgb_to_linear;
use crate::scene::{AlphaMode, Material, Volume};

/// The material without its maps. If `is_painted`, vertex colours take the place of `Kd`.
pub(super) fn factors(definition: &MaterialDefinition, is_painted: bool) -> Material {
    let number = |key| definition.number(key);
    let mut material = Material {
        name: definition.name.clone(),
        base_colour: if is_painted { Vec3::ONE } else { diffuse(definition) },
        emission: definition.colour("ke").unwrap_or_default(),
        ior: number("ni").filter(|&ior| ior > 1.0).unwrap_or(1.5),
        roughness: number("pr").or(number("ns").map(blinn_roughness)).unwrap_or(0.5),
        metallic: number("pm").unwrap_or(0.0),
        sheen_colour: definition.colour("ps").unwrap_or_default(),
        sheen_roughness: 0.5,
        clearcoat: number("pc").unwrap_or(0.0),
        clearcoat_roughness: number("pcr").unwrap_or(0.0),
        anisotropy: number("aniso").unwrap_or(0.0),
        anisotropy_rotation: number("anisor").unwrap_or(0.0).fract() * TAU,
        alpha: definition.opacity().unwrap_or(1.0),
        ..Material::default()
    };
    match (definition.exporter, definition.illum()) {
        // Blender writes no other illum, so another has been put there by hand.
        (Exporter::Blender { max_exponent }, 1 | 2 | 3 | 6 | 9) => {
            read_principled(definition, max_exponent, &mut material)
        }
        _ => read_phong(definition, &mut material),
    }
    if material.alpha < 1.0 {
        material.alpha_mode = AlphaMode::Blend;
    }
    material
}

/// Blinn's exponent as a Beckmann width (Walter et al. 2007). MTL's scale ends at 1000.
pub(in crate::import) fn blinn_roughness(exponent: f32) -> f32 {
    if exponent < 1000.0 { (2.0 / (exponent + 2.0)).powf(0.25) } else { 0.0 }
}

/// Whether `Kd` is what exporters write where the colour comes from elsewhere: black or light grey.
pub(super) fn has_placeholder_colour(definition: &MaterialDefinition) -> bool {
    definition.colour("kd").is_none_or(|colour| {
        colour == Vec3::splat(colour.x) && (colour.x == 0.0 || colour.x >= 0.5)
    })
}

fn diffuse(definition: &MaterialDefinition) -> Vec3 {
    // Maya writes black beside a map, which would show if the map were missing.
    let has_map = definition.maps.contains_key("map_kd");
    match definition.colour("kd").filter(|&colour| colour != Vec3::ZERO || !has_map) {
        Some(colour) if definition.exporter == Exporter::SketchUp => colour.map(srgb_to_linear),
        colour => colour.unwrap_or(Vec3::splat(0.6)),
    }
}

/// A colour at full brightness; white for black.
pub(in crate::import) fn hue(colour: Vec3) -> Vec3 {
    if colour.max_element() > 1e-6 { colour / colour.max_element() } else { Vec3::ONE }
}

/// Undoes what Blender's exporter does to the Principled BSDF.
fn read_principled(definition: &MaterialDefinition, max_exponent: f32, material: &mut Material) {
    let number = |key| definition.number(key);
    if let (None, Some(exponent)) = (number("pr"), number("ns")) {
        material.roughness = 1.0 - (exponent / max_exponent).min(1.0).sqrt();
    }
    // Ka holds the metallic factor, but is 1 where that is 0. Only illum tells the two apart.
    let is_metal = |&ambient: &f32| match definition.illum() {
        3 | 6 => true,
        1 => ambient < 1.0,
        _ => false,
    };
    material.metallic = number("pm").or(number("ka").filter(is_metal)).unwrap_or(0.0);
    let specular = 2.0 * number("ks").unwrap_or(0.5).min(1.0);
    material.specular = specular.min(1.0);
    material.specular_colour = Vec3::splat(specular.max(1.0));
    // Tf is the transmission weight, and comes only with the PBR statements.
    if definition.is_pbr() {
        material.transmission = number("tf").unwrap_or(0.0);
        material.volume = (material.transmission > 0.0).then(Volume::default);
    }
}

fn read_phong(definition: &MaterialDefinition, material: &mut Material) {
    let diffuse = material.base_colour;
    let specular = definition.colour("ks").unwrap_or_default();
    if let Some(Glass { weight, tint, is_solid }) = glass(definition, diffuse) {
        (material.transmission, material.alpha) = (weight, 1.0);
        material.volume = is_solid.then(Volume::default);
        material.base_colour = diffuse * (1.0 - weight) + tint * weight;
        material.roughness = definition.number("pr").unwrap_or(0.0);
        return;
    }
    match definition.illum() {
        _ if definition.is_pbr() => {}
        3 | 5 | 8 if specular.max_element() > 0.0 => {
            material.metallic = specular.max_element() / (specular + diffuse).max_element();
            material.base_colour = (specular + diffuse).min(Vec3::ONE);
            material.roughness = definition.number("ns").map_or(0.0, blinn_roughness);
        }
        0 | 1 => material.specular = 0.0,
        _ => {
            // Exporters write 0.5 for an ordinary dielectric.
            material.specular = (2.0 * specular.max_element()).min(1.0);
            material.specular_colour = hue(specular);
        }
    }
}

struct Glass {
    weight: f32,
    tint: Vec3,
    is_solid: bool,
}

/// An illum for glass is not enough: Cinema 4D writes 7 on every material, and Maya 4.
fn glass(definition: &MaterialDefinition, diffuse: Vec3) -> Option<Glass> {
    let filter = definition.colour("tf").or(definition.colour("kt"));
    let tint = hue(filter.unwrap_or_default());
    let refracts = definition.number("ni").is_some_and(|ior| ior > 1.0);
    let has_map = definition.maps.contains_key("map_kd");
    let is_cinema_4d = definition.exporter == Exporter::Cinema4d;
    let solid = Glass { weight: 1.0, tint, is_solid: true };
    let thin = |weight, tint| Glass { weight, tint: hue(diffuse) * tint, is_solid: false };
    let glass = match (definition.illum(), definition.opacity()) {
        (6 | 7, Some(opacity)) if is_cinema_4d => {
            Glass { weight: 1.0 - opacity, tint, is_solid: refracts }
        }
        (6 | 7, Some(opacity)) if opacity < 1.0 || refracts => solid,
        (6 | 7, None) => {
            let has_colour = is_cinema_4d || has_map || definition.colour("kd").is_some();
            let filters = filter.is_some_and(|filter| filter != Vec3::ZERO);
            (refracts || filters || !has_colour).then_some(solid)?
        }
        (4 | 9, Some(opacity)) => thin(1.0 - opacity, tint),
        // Maya writes no d, and puts the opacity in Tf. It may also write 0 for a value that it
        // cannot export, so wholly clear glass needs a highlight and no texture.
        (4, None) => {
            let shines = definition.colour("ks").is_some_and(|colour| colour != Vec3::ZERO);
            let opacity = filter.filter(|&filter| filter != Vec3::ZERO || (shines && !has_map))?;
            let clearness = (1.0 - opacity).max(Vec3::ZERO);
            thin(clearness.max_element(), hue(clearness))
        }
        _ => return None,
    };
    (glass.weight > 0.0).then_some(glass)
}
