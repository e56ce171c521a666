//! The materials whose light is found by shadow rays that pass them, or by photons.

use glam::Vec4;

use super::{AlphaMode, Material, Scene, TextureSlot, Volume};

/// The roughness below which a lobe is a delta: the root of `SMOOTH_ALPHA` in `wgsl/bsdf/ggx.wgsl`.
const SMOOTH: f32 = 0.0316;
/// Light sampling at a rougher surface finds its caustics well enough.
const ROUGHEST_CASTER: f32 = 0.2;

impl Material {
    /// Whether it is smooth glass with no layer that `wgsl/scene/panes.wgsl` leaves out.
    pub(crate) fn suits_a_pane(&self) -> bool {
        let is_smooth =
            self.roughness < SMOOTH && self.texture(TextureSlot::SpecularGlossiness).is_none();
        let layers =
            [self.clearcoat, self.sheen_colour.max_element(), self.iridescence, self.anisotropy];
        let is_plain_solid = |volume: &Volume| {
            !volume.scatters()
                && self.alpha_mode == AlphaMode::Opaque
                && self.texture(TextureSlot::Normal).is_none()
        };
        self.is_ordinary_surface()
            && self.transmission > 0.0
            && is_smooth
            && layers.iter().all(|&weight| weight <= 0.0)
            && self.medium().is_none_or(is_plain_solid)
    }

    fn is_ordinary_surface(&self) -> bool {
        !(self.unlit || self.shadow_catcher || self.is_fog_boundary())
    }
}

impl Scene {
    /// Whether it is a pane's, or mostly glass or metal and nearly smooth. A texture counts by its mean.
    pub(crate) fn casts_caustics(&self, m: &Material) -> bool {
        let is_polished = || {
            let packed = self.mean_data(m, TextureSlot::MetallicRoughness);
            let glossiness = self.mean_data(m, TextureSlot::SpecularGlossiness).w;
            let roughness = 1.0 - (1.0 - m.roughness * packed.y) * glossiness;
            let transmission = m.transmission * self.mean_data(m, TextureSlot::Transmission).x;
            roughness <= ROUGHEST_CASTER && transmission.max(m.metallic * packed.z) >= 0.5
        };
        m.suits_a_pane()
            || (m.is_ordinary_surface() && m.transmission.max(m.metallic) >= 0.5 && is_polished())
    }

    /// Whether `Settings::caustics` can change its picture.
    pub(crate) fn has_glass_or_mirrors(&self) -> bool {
        self.materials().any(|(_, material)| self.casts_caustics(material))
    }

    /// Of a few hundred texels; 1 without a texture.
    fn mean_data(&self, material: &Material, slot: TextureSlot) -> Vec4 {
        let Some(texture) = material.texture(slot) else { return Vec4::ONE };
        let bitmap = self.bitmap(texture.bitmap);
        let indices = (0..bitmap.pixels().len()).step_by(bitmap.pixels().len() / 251 + 1);
        let count = indices.len() as f32;
        indices.map(|index| bitmap.data(index)).sum::<Vec4>() / count
    }
}
