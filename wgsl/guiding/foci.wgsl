// Foci: the gaps that light comes through and the bright spots that it comes from, as ellipsoids that the
// whole scene shares (after Rath et al. 2023). `src/guiding` fits them, and has the same density.
//
// In the space where a focus is a unit sphere, the density of a direction falls with the cube of
// `spread + 1 - cos`.
//import state/batch

fn to_focus_space(focus: Focus, v: vec3f) -> vec3f {
    return vec3f(focus.row_x * v.x, dot(focus.row_y, v.xy), dot(focus.row_z, v));
}

fn from_focus_space(focus: Focus, v: vec3f) -> vec3f {
    let x = v.x / focus.row_x;
    let y = (v.y - focus.row_y.x * x) / focus.row_y.y;
    return vec3f(x, y, (v.z - focus.row_z.x * x - focus.row_z.y * y) / focus.row_z.z);
}

// The direction to the focus in its own space (xyz), and its spread (w).
fn focus_seen_from(focus: Focus, position: vec3f) -> vec4f {
    let towards = to_focus_space(focus, focus.centre - position);
    return vec4f(normalize_or(towards, vec3f(0.0, 0.0, 1.0)), clamp(2.0 / max(length_squared(towards), 1e-12), 1e-6, 100.0));
}

fn focus_pdf(focus: Focus, position: vec3f, direction: vec3f) -> f32 {
    let seen = focus_seen_from(focus, position);
    let stretched = to_focus_space(focus, direction);
    let shrink = inverseSqrt(length_squared(stretched));
    let falloff = shrink / (seen.w + 0.5 * length_squared(stretched * shrink - seen.xyz));
    return square(seen.w * (seen.w + 2.0)) / (4.0 * PI * (seen.w + 1.0)) * (focus.determinant * falloff * falloff * falloff);
}

fn focus_direction(focus: Focus, position: vec3f, u: vec2f) -> vec3f {
    let seen = focus_seen_from(focus, position);
    let drop = seen.w * (inverseSqrt(mix(1.0, square(seen.w / (seen.w + 2.0)), u.x)) - 1.0);
    return normalize(from_focus_space(focus, basis_about(seen.xyz) * cap_direction(vec2f(saturate(0.5 * drop), u.y), 2.0)));
}

// Chances are bytes, with the first focus's lowest. This drops that one.
fn later_chances(chances: vec4u) -> vec4u {
    return (chances >> vec4u(8u)) | vec4u(chances.yzw << vec3u(24u), 0u);
}

fn first_chance(chances: vec4u) -> f32 {
    return f32(chances.x & 0xffu) / 256.0;
}

// Training aims at every focus now and then, or no cell would find a new one.
fn with_exploration(chances: vec4u) -> vec4u {
    let least = vec4u(48u / max(batch.focus_count, 1u) * 0x01010101u);
    let three_quarters = chances - ((chances >> vec4u(2u)) & vec4u(0x3f3f3f3fu));
    return three_quarters + least;
}
