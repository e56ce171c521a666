//! A material's factors, and where its textures are named.

use glam::Vec3;
use serde_json::Value;

use super::document::Fields;
use crate::error::Result;
use crate::import::invalid;
use crate::scene::{AlphaMode, Material, TextureSlot, Volume};

const GLOSSINESS: &str = "pbrSpecularGlossiness";

/// The `KHR_materials_` extension of this name; null if the material lacks it.
fn extension<'a>(material: &'a Value, name: &str) -> &'a Value {
    &material["extensions"][format!("KHR_materials_{name}")]
}

/// Where each slot's `textureInfo` object is in a material, as a JSON pointer.
pub(super) const TEXTURES: &[(TextureSlot, &str)] = {
    use TextureSlot::*;
    &[
        (BaseColour, "/pbrMetallicRoughness/baseColorTexture"),
        (MetallicRoughness, "/pbrMetallicRoughness/metallicRoughnessTexture"),
        (Normal, "/normalTexture"),
        (Occlusion, "/occlusionTexture"),
        (Emission, "/emissiveTexture"),
        (BaseColour, "/extensions/KHR_materials_pbrSpecularGlossiness/diffuseTexture"),
        (
            SpecularGlossiness,
            "/extensions/KHR_materials_pbrSpecularGlossiness/specularGlossinessTexture",
        ),
        (Specular, "/extensions/KHR_materials_specular/specularTexture"),
        (SpecularColour, "/extensions/KHR_materials_specular/specularColorTexture"),
        (Transmission, "/extensions/KHR_materials_transmission/transmissionTexture"),
        (
            DiffuseTransmission,
            "/extensions/KHR_materials_diffuse_transmission/diffuseTransmissionTexture",
        ),
        (
            DiffuseTransmissionColour,
            "/extensions/KHR_materials_diffuse_transmission/diffuseTransmissionColorTexture",
        ),
        (Clearcoat, "/extensions/KHR_materials_clearcoat/clearcoatTexture"),
        (ClearcoatRoughness, "/extensions/KHR_materials_clearcoat/clearcoatRoughnessTexture"),
        (ClearcoatNormal, "/extensions/KHR_materials_clearcoat/clearcoatNormalTexture"),
        (SheenColour, "/extensions/KHR_materials_sheen/sheenColorTexture"),
        (SheenRoughness, "/extensions/KHR_materials_sheen/sheenRoughnessTexture"),
        (Anisotropy, "/extensions/KHR_materials_anisotropy/anisotropyTexture"),
        (Iridescence, "/extensions/KHR_materials_iridescence/iridescenceTexture"),
        (IridescenceThickness, "/extensions/KHR_materials_iridescence/iridescenceThicknessTexture"),
    ]
};

/// Each slot's `textureInfo` object, where there is one.
pub(super) fn texture_infos(json: &Value) -> Vec<(TextureSlot, &Value)> {
    let is_glossy = extension(json, GLOSSINESS).is_object();
    TEXTURES
        .iter()
        .filter(|(_, path)| !(is_glossy && path.starts_with("/pbrMetallicRoughness")))
        .filter_map(|&(slot, path)| Some((slot, json.pointer(path).filter(|v| v.is_object())?)))
        .collect()
}

/// Everything but the textures. Null gives glTF's default material.
pub(super) fn factors(json: &Value) -> Result<Material> {
    let colour =
        |object: &Value, name, default: f32| object.field_or(name, [default; 3]).map(Vec3::from);
    let pbr = &json["pbrMetallicRoughness"];
    let [specular, diffuse, coat, sheen, anisotropy, film] =
        ["specular", "diffuse_transmission", "clearcoat", "sheen", "anisotropy", "iridescence"]
            .map(|name| extension(json, name));
    let [red, green, blue, alpha] = pbr.field_or("baseColorFactor", [1.0; 4])?;
    let strength: f32 = extension(json, "emissive_strength").field_or("emissiveStrength", 1.0)?;
    let material = Material {
        name: json.field_or("name", String::new())?,
        base_colour: Vec3::new(red, green, blue),
        alpha,
        alpha_mode: match json.field_or("alphaMode", "OPAQUE")? {
            "OPAQUE" => AlphaMode::Opaque,
            "MASK" => AlphaMode::Mask(json.field_or("alphaCutoff", 0.5)?),
            "BLEND" => AlphaMode::Blend,
            other => {
                return Err(invalid(format!("alphaMode is '{other}', not OPAQUE, MASK or BLEND")));
            }
        },
        double_sided: json.field_or("doubleSided", false)?,
        one_sided_emission: false,
        unlit: extension(json, "unlit").is_object(),
        shadow_catcher: false,
        metallic: pbr.field_or("metallicFactor", 1.0)?,
        roughness: pbr.field_or("roughnessFactor", 1.0)?,
        emission: colour(json, "emissiveFactor", 0.0)? * strength,
        normal_scale: json["normalTexture"].field_or("scale", 1.0)?,
        occlusion_strength: json["occlusionTexture"].field_or("strength", 1.0)?,
        ior: extension(json, "ior").field_or("ior", 1.5)?,
        specular: specular.field_or("specularFactor", 1.0)?,
        specular_colour: colour(specular, "specularColorFactor", 1.0)?,
        transmission: extension(json, "transmission").field_or("transmissionFactor", 0.0)?,
        diffuse_transmission: diffuse.field_or("diffuseTransmissionFactor", 0.0)?,
        diffuse_transmission_colour: colour(diffuse, "diffuseTransmissionColorFactor", 1.0)?,
        volume: volume(json)?,
        dispersion: extension(json, "dispersion").field_or("dispersion", 0.0)?,
        clearcoat: coat.field_or("clearcoatFactor", 0.0)?,
        clearcoat_roughness: coat.field_or("clearcoatRoughnessFactor", 0.0)?,
        clearcoat_normal_scale: coat["clearcoatNormalTexture"].field_or("scale", 1.0)?,
        sheen_colour: colour(sheen, "sheenColorFactor", 0.0)?,
        sheen_roughness: sheen.field_or("sheenRoughnessFactor", 0.0)?,
        anisotropy: anisotropy.field_or("anisotropyStrength", 0.0)?,
        anisotropy_rotation: anisotropy.field_or("anisotropyRotation", 0.0)?,
        iridescence: film.field_or("iridescenceFactor", 0.0)?,
        iridescence_ior: film.field_or("iridescenceIor", 1.3)?,
        iridescence_thickness: [
            film.field_or("iridescenceThicknessMinimum", 100.0)?,
            film.field_or("iridescenceThicknessMaximum", 400.0)?,
        ],
        ..Material::default()
    };

    let glossy = extension(json, GLOSSINESS);
    if !glossy.is_object() {
        return Ok(material);
    }
    // A dielectric whose head-on reflectance is the specular colour; an index of 1.5 gives 0.04.
    let [red, green, blue, alpha] = glossy.field_or("diffuseFactor", [1.0; 4])?;
    Ok(Material {
        base_colour: Vec3::new(red, green, blue),
        alpha,
        metallic: 0.0,
        roughness: 1.0 - glossy.field_or("glossinessFactor", 1.0)?,
        ior: 1.5,
        specular_colour: colour(glossy, "specularFactor", 1.0)? / 0.04,
        ..material
    })
}

/// Rays measure the real thickness, so `thicknessFactor` only tells a solid from a thin sheet.
fn volume(json: &Value) -> Result<Option<Volume>> {
    let (volume, scatter) = (extension(json, "volume"), extension(json, "volume_scatter"));
    if volume.field_or("thicknessFactor", 0.0)? <= 0.0 {
        return Ok(None);
    }
    let multiscatter = scatter
        .field_or("multiscatterColorFactor", scatter.field_or("multiscatterColor", [0.0; 3])?)?;
    Ok(Some(Volume {
        attenuation_colour: volume.field_or("attenuationColor", [1.0; 3])?.into(),
        attenuation_distance: attenuation_distance(volume.field_or("attenuationDistance", 0.0)?),
        scattering_albedo: Vec3::from(multiscatter).saturate().map(single_scattering_albedo),
        scattering_anisotropy: scatter.field_or("scatterAnisotropy", 0.0)?,
    }))
}

/// Some exporters write 0 for a clear medium.
pub(super) fn attenuation_distance(given: f32) -> f32 {
    if given > 0.0 { given } else { f32::INFINITY }
}

/// The single-scattering albedo that gives a thick medium this colour (Kulla and Conty 2017).
pub(in crate::import) fn single_scattering_albedo(colour: f32) -> f32 {
    let root = (9.59217 + 41.6808 * colour + 17.7126 * colour * colour).sqrt();
    if colour > 0.0 { 1.0 - (4.09712 + 4.20863 * colour - root).powi(2) } else { 0.0 }
}
