//! The values of one vertex: mending them, and packing them into words.

use glam::{Vec2, Vec3, Vec4};

use crate::scene::Part;

/// Exporters write NaN for vertices that were never unwrapped.
pub(crate) fn usable(uv: Vec2) -> Vec2 {
    if uv.abs().cmplt(Vec2::splat(1e9)).all() { uv } else { Vec2::ZERO }
}

/// The vertex's normal, or the triangle's where that is missing or zero.
pub(crate) fn corner_normal(part: &Part, triangle: usize, index: usize) -> Vec3 {
    part.normals.get(index).and_then(|normal| normal.try_normalize()).unwrap_or_else(|| {
        let [a, b, c] = part.corners(triangle).map(Vec3::as_dvec3);
        (b - a).cross(c - a).normalize_or(glam::DVec3::Z).as_vec3()
    })
}

/// The lowest bit holds the bitangent's sign.
pub(super) fn pack_tangent(tangent: Vec4) -> u32 {
    pack_direction(tangent.truncate().normalize_or(Vec3::X)) & !1 | u32::from(tangent.w < 0.0)
}

pub(super) fn pack_snorm(pair: Vec2) -> u32 {
    let [x, y] = pair.to_array().map(|v| (v.clamp(-1.0, 1.0) * 32767.0).round() as i16 as u16);
    u32::from(x) | u32::from(y) << 16
}

/// The inverse of WGSL's `unpack_direction`.
pub(super) fn pack_direction(direction: Vec3) -> u32 {
    let flat = direction.truncate() / direction.abs().element_sum();
    let folded = (1.0 - Vec2::new(flat.y, flat.x).abs()).copysign(flat);
    pack_snorm(if direction.z < 0.0 { folded } else { flat })
}
