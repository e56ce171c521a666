// One level of a variance-guided à-trous wavelet filter (Dammertz et al. 2010; Schied et al. 2017).
// The last level puts the albedo and the directly seen light back.
//import state/film

@group(1) @binding(0) var<storage, read_write> guides: array<vec4u>;
@group(1) @binding(1) var<storage, read> noisy: array<vec4f>;
@group(1) @binding(2) var<storage, read_write> filtered: array<vec4f>;

// How many deviations of the noise two pixels may differ by and still be blended.
const NOISE_TOLERANCE = 2.5;
const NORMAL_SHARPNESS = 48.0;
const ALBEDO_SHARPNESS = 4.0;

struct Guide {
    normal: vec3f,
    albedo: vec3f,
    trust: f32,
    depth: f32,
    slope: f32,
}

fn guide_at(at: u32) -> Guide {
    let words = guides[at];
    let bytes = unpack4x8unorm(words.y);
    return Guide(unpack_direction(words.x), bytes.rgb, bytes.a, bitcast<f32>(words.z), bitcast<f32>(words.w));
}

// Zero for pixels on the same surface, and larger the more they differ.
fn mismatch(a: Guide, b: Guide, pixels_apart: f32) -> f32 {
    let depth = abs(a.depth - b.depth) / (2.0 * a.slope * pixels_apart + 0.01 * a.depth + 1e-20);
    let shape = NORMAL_SHARPNESS * (1.0 - dot(a.normal, b.normal)) + depth;
    // A pixel on an edge matches no surface, so it leans on its nearest neighbours whatever they are.
    let leniency = select(1.0, a.trust, pixels_apart <= 2.0);
    return min(shape, 40.0) * leniency + ALBEDO_SHARPNESS * length(a.albedo - b.albedo);
}

fn power(light: vec4f) -> f32 {
    return square(luminance(light.rgb)) + light.a;
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy + vec2u(0u, parameters.first_row));
    if !is_on_film(pixel) {
        return;
    }
    let at = film_index(pixel);
    let centre = noisy[at];
    let guide = guide_at(at);
    var sum = centre;
    var total = 1.0;
    // Where no ray hit anything there is nothing to filter.
    for (var i = 0; i < 9 && guide.depth > 0.0; i++) {
        let offset = vec2i(i % 3 - 1, i / 3 - 1);
        let other = pixel + offset * i32(parameters.stride);
        if i != 4 && is_on_film(other) {
            let tap = noisy[film_index(other)];
            let taxicab = f32(abs(offset.x) + abs(offset.y));
            // Both variances count, so that each pixel of a pair takes as much as it gives.
            var variance = centre.a + tap.a;
            // A highlight, however noisy, must not print the filter's pattern on the dark around it.
            // But a pixel that found no light at all takes some from its nearest neighbours.
            let dimmer = min(power(centre), power(tap));
            if dimmer > 0.0 || parameters.stride > 1u {
                variance = min(variance, select(64.0, 8.0, parameters.stride > 1u) * dimmer);
            }
            let contrast = abs(luminance(tap.rgb - centre.rgb)) / (NOISE_TOLERANCE * sqrt(variance) + 1e-20);
            let weight = exp2(-taxicab) * exp(-min(contrast + mismatch(guide, guide_at(film_index(other)), taxicab * f32(parameters.stride)), 80.0));
            sum += tap * vec4f(vec3f(weight), weight * weight);
            total += weight;
        }
    }
    var result = sum / vec4f(vec3f(total), total * total);
    if parameters.is_last != 0u {
        result = vec4f(result.rgb * modulation(steady_albedo(pixel)) + film_seen[at].mean, 1.0);
    }
    filtered[at] = result;
}
