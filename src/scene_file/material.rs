//! A material in a scene file: a whole one, or the changes to one of a model's.

use std::collections::BTreeMap;

use glam::{Affine2, Vec2, Vec3};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::values::{Amount, Colour, exactly, unspanned};
use super::volume::GridMediumEntry;
use crate::error::{Error, Result};
use crate::options::preset_name;
use crate::scene::{AlphaMode, BitmapId, Hair, Material, Texture, TextureSlot, Volume};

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
            name: Option<String>,
            like: Option<Preset>,
            $($(#[$note])* $(#[serde(alias = $alias)])? $field: Option<$kind>,)+
            alpha_mode: Option<AlphaName>,
            alpha_cutoff: Option<f32>,
            /// In degrees.
            anisotropy_rotation: Option<f32>,
            solid: Option<bool>,
            texture_scale: Option<f32>,
            hair: Option<bool>,
            radial_roughness: Option<f32>,
            /// In degrees.
            tilt: Option<f32>,
            eumelanin: Option<Amount>,
            pheomelanin: Option<Amount>,
            smoke: Option<bool>,
            medium: Option<MediumEntry>,
            pub grid_medium: Option<GridMediumEntry>,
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
        material.name.clone_from(self.name.as_ref().unwrap_or(&base.name));
        let transform = Affine2::from_scale(Vec2::splat(self.texture_scale.unwrap_or(1.0)));
        for (&slot, file) in &self.textures {
            if file.get_ref().is_empty() {
                material.textures.remove(&slot);
            } else if let Some(bitmap) = bitmap(file.get_ref()) {
                material.set_texture(slot, Texture { transform, ..Texture::new(bitmap) });
            }
        }

        self.apply_hair(&mut material);
        self.apply_plain_fields(&mut material);
        let is_smoke =
            self.smoke.unwrap_or(self.grid_medium.is_some() || material.grid_medium.is_some());
        material.grid_medium = is_smoke.then(|| {
            self.grid_medium.unwrap_or_default().over(material.grid_medium.unwrap_or_default())
        });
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

    fn has_melanin(&self) -> bool {
        self.eumelanin.or(self.pheomelanin).is_some()
    }

    /// Any key that only hair has makes the material hair.
    fn apply_hair(&self, material: &mut Material) {
        let is_implied = self.has_melanin() || self.radial_roughness.or(self.tilt).is_some();
        if !self.hair.unwrap_or(is_implied || material.hair.is_some()) {
            material.hair = None;
            return;
        }
        if material.hair.is_none() {
            Material { roughness: material.roughness, ior: material.ior, .. } =
                Material::hair(material.base_colour);
        }
        let base = material.hair.unwrap_or_default();
        let hair = material.hair.insert(Hair {
            radial_roughness: self.radial_roughness.unwrap_or(base.radial_roughness),
            tilt: self.tilt.map_or(base.tilt, f32::to_radians),
        });
        if self.has_melanin() {
            let [brown, red] =
                [self.eumelanin, self.pheomelanin].map(|own| own.map_or(0.0, f32::from));
            material.base_colour = hair.colour_of_melanin(brown, red);
        }
    }

    fn record_hair(&mut self, before: &Material, after: &Material) {
        if before.hair == after.hair {
            return;
        }
        self.hair = Some(after.hair.is_some());
        self.radial_roughness = after.hair.map(|hair| hair.radial_roughness);
        self.tilt = after.hair.map(|hair| hair.tilt.to_degrees());
        // What these are without their keys depends on the hair.
        if before.hair.is_some() != after.hair.is_some() {
            (self.roughness, self.ior) = (Some(after.roughness), Some(after.ior));
        }
        if self.has_melanin() {
            (self.eumelanin, self.pheomelanin) = (None, None);
            self.base_colour = Some(after.base_colour.into());
        }
    }

    /// Adds the keys that turn `before`, which the entry now gives, into `after`. `files` has the path
    /// of each bitmap that is a file of its own.
    pub fn record(
        &mut self,
        before: &Material,
        after: &Material,
        files: &BTreeMap<BitmapId, String>,
    ) -> Result<()> {
        self.record_textures(before, after, files)?;
        if before.name != after.name {
            self.name = Some(after.name.clone());
        }
        self.record_plain_fields(before, after);
        self.record_hair(before, after);
        if before.grid_medium != after.grid_medium {
            self.smoke = after.grid_medium.is_none().then_some(false);
            self.grid_medium = after.grid_medium.map(|medium| {
                let mut entry = self.grid_medium.unwrap_or_default();
                entry.record(before.grid_medium, medium);
                entry
            });
        }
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
        Ok(())
    }

    fn record_textures(
        &mut self,
        before: &Material,
        after: &Material,
        files: &BTreeMap<BitmapId, String>,
    ) -> Result<()> {
        for &slot in TextureSlot::ALL {
            let texture = after.textures.get(&slot);
            if texture == before.textures.get(&slot) {
                continue;
            }
            let file =
                texture.map_or(Some(String::new()), |texture| files.get(&texture.bitmap).cloned());
            let lost =
                || Error::Invalid("a scene file cannot hold a texture that is from no file".into());
            self.textures.insert(slot, unspanned(file.ok_or_else(lost)?));
            if let Some(texture) = texture {
                self.texture_scale =
                    Some(texture.transform.matrix2.x_axis.x).filter(|&scale| scale != 1.0);
            }
            self.record_factors(slot, after);
        }
        Ok(())
    }

    /// Spells out the keys whose defaults depend on whether the entry has this texture.
    fn record_factors(&mut self, slot: TextureSlot, after: &Material) {
        use TextureSlot::*;
        let (roughness, specular_colour) =
            (Some(after.roughness), Some(after.specular_colour.into()));
        match slot {
            BaseColour => self.base_colour = Some(after.base_colour.into()),
            MetallicRoughness => {
                (self.metallic, self.roughness) = (Some(after.metallic), roughness)
            }
            Emission => self.emission = Some(after.emission.into()),
            Specular => self.specular = Some(after.specular),
            SpecularColour => self.specular_colour = specular_colour,
            SpecularGlossiness => {
                (self.specular_colour, self.roughness) = (specular_colour, roughness)
            }
            Transmission => self.transmission = Some(after.transmission),
            DiffuseTransmission => self.diffuse_transmission = Some(after.diffuse_transmission),
            DiffuseTransmissionColour => {
                self.diffuse_transmission_colour = Some(after.diffuse_transmission_colour.into())
            }
            Clearcoat => self.clearcoat = Some(after.clearcoat),
            ClearcoatRoughness => self.clearcoat_roughness = Some(after.clearcoat_roughness),
            SheenColour => self.sheen_colour = Some(after.sheen_colour.into()),
            SheenRoughness => self.sheen_roughness = Some(after.sheen_roughness),
            Anisotropy => self.anisotropy = Some(after.anisotropy),
            Iridescence => self.iridescence = Some(after.iridescence),
            Normal | Occlusion | ClearcoatNormal | IridescenceThickness => {}
        }
    }
}

impl Material {
    /// A texture multiplies its factor, which is reset so that it does not darken or hide it unasked.
    pub(crate) fn set_texture(&mut self, slot: TextureSlot, texture: Texture) {
        use TextureSlot::*;
        self.textures.insert(slot, texture);
        match slot {
            BaseColour => self.base_colour = Vec3::ONE,
            MetallicRoughness => (self.metallic, self.roughness) = (1.0, 1.0),
            Emission if self.emission == Vec3::ZERO => self.emission = Vec3::ONE,
            Specular => self.specular = 1.0,
            SpecularColour => self.specular_colour = Vec3::ONE,
            SpecularGlossiness => (self.specular_colour, self.roughness) = (Vec3::ONE, 0.0),
            Transmission => self.transmission = 1.0,
            DiffuseTransmission => self.diffuse_transmission = 1.0,
            DiffuseTransmissionColour => self.diffuse_transmission_colour = Vec3::ONE,
            Clearcoat => self.clearcoat = 1.0,
            ClearcoatRoughness => self.clearcoat_roughness = 1.0,
            SheenColour => self.sheen_colour = Vec3::ONE,
            SheenRoughness => self.sheen_roughness = 1.0,
            Anisotropy => self.anisotropy = 1.0,
            Iridescence => self.iridescence = 1.0,
            Emission | Normal | Occlusion | ClearcoatNormal | IridescenceThickness => {}
        }
    }
}
