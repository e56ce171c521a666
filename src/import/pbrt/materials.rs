//! The materials of versions 3 and 4, as the layered material.

use glam::Vec3;

use super::coatings::{Coating, head_on_reflectance};
use super::input::MaterialInput;
use super::input::TextureKind::{Float, Spectrum};
use super::parameters::Parameters;
use super::pending_material::{PendingMaterial, RoughnessRemap};
use super::{SceneBuilder, spectrum};
use crate::error::Result;
use crate::import::invalid;
use crate::import::text::quoted;
use crate::scene::{Hair, Material, TextureSlot, Volume};

/// Above this alpha, microfacets that scatter only once lose more than 1% of the light.
const LOSSY_ALPHA: f32 = 0.1;

/// The names of the materials that a `mix` has at an amount of 0 and of 1.
pub(super) fn mixed_names(given: &Parameters) -> [Option<&str>; 2] {
    match given.get("materials") {
        Some(list) => [0, 1].map(|index| list.words.get(index).map(String::as_str)),
        // In version 3, the amount is the first one's.
        None => ["namedmaterial2", "namedmaterial1"].map(|name| given.word(name)),
    }
}

impl SceneBuilder<'_> {
    pub fn material(&mut self, kind: &str, given: &Parameters) -> Result<PendingMaterial> {
        let mut pending = match kind {
            "" | "none" | "interface" => PendingMaterial {
                is_interface: true,
                ..PendingMaterial::plain(Material::glass(1.0, 0.0))
            },
            "diffuse" | "matte" => {
                if self.mean_number_or(given, "sigma", 0.0)? > 0.0 {
                    self.warn("'matte' materials are Lambertian, whatever their 'sigma'");
                }
                let colour = self.input_or(Spectrum, given, "reflectance|Kd", 0.5)?;
                PendingMaterial::coloured(Material::matte(Vec3::ONE), colour)
            }
            "coateddiffuse" => self.coated_diffuse(given)?,
            "plastic" | "substrate" | "uber" => self.plastic(kind, given)?,
            "conductor" | "metal" => self.conductor(kind, given)?,
            "coatedconductor" => self.coated_conductor(given)?,
            "mirror" => PendingMaterial::coloured(
                Material::metal(Vec3::ONE, 0.0),
                self.input_or(Spectrum, given, "Kr", 0.9)?,
            ),
            "dielectric" => self.dielectric(given, 1.5, RoughnessRemap::Version4)?,
            "glass" => self.dielectric(given, 1.5, RoughnessRemap::Version3Glass)?,
            "thindielectric" => self.thin_dielectric(given)?,
            "diffusetransmission" | "translucent" => self.translucent(kind, given)?,
            "subsurface" | "kdsubsurface" => self.subsurface(kind, given)?,
            "disney" => self.disney(given)?,
            "hair" => self.hair(given)?,
            "mix" => self.mix(given)?,
            _ => {
                self.warn(format!("{} materials are replaced by plastic", quoted(kind)));
                let colour = self.input_or(Spectrum, given, "reflectance|color|Kd", 0.5)?;
                given.mark_all_used();
                PendingMaterial::coloured(Material::default(), colour)
            }
        };
        self.read_normal_or_bump_map(&mut pending, given)?;
        pending.source = self.is_v3().then(|| (kind.into(), given.clone()).into());
        Ok(pending)
    }

    fn warn_if_rough(&mut self, what: &str, alpha: f32) {
        if alpha > LOSSY_ALPHA {
            self.warn(format!(
                "rough {what} keep the energy that pbrt loses, so they are brighter"
            ));
        }
    }

    /// `eta` names the coat's index of refraction.
    fn coating(&mut self, given: &Parameters, eta: &str) -> Result<Coating> {
        if self.mean_or(given, "albedo", Vec3::ZERO)?.max_element() > 0.0 {
            self.warn("a coat does not scatter light, whatever its 'albedo'");
        }
        given.mark_used("g");
        Ok(Coating {
            ior: self.ior(given, eta, 1.5)?.y,
            thickness: self.mean_number_or(given, "thickness", 0.01)?.max(0.0),
            // pbrt counts both faces of the coat.
            bounces: given.number_or("maxdepth", 10.0).max(0.0) as i32 / 2,
        })
    }

    fn coated_diffuse(&mut self, given: &Parameters) -> Result<PendingMaterial> {
        let coating = self.coating(given, "eta")?;
        let material = Material { ior: coating.ior, ..Material::default() };
        let colour = self.input_or(Spectrum, given, "reflectance", 0.5)?;
        let mut pending =
            PendingMaterial::coloured(material, colour.curved(coating.over_diffuse()));
        let alpha = self.set_roughness(&mut pending, given, "", 0.0, RoughnessRemap::Version4)?;
        self.warn_if_rough("coats", alpha);
        Ok(pending)
    }

    fn plastic(&mut self, kind: &str, given: &Parameters) -> Result<PendingMaterial> {
        self.warn(format!("'{kind}' is replaced by a plastic that conserves energy"));
        let default = if kind == "substrate" { 0.5 } else { 0.25 };
        let specular = self.mean_or(given, "Ks", Vec3::splat(default))?.saturate();
        let colour = self.input_or(Spectrum, given, "Kd", default)?;
        let mut pending = PendingMaterial::coloured(Material::default(), colour);
        let material = &mut pending.material;
        if kind == "substrate" {
            material.specular_colour = specular / head_on_reflectance(material.ior, 0.0);
        } else {
            material.specular = specular.max_element();
            material.specular_colour = specular / material.specular.max(1e-6);
        }
        let mut given = given.clone();
        if kind == "uber" {
            self.add_uber_lobes(&mut pending, &given)?;
            // Its roughness along u also serves along v.
            if given.get("uroughness").is_some() && given.get("vroughness").is_none() {
                given.mark_used("roughness");
                given = given.renamed("uroughness", "roughness");
            }
        }
        self.set_roughness(&mut pending, &given, "", 0.1, RoughnessRemap::Version3)?;
        Ok(pending)
    }

    fn add_uber_lobes(&mut self, pending: &mut PendingMaterial, given: &Parameters) -> Result<()> {
        pending.material.ior = self.ior(given, "eta|index", 1.5)?.y;
        pending.opacity = self.input(Spectrum, given, "opacity")?;
        if self.mean_or(given, "Kr", Vec3::ZERO)?.max_element() > 0.0 {
            self.warn("'uber' materials lose their mirror reflection, 'Kr'");
        }
        // The base colour tints both the diffuse and the refracted light.
        let refracted = self.mean_or(given, "Kt", Vec3::ZERO)?.saturate();
        if refracted.max_element() > 0.0 {
            pending.colour = pending.colour.curved(|diffuse| diffuse + refracted);
            pending.material.transmission =
                refracted.element_sum() / pending.colour.mean().element_sum().max(1e-6);
            pending.material.volume = Some(Volume::default());
        }
        Ok(())
    }

    /// Head on, from within a dielectric of index `outside`. `prefix` comes before `eta` and `k`.
    fn metal_reflectance(
        &mut self,
        given: &Parameters,
        prefix: &str,
        outside: f32,
    ) -> Result<MaterialInput> {
        let reflectance = move |eta: f32, k: f32| head_on_reflectance(eta / outside, k / outside);
        if let Some(colour) = self.input(Spectrum, given, "reflectance")? {
            if outside == 1.0 {
                return Ok(colour);
            }
            // pbrt finds the extinction that gives this colour with an index of 1.
            let extinction = |r: f32| 2.0 * (r / (1.0 - r)).sqrt();
            return Ok(
                colour.curved(|c| c.map(|r| reflectance(1.0, extinction(r.clamp(0.0, 0.9999)))))
            );
        }
        let [eta, k] = ["eta", "k"].map(|name| format!("{prefix}{name}|{name}"));
        // Version 3 turns each into a colour first.
        if !self.is_v3()
            && let Some(eta) = self.tabulated_parameter(given, &eta)?
            && let Some(k) = self.tabulated_parameter(given, &k)?
        {
            let colour = spectrum::in_daylight(|at| reflectance(eta.at(at), k.at(at)));
            return Ok(MaterialInput::constant(colour));
        }
        let copper = |name| spectrum::built_in(name).unwrap_or_default();
        let eta = self.mean_or(given, &eta, copper("metal-Cu-eta"))?;
        let k = self.mean_or(given, &k, copper("metal-Cu-k"))?;
        Ok(MaterialInput::constant([0, 1, 2].map(|i| reflectance(eta[i], k[i])).into()))
    }

    fn conductor(&mut self, kind: &str, given: &Parameters) -> Result<PendingMaterial> {
        let colour = self.metal_reflectance(given, "", 1.0)?;
        let mut pending = PendingMaterial::coloured(Material::metal(Vec3::ONE, 0.0), colour);
        let (default, remap) = match kind {
            "metal" => (0.01, RoughnessRemap::Version3),
            _ => (0.0, RoughnessRemap::Version4),
        };
        let alpha = self.set_roughness(&mut pending, given, "", default, remap)?;
        self.warn_if_rough("conductors", alpha);
        Ok(pending)
    }

    fn coated_conductor(&mut self, given: &Parameters) -> Result<PendingMaterial> {
        self.warn("'coatedconductor' is metal under a clear coat that does not refract");
        let coating = self.coating(given, "interface.eta")?;
        let colour = self.metal_reflectance(given, "conductor.", coating.ior)?;
        let mut coat = PendingMaterial::plain(Material::default());
        self.set_roughness(&mut coat, given, "interface.", 0.0, RoughnessRemap::Version4)?;
        let mut material = Material::metal(Vec3::ONE, 0.0);
        (material.clearcoat, material.clearcoat_roughness) = (1.0, coat.material.roughness);
        let texture = coat.material.textures.remove(&TextureSlot::MetallicRoughness);
        material.textures.extend(texture.map(|texture| (TextureSlot::ClearcoatRoughness, texture)));
        let mut pending = PendingMaterial::coloured(material, colour.curved(coating.over_metal()));
        pending.projection = coat.projection;
        let alpha =
            self.set_roughness(&mut pending, given, "conductor.", 0.0, RoughnessRemap::Version4)?;
        self.warn_if_rough("conductors", alpha);
        Ok(pending)
    }

    fn dielectric(
        &mut self,
        given: &Parameters,
        ior: f32,
        remap: RoughnessRemap,
    ) -> Result<PendingMaterial> {
        let ior = self.ior(given, "eta|index", ior)?;
        let mut material = Material::glass(ior.y, 0.0);
        material.dispersion = (20.0 * (ior.z - ior.x) / (ior.y - 1.0).max(0.01)).max(0.0);
        material.specular = self.mean_or(given, "Kr", Vec3::ONE)?.max_element();
        let mut pending =
            PendingMaterial::coloured(material, self.input_or(Spectrum, given, "Kt", 1.0)?);
        let alpha = self.set_roughness(&mut pending, given, "", 0.0, remap)?;
        self.warn_if_rough("dielectrics", alpha);
        Ok(pending)
    }

    fn thin_dielectric(&mut self, given: &Parameters) -> Result<PendingMaterial> {
        self.warn("'thindielectric' reflects less than in pbrt at grazing angles");
        let ior = self.ior(given, "eta", 1.5)?.y;
        // With the bounces between its two faces, a sheet reflects 2R / (1 + R).
        let specular_colour = Vec3::splat(2.0 / (1.0 + head_on_reflectance(ior, 0.0)));
        Ok(PendingMaterial::plain(Material {
            specular_colour,
            volume: None,
            ..Material::glass(ior, 0.0)
        }))
    }

    fn translucent(&mut self, kind: &str, given: &Parameters) -> Result<PendingMaterial> {
        let [front, back] = if kind == "translucent" {
            self.warn("'translucent' materials lose their gloss");
            given.mark_used("Ks|roughness|remaproughness");
            let colour = self.input_or(Spectrum, given, "Kd", 0.25)?;
            let mut share = |name| self.mean_or(given, name, Vec3::splat(0.5));
            [share("reflect")?, share("transmit")?]
                .map(|share| colour.curved(|c| (c * share).saturate()))
        } else {
            let scale = given.number_or("scale", 1.0);
            let mut side = |name| self.input_or(Spectrum, given, name, 0.25);
            [side("reflectance")?, side("transmittance")?]
                .map(|side| side.curved(|c| (c * scale).saturate()))
        };
        let [reflected, transmitted] = [&front, &back].map(|i| i.factor.max_element().max(1e-6));
        let share = transmitted / (reflected + transmitted);
        if front.mean().max_element() + back.mean().max_element() > 1.01 {
            self.warn(
                "a diffuse sheet is dimmed where it reflects and transmits more than 1 in all",
            );
        }
        let material = Material { diffuse_transmission: share, ..Material::matte(Vec3::ONE) };
        let front = front.curved(|colour| colour / (1.0 - share).max(1e-6));
        let back = back.curved(|colour| colour / share.max(1e-6));
        let mut pending = PendingMaterial::coloured(material, front);
        pending.material.diffuse_transmission_colour =
            self.add_colour_map(&mut pending, TextureSlot::DiffuseTransmissionColour, back, None)?;
        Ok(pending)
    }

    fn subsurface(&mut self, kind: &str, given: &Parameters) -> Result<PendingMaterial> {
        self.warn("'subsurface' is replaced by a random walk, which needs at least 256 bounces");
        let is_v3 = self.is_v3() || kind == "kdsubsurface";
        let remap = if is_v3 { RoughnessRemap::Version3Glass } else { RoughnessRemap::Version4 };
        let mut pending = self.dielectric(given, 1.33, remap)?;
        pending.material.volume = Some(self.subsurface_medium(kind, given)?);
        Ok(pending)
    }

    fn disney(&mut self, given: &Parameters) -> Result<PendingMaterial> {
        self.warn("'disney' is replaced by glTF's material with the same parameters");
        let is_thin = given.flag_or("thin", false);
        let colour = self.input_or(Spectrum, given, "color", 0.5)?;
        let mut number = |name, default| self.mean_number_or(given, name, default);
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
            diffuse_transmission: number("difftrans", 1.0)? / 2.0 * f32::from(is_thin),
            diffuse_transmission_colour: colour.mean(),
            volume: (!is_thin).then(Volume::default),
            ..Material::default()
        };
        Ok(PendingMaterial::coloured(material, colour))
    }

    fn hair(&mut self, given: &Parameters) -> Result<PendingMaterial> {
        let hair = Hair {
            radial_roughness: self.mean_number_or(given, "beta_n", 0.3)?.clamp(0.01, 1.0),
            // pbrt leans the scales the other way.
            tilt: -self.mean_number_or(given, "alpha", 2.0)?.to_radians(),
        };
        let material = Material {
            roughness: self.mean_number_or(given, "beta_m", 0.3)?.clamp(0.01, 1.0),
            ior: self.ior(given, "eta", 1.55)?.y,
            hair: Some(hair),
            ..Material::hair(Vec3::ONE)
        };
        Ok(PendingMaterial::coloured(material, self.hair_colour(given, hair)?))
    }

    /// The colour that a mass of these fibres has.
    fn hair_colour(&mut self, given: &Parameters, hair: Hair) -> Result<MaterialInput> {
        let absorption = match self.input(Spectrum, given, "sigma_a")? {
            Some(absorption) => absorption,
            None => {
                if let Some(colour) = self.input(Spectrum, given, "reflectance|color")? {
                    return Ok(colour);
                }
                let brown = if given.get("pheomelanin").is_some() { 0.0 } else { 1.3 };
                let pigments = [
                    self.input_or(Float, given, "eumelanin", brown)?,
                    self.input_or(Float, given, "pheomelanin", 0.0)?,
                ];
                self.combine(pigments, |[brown, red]| {
                    brown * Vec3::new(0.419, 0.697, 1.37) + red * Vec3::new(0.187, 0.4, 1.05)
                })?
            }
        };
        Ok(absorption.curved(|absorption| hair.colour_of_absorption(absorption)))
    }

    fn mix(&mut self, given: &Parameters) -> Result<PendingMaterial> {
        let [Some(first), Some(second)] = mixed_names(given) else {
            return Err(invalid("it needs two materials to mix"));
        };
        let first = self.materials.named(first)?.clone();
        let second = self.materials.named(second)?.clone();
        let kind = if self.is_v3() { Spectrum } else { Float };
        let amount = self.input_or(kind, given, "amount", 0.5)?.curved(Vec3::saturate);
        let is_plain = |one: &PendingMaterial| one.bump.is_none() && one.opacity.is_none();
        if first.material == second.material && is_plain(&first) && is_plain(&second) {
            let colour = self.mix_inputs([first.colour, second.colour, amount])?;
            return Ok(PendingMaterial { colour, ..first });
        }
        let amount = amount.mean().y;
        if amount > 0.0 && amount < 1.0 {
            self.warn("a 'mix' of materials that differ in more than colour is the heavier one");
        }
        Ok(if amount > 0.5 { second } else { first })
    }
}
