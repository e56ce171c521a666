// Carries a query's ray from the world's units into render space, and its hit back. Rays and distances
// travel as bits, since WGSL does not promise to keep an infinity or a NaN.
//import core/math core/ray scene/points scene/tables

// Rust's `Hit`.
struct QueryHit {
    t: u32,
    u: f32,
    v: f32,
    primitive: u32,
    instance: u32,
}

const INFINITY_BITS = 0x7f800000u;

fn exponent_of(bits: u32) -> i32 {
    return i32((bits >> 23u) & 0xffu) - 127;
}

// An f32's bits times 2^power: exact, but flushed to 0 below the normal range and held at
// `limit` (a positive f32's bits) above. Infinity gives the limit.
fn times_power_of_two(bits: u32, power: i32, limit: u32) -> u32 {
    let exponent = exponent_of(bits);
    if exponent == -127 || (exponent + power <= -127 && exponent != 128) {
        return 0u;
    }
    let scaled = (bits & 0x7fffffffu) + bitcast<u32>(power << 23u);
    return (bits & 0x80000000u) | select(min(scaled, limit), limit, max(exponent, exponent + power) >= 128);
}

fn scaled(bits: u32, power: i32) -> f32 {
    return bitcast<f32>(times_power_of_two(bits, power, bitcast<u32>(FAR)));
}

// The power of two by which the query's t is scaled.
var<private> t_power: i32;

// `start` holds the origin and t_min, and `heading` the direction and t_max. What is no ray gets
// an empty interval.
fn start_query(start: vec4u, heading: vec4u) -> Ray {
    let length_power = max(exponent_of(heading.x), max(exponent_of(heading.y), exponent_of(heading.z)));
    let has_place = all((start.xyz & vec3u(INFINITY_BITS)) != vec3u(INFINITY_BITS));
    let has_interval = all((vec2u(start.w, heading.w) & vec2u(0x7fffffffu)) <= vec2u(INFINITY_BITS));
    if length_power == -127 || length_power == 128 || !has_place || !has_interval {
        return Ray(vec3f(0.0), FAR, vec3f(1.0), -FAR);
    }
    // Render space, with a direction of about unit length: both changes of scale are exact.
    t_power = length_power - exponent_of(bitcast<u32>(scene.metres_per_unit));
    return Ray(
        (bitcast<vec3f>(start.xyz) - select(scene.origin, vec3f(0.0), PICKS)) * scene.units_per_metre,
        scaled(start.w, t_power),
        vec3f(scaled(heading.x, -length_power), scaled(heading.y, -length_power), scaled(heading.z, -length_power)),
        scaled(heading.w, t_power));
}

fn query_t(t: f32) -> u32 {
    return times_power_of_two(bitcast<u32>(t), -t_power, INFINITY_BITS);
}

fn query_hit_from(hit: Hit) -> QueryHit {
    var uv = hit.uv;
    if HAS_POINTS && is_point(triangle_at(hit.slot)) {
        uv = vec2f(0.0);
    }
    if HAS_CURVES && is_curve(triangle_at(hit.slot)) {
        uv.y = 0.0;
    }
    return QueryHit(select(query_t(hit.t), INFINITY_BITS, hit.instance == NONE), uv.x, uv.y, hit.primitive, hit.instance);
}
