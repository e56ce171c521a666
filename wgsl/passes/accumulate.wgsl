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

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= batch.pixel_count {
        return;
    }
    let pixel = pixel_of(batch.first_pixel + id.x);
    let at = pixel.y * batch.film_width + pixel.x;
    var radiance = film_radiance[at];
    var seen = vec4f(0.0);
    var albedo = vec4f(0.0);
    var normal_depth = vec4f(0.0);
    if KEEPS_GUIDES {
        seen = film_seen[at];
        albedo = film_albedo[at];
        normal_depth = film_normal_depth[at];
    }

    for (var path = id.x * batch.sample_count; path < (id.x + 1u) * batch.sample_count; path++) {
        let scattered = load_floats(PLANE_SCATTERED, path).rgb;
        let direct = load_floats(PLANE_SEEN, path).rgb;
        let count = radiance.w + 1.0;
        let share = 1.0 / count;
        if KEEPS_GUIDES {
            let deviation = clamp(luminance(scattered - (radiance.rgb - seen.rgb)), -1e15, 1e15);
            seen += vec4f((direct - seen.rgb) * share, deviation * deviation * (1.0 - share));
            albedo += (load_floats(PLANE_ALBEDO, path) - albedo) * vec4f(vec3f(share), f32(count == 1.0));
            normal_depth += (load_floats(PLANE_NORMAL_DEPTH, path) - normal_depth) * share;
        }
        radiance = vec4f(radiance.rgb + (scattered + direct - radiance.rgb) * share, count);
    }

    film_radiance[at] = radiance;
    if KEEPS_GUIDES {
        film_seen[at] = seen;
        film_albedo[at] = albedo;
        film_normal_depth[at] = normal_depth;
    }
}
