//! A material in a scene file: a whole one, or the changes to one of a model's.

use std::collections::BTreeMap;

use glam::{Affine2, Vec2, Vec3};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::values::{Colour, exactly};
use crate::options::preset_name;
use crate::scene::{AlphaMode, BitmapId, Material, Texture, TextureSlot, Volume};

/// The name of one of [`Material::presets`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String")]
struct Preset(String);

impl TryFrom<String> for Preset {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        preset_name(&name).map(Self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum AlphaName {
    Opaque,
    Mask,
    Blend,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct MediumEntry {
    #[serde(alias = "color")]
    colour: Option<Colour>,
    distance: Option<f32>,
    albedo: Option<Colour>,
    anisotropy: Option<f32>,
}

/// Declares the entry, with a key for each of these fields of [`Material`].
macro_rules! entry {
    ($($(#[$note:meta])* $field:ident $(or $alias:literal)?: $kind:ty,)+) => {
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct MaterialEntry {
            like: Option<Preset>,
            $($(#[$note])* $(#[serde(alias = $alias)])? $field: Option<$kind>,)+
            alpha_mode: Option<AlphaName>,
            alpha_cutoff: Option<f32>,
            /// In degrees.
            anisotropy_rotation: Option<f32>,
            solid: Option<bool>,
            texture_scale: Option<f32>,
            medium: Option<MediumEntry>,
            #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
            pub textures: BTreeMap<TextureSlot, Spanned<String>>,
        }

        impl MaterialEntry {
            fn apply_plain_fields(&self, material: &mut Material) {
                $(material.$field = self.$field.map_or(material.$field, Into::into);)+
            }

            fn record_plain_fields(&mut self, before: &Material, after: &Material) {
                $(if before.$field != after.$field {
                    self.$field = Some(after.$field.into());
                })+
            }
        }
    };
}

entry! {
    base_colour or "base_color": Colour,
    metallic: f32,
    roughness: f32,
    emission: Colour,
    ior: f32,
    specular: f32,
    specular_colour or "specular_color": Colour,
    transmission: f32,
    dispersion: f32,
    diffuse_transmission: f32,
    diffuse_transmission_colour or "diffuse_transmission_color": Colour,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    sheen_colour or "sheen_color": Colour,
    sheen_roughness: f32,
    anisotropy: f32,
    iridescence: f32,
    iridescence_ior: f32,
    #[serde(default, deserialize_with = "exactly")]
    iridescence_thickness: [f32; 2],
    normal_scale: f32,
    occlusion_strength: f32,
    alpha: f32,
    double_sided: bool,
    one_sided_emission: bool,
    unlit: bool,
    shadow_catcher: bool,
}

impl MaterialEntry {
    /// The entry that gives just this preset, if there is one.
    pub fn like(name: &str) -> Option<Self> {
        Some(Self { like: Some(Preset(Material::preset(name)?.name)), ..Self::default() })
    }

    /// `base`, with whatever the entry gives. `bitmap` supplies the image in a file, if it can.
    pub fn over(
        &self,
        base: &Material,
        mut bitmap: impl FnMut(&str) -> Option<BitmapId>,
    ) -> Material {
        let preset = self.like.as_ref().and_then(|preset| Material::preset(&preset.0));
        let mut material = preset.unwrap_or_else(|| base.clone());
        material.name.clone_from(&base.name);
        let transform = Affine2::from_scale(Vec2::splat(self.texture_scale.unwrap_or(1.0)));
        for (&slot, file) in &self.textures {
            let Some(bitmap) = bitmap(file.get_ref()) else { continue };
            material.textures.insert(slot, Texture { transform, ..Texture::new(bitmap) });
            show_as_painted(&mut material, slot);
        }

        self.apply_plain_fields(&mut material);
        material.anisotropy_rotation =
            self.anisotropy_rotation.map_or(material.anisotropy_rotation, f32::to_radians);
        material.alpha_mode = match (self.alpha_mode, self.alpha_cutoff) {
            (Some(AlphaName::Opaque), _) => AlphaMode::Opaque,
            (Some(AlphaName::Blend), _) => AlphaMode::Blend,
            (Some(AlphaName::Mask), None) => AlphaMode::Mask(0.5),
            (_, Some(cutoff)) => AlphaMode::Mask(cutoff),
            // Alpha that is ignored is never what was meant.
            _ if material.alpha_mode == AlphaMode::Opaque && self.alpha.is_some() => {
                AlphaMode::Blend
            }
            _ => material.alpha_mode,
        };

        let is_solid = self.solid.unwrap_or(self.medium.is_some() || material.volume.is_some());
        let (medium, volume) =
            (self.medium.unwrap_or_default(), material.volume.unwrap_or_default());
        let clear_distance = medium.colour.map_or(f32::INFINITY, |_| 1.0);
        let distance = Some(volume.attenuation_distance).filter(|distance| distance.is_finite());
        material.volume = is_solid.then_some(Volume {
            attenuation_colour: medium.colour.map_or(volume.attenuation_colour, Into::into),
            attenuation_distance: medium.distance.or(distance).unwrap_or(clear_distance),
            scattering_albedo: medium.albedo.map_or(volume.scattering_albedo, Into::into),
            scattering_anisotropy: medium.anisotropy.unwrap_or(volume.scattering_anisotropy),
        });
        material
    }

    /// Adds the keys that turn `before`, which the entry now gives, into `after`.
    pub fn record(&mut self, before: &Material, after: &Material) {
        // No key takes a texture away, but starting anew from a preset does.
        if after.textures.is_empty() && !before.textures.is_empty() {
            *self = Self::like("plastic").unwrap_or_default();
            return self.record(&Material::default(), after);
        }
        self.record_plain_fields(before, after);
        if before.anisotropy_rotation != after.anisotropy_rotation {
            self.anisotropy_rotation = Some(after.anisotropy_rotation.to_degrees());
        }
        if (before.alpha_mode, before.alpha) != (after.alpha_mode, after.alpha) {
            (self.alpha_mode, self.alpha_cutoff) = match after.alpha_mode {
                AlphaMode::Opaque => (Some(AlphaName::Opaque), None),
                AlphaMode::Blend => (Some(AlphaName::Blend), None),
                AlphaMode::Mask(cutoff) => (Some(AlphaName::Mask), Some(cutoff)),
            };
        }
        if before.volume != after.volume {
            self.solid = Some(after.volume.is_some());
            self.medium = after.volume.map(|volume| MediumEntry {
                colour: Some(volume.attenuation_colour.into()),
                distance: Some(volume.attenuation_distance),
                albedo: Some(volume.scattering_albedo.into()),
                anisotropy: Some(volume.scattering_anisotropy),
            });
        }
    }
}

/// A texture multiplies its factor, which should not darken or hide it unasked.
fn show_as_painted(material: &mut Material, slot: TextureSlot) {
    use TextureSlot::*;
    match slot {
        BaseColour => material.base_colour = Vec3::ONE,
        MetallicRoughness => (material.metallic, material.roughness) = (1.0, 1.0),
        Emission if material.emission == Vec3::ZERO => material.emission = Vec3::ONE,
        Specular => material.specular = 1.0,
        SpecularColour => material.specular_colour = Vec3::ONE,
        SpecularGlossiness => (material.specular_colour, material.roughness) = (Vec3::ONE, 0.0),
        Transmission => material.transmission = 1.0,
        DiffuseTransmission => material.diffuse_transmission = 1.0,
        DiffuseTransmissionColour => material.diffuse_transmission_colour = Vec3::ONE,
        Clearcoat => material.clearcoat = 1.0,
        ClearcoatRoughness => material.clearcoat_roughness = 1.0,
        SheenColour => material.sheen_colour = Vec3::ONE,
        SheenRoughness => material.sheen_roughness = 1.0,
        Anisotropy => material.anisotropy = 1.0,
        Iridescence => material.iridescence = 1.0,
        Emission | Normal | Occlusion | ClearcoatNormal | IridescenceThickness => {}
    }
}
