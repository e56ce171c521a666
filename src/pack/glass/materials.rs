//! The materials that light is followed through in ways of its own.

use crate::scene::{AlphaMode, Material, Scene, TextureSlot};

/// The roughness below which a lobe is a delta: the root of `SMOOTH_ALPHA` in `wgsl/bsdf/ggx.wgsl`.
const SMOOTH: f32 = 0.0316;
/// Light sampling at a rougher surface finds its caustics well enough.
const ROUGHEST_CASTER: f32 = 0.2;

/// Whether it is smooth glass with no layer that `wgsl/scene/panes.wgsl` leaves out.
pub(crate) fn suits_a_pane(m: &Material) -> bool {
    let is_smooth = m.roughness < SMOOTH && m.texture(TextureSlot::SpecularGlossiness).is_none();
    let layers = [m.clearcoat, m.sheen_colour.max_element(), m.iridescence, m.anisotropy];
    let is_plain_solid = |volume: &crate::scene::Volume| {
        !volume.scatters()
            && m.alpha_mode == AlphaMode::Opaque
            && m.texture(TextureSlot::Normal).is_none()
    };
    is_lit(m)
        && m.transmission > 0.0
        && is_smooth
        && layers.iter().all(|&weight| weight <= 0.0)
        && m.medium().is_none_or(is_plain_solid)
}

/// Whether it is mostly glass or metal, and nearly smooth. A texture counts by its mean.
pub(crate) fn casts_caustics(scene: &Scene, m: &Material) -> bool {
    let mean = |slot| {
        let Some(texture) = m.texture(slot) else { return glam::Vec4::ONE };
        let bitmap = scene.bitmap(texture.bitmap);
        let indices = (0..bitmap.pixels().len()).step_by(bitmap.pixels().len() / 251 + 1);
        let count = indices.len() as f32;
        indices.map(|index| bitmap.data(index)).sum::<glam::Vec4>() / count
    };
    let is_polished = || {
        let packed = mean(TextureSlot::MetallicRoughness);
        let roughness =
            1.0 - (1.0 - m.roughness * packed.y) * mean(TextureSlot::SpecularGlossiness).w;
        let transmission = m.transmission * mean(TextureSlot::Transmission).x;
        roughness <= ROUGHEST_CASTER && transmission.max(m.metallic * packed.z) >= 0.5
    };
    suits_a_pane(m) || (is_lit(m) && m.transmission.max(m.metallic) >= 0.5 && is_polished())
}

fn is_lit(m: &Material) -> bool {
    !(m.unlit || m.shadow_catcher || m.is_fog_boundary())
}

impl Scene {
    /// Whether `Settings::caustics` can change its picture.
    pub(crate) fn has_glass_or_mirrors(&self) -> bool {
        self.materials().any(|(_, material)| casts_caustics(self, material))
    }
}
