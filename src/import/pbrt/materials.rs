//! The materials and media of versions 3 and 4, as the layered material.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;

use super::syntax::Parameters;
use super::textures::{ImageTexture, MaterialInput};
use super::{SceneBuilder, spectrum};
use crate::error::Result;
use crate::import::gltf::single_scattering_albedo;
use crate::import::invalid;
use crate::import::text::quoted;
use crate::import::texture_cache::TextureChannel;
use crate::scene::{AlphaMode, Material, TextureSlot, Volume};

/// A displacement is in scene units. This is a guess at the width of its texture in those units.
const DISPLACED_TEXTURE_WIDTH: f32 = 1.0;

/// A material that is not yet in the scene, since a shape's alpha may still have to be packed into
/// its colour texture.
#[derive(Clone)]
pub(super) struct PendingMaterial {
    pub material: Material,
    colour_map: Option<ImageTexture>,
    opacity: Option<MaterialInput>,
    /// Whether the surface is invisible, and only bounds a medium.
    pub is_interface: bool,
}

impl PendingMaterial {
    pub fn plain(material: Material) -> Self {
        Self { material, colour_map: None, opacity: None, is_interface: false }
    }

    fn coloured(material: Material, colour: MaterialInput) -> Self {
        let material = Material { base_colour: colour.factor, ..material };
        Self { colour_map: colour.map, ..Self::plain(material) }
    }
}

/// How a file's roughness becomes GGX's alpha.
#[derive(Clone, Copy)]
enum RoughnessRemap {
    None,
    Version3,
    Version4,
}

impl RoughnessRemap {
    fn width(self, roughness: f32) -> f32 {
        let x = roughness.max(1e-3).ln();
        match self {
            _ if roughness <= 0.0 => 0.0,
            Self::None => roughness,
            Self::Version3 => {
                1.62142 + x * (0.819_955 + x * (0.1734 + x * (0.017_120_1 + x * 0.000_640_711)))
            }
            Self::Version4 => roughness.sqrt(),
        }
    }
}

fn normal_incidence_reflectance(eta: Vec3, k: Vec3) -> Vec3 {
    ((eta - 1.0) * (eta - 1.0) + k * k) / ((eta + 1.0) * (eta + 1.0) + k * k).max(Vec3::splat(1e-6))
}

/// From absorption and scattering coefficients, per unit of length.
fn volume(absorption: Vec3, scattering: Vec3, anisotropy: f32) -> Volume {
    let extinction = (absorption + scattering).clamp(Vec3::splat(1e-12), Vec3::splat(1e12));
    let distance = extinction.max_element().recip();
    Volume {
        attenuation_colour: (-extinction * distance).exp(),
        attenuation_distance: distance,
        scattering_albedo: (scattering / extinction).saturate(),
        scattering_anisotropy: anisotropy,
    }
}

impl SceneBuilder<'_> {
    pub fn material(&mut self, kind: &str, given: &Parameters) -> Result<PendingMaterial> {
        given.mark_used("maxdepth|nsamples");
        let mut pending = match kind {
            "" | "none" | "interface" => PendingMaterial {
                is_interface: true,
                ..PendingMaterial::plain(Material::glass(1.0, 0.0))
            },
            "diffuse" | "matte" => {
                let colour = self.input_or(given, "reflectance|Kd", 0.5)?;
                PendingMaterial::coloured(Material::matte(Vec3::ONE), colour)
            }
            "coateddiffuse" => self.coated_diffuse(given)?,
            "plastic" | "substrate" | "uber" => self.plastic(kind, given)?,
            "conductor" | "coatedconductor" | "metal" => self.conductor(kind, given)?,
            "mirror" => PendingMaterial::coloured(
                Material::metal(Vec3::ONE, 0.0),
                self.input_or(given, "Kr", 0.9)?,
            ),
            "dielectric" | "thindielectric" | "glass" => self.dielectric(kind, given)?,
            "diffusetransmission" | "translucent" => self.translucent(given)?,
            "subsurface" | "kdsubsurface" => self.subsurface(given)?,
            "disney" => self.disney(given)?,
            "mix" => self.mix(given)?,
            _ => {
                self.warn(format!("{} materials are replaced by plastic", quoted(kind)));
                let default = if kind == "hair" { 0.15 } else { 0.5 };
                let colour = self.input_or(given, "reflectance|color|Kd", default)?;
                given.unused().for_each(|name| given.mark_used(name));
                PendingMaterial::coloured(Material::default(), colour)
            }
        };
        self.add_normal_map(given, &mut pending.material)?;
        Ok(pending)
    }

    fn coated_diffuse(&mut self, given: &Parameters) -> Result<PendingMaterial> {
        self.warn("'coateddiffuse' is plastic, without the bounces that darken its base".into());
        given.mark_used("thickness");
        let mut material = Material { ior: self.ior(given, 1.5)?.y, ..Material::default() };
        self.set_roughness(&mut material, given, "", 0.0, RoughnessRemap::Version4)?;
        Ok(PendingMaterial::coloured(material, self.input_or(given, "reflectance", 0.5)?))
    }

    fn plastic(&mut self, kind: &str, given: &Parameters) -> Result<PendingMaterial> {
        self.warn(format!("'{kind}' is replaced by a plastic that conserves energy"));
        let default = if kind == "substrate" { 0.5 } else { 0.25 };
        let specular = self.mean_or(given, "Ks", Vec3::splat(default))?;
        let mut material = Material { ior: self.ior(given, 1.5)?.y, ..Material::default() };
        match kind {
            "substrate" => material.specular_colour = specular / 0.04,
            _ => material.specular = specular.max_element(),
        }
        material.transmission = self.mean_or(given, "Kt", Vec3::ZERO)?.max_element();
        self.set_roughness(&mut material, given, "", 0.1, RoughnessRemap::Version3)?;
        let opacity = self.input(given, "opacity")?;
        Ok(PendingMaterial {
            opacity,
            ..PendingMaterial::coloured(material, self.input_or(given, "Kd", default)?)
        })
    }

    fn conductor(&mut self, kind: &str, given: &Parameters) -> Result<PendingMaterial> {
        let colour = match self.input(given, "reflectance")? {
            Some(reflectance) => reflectance,
            None => {
                let copper = |name| spectrum::built_in(name).unwrap_or_default();
                let eta = self.mean_or(given, "eta|conductor.eta", copper("metal-Cu-eta"))?;
                let k = self.mean_or(given, "k|conductor.k", copper("metal-Cu-k"))?;
                MaterialInput::constant(normal_incidence_reflectance(eta, k))
            }
        };
        let mut material = Material::metal(Vec3::ONE, 0.0);
        match kind {
            "metal" => {
                self.set_roughness(&mut material, given, "", 0.01, RoughnessRemap::Version3)?
            }
            "conductor" => {
                self.set_roughness(&mut material, given, "", 0.0, RoughnessRemap::Version4)?
            }
            _ => {
                self.warn("'coatedconductor' is metal under a clear coat of index 1.5".into());
                given.mark_used("thickness|interface.eta");
                let mut coat = Material::default();
                self.set_roughness(&mut coat, given, "interface.", 0.0, RoughnessRemap::Version4)?;
                material.clearcoat = 1.0;
                material.clearcoat_roughness = coat.roughness;
                let texture = coat.textures.remove(&TextureSlot::MetallicRoughness);
                material.textures.extend(texture.map(|t| (TextureSlot::ClearcoatRoughness, t)));
                self.set_roughness(
                    &mut material,
                    given,
                    "conductor.",
                    0.0,
                    RoughnessRemap::Version4,
                )?
            }
        }
        Ok(PendingMaterial::coloured(material, colour))
    }

    fn dielectric(&mut self, kind: &str, given: &Parameters) -> Result<PendingMaterial> {
        let ior = self.ior(given, 1.5)?;
        let mut material = Material::glass(ior.y, 0.0);
        material.dispersion = (20.0 * (ior.z - ior.x) / (ior.y - 1.0).max(0.01)).max(0.0);
        material.volume = material.volume.filter(|_| kind != "thindielectric");
        material.specular = self.mean_or(given, "Kr", Vec3::ONE)?.max_element();
        let remap =
            if kind == "glass" { RoughnessRemap::Version3 } else { RoughnessRemap::Version4 };
        self.set_roughness(&mut material, given, "", 0.0, remap)?;
        Ok(PendingMaterial::coloured(material, self.input_or(given, "Kt", 1.0)?))
    }

    fn translucent(&mut self, given: &Parameters) -> Result<PendingMaterial> {
        let (mut front, mut back) = match self.input(given, "Kd")? {
            Some(colour) => {
                self.warn("'translucent' materials lose their gloss".into());
                let mut share = |name| -> Result<MaterialInput> {
                    let factor = colour.factor * self.mean_or(given, name, Vec3::splat(0.5))?;
                    Ok(MaterialInput { factor, ..colour.clone() })
                };
                (share("reflect")?, share("transmit")?)
            }
            None => (
                self.input_or(given, "reflectance", 0.25)?,
                self.input_or(given, "transmittance", 0.25)?,
            ),
        };
        let [reflected, transmitted] = [&front, &back].map(|i| i.factor.max_element().max(1e-6));
        let share = transmitted / (reflected + transmitted);
        let scale = given.number_or("scale", 1.0);
        front.factor *= scale / (1.0 - share).max(1e-6);
        back.factor *= scale / share.max(1e-6);
        let mut material = Material {
            diffuse_transmission: share,
            diffuse_transmission_colour: back.factor,
            ..Material::matte(Vec3::ONE)
        };
        self.add_colour_map(&mut material, TextureSlot::DiffuseTransmissionColour, back.map, None)?;
        Ok(PendingMaterial::coloured(material, front))
    }

    fn subsurface(&mut self, given: &Parameters) -> Result<PendingMaterial> {
        self.warn("'subsurface' is replaced by a random walk through the solid".into());
        let mut material = Material::glass(self.ior(given, 1.33)?.y, 0.0);
        self.set_roughness(&mut material, given, "", 0.0, RoughnessRemap::Version4)?;
        let scale = given.number_or("scale", 1.0);
        let (absorption, scattering) = if given.get("reflectance|Kd").is_some() {
            let colour = self.mean_or(given, "reflectance|Kd", Vec3::ONE)?.saturate();
            let albedo = colour.map(single_scattering_albedo);
            let path = (self.mean_or(given, "mfp", Vec3::ONE)? * scale).max(Vec3::splat(1e-9));
            ((1.0 - albedo) / path, albedo / path)
        } else {
            // The default is whole milk.
            let absorption = self.mean_or(given, "sigma_a", Vec3::new(0.0011, 0.0024, 0.014))?;
            let scattering = self.mean_or(given, "sigma_s", Vec3::new(2.55, 3.21, 3.77))?;
            (absorption * scale, scattering * scale)
        };
        material.volume = Some(volume(absorption, scattering, given.number_or("g", 0.0)));
        Ok(PendingMaterial::plain(material))
    }

    fn disney(&mut self, given: &Parameters) -> Result<PendingMaterial> {
        self.warn("'disney' is replaced by glTF's material with the same parameters".into());
        let is_thin = given.flag_or("thin", false);
        let mut number =
            |name, default| self.mean_or(given, name, Vec3::splat(default)).map(|v| v.y);
        let material = Material {
            metallic: number("metallic", 0.0)?,
            roughness: number("roughness", 0.5)?,
            ior: number("eta", 1.5)?,
            anisotropy: number("anisotropic", 0.0)?,
            sheen_colour: Vec3::splat(number("sheen", 0.0)? * 0.25),
            sheen_roughness: 0.5,
            clearcoat: number("clearcoat", 0.0)? * 0.25,
            clearcoat_roughness: 0.3 - 0.27 * number("clearcoatgloss", 1.0)?,
            transmission: number("spectrans", 0.0)?,
            volume: (!is_thin).then(Volume::default),
            ..Material::default()
        };
        Ok(PendingMaterial::coloured(material, self.input_or(given, "color", 0.5)?))
    }

    fn mix(&mut self, given: &Parameters) -> Result<PendingMaterial> {
        self.warn("'mix' materials are replaced by the one that weighs more".into());
        let amount = self.input_or(given, "amount", 0.5)?.mean().y;
        let names = match given.get("materials") {
            Some(list) => [0, 1].map(|index| list.words.get(index).copied()),
            // In version 3, the amount is the first one's.
            None => ["namedmaterial2", "namedmaterial1"].map(|name| given.word(name)),
        };
        let name = names[usize::from(amount > 0.5)].ok_or_else(|| invalid("it mixes nothing"))?;
        Ok(self.materials[self.named_material(name)?].clone())
    }

    pub fn named_material(&self, name: &str) -> Result<usize> {
        let found = self.material_names.get(name).copied();
        found.ok_or_else(|| invalid(format!("there is no material {}", quoted(name))))
    }

    fn ior(&mut self, given: &Parameters, default: f32) -> Result<Vec3> {
        self.mean_or(given, "eta|index", Vec3::splat(default))
    }

    fn set_roughness(
        &mut self,
        material: &mut Material,
        given: &Parameters,
        prefix: &str,
        default: f32,
        remap: RoughnessRemap,
    ) -> Result<()> {
        let remap =
            if given.flag_or("remaproughness", true) { remap } else { RoughnessRemap::None };
        let mut along = |axis| {
            self.input_or(given, &format!("{prefix}{axis}roughness|{prefix}roughness"), default)
        };
        let (u, v) = (along("u")?, along("v")?);
        if let (Some(map), Some(channel)) = (&u.map, u.channel(|value| remap.width(value).sqrt())) {
            let bitmap = self
                .texture_cache
                .pack([None, Some(channel), None, None], &mut self.imported.scene)?;
            material.textures.insert(TextureSlot::MetallicRoughness, map.texture(bitmap));
            material.roughness = 1.0;
            return Ok(());
        }
        let [u, v] = [u, v].map(|input| remap.width(input.mean().y).min(1.0));
        // glTF widens the lobe along the tangent, by the square of its anisotropy.
        let (narrow, wide) = (u.min(v), u.max(v));
        material.roughness = narrow.sqrt();
        material.anisotropy = ((wide - narrow) / (1.0 - narrow).max(1e-6)).sqrt();
        material.anisotropy_rotation = if u < v { FRAC_PI_2 } else { 0.0 };
        Ok(())
    }

    fn add_normal_map(&mut self, given: &Parameters, material: &mut Material) -> Result<()> {
        let normals = given.word("normalmap").and_then(|path| self.plain_map(path));
        let heights = self.input(given, "displacement|bumpmap")?;
        let scene = &mut self.imported.scene;
        if let Some(map) = normals {
            let bitmap = self.texture_cache.add_to_scene(&map.image, scene);
            material.textures.insert(TextureSlot::Normal, map.texture(bitmap));
        } else if let Some(MaterialInput { factor, map: Some(map) }) = heights
            && let Some(channel) =
                (MaterialInput { factor: Vec3::ONE, map: Some(map.clone()) }).channel(|v| v)
        {
            let bitmap = self.texture_cache.normal_map(
                channel,
                factor.y / DISPLACED_TEXTURE_WIDTH,
                scene,
            )?;
            material.textures.insert(TextureSlot::Normal, map.texture(bitmap));
            self.warn("bump maps become normal maps, as if each texture were 1 unit wide".into());
        }
        Ok(())
    }

    pub fn add_colour_map(
        &mut self,
        material: &mut Material,
        slot: TextureSlot,
        colour: Option<ImageTexture>,
        alpha: Option<(&ImageTexture, TextureChannel)>,
    ) -> Result<()> {
        let (alpha_map, alpha) = alpha.unzip();
        let Some(leading) = colour.as_ref().or(alpha_map) else { return Ok(()) };
        if alpha_map.is_some_and(|map| map.layout.transform != leading.layout.transform) {
            self.warn("an alpha texture takes the scale and offset of the colour texture".into());
        }
        let [red, green, blue] =
            colour.as_ref().map_or_else(Default::default, |map| map.colour_channels().map(Some));
        let bitmap =
            self.texture_cache.pack([red, green, blue, alpha], &mut self.imported.scene)?;
        material.textures.insert(slot, leading.texture(bitmap));
        Ok(())
    }

    /// The material, with its colour texture and a shape's alpha.
    pub fn complete(
        &mut self,
        pending: PendingMaterial,
        alpha: Option<MaterialInput>,
    ) -> Result<Material> {
        let PendingMaterial { mut material, colour_map, opacity, .. } = pending;
        let alpha = alpha.or(opacity).unwrap_or(MaterialInput::constant(Vec3::ONE));
        if alpha.map.is_some() || alpha.factor.y < 1.0 {
            material.alpha_mode = AlphaMode::Blend;
            material.alpha = if alpha.map.is_some() { 1.0 } else { alpha.factor.y };
        }
        let alpha = alpha.map.as_ref().zip(alpha.channel(|value| value));
        self.add_colour_map(&mut material, TextureSlot::BaseColour, colour_map, alpha)?;
        Ok(material)
    }

    /// None for a kind that is left out.
    pub fn medium(&mut self, given: &Parameters) -> Result<Option<Volume>> {
        let kind = given.word("type").unwrap_or_default();
        if kind != "homogeneous" {
            self.warn(format!("{} media were left out", quoted(kind)));
            given.unused().for_each(|name| given.mark_used(name));
            return Ok(None);
        }
        let scale = given.number_or("scale", 1.0);
        let absorption = self.colour_or(given, "sigma_a", Vec3::ONE)? * scale;
        let scattering = self.colour_or(given, "sigma_s", Vec3::ONE)? * scale;
        Ok(Some(volume(absorption, scattering, given.number_or("g", 0.0))))
    }
}
