//! From each program's shaders to the layered material: its factors, and the textures that replace them.

use std::f32::consts::TAU;

use glam::Vec3;
use ufbx::{MaterialMap, ShaderType, Texture};

use super::convert;
use crate::import::obj::{blinn_roughness, hue};
use crate::import::{Imported, polygons};
use crate::scene::{AlphaMode, Material, Volume};

/// In candela a square metre, the luminance that is white, as each shader's default has it.
const PHYSICAL_WHITE: f32 = 1500.0;
const OPEN_PBR_WHITE: f32 = 1000.0;

/// What a texture stands for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Colour,
    Opacity,
    /// As `Opacity`, except that in Maya a grey image's white is clear.
    Transparency,
    Roughness,
    Glossiness,
    /// A factor on Blinn's exponent.
    Shininess,
    Metallic,
    Specular,
    SpecularColour,
    Emission,
    /// Normals or heights.
    Bump,
    Transmission,
    Coat,
    CoatRoughness,
    CoatBump,
    SheenColour,
    SheenRoughness,
    Occlusion,
}

pub(super) struct Shading<'a> {
    /// As it is if no texture can be read.
    pub material: Material,
    pub textures: Vec<(Role, &'a Texture)>,
    /// What multiplies the textures of these colours.
    pub colour_factor: f32,
    pub specular_factor: f32,
    pub emission_factor: f32,
    pub sheen_factor: f32,
}

fn number(map: &MaterialMap, default: f32) -> f32 {
    Some(map.value_vec4.x as f32)
        .filter(|value| map.has_value && value.is_finite())
        .unwrap_or(default)
}

fn colour(map: &MaterialMap, default: f32) -> Vec3 {
    let given = Some(convert::rgb(map.value_vec4)).filter(|rgb| map.has_value && rgb.is_finite());
    given.map_or(Vec3::splat(default), |colour| colour.max(Vec3::ZERO))
}

fn texture(map: &MaterialMap) -> Option<&Texture> {
    map.texture.as_deref().filter(|_| map.texture_enabled)
}

impl<'a> Shading<'a> {
    /// `unit` is the file's, in metres.
    pub fn of(source: &'a ufbx::Material, unit: f32, imported: &mut Imported) -> Self {
        let mut shading = Self {
            material: Material { name: source.element.name.to_string(), ..Material::default() },
            textures: Vec::new(),
            colour_factor: 1.0,
            specular_factor: 1.0,
            emission_factor: 1.0,
            sheen_factor: 1.0,
        };
        let (fbx, pbr) = (&source.fbx, &source.pbr);
        shading.read_colour_and_emission(source);
        match source.shader_type {
            ShaderType::BlenderPhong => shading.read_blender(source),
            _ if source.features.pbr.enabled => shading.read_physical(source, unit, imported),
            _ => shading.read_phong(source),
        }
        shading.add(Role::Bump, [&pbr.normal_map, &fbx.normal_map, &fbx.bump]);
        if shading.material.alpha < 1.0 {
            shading.material.alpha_mode = AlphaMode::Blend;
        }
        for (what, map) in [
            ("displacement", &pbr.displacement_map),
            ("displacement", &fbx.displacement),
            ("displacement", &fbx.vector_displacement),
            ("base weight", &pbr.base_factor),
            ("index of refraction", &pbr.specular_ior),
            ("reflection", &fbx.reflection_color),
            ("anisotropy", &pbr.specular_anisotropy),
            ("subsurface colour", &pbr.subsurface_color),
            ("coat colour", &pbr.coat_color),
            ("sheen weight", &pbr.sheen_factor),
            ("thin film", &pbr.thin_film_thickness),
        ] {
            if texture(map).is_some() {
                imported.warn(format!("{what} textures were left out"));
            }
        }
        shading
    }

    /// Takes the first of these that has a texture.
    fn add<const N: usize>(&mut self, role: Role, maps: [&'a MaterialMap; N]) {
        self.textures.extend(maps.into_iter().find_map(texture).map(|found| (role, found)));
    }

    pub fn has(&self, role: Role) -> bool {
        self.textures.iter().any(|texture| texture.0 == role)
    }

    fn read_colour_and_emission(&mut self, source: &'a ufbx::Material) {
        let (fbx, pbr) = (&source.fbx, &source.pbr);
        self.add(Role::Colour, [&pbr.base_color, &fbx.diffuse_color]);
        // ufbx does not know the spelling in 3ds Max's first PBR material.
        let early = source.element.props.find_prop("3dsMax|main|basecolor");
        let early = early.map(|found| convert::rgb(found.value_vec4)).filter(|rgb| rgb.is_finite());
        let own = colour(
            if pbr.base_color.has_value { &pbr.base_color } else { &fbx.diffuse_color },
            0.6,
        );
        let own = early.unwrap_or(own);
        self.colour_factor = number(&pbr.base_factor, 1.0);
        // Maya writes black beside a texture, which would show if the texture were missing.
        self.material.base_colour = match own == Vec3::ZERO && self.has(Role::Colour) {
            true => polygons::plain_material(false).base_colour,
            false => own * self.colour_factor,
        };

        let white = match source.shader_type {
            ShaderType::OpenpbrMaterial => OPEN_PBR_WHITE,
            _ => max_parameter(source, "emit_luminance").map_or(1.0, |own| PHYSICAL_WHITE / own),
        };
        self.emission_factor = (number(&pbr.emission_factor, 1.0) / white).clamp(0.0, f32::MAX);
        if self.emission_factor > 0.0 {
            self.add(Role::Emission, [&pbr.emission_color, &pbr.emission_factor]);
        }
        // The colour beside a texture is arbitrary, and must not glow if the texture is missing.
        if !self.has(Role::Emission) {
            self.material.emission = colour(&pbr.emission_color, 0.0) * self.emission_factor;
        }
    }

    /// Undoes what Blender's exporter does to the Principled BSDF.
    fn read_blender(&mut self, source: &'a ufbx::Material) {
        let (fbx, pbr, material) = (&source.fbx, &source.pbr, &mut self.material);
        material.roughness = number(&pbr.roughness, 0.5);
        material.metallic = number(&pbr.metalness, 0.0);
        material.alpha = number(&pbr.opacity, 1.0);
        material.normal_scale = number(&fbx.bump_factor, 1.0);
        // It writes half of the specular level, whose usual value is 0.5.
        let specular = 4.0 * number(&fbx.specular_factor, 0.25);
        (material.specular, material.specular_colour) =
            (specular.min(1.0), Vec3::splat(specular.max(1.0)));
        self.specular_factor = 2.0;
        self.add(Role::Opacity, [&pbr.opacity, &fbx.transparency_color]);
        self.add(Role::Roughness, [&pbr.roughness]);
        self.add(Role::Metallic, [&pbr.metalness]);
        self.add(Role::Specular, [&fbx.specular_factor, &fbx.specular_color]);
    }

    /// Lambert and Phong, which are also what exporters leave of a shader that FBX does not know.
    fn read_phong(&mut self, source: &'a ufbx::Material) {
        let fbx = &source.fbx;
        self.add(Role::Transparency, [&fbx.transparency_color, &fbx.transparency_factor]);
        let is_matte = source.shader_type == ShaderType::FbxLambert;
        if !is_matte {
            self.add(Role::SpecularColour, [&fbx.specular_color]);
            self.add(Role::Specular, [&fbx.specular_factor]);
            self.add(Role::Shininess, [&fbx.specular_exponent]);
        }
        let material = &mut self.material;
        let specular = colour(&fbx.specular_color, 0.0) * number(&fbx.specular_factor, 1.0);
        // Exporters write 0.5 for an ordinary dielectric.
        material.specular =
            if is_matte { 0.0 } else { (2.0 * specular.max_element()).clamp(0.0, 1.0) };
        material.specular_colour = hue(specular);
        material.roughness = blinn_roughness(number(&fbx.specular_exponent, 20.0).max(0.0));
        if texture(&fbx.normal_map).is_none() && texture(&fbx.bump).is_some() {
            material.normal_scale = number(&fbx.bump_factor, 1.0);
        }
        // Programs disagree on which of the factor and the colour counts, but not on `Opacity`.
        let filter = colour(&fbx.transparency_color, 1.0);
        let clearness = number(&fbx.transparency_factor, 0.0) * filter.element_sum() / 3.0;
        let opacity = convert::number(&source.element, "Opacity").unwrap_or(1.0 - clearness);
        let clearness = (1.0 - opacity).clamp(0.0, 1.0);
        let is_bare = self.textures.is_empty() && material.specular > 0.0;
        if clearness > 0.0 && is_bare {
            // What is clear and shiny is meant as glass.
            material.base_colour = material.base_colour.lerp(hue(filter), clearness);
            (material.transmission, material.roughness, material.specular) = (clearness, 0.0, 1.0);
        } else if !self.has(Role::Transparency) {
            self.material.alpha = 1.0 - clearness;
        }
    }

    /// Standard Surface, OpenPBR, Stingray PBS, and 3ds Max's Physical, PBR and glTF materials.
    fn read_physical(&mut self, source: &'a ufbx::Material, unit: f32, imported: &mut Imported) {
        let (pbr, features, material) = (&source.pbr, &source.features, &mut self.material);
        material.roughness = roughness(&pbr.roughness, &pbr.glossiness, 0.5);
        material.metallic = number(&pbr.metalness, 0.0);
        material.unlit = features.unlit.enabled;
        if features.ior.enabled {
            material.ior = number(&pbr.specular_ior, 1.5).max(1.0);
        }
        if source.shader_prop_prefix.starts_with("3dsMax") {
            material.normal_scale = number(&pbr.normal_map, 1.0);
        }
        self.add(Role::Roughness, [&pbr.roughness]);
        self.add(Role::Glossiness, [&pbr.glossiness]);
        self.add(Role::Metallic, [&pbr.metalness]);
        self.add(Role::Occlusion, [&pbr.ambient_occlusion]);
        self.read_opacity(source);
        if features.specular.enabled {
            // With no metallic factor, the colour is the reflectance. An index of 1.5 gives 0.04.
            let scale = if features.metalness.enabled { 1.0 } else { 1.0 / 0.04 };
            self.material.specular = number(&pbr.specular_factor, 1.0);
            self.material.specular_colour = colour(&pbr.specular_color, 1.0) * scale;
            self.specular_factor = scale;
            self.add(Role::Specular, [&pbr.specular_factor]);
            self.add(Role::SpecularColour, [&pbr.specular_color]);
        }
        if features.transmission.enabled {
            self.read_transmission(source, unit);
        }
        self.read_layers(source, imported);
    }

    fn read_opacity(&mut self, source: &'a ufbx::Material) {
        let (pbr, own) = (&source.pbr, |name| convert::number(&source.element, name));
        // Stingray's transparent presets take the opacity from the colour texture.
        match own("Maya|use_opacity_map") {
            Some(0.0) => self.material.alpha = own("Maya|opacity").unwrap_or(1.0),
            Some(_) => self.add(Role::Opacity, [&pbr.base_color]),
            None => self.add(Role::Opacity, [&pbr.opacity]),
        }
        if pbr.opacity.has_value && !self.has(Role::Opacity) {
            self.material.alpha = colour(&pbr.opacity, 1.0).element_sum() / 3.0;
        }
    }

    fn read_transmission(&mut self, source: &'a ufbx::Material, unit: f32) {
        let pbr = &source.pbr;
        self.add(Role::Transmission, [&pbr.transmission_factor]);
        let weight = number(&pbr.transmission_factor, 0.0).clamp(0.0, 1.0);
        if weight == 0.0 && !self.has(Role::Transmission) {
            return;
        }
        let (material, mut volume) = (&mut self.material, Volume::default());
        let mut tint = match pbr.transmission_color.has_value {
            true => colour(&pbr.transmission_color, 1.0).min(Vec3::ONE),
            false => material.base_colour,
        };
        let depth = number(&pbr.transmission_depth, 0.0) * unit;
        let is_solid = !source.features.thin_walled.enabled;
        if depth > 0.0 && is_solid {
            (volume.attenuation_colour, volume.attenuation_distance) = (tint, depth);
            tint = Vec3::ONE;
        }
        (material.transmission, material.volume) = (weight, is_solid.then_some(volume));
        material.base_colour = material.base_colour.lerp(tint, weight);
        // Standard Surface gives an Abbe number, and OpenPBR a scale on its own.
        let dispersion = number(&pbr.transmission_dispersion, 0.0);
        material.dispersion = match max_parameter(source, "transmission_dispersion_abbe_number") {
            Some(abbe) => 20.0 * dispersion.max(0.0) / abbe.max(1.0),
            None if dispersion > 0.0 => 20.0 / dispersion.max(1.0),
            None => 0.0,
        };
    }

    fn read_layers(&mut self, source: &'a ufbx::Material, imported: &mut Imported) {
        let (pbr, features) = (&source.pbr, &source.features);
        let subsurface = number(&pbr.subsurface_factor, 0.0).clamp(0.0, 1.0);
        if subsurface > 0.0 {
            imported.warn("subsurface scattering is shown as a diffuse colour".into());
            let scattered = colour(&pbr.subsurface_color, 1.0);
            self.material.base_colour = self.material.base_colour.lerp(scattered, subsurface);
        }
        let coat = number(&pbr.coat_factor, 0.0).clamp(0.0, 1.0);
        if features.coat.enabled && (coat > 0.0 || texture(&pbr.coat_factor).is_some()) {
            self.material.clearcoat = coat;
            self.material.clearcoat_roughness =
                roughness(&pbr.coat_roughness, &pbr.coat_glossiness, 0.0);
            self.material.base_colour *= Vec3::ONE.lerp(colour(&pbr.coat_color, 1.0), coat);
            self.add(Role::Coat, [&pbr.coat_factor]);
            self.add(Role::CoatRoughness, [&pbr.coat_roughness]);
            self.add(Role::CoatBump, [&pbr.coat_normal]);
        }
        self.sheen_factor = number(&pbr.sheen_factor, 1.0);
        if features.sheen.enabled && self.sheen_factor > 0.0 {
            self.material.sheen_colour = colour(&pbr.sheen_color, 0.0) * self.sheen_factor;
            self.material.sheen_roughness = number(&pbr.sheen_roughness, 0.3);
            self.add(Role::SheenColour, [&pbr.sheen_color]);
            self.add(Role::SheenRoughness, [&pbr.sheen_roughness]);
        }
        let material = &mut self.material;
        // Versions of the Physical Material disagree on whether 0 or 1 is no anisotropy.
        if source.shader_type != ShaderType::E3DsMaxPhysicalMaterial {
            material.anisotropy = number(&pbr.specular_anisotropy, 0.0);
            material.anisotropy_rotation = number(&pbr.specular_rotation, 0.0).fract() * TAU;
        }
        let nanometres = if source.shader_type == ShaderType::OpenpbrMaterial { 1e3 } else { 1.0 };
        let thickness = number(&pbr.thin_film_thickness, 0.0).min(1e6) * nanometres;
        if thickness > 0.0 {
            material.iridescence = number(&pbr.thin_film_factor, 1.0);
            material.iridescence_ior = number(&pbr.thin_film_ior, 1.5).max(1.0);
            material.iridescence_thickness = [thickness; 2];
        }
    }
}

fn roughness(roughness: &MaterialMap, glossiness: &MaterialMap, default: f32) -> f32 {
    number(roughness, 1.0 - number(glossiness, 1.0 - default))
}

fn max_parameter(source: &ufbx::Material, name: &str) -> Option<f32> {
    convert::number(&source.element, &format!("3dsMax|Parameters|{name}"))
}
