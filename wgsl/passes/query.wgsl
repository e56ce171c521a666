// Answers a batch of ray queries, which see geometry only.
//import scene/traverse

@group(1) @binding(0) var<uniform> batch: QueryBatch;
@group(1) @binding(1) var<storage, read> rays: array<vec4u>;
// Five words a ray: t, u, v, primitive, instance.
@group(1) @binding(2) var<storage, read_write> answers: array<u32>;

const INFINITY_BITS = 0x7f800000u;

fn stops_ray(candidate: Hit, back: bool, flags: u32) -> bool {
    return true;
}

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

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= batch.count {
        return;
    }
    let start = rays[id.x * 2u];
    let heading = rays[id.x * 2u + 1u];
    // Render space, with a direction of about unit length: both changes of scale are exact.
    let length_power = max(exponent_of(heading.x), max(exponent_of(heading.y), exponent_of(heading.z)));
    let t_power = length_power - exponent_of(bitcast<u32>(scene.metres_per_unit));
    let ray = Ray(
        (bitcast<vec3f>(start.xyz) - scene.origin) * scene.units_per_metre,
        scaled(start.w, t_power),
        vec3f(scaled(heading.x, -length_power), scaled(heading.y, -length_power), scaled(heading.z, -length_power)),
        scaled(heading.w, t_power));

    let hit = traverse(ray, FIRST_WILL_DO);
    let t = times_power_of_two(bitcast<u32>(hit.t), -t_power, INFINITY_BITS);
    let at = id.x * 5u;
    answers[at] = select(t, INFINITY_BITS, hit.instance == NONE);
    answers[at + 1u] = bitcast<u32>(hit.uv.x);
    answers[at + 2u] = bitcast<u32>(hit.uv.y);
    answers[at + 3u] = hit.primitive;
    answers[at + 4u] = hit.instance;
}
