// Constants and small vector helpers. Nothing here makes or relies on NaN or infinity.

const PI = 3.14159265358979;
const TAU = 2.0 * PI;
// The relative error of one rounding in any direction.
const ULP = 0x1p-23f;
// Stands in for an infinite distance.
const FAR = 1e30f;
const BELOW_ONE = 0x1.fffffep-1f;

fn max3(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}

fn min3(v: vec3f) -> f32 {
    return min(v.x, min(v.y, v.z));
}

fn mean3(v: vec3f) -> f32 {
    return (v.x + v.y + v.z) * (1.0 / 3.0);
}

fn luminance(colour: vec3f) -> f32 {
    return dot(colour, vec3f(0.2126, 0.7152, 0.0722));
}

fn square(x: f32) -> f32 {
    return x * x;
}

fn length_squared(v: vec3f) -> f32 {
    return dot(v, v);
}

fn safe_sqrt(x: f32) -> f32 {
    return sqrt(max(x, 0.0));
}

fn sine_from_cosine(cosine: f32) -> f32 {
    return safe_sqrt(1.0 - cosine * cosine);
}

// Unlike sign(), never zero.
fn side(x: f32) -> f32 {
    return select(1.0, -1.0, x < 0.0);
}

fn normalize_or(v: vec3f, fallback: vec3f) -> vec3f {
    let squared = dot(v, v);
    return select(fallback, v * inverseSqrt(max(squared, 1e-36)), squared > 1e-36);
}

// Tests the exponent's bits, because compilers fold `x != x` away.
fn is_finite(v: vec3f) -> bool {
    return all((bitcast<vec3u>(v) & vec3u(0x7f800000u)) != vec3u(0x7f800000u));
}

// Of a positive number, exactly.
fn floor_log2(x: f32) -> i32 {
    return (bitcast<i32>(x) >> 23u) - 127;
}

fn power_of_two(exponent: i32) -> f32 {
    return bitcast<f32>((exponent + 127) << 23u);
}

// A right-handed basis whose z is `n` (Duff et al. 2017).
fn basis_about(n: vec3f) -> mat3x3f {
    let s = side(n.z);
    let a = -1.0 / (s + n.z);
    let b = n.x * n.y * a;
    return mat3x3f(vec3f(1.0 + s * n.x * n.x * a, s * b, -s * n.x), vec3f(b, s + n.y * n.y * a, -n.y), n);
}

// The octahedral map (Cigolle et al. 2014).
fn to_octahedral(d: vec3f) -> vec2f {
    let p = d.xy / max(abs(d.x) + abs(d.y) + abs(d.z), 1e-20);
    return select(p, (1.0 - abs(p.yx)) * vec2f(side(p.x), side(p.y)), d.z < 0.0);
}

fn from_octahedral(p: vec2f) -> vec3f {
    let z = 1.0 - abs(p.x) - abs(p.y);
    return normalize(vec3f(p + min(z, 0.0) * vec2f(side(p.x), side(p.y)), z));
}

fn pack_direction(d: vec3f) -> u32 {
    return pack2x16snorm(to_octahedral(d));
}

fn unpack_direction(packed: u32) -> vec3f {
    return from_octahedral(unpack2x16snorm(packed));
}

// Veach's power heuristic, for the strategy whose density is `chosen`.
fn mis_weight(chosen: f32, other: f32) -> f32 {
    return 1.0 / (1.0 + square(min(other / max(chosen, 1e-18), 1e18)));
}
