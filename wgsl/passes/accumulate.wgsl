// Folds a batch into the film's running means. One invocation a pixel takes its samples in order,
// so the result needs no atomics and does not depend on how samples were batched.
//import state/paths

// Mean radiance, and the number of samples.
@group(1) @binding(2) var<storage, read_write> film_radiance: array<vec4f>;
// The mean light that came straight from emitters and sky, and Welford's sum of squared
// deviations of the luminance of the rest.
@group(1) @binding(3) var<storage, read_write> film_seen: array<vec4f>;
// Mean albedo, and one more than the index of the instance that the first sample saw, negated if
// that was a mirror or clear glass.
@group(1) @binding(4) var<storage, read_write> film_albedo: array<vec4f>;
@group(1) @binding(5) var<storage, read_write> film_normal_depth: array<vec4f>;
// The share of the background that shows through; Welford's sum for the luminance of the pixel
// over white; the unshadowed light of the samples that met a shadow catcher, and their number.
@group(1) @binding(6) var<storage, read_write> film_matte: array<vec4f>;

struct Sample {
    scattered: vec3f,
    direct: vec3f,
    albedo: vec4f,
    uncovered: f32,
}

// A catcher shows the background, dimmed by the share of its light that is lost. Dividing by the
// running mean of that light, and not by the sample's own, converges to the ratio of the means.
fn sample_of(path: u32, matte: ptr<function, vec4f>) -> Sample {
    let scattered = load_floats(PLANE_SCATTERED, path);
    let seen = load_floats(PLANE_SEEN, path);
    var sample = Sample(scattered.rgb, seen.rgb, vec4f(0.0), 0.0);
    if KEEPS_GUIDES {
        sample.albedo = load_floats(PLANE_ALBEDO, path);
    }
    if !KEEPS_MATTE || seen.w == MET_OBJECT {
        return sample;
    }
    let is_transparent = batch.is_transparent != 0u;
    sample.direct *= f32(!is_transparent);
    sample.uncovered = f32(is_transparent);
    if seen.w == MET_CATCHER {
        *matte += vec4f(0.0, 0.0, scattered.w, 1.0);
        let unshadowed = (*matte).z / (*matte).w;
        let lit = 1.0 + select(0.0, (luminance(scattered.rgb) - scattered.w) / unshadowed, unshadowed > 1e-20);
        sample = Sample(sample.direct * lit, vec3f(0.0), vec4f(min(sample.direct, vec3f(3.0)), 0.0), sample.uncovered * lit);
    }
    return sample;
}

fn welford_term(deviation: f32, share: f32) -> f32 {
    return square(clamp(deviation, -1e15, 1e15)) * (1.0 - share);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= batch.pixel_count {
        return;
    }
    let pixel = film_pixel(id.x);
    let at = pixel.y * batch.film_width + pixel.x;
    var radiance = film_radiance[at];
    var seen = vec4f(0.0);
    var albedo = vec4f(0.0);
    var normal_depth = vec4f(0.0);
    var matte = vec4f(0.0);
    if KEEPS_GUIDES {
        seen = film_seen[at];
        albedo = film_albedo[at];
        normal_depth = film_normal_depth[at];
    }
    if KEEPS_MATTE {
        matte = film_matte[at];
    }

    for (var path = id.x * batch.sample_count; path < (id.x + 1u) * batch.sample_count; path++) {
        let sample = sample_of(path, &matte);
        let count = radiance.w + 1.0;
        let share = 1.0 / count;
        let change = sample.scattered + sample.direct - radiance.rgb;
        if KEEPS_GUIDES {
            let deviation = luminance(sample.scattered - (radiance.rgb - seen.rgb));
            seen += vec4f((sample.direct - seen.rgb) * share, welford_term(deviation, share));
            albedo += (sample.albedo - albedo) * vec4f(vec3f(share), f32(count == 1.0));
            normal_depth += (load_floats(PLANE_NORMAL_DEPTH, path) - normal_depth) * share;
        }
        if KEEPS_MATTE {
            let uncovered = sample.uncovered - matte.x;
            matte += vec4f(uncovered * share, welford_term(luminance(change) + uncovered, share), 0.0, 0.0);
        }
        radiance = vec4f(radiance.rgb + change * share, count);
    }

    film_radiance[at] = radiance;
    if KEEPS_GUIDES {
        film_seen[at] = seen;
        film_albedo[at] = albedo;
        film_normal_depth[at] = normal_depth;
    }
    if KEEPS_MATTE {
        film_matte[at] = matte;
    }
}
