//! A material's factors, and where its textures are named. The inverse of `import::gltf::material`.

use glam::Vec3;
use serde_json::{Value, json};

use super::container::named;
use crate::scene::{AlphaMode, Material, TextureSlot};

/// `thickness` is a guess at the solid's, for rasterisers. `info` gives a slot's `textureInfo`.
pub(super) fn json(
    m: &Material,
    thickness: f32,
    mut info: impl FnMut(TextureSlot) -> Option<Value>,
) -> Value {
    let colour = m.base_colour.extend(m.alpha).saturate().to_array();
    let pbr = json!({
        "baseColorFactor": colour,
        "metallicFactor": unit(m.metallic),
        "roughnessFactor": unit(m.roughness),
    });
    let mut json =
        named(&m.name, json!({ "pbrMetallicRoughness": pbr, "doubleSided": m.double_sided }));
    match m.alpha_mode {
        AlphaMode::Opaque => {}
        AlphaMode::Blend => json["alphaMode"] = "BLEND".into(),
        AlphaMode::Mask(cutoff) => {
            (json["alphaMode"], json["alphaCutoff"]) = ("MASK".into(), cutoff.max(0.0).into());
        }
    }
    if m.unlit {
        *extension(&mut json, "unlit") = json!({});
    } else {
        add_layers(&mut json, m, thickness);
    }
    for &slot in m.textures.keys().filter(|&&slot| !m.unlit || slot == TextureSlot::BaseColour) {
        let Some(mut info) = info(slot) else { continue };
        match slot {
            TextureSlot::Normal => info["scale"] = m.normal_scale.into(),
            TextureSlot::ClearcoatNormal => info["scale"] = m.clearcoat_normal_scale.into(),
            TextureSlot::Occlusion => info["strength"] = unit(m.occlusion_strength).into(),
            TextureSlot::BaseColour if is_glossy(m) => {
                extension(&mut json, GLOSSINESS)["diffuseTexture"] = info.clone();
            }
            _ => {}
        }
        *place_of(&mut json, slot) = info;
    }
    json
}

const GLOSSINESS: &str = "pbrSpecularGlossiness";

/// Only that old extension has a place for such a texture.
fn is_glossy(m: &Material) -> bool {
    !m.unlit && m.texture(TextureSlot::SpecularGlossiness).is_some()
}

fn add_layers(json: &mut Value, m: &Material, thickness: f32) {
    let (emission, plain) = (m.emission.max(Vec3::ZERO), Material::default());
    let strength = emission.max_element().max(1.0);
    if m.emits() {
        json["emissiveFactor"] = json!(tint(emission / strength));
    }
    let mut add = |is_used: bool, name, fields| {
        if is_used {
            *extension(json, name) = fields;
        }
    };
    add(strength > 1.0, "emissive_strength", json!({ "emissiveStrength": strength }));
    let glossy = json!({
        "diffuseFactor": m.base_colour.extend(m.alpha).saturate().to_array(),
        // An index of 1.5 reflects 0.04 head on.
        "specularFactor": tint(m.specular_colour * 0.04),
        "glossinessFactor": 1.0 - unit(m.roughness),
    });
    add(is_glossy(m), GLOSSINESS, glossy);
    let specular = json!({
        "specularFactor": unit(m.specular),
        "specularColorFactor": m.specular_colour.max(Vec3::ZERO).to_array(),
    });
    let is_tinted = m.specular_colour != plain.specular_colour && !is_glossy(m);
    add(m.specular != plain.specular || is_tinted, "specular", specular);
    // glTF has nothing between 0, which stands for infinity, and 1.
    let ior = if m.ior == 0.0 { 0.0 } else { m.ior.max(1.0) };
    add(ior != plain.ior, "ior", json!({ "ior": ior }));
    add(
        m.transmission > 0.0,
        "transmission",
        json!({ "transmissionFactor": unit(m.transmission) }),
    );
    let diffuse = json!({
        "diffuseTransmissionFactor": unit(m.diffuse_transmission),
        "diffuseTransmissionColorFactor": tint(m.diffuse_transmission_colour),
    });
    add(m.diffuse_transmission > 0.0, "diffuse_transmission", diffuse);
    if let Some(medium) = m.medium() {
        let colour = tint(medium.attenuation_colour);
        let mut volume = json!({ "thicknessFactor": thickness, "attenuationColor": colour });
        if medium.attenuation_distance.is_finite() {
            volume["attenuationDistance"] = medium.attenuation_distance.into();
        }
        add(true, "volume", volume);
        let scatter = json!({
            "multiscatterColorFactor": tint(medium.scattering_albedo.saturate().map(thick_colour)),
            "scatterAnisotropy": medium.scattering_anisotropy.clamp(-1.0, 1.0),
        });
        add(medium.scatters(), "volume_scatter", scatter);
    }
    add(m.dispersion > 0.0, "dispersion", json!({ "dispersion": m.dispersion }));
    let coat = json!({
        "clearcoatFactor": unit(m.clearcoat),
        "clearcoatRoughnessFactor": unit(m.clearcoat_roughness),
    });
    add(m.clearcoat > 0.0, "clearcoat", coat);
    let sheen = json!({
        "sheenColorFactor": tint(m.sheen_colour),
        "sheenRoughnessFactor": unit(m.sheen_roughness),
    });
    add(m.sheen_colour.max_element() > 0.0, "sheen", sheen);
    let anisotropy = json!({
        "anisotropyStrength": unit(m.anisotropy),
        "anisotropyRotation": m.anisotropy_rotation,
    });
    add(m.anisotropy > 0.0, "anisotropy", anisotropy);
    let film = json!({
        "iridescenceFactor": unit(m.iridescence),
        "iridescenceIor": m.iridescence_ior.max(1.0),
        "iridescenceThicknessMinimum": m.iridescence_thickness[0].max(0.0),
        "iridescenceThicknessMaximum": m.iridescence_thickness[1].max(0.0),
    });
    add(m.iridescence > 0.0, "iridescence", film);
}

fn place_of(json: &mut Value, slot: TextureSlot) -> &mut Value {
    use TextureSlot::*;
    let (name, field) = match slot {
        BaseColour => return &mut json["pbrMetallicRoughness"]["baseColorTexture"],
        MetallicRoughness => return &mut json["pbrMetallicRoughness"]["metallicRoughnessTexture"],
        Normal => return &mut json["normalTexture"],
        Occlusion => return &mut json["occlusionTexture"],
        Emission => return &mut json["emissiveTexture"],
        Specular => ("specular", "specularTexture"),
        SpecularColour => ("specular", "specularColorTexture"),
        SpecularGlossiness => (GLOSSINESS, "specularGlossinessTexture"),
        Transmission => ("transmission", "transmissionTexture"),
        DiffuseTransmission => ("diffuse_transmission", "diffuseTransmissionTexture"),
        DiffuseTransmissionColour => ("diffuse_transmission", "diffuseTransmissionColorTexture"),
        Clearcoat => ("clearcoat", "clearcoatTexture"),
        ClearcoatRoughness => ("clearcoat", "clearcoatRoughnessTexture"),
        ClearcoatNormal => ("clearcoat", "clearcoatNormalTexture"),
        SheenColour => ("sheen", "sheenColorTexture"),
        SheenRoughness => ("sheen", "sheenRoughnessTexture"),
        Anisotropy => ("anisotropy", "anisotropyTexture"),
        Iridescence => ("iridescence", "iridescenceTexture"),
        IridescenceThickness => ("iridescence", "iridescenceThicknessTexture"),
    };
    &mut extension(json, name)[field]
}

fn extension<'a>(json: &'a mut Value, name: &str) -> &'a mut Value {
    &mut json["extensions"][format!("KHR_materials_{name}")]
}

fn unit(value: f32) -> f32 {
    value.clamp(0.0, 1.0)
}

fn tint(colour: Vec3) -> [f32; 3] {
    colour.saturate().to_array()
}

/// The colour of a thick medium with this single-scattering albedo (van de Hulst 1980).
fn thick_colour(albedo: f32) -> f32 {
    let s = (1.0 - albedo).sqrt();
    (1.0 - s) * (1.0 - 0.139 * s) / (1.0 + 1.17 * s)
}
