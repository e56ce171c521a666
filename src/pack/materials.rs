//! Material, texture and medium records, and the shader features that they call for.

use std::f32::consts::FRAC_PI_4;

use glam::{Vec2, Vec3};

use super::Atlases;
use crate::error::{Error, Result};
use crate::layout::{self, Declaration, Medium, ShaderVariant, snake_case};
use crate::scene::{AlphaMode, GridMedium, Material, Scene, Texture, TextureSlot, Wrap};

/// A path keeps medium ids in 16 bits.
const MAX_MEDIA: usize = 0xffff;

#[derive(Default)]
pub(crate) struct Materials {
    pub records: Vec<layout::Material>,
    pub textures: Vec<layout::Texture>,
    /// The vacuum comes first.
    pub media: Vec<Medium>,
    float_slots: u32,
    /// By material. They are stored with each volume.
    grid_media: Vec<Option<GridMedium>>,
}

impl Materials {
    /// Textures that are not in the atlases are left out.
    pub fn new(scene: &Scene, atlases: &Atlases) -> Result<Self> {
        let mut packed =
            Self { media: vec![Medium { ior: 1.0, ..Medium::default() }], ..Self::default() };
        for (_, material) in scene.materials() {
            let mut record = material_record(material);
            record.flags |= joined([
                (layout::MATERIAL_PANE, material.suits_a_pane()),
                (layout::MATERIAL_CASTER, scene.casts_caustics(material)),
            ]);
            record.first_texture = packed.textures.len() as u32;
            for (&slot, texture) in &material.textures {
                if let Some(place) = atlases.place_of(scene, texture.bitmap, slot) {
                    record.slots |= slot_bit(slot);
                    if place.flags & layout::TEXTURE_FLOAT != 0 {
                        packed.float_slots |= slot_bit(slot);
                    }
                    packed.textures.push(texture_record(texture, place));
                }
            }
            if let Some(volume) = material.medium() {
                record.medium = packed.media.len() as u32;
                packed.media.push(Medium {
                    extinction: volume.extinction(),
                    ior: record.ior,
                    albedo: if volume.scatters() {
                        volume.scattering_albedo.saturate()
                    } else {
                        Vec3::ZERO
                    },
                    anisotropy: volume.scattering_anisotropy.clamp(-0.99, 0.99),
                    dispersion: material.dispersion.clamp(0.0, 100.0),
                    is_fog: material.is_fog_boundary().into(),
                    unused: Vec2::ZERO,
                });
            }
            packed.records.push(record);
            packed.grid_media.push(material.grid_medium);
        }
        if packed.media.len() > MAX_MEDIA + 1 {
            return Err(Error::Limit(format!(
                "at most {MAX_MEDIA} materials can enclose a medium"
            )));
        }
        Ok(packed)
    }

    /// The three tables, as they follow each other on the device.
    pub fn rows(&self) -> Vec<layout::Row> {
        use bytemuck::cast_slice;
        [cast_slice(&self.records), cast_slice(&self.textures), cast_slice(&self.media)].concat()
    }

    /// Whether these can overwrite the others' rows, with no change to any other table.
    pub fn can_replace(&self, other: &Self) -> bool {
        let outline = |m: &layout::Material| (m.flags, m.emission, m.medium);
        self.records.iter().map(outline).eq(other.records.iter().map(outline))
            && (&self.textures, self.media.len()) == (&other.textures, other.media.len())
            && self.grid_media == other.grid_media
    }

    pub fn switch_on(&self, variant: &mut ShaderVariant) {
        let any = |test: fn(&layout::Material) -> bool| self.records.iter().any(test);
        variant.used_slots = self.records.iter().fold(0, |all, record| all | record.slots);
        variant.float_slots = self.float_slots;
        variant.has_second_uvs =
            self.textures.iter().any(|t| t.flags & layout::TEXTURE_SECOND_UVS != 0);
        variant.has_alpha =
            any(|m| m.flags & (layout::MATERIAL_MASK | layout::MATERIAL_BLEND) != 0);
        variant.has_culling = any(|m| m.flags & layout::MATERIAL_CULLED != 0);
        variant.has_unlit = any(|m| m.flags & layout::MATERIAL_UNLIT != 0);
        variant.has_catchers = any(|m| m.flags & layout::MATERIAL_CATCHER != 0);
        variant.has_emission = any(|m| m.emission != Vec3::ZERO);
        variant.has_specular =
            any(|m| m.specular + m.metallic + m.transmission + m.iridescence > 0.0);
        variant.has_transmission = any(|m| m.transmission > 0.0);
        variant.has_diffuse_transmission = any(|m| m.diffuse_transmission > 0.0);
        variant.has_clearcoat = any(|m| m.clearcoat > 0.0);
        variant.has_sheen = any(|m| m.sheen_colour != Vec3::ZERO);
        variant.has_anisotropy = any(|m| m.anisotropy > 0.0);
        variant.has_iridescence = any(|m| m.iridescence > 0.0);
        variant.has_hair = any(|m| m.flags & layout::MATERIAL_HAIR != 0);
        variant.has_volumes = self.media.len() > 1;
        variant.has_dispersion = self.media.iter().any(|medium| medium.dispersion > 0.0);
        variant.has_scattering = self.media.iter().any(|medium| medium.albedo != Vec3::ZERO);
    }
}

fn slot_bit(slot: TextureSlot) -> u32 {
    1 << slot as u32
}

/// A `SLOT_` constant for each texture slot, and `SRGB_SLOTS`.
pub(crate) fn slot_declarations() -> Vec<Declaration> {
    let slots = TextureSlot::ALL.iter().copied();
    let srgb: u32 = slots.clone().filter(|slot| slot.is_srgb()).map(slot_bit).sum();
    let name = |slot| format!("SLOT_{}", snake_case(&format!("{slot:?}")).to_uppercase());
    slots
        .map(|slot| Declaration::constant(&name(slot), format!("{}u", slot_bit(slot))))
        .chain([Declaration::constant("SRGB_SLOTS", format!("{srgb}u"))])
        .collect()
}

fn material_record(m: &Material) -> layout::Material {
    let unit = |value: f32| value.clamp(0.0, 1.0);
    let (alpha_flag, alpha_cutoff) = match m.alpha_mode {
        AlphaMode::Opaque => (0, 0.0),
        AlphaMode::Mask(cutoff) => (layout::MATERIAL_MASK, cutoff),
        AlphaMode::Blend => (layout::MATERIAL_BLEND, 0.0),
    };
    let flags = [
        (layout::MATERIAL_SINGLE_SIDED, !m.back_emits()),
        (layout::MATERIAL_CULLED, !m.double_sided && m.medium().is_none()),
        (layout::MATERIAL_FOG_BOUNDARY, m.is_fog_boundary()),
        (layout::MATERIAL_UNLIT, m.unlit),
        (layout::MATERIAL_CATCHER, m.shadow_catcher && !m.unlit),
        (layout::MATERIAL_HAIR, m.hair.is_some()),
    ];
    let hair = m.hair.unwrap_or_default();
    let (anisotropy_sin, anisotropy_cos) = m.anisotropy_rotation.sin_cos();
    layout::Material {
        flags: alpha_flag | joined(flags),
        base_colour: m.base_colour.saturate(),
        emission: if m.emits() {
            m.emission.clamp(Vec3::ZERO, Vec3::splat(1e18))
        } else {
            Vec3::ZERO
        },
        alpha: unit(m.alpha),
        alpha_cutoff,
        metallic: unit(m.metallic),
        roughness: unit(m.roughness),
        // glTF writes 0 for an infinite index.
        ior: if m.ior <= 0.0 { 1e3 } else { m.ior.clamp(0.1, 1e3) },
        normal_scale: m.normal_scale.clamp(-1e3, 1e3),
        specular_colour: m.specular_colour.clamp(Vec3::ZERO, Vec3::splat(1e12)),
        specular: unit(m.specular),
        diffuse_transmission_colour: m.diffuse_transmission_colour.saturate(),
        diffuse_transmission: unit(m.diffuse_transmission),
        sheen_colour: m.sheen_colour.saturate(),
        sheen_roughness: unit(m.sheen_roughness),
        clearcoat: unit(m.clearcoat),
        clearcoat_roughness: unit(m.clearcoat_roughness),
        clearcoat_normal_scale: m.clearcoat_normal_scale.clamp(-1e3, 1e3),
        transmission: unit(m.transmission),
        anisotropy: unit(m.anisotropy),
        anisotropy_cos,
        anisotropy_sin,
        occlusion_strength: unit(m.occlusion_strength),
        iridescence: unit(m.iridescence),
        film_ior: m.iridescence_ior.clamp(1.0, 10.0),
        film_thinnest: m.iridescence_thickness[0].clamp(0.0, 1e5),
        film_thickest: m.iridescence_thickness[1].clamp(0.0, 1e5),
        hair_radial_roughness: unit(hair.radial_roughness),
        // Shaders take the sine of four times this.
        hair_tilt: hair.tilt.clamp(-FRAC_PI_4, FRAC_PI_4),
        hair_depth: hair.scattering_depth(),
        ..Default::default()
    }
}

/// `place` holds the fields that say where the bitmap is.
fn texture_record(texture: &Texture, place: layout::Texture) -> layout::Texture {
    let flags = [
        (layout::TEXTURE_CLAMP_U, texture.wrap[0] == Wrap::Clamp),
        (layout::TEXTURE_CLAMP_V, texture.wrap[1] == Wrap::Clamp),
        (layout::TEXTURE_MIRROR_U, texture.wrap[0] == Wrap::Mirror),
        (layout::TEXTURE_MIRROR_V, texture.wrap[1] == Wrap::Mirror),
        (layout::TEXTURE_NEAREST, texture.nearest),
        (layout::TEXTURE_SECOND_UVS, texture.uv_set == 1),
    ];
    let (linear, shift) = (texture.transform.matrix2, texture.transform.translation);
    let size = Vec2::new((place.size & 0xffff) as f32, (place.size >> 16) as f32);
    layout::Texture {
        u_row: linear.row(0).extend(shift.x),
        v_row: linear.row(1).extend(shift.y),
        flags: place.flags | joined(flags),
        texels_per_uv: (linear.determinant().abs() * size.element_product()).sqrt().min(1e12),
        ..place
    }
}

fn joined<const N: usize>(flags: [(u32, bool); N]) -> u32 {
    flags.iter().filter(|(_, set)| *set).map(|(flag, _)| flag).sum()
}
