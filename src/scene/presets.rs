//! The library of materials that have names. `docs/materials.md` gives the source of each figure.

use glam::Vec3;

use super::{AlphaMode, Hair, Material, TextureSlot};

/// A name's first word, its roughness and its anisotropy.
type Finish = (&'static str, f32, f32);

const POLISHED: Finish = ("polished", 0.05, 0.0);
const SATIN: Finish = ("satin", 0.3, 0.0);
const FINISHES: [Finish; 4] = [POLISHED, SATIN, ("brushed", 0.25, 0.5), ("blasted", 0.55, 0.0)];

const IRON: [f32; 3] = [0.529, 0.514, 0.494];
const ALUMINIUM: [f32; 3] = [0.908, 0.916, 0.922];

/// The reflectance head on, from measured optical constants under 6500 K light, and the usual finish.
const METALS: &[(&str, [f32; 3], Finish)] = &[
    ("steel", IRON, SATIN),
    ("stainless", [0.668, 0.640, 0.598], SATIN),
    ("aluminium", ALUMINIUM, SATIN),
    ("titanium", [0.617, 0.580, 0.542], SATIN),
    ("zinc", [0.875, 0.869, 0.855], SATIN),
    ("brass", [0.901, 0.783, 0.419], SATIN),
    ("bronze", [0.952, 0.717, 0.462], SATIN),
    ("copper", [0.922, 0.625, 0.521], SATIN),
    ("chrome", [0.550, 0.556, 0.554], POLISHED),
    ("nickel", [0.694, 0.642, 0.562], POLISHED),
    // Its red is 1.025, just outside Rec.709.
    ("gold", [1.0, 0.733, 0.366], POLISHED),
    ("silver", [0.989, 0.984, 0.978], POLISHED),
    ("platinum", [0.677, 0.640, 0.583], POLISHED),
];

/// The index of refraction at 587.6 nm, and the Abbe number.
const CLEAR: &[(&str, f32, f32)] = &[
    ("crown-glass", 1.5168, 64.1),
    ("flint-glass", 1.6200, 36.4),
    ("bottle-glass", 1.5234, 63.9),
    ("acrylic", 1.4906, 53.2),
    ("polycarbonate", 1.5848, 27.8),
    ("water", 1.3334, 55.7),
    ("quartz", 1.5443, 69.7),
    ("zirconia", 2.1588, 33.5),
    ("diamond", 2.4175, 55.3),
];

/// Other spellings of the names' words.
const SYNONYMS: &[(&str, &str)] = &[
    ("aluminum", "aluminium"),
    ("anodized", "anodised"),
    ("chromium", "chrome"),
    ("glossy", "gloss"),
    ("matt", "matte"),
];

fn clear(ior: f32, abbe_number: f32) -> Material {
    Material { dispersion: 20.0 / abbe_number, ..Material::glass(ior, 0.0) }
}

/// Every preset, with the finishes of the metals last.
fn library() -> impl Iterator<Item = Material> {
    let light_grey = Material::default().base_colour;
    let dielectric = |colour: [f32; 3], roughness| Material {
        base_colour: colour.into(),
        roughness,
        ..Material::default()
    };
    let coated = |base| Material { clearcoat: 1.0, clearcoat_roughness: 0.03, ..base };
    let corundum = |colour: [f32; 3]| clear(1.7682, 72.3).with_colour(colour.into());
    let (red, blue, white) = ([0.5, 0.02, 0.02], [0.03, 0.12, 0.45], [0.8; 3]);
    let by_eye = [
        ("plastic", Material::default()),
        ("matte", Material::matte(light_grey)),
        ("metal", Material::metal(light_grey, 0.3)),
        ("mirror", Material::metal(Vec3::splat(0.95), 0.0)),
        ("glass", Material::glass(1.5, 0.0)),
        ("lamp", Material::lamp(Vec3::splat(10.0))),
        ("fog", Material::fog(Vec3::splat(0.9), 10.0)),
        ("hair", Material::hair(Hair::default().colour_of_melanin(1.3, 0.0))),
        ("gloss-plastic", dielectric(white, 0.1)),
        ("matte-plastic", dielectric([0.18; 3], 0.6)),
        ("rubber", Material { specular: 0.6, ..dielectric([0.025; 3], 0.7) }),
        ("clay", Material { specular: 0.3, ..dielectric([0.55, 0.5, 0.45], 0.9) }),
        ("ceramic", coated(dielectric([0.85, 0.84, 0.8], 0.6))),
        ("gloss-paint", dielectric(red, 0.12)),
        ("satin-paint", dielectric(red, 0.38)),
        ("matte-paint", dielectric(red, 0.8)),
        ("car-paint", coated(Material { specular: 0.0, ..dielectric(red, 1.0) })),
        ("metallic-paint", coated(Material { metallic: 0.8, ..dielectric(blue, 0.4) })),
        ("powder-coat", dielectric(blue, 0.45)),
        (
            "anodised",
            Material { clearcoat_roughness: 0.3, ..coated(Material::metal(blue.into(), 0.38)) },
        ),
        // Graphite and oxide darken these below the bare metal.
        ("cast-iron", Material::metal(Vec3::from(IRON) * 0.4, 0.65)),
        ("black-oxide", Material::metal(Vec3::splat(0.06), 0.38)),
        ("frosted-glass", Material::glass(1.5234, 0.3)),
        ("sapphire", corundum([0.04, 0.12, 0.75])),
        ("ruby", corundum([0.75, 0.015, 0.06])),
    ];
    let named = |name: &str, material| Material { name: name.into(), ..material };
    let metal = |colour: [f32; 3], (_, roughness, anisotropy): Finish| Material {
        anisotropy,
        // The grooves run along the tangent, and highlights stretch across them.
        anisotropy_rotation: if anisotropy > 0.0 { std::f32::consts::FRAC_PI_2 } else { 0.0 },
        ..Material::metal(colour.into(), roughness)
    };
    let finished = METALS.iter().flat_map(move |&(name, colour, _)| {
        FINISHES.map(|finish| named(&format!("{}-{name}", finish.0), metal(colour, finish)))
    });
    (METALS.iter().map(move |&(name, colour, usual)| named(name, metal(colour, usual))))
        .chain(by_eye.map(|(name, material)| named(name, material)))
        .chain(CLEAR.iter().map(move |&(name, ior, abbe)| named(name, clear(ior, abbe))))
        .chain(finished)
}

/// A name's words in one spelling and order, so that `Steel, brushed` is `brushed-steel`.
fn words(name: &str) -> Vec<String> {
    let name = name.to_lowercase();
    let usual = |word| SYNONYMS.iter().find(|pair| pair.0 == word).map_or(word, |pair| pair.1);
    let mut words: Vec<_> = name.split(['-', '_', ' ', ',']).map(usual).collect();
    let implied = [("stainless", "steel"), ("anodised", "aluminium"), ("zirconia", "cubic")];
    for (word, redundant) in implied {
        if words.contains(&word) {
            words.retain(|other| *other != redundant);
        }
    }
    words.sort_unstable();
    words.into_iter().filter(|word| !word.is_empty()).map(Into::into).collect()
}

impl Material {
    /// The library's material of this name, such as `brushed-steel`, `car-paint` or `diamond`. Letter
    /// case, the order of the words and what separates them do not matter.
    pub fn preset(name: &str) -> Option<Self> {
        let wanted = words(name);
        library().find(|preset| words(&preset.name) == wanted)
    }

    /// The library's metals, plastics, paints and glasses, each with its name.
    pub fn presets() -> impl Iterator<Item = Self> {
        library()
    }

    /// This material, with what the other says of its surface rather than of its look. No preset is
    /// a volume, so a volume keeps its medium.
    #[cfg(feature = "import-core")]
    pub(crate) fn in_place_of(&self, other: &Self) -> Self {
        let Self { double_sided, grid_medium, .. } = *other;
        Self { name: other.name.clone(), double_sided, grid_medium, ..self.clone() }
    }

    /// The same material in this linear colour. For glass it is the colour of light that has passed
    /// in and out again, and for a volume its albedo. A colour texture is dropped, unless the material needs its alpha.
    pub fn with_colour(mut self, colour: Vec3) -> Self {
        if self.alpha_mode == AlphaMode::Opaque {
            self.textures.remove(&TextureSlot::BaseColour);
        }
        if let Some(medium) = &mut self.grid_medium {
            medium.albedo = colour;
        } else if self.emits() && self.base_colour == Vec3::ZERO {
            self.emission = colour * self.emission.max_element();
        } else if self.is_fog_boundary() {
            self.volume.iter_mut().for_each(|fog| fog.scattering_albedo = colour);
        } else {
            self.base_colour =
                colour.lerp(colour.map(f32::sqrt), self.transmission.clamp(0.0, 1.0));
        }
        self
    }
}

/// The finish and the metal, if the name has both.
#[cfg(feature = "import-core")]
pub(crate) fn split_finish(name: &str) -> Option<(&str, &str)> {
    name.split_once('-').filter(|(_, rest)| METALS.iter().any(|metal| metal.0 == *rest))
}
