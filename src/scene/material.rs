//! The layered material, which follows glTF and its `KHR_materials_` extensions.

use std::collections::BTreeMap;

use glam::{Affine2, Vec3};

use super::BitmapId;
use crate::error::{Result, require};

/// How a material's alpha is used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Alpha is ignored.
    #[default]
    Opaque,
    /// The surface exists where alpha is at least this cutoff.
    Mask(f32),
    /// Alpha is the share of rays that the surface stops.
    Blend,
}

/// What a texture shows outside 0..1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// It tiles.
    #[default]
    Repeat,
    /// Its edge goes on.
    Clamp,
    /// It tiles, with every other copy mirrored.
    Mirror,
}

/// A bitmap and how it lies on a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The pixels.
    pub bitmap: BitmapId,
    /// Which of a part's two sets of texture coordinates to use.
    pub uv_set: u32,
    /// Applied to the texture coordinates.
    pub transform: Affine2,
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// Whether magnified texels are hard squares.
    pub nearest: bool,
}

impl Texture {
    /// A smooth, tiling texture on the first set of coordinates.
    pub fn new(bitmap: BitmapId) -> Self {
        let wrap = [Wrap::Repeat; 2];
        Self { bitmap, uv_set: 0, transform: Affine2::IDENTITY, wrap, nearest: false }
    }
}

macro_rules! slots {
    ($($(#[$doc:meta])+ $name:ident),+ $(,)?) => {
        /// The parameter that a texture multiplies, and the channels that it reads.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "import-core", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "import-core", serde(rename_all = "snake_case"))]
        #[non_exhaustive]
        pub enum TextureSlot { $($(#[$doc])+ $name),+ }

        impl TextureSlot {
            pub(crate) const ALL: &[Self] = &[$(Self::$name),+];
        }
    };
}
slots! {
    /// sRGB colour, and alpha.
    BaseColour,
    /// Roughness in green, metallic in blue.
    MetallicRoughness,
    /// A tangent-space normal.
    Normal,
    /// Baked ambient occlusion in red. It darkens on top of the occlusion that is traced.
    Occlusion,
    /// sRGB colour.
    Emission,
    /// Alpha.
    Specular,
    /// sRGB colour.
    SpecularColour,
    /// sRGB specular colour, with one minus roughness in alpha.
    SpecularGlossiness,
    /// Red.
    Transmission,
    /// Alpha.
    DiffuseTransmission,
    /// sRGB colour.
    DiffuseTransmissionColour,
    /// Red.
    Clearcoat,
    /// Green.
    ClearcoatRoughness,
    /// A tangent-space normal.
    ClearcoatNormal,
    /// sRGB colour.
    SheenColour,
    /// Alpha.
    SheenRoughness,
    /// A tangent-space direction in red and green, strength in blue.
    Anisotropy,
    /// Red.
    Iridescence,
    /// Green, from the least thickness to the greatest.
    IridescenceThickness,
}

impl TextureSlot {
    pub(crate) fn is_srgb(self) -> bool {
        use TextureSlot::*;
        matches!(
            self,
            BaseColour
                | Emission
                | SpecularColour
                | SpecularGlossiness
                | DiffuseTransmissionColour
                | SheenColour
        )
    }
}

/// The homogeneous medium inside a closed surface.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Volume {
    /// What is left of white light after `attenuation_distance`.
    pub attenuation_colour: Vec3,
    /// In metres; infinite for a clear medium.
    pub attenuation_distance: f32,
    /// The share of the attenuated light that is scattered rather than absorbed.
    pub scattering_albedo: Vec3,
    /// Henyey and Greenstein's g: -1 scatters back, 0 evenly, 1 forward.
    pub scattering_anisotropy: f32,
}

impl Default for Volume {
    fn default() -> Self {
        Self {
            attenuation_colour: Vec3::ONE,
            attenuation_distance: f32::INFINITY,
            scattering_albedo: Vec3::ZERO,
            scattering_anisotropy: 0.0,
        }
    }
}

impl Volume {
    /// The extinction coefficient, per metre.
    pub(crate) fn extinction(&self) -> Vec3 {
        let colour = self.attenuation_colour.clamp(Vec3::splat(1e-6), Vec3::ONE);
        (colour.map(|c| c.recip().ln()) / self.attenuation_distance).min(Vec3::splat(1e12))
    }

    pub(crate) fn scatters(&self) -> bool {
        (self.extinction() * self.scattering_albedo).max_element() > 0.0
    }
}

/// What fills a volume that is shaped by [`VolumeGrids`](super::VolumeGrids).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct GridMedium {
    /// The extinction in each metre of the world, where the density grid is 1.
    pub density: Vec3,
    /// The share of the extinction that is scattered rather than absorbed.
    pub albedo: Vec3,
    /// Henyey and Greenstein's g: -1 scatters back, 0 evenly, 1 forward.
    pub anisotropy: f32,
    /// The radiance that each metre adds where the emission grid is 1. With only a temperature grid,
    /// that is at 1000 K, and it grows with the fourth power of the temperature.
    pub emission: Vec3,
    /// The kelvins where the temperature grid is 1.
    pub temperature: f32,
}

impl Default for GridMedium {
    fn default() -> Self {
        Self {
            density: Vec3::ONE,
            albedo: Vec3::splat(0.8),
            anisotropy: 0.0,
            emission: Vec3::ONE,
            temperature: 1.0,
        }
    }
}

/// Makes curves scatter light as fibres do (Chiang et al. 2016). Of the rest of the material, they keep
/// the base colour, which a mass of them then shows, the roughness along the fibre, and the index.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hair {
    /// The roughness around the fibre. More looks softer.
    pub radial_roughness: f32,
    /// The angle of the cuticle's scales in radians, which moves the white highlight towards the
    /// strand's start and the coloured one towards its end.
    pub tilt: f32,
}

impl Default for Hair {
    fn default() -> Self {
        Self { radial_roughness: 0.3, tilt: 2f32.to_radians() }
    }
}

impl Hair {
    /// The base colour of fibres that absorb this much in each of their radii.
    pub fn colour_of_absorption(&self, absorption: Vec3) -> Vec3 {
        absorption.map(|own| (-self.scattering_depth() * own.max(0.0).sqrt()).exp())
    }

    /// The base colour of fibres with these two pigments (d'Eon et al. 2011). Eumelanin is about 0.3 in
    /// blond hair, 1.3 in brown and 8 in black. Pheomelanin makes it red.
    pub fn colour_of_melanin(&self, eumelanin: f32, pheomelanin: f32) -> Vec3 {
        let [brown, red] = [Vec3::new(0.419, 0.697, 1.37), Vec3::new(0.187, 0.4, 1.05)];
        self.colour_of_absorption(brown * eumelanin + red * pheomelanin)
    }

    /// Chiang's fit: the colour's logarithm is minus this times the root of the absorption.
    pub(crate) fn scattering_depth(&self) -> f32 {
        let roughness = self.radial_roughness.clamp(0.0, 1.0);
        [0.245, 5.574, -10.73, 2.532, -0.215, 5.969]
            .iter()
            .fold(0.0, |sum, term| sum * roughness + term)
    }
}

/// How a surface reflects, transmits and emits. Weights, roughnesses and reflected colours are
/// clamped to 0..=1. The default is a light grey, two-sided plastic.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// A label for people.
    pub name: String,
    /// The diffuse colour, a metal's reflectance, and the tint of transmitted light.
    pub base_colour: Vec3,
    /// Coverage, as `alpha_mode` reads it.
    pub alpha: f32,
    /// How alpha is used.
    pub alpha_mode: AlphaMode,
    /// If false, only the front emits, and camera rays pass through the back.
    pub double_sided: bool,
    /// Only the front emits, even if the surface is double-sided.
    pub one_sided_emission: bool,
    /// Shows the base colour whatever the lighting.
    pub unlit: bool,
    /// The camera sees the sky through it, darkened by the shadows that fall on it. To every other
    /// ray it is the surface that the other fields describe.
    pub shadow_catcher: bool,
    /// 0 is a dielectric, 1 a metal.
    pub metallic: f32,
    /// 0 is a mirror or clear glass.
    pub roughness: f32,
    /// Emitted radiance.
    pub emission: Vec3,
    /// Scales the tilt of the normal texture.
    pub normal_scale: f32,
    /// How much of the occlusion texture applies.
    pub occlusion_strength: f32,
    /// The index of refraction, which also sets a dielectric's reflectance.
    pub ior: f32,
    /// The weight of a dielectric's reflection; 0 leaves a Lambertian surface.
    pub specular: f32,
    /// Multiplies a dielectric's reflectance head on; it may exceed 1.
    pub specular_colour: Vec3,
    /// The share of the dielectric base that is glass.
    pub transmission: f32,
    /// The share of the diffuse base that scatters to the far side.
    pub diffuse_transmission: f32,
    /// The colour of that light.
    pub diffuse_transmission_colour: Vec3,
    /// The medium that the surface encloses. Without one, the surface is a thin sheet.
    pub volume: Option<Volume>,
    /// 20 divided by the Abbe number.
    pub dispersion: f32,
    /// The weight of a clear layer on top.
    pub clearcoat: f32,
    /// The roughness of that layer.
    pub clearcoat_roughness: f32,
    /// Scales the tilt of that layer's normal texture.
    pub clearcoat_normal_scale: f32,
    /// The colour of a layer of fibres; black for none.
    pub sheen_colour: Vec3,
    /// The roughness of that layer.
    pub sheen_roughness: f32,
    /// How far highlights stretch along the tangent.
    pub anisotropy: f32,
    /// Turns the stretch, in radians counter-clockwise from the tangent.
    pub anisotropy_rotation: f32,
    /// The weight of a thin film.
    pub iridescence: f32,
    /// The film's index of refraction.
    pub iridescence_ior: f32,
    /// The film's least and greatest thickness in nanometres; the greatest without a texture.
    pub iridescence_thickness: [f32; 2],
    /// Replaces the layers above on curves. Other surfaces ignore it.
    pub hair: Option<Hair>,
    /// All that a part with grids reads of its material. Without one it gets the default.
    pub grid_medium: Option<GridMedium>,
    /// The textures that multiply the parameters above.
    pub textures: BTreeMap<TextureSlot, Texture>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_colour: Vec3::splat(0.8),
            alpha: 1.0,
            alpha_mode: AlphaMode::Opaque,
            double_sided: true,
            one_sided_emission: false,
            unlit: false,
            shadow_catcher: false,
            metallic: 0.0,
            roughness: 0.5,
            emission: Vec3::ZERO,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            ior: 1.5,
            specular: 1.0,
            specular_colour: Vec3::ONE,
            transmission: 0.0,
            diffuse_transmission: 0.0,
            diffuse_transmission_colour: Vec3::ONE,
            volume: None,
            dispersion: 0.0,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            sheen_colour: Vec3::ZERO,
            sheen_roughness: 0.0,
            anisotropy: 0.0,
            anisotropy_rotation: 0.0,
            iridescence: 0.0,
            iridescence_ior: 1.3,
            iridescence_thickness: [100.0, 400.0],
            hair: None,
            grid_medium: None,
            textures: BTreeMap::new(),
        }
    }
}

impl Material {
    /// A Lambertian surface.
    pub fn matte(colour: Vec3) -> Self {
        Self { base_colour: colour, roughness: 1.0, specular: 0.0, ..Self::default() }
    }

    /// A metal; a mirror at roughness 0.
    pub fn metal(colour: Vec3, roughness: f32) -> Self {
        Self { base_colour: colour, metallic: 1.0, roughness, ..Self::default() }
    }

    /// Solid, clear glass.
    pub fn glass(ior: f32, roughness: f32) -> Self {
        let volume = Some(Volume::default());
        Self {
            base_colour: Vec3::ONE,
            transmission: 1.0,
            ior,
            roughness,
            volume,
            ..Self::default()
        }
    }

    /// A black surface that emits this radiance.
    pub fn lamp(radiance: Vec3) -> Self {
        Self { emission: radiance, ..Self::matte(Vec3::ZERO) }
    }

    /// Fog behind an invisible boundary, in which light travels `mean_free_path` metres on average
    /// before it meets a particle of this albedo.
    pub fn fog(albedo: Vec3, mean_free_path: f32) -> Self {
        let volume = Volume {
            attenuation_colour: Vec3::splat((-1f32).exp()),
            attenuation_distance: mean_free_path,
            scattering_albedo: albedo,
            ..Volume::default()
        };
        Self { volume: Some(volume), ..Self::glass(1.0, 0.0) }
    }

    /// Hair or fur of this colour, for curves.
    pub fn hair(colour: Vec3) -> Self {
        let hair = Some(Hair::default());
        Self { base_colour: colour, roughness: 0.3, ior: 1.55, hair, ..Self::default() }
    }

    /// Smoke, a cloud or fire, for a part with grids.
    pub fn smoke(medium: GridMedium) -> Self {
        Self { grid_medium: Some(medium), ..Self::matte(Vec3::splat(0.8)) }
    }

    pub(crate) fn texture(&self, slot: TextureSlot) -> Option<&Texture> {
        self.textures.get(&slot)
    }

    pub(crate) fn emits(&self) -> bool {
        !self.unlit && self.emission.max_element() > 0.0
    }

    /// Textured emission, such as a screen's, does not make a lamp.
    #[cfg(feature = "import-core")]
    pub(crate) fn is_lamp(&self) -> bool {
        self.emits() && self.texture(TextureSlot::Emission).is_none()
    }

    pub(crate) fn back_emits(&self) -> bool {
        self.double_sided && !self.one_sided_emission
    }

    pub(crate) fn transmits(&self) -> bool {
        !self.unlit && (self.transmission > 0.0 || self.diffuse_transmission > 0.0)
    }

    /// The medium behind the surface, if light can get in.
    pub(crate) fn medium(&self) -> Option<&Volume> {
        self.volume.as_ref().filter(|_| self.transmits())
    }

    /// Whether the surface only marks where a scattering medium ends, and does nothing to light.
    pub(crate) fn is_fog_boundary(&self) -> bool {
        self.medium().is_some_and(Volume::scatters)
            && self.ior == 1.0
            && self.transmission >= 1.0
            && self.base_colour.min_element() >= 1.0
            && self.metallic <= 0.0
            && self.clearcoat <= 0.0
            && self.sheen_colour.max_element() <= 0.0
            && self.textures.is_empty()
            && !self.emits()
    }

    /// The set of texture coordinates that tangents must follow, if the material needs tangents.
    pub(crate) fn tangent_uv_set(&self) -> Option<u32> {
        [TextureSlot::Normal, TextureSlot::ClearcoatNormal, TextureSlot::Anisotropy]
            .iter()
            .find_map(|&slot| self.texture(slot))
            .map(|texture| texture.uv_set)
            .or((self.anisotropy > 0.0).then_some(0))
    }

    pub(super) fn validate(&self, bitmap_count: usize) -> Result<()> {
        let name = &self.name;
        let volume = self.volume.unwrap_or_default();
        let cutoff = if let AlphaMode::Mask(cutoff) = self.alpha_mode { cutoff } else { 0.0 };
        macro_rules! finite {
            ($owner:expr => $($field:ident),+) => {$(
                let what = stringify!($field);
                require!($owner.$field.is_finite(), "material '{name}': {what} is not finite");
            )+};
        }
        finite!(self => base_colour, alpha, metallic, roughness, emission, normal_scale, ior);
        finite!(self => occlusion_strength, specular, specular_colour, transmission, dispersion);
        finite!(self => diffuse_transmission, diffuse_transmission_colour, sheen_colour);
        finite!(self => clearcoat, clearcoat_roughness, clearcoat_normal_scale, sheen_roughness);
        finite!(self => anisotropy, anisotropy_rotation, iridescence, iridescence_ior);
        finite!(volume => attenuation_colour, scattering_albedo, scattering_anisotropy);
        finite!(self.hair.unwrap_or_default() => radial_roughness, tilt);
        finite!(self.grid_medium.unwrap_or_default() => density, albedo, anisotropy, emission, temperature);
        require!(cutoff.is_finite(), "material '{name}': the alpha cutoff is not finite");
        require!(
            self.iridescence_thickness.iter().all(|t| t.is_finite()),
            "material '{name}': iridescence_thickness is not finite"
        );
        require!(
            volume.attenuation_distance > 0.0,
            "material '{name}': attenuation_distance must be above 0"
        );
        for (slot, texture) in &self.textures {
            let problem = format!("material '{name}': the {slot:?} texture");
            require!(texture.bitmap.index() < bitmap_count, "{problem} has an unknown bitmap");
            require!(texture.uv_set < 2, "{problem} must use UV set 0 or 1");
            require!(texture.transform.is_finite(), "{problem} has a transform that is not finite");
        }
        Ok(())
    }
}
