// Blends the film with the one before it, seen again from the new viewpoint (Schied et al. 2017).
// The result is a film like any other, with more samples and their variance, for the à-trous
// filter to read. As the film's own samples grow, the history fades until none of it is left.
//import state/film core/panorama

@group(1) @binding(0) var<uniform> views: Reprojection;
@group(1) @binding(1) var<storage, read> motions: array<vec4u>;
// Each holds a film's four planes, one after another.
@group(1) @binding(2) var<storage, read> previous: array<vec4f>;
@group(1) @binding(3) var<storage, read_write> blended: array<vec4f>;

// How many samples the history may count for. Textures and outlines would blur if they were
// resampled as often as the light on them, and a pixel on an edge mixes two motions.
const LIGHT_MEMORY = 24.0;
const DETAIL_MEMORY = 4.0;
const HANDOVER_SAMPLES = 32.0;
const DEPTH_TOLERANCE = 0.02;

struct Pixel {
    radiance: vec4f,
    seen: vec4f,
    albedo: vec4f,
    normal_depth: vec4f,
}

// The range of what the pixels around one show, within which its history must lie.
struct Neighbourhood {
    // Albedo, and depth in w.
    least: vec4f,
    most: vec4f,
    least_seen: vec3f,
    most_seen: vec3f,
    is_edge: bool,
    // Of the illumination's luminance.
    mean: f32,
    variance: f32,
}

fn motions_row(at: u32) -> vec4u {
    return motions[at];
}

fn illumination(pixel: Pixel) -> vec3f {
    return min(max(pixel.radiance.rgb - pixel.seen.rgb, vec3f(0.0)) / modulation(pixel.albedo.rgb), vec3f(1e15));
}

// What the film's sums of squares are divided by to be those of the illumination.
fn squared_modulation(albedo: vec3f) -> f32 {
    return square(luminance(modulation(albedo)));
}

fn film_pixel(at: u32) -> Pixel {
    return Pixel(
        vec4f(film_radiance[at].mean, film_radiance[at].samples),
        vec4f(film_seen[at].mean, film_seen[at].scattered_squares),
        vec4f(film_albedo[at].mean, film_albedo[at].signed_id),
        vec4f(film_surface[at].normal, film_surface[at].depth),
    );
}

fn neighbourhood_of(pixel: vec2i, id: f32) -> Neighbourhood {
    var around = Neighbourhood(vec4f(FAR), vec4f(0.0), vec3f(FAR), vec3f(0.0), false, 0.0, 0.0);
    let last = vec2i(vec2u(parameters.width, parameters.height)) - 1;
    for (var i = 0; i < 9; i++) {
        let other = film_pixel(film_index(clamp(pixel + vec2i(i % 3 - 1, i / 3 - 1), vec2i(0), last)));
        let surface = vec4f(other.albedo.rgb, other.normal_depth.w);
        around.least = min(around.least, surface);
        around.most = max(around.most, surface);
        around.least_seen = min(around.least_seen, other.seen.rgb);
        around.most_seen = max(around.most_seen, other.seen.rgb);
        around.is_edge |= other.albedo.w != id;
        let light = luminance(illumination(other));
        around.mean += light / 9.0;
        around.variance += light * light / 9.0;
    }
    around.variance = max(around.variance - square(around.mean), 0.0);
    return around;
}

fn motion_of(id: u32) -> Motion {
    var low = 0u;
    var high = views.motion_count;
    while high - low > 1u {
        let middle = (low + high) / 2u;
        if read_motion(middle * MOTION_ROWS).id <= id {
            low = middle;
        } else {
            high = middle;
        }
    }
    return read_motion(select(0u, low, read_motion(low * MOTION_ROWS).id == id) * MOTION_ROWS);
}

// Where the pixel's point was on the previous film, and its depth there over its depth here.
fn reprojected(pixel: vec2i, now: Pixel) -> vec3f {
    let orthographic = views.orthographic != 0u;
    // The sky has no depth.
    let depth = select(1e6, now.normal_depth.w, now.normal_depth.w > 0.0);
    let on_film = (vec2f(pixel) + 0.5 - views.centre) * vec2f(views.pixel_size, -views.pixel_size);
    var here = select(normalize(vec3f(on_film, -1.0)) * depth, vec3f(on_film, -depth), orthographic);
    if views.column_angle != 0.0 {
        here = panorama_direction(vec2f((f32(pixel.x) + 0.5 - views.centre.x) * views.column_angle, on_film.y)) * depth;
    }
    let motion = motion_of(u32(abs(now.albedo.w)));
    let there = mat3x3f(motion.x_axis, motion.y_axis, motion.z_axis) * here + motion.position;
    var before = there.xy / select(max(-there.z, 1e-6 * depth), 1.0, orthographic) / views.previous_pixel_size;
    if views.column_angle != 0.0 {
        before = panorama_angles(there) / vec2f(views.previous_column_angle, views.previous_pixel_size);
    }
    let place = clamp(vec2f(before.x, -before.y) + views.previous_centre - 0.5, vec2f(-2.0), views.previous_size + 1.0);
    return vec3f(place, max(select(length(there), -there.z, orthographic) / depth, 1e-6));
}

// The bilinear mean of the previous pixels that showed the same surface. Its count is 0 if there
// are none, and its sum of squares is for one sample.
fn history_of(pixel: vec2i, now: Pixel, around: Neighbourhood) -> Pixel {
    let place = reprojected(pixel, now);
    let corner = floor(place.xy);
    var sum: Pixel;
    var total = 0.0;
    for (var i = 0u; i < 4u; i++) {
        let tap = corner + vec2f(vec2u(i & 1u, i >> 1u));
        if any(tap < vec2f(0.0)) || any(tap >= views.previous_size) {
            continue;
        }
        let at = u32(tap.y) * u32(views.previous_size.x) + u32(tap.x);
        let plane = views.previous_plane;
        let old = Pixel(previous[at], previous[at + plane], previous[at + 2u * plane], previous[at + 3u * plane]);
        let depth = old.normal_depth.w / place.z;
        let is_in_reach = depth >= around.least.w * (1.0 - DEPTH_TOLERANCE) && depth <= around.most.w * (1.0 + DEPTH_TOLERANCE);
        if is_in_reach && (around.is_edge || old.albedo.w == now.albedo.w) {
            let nearness = 1.0 - abs(tap - place.xy);
            let weight = nearness.x * nearness.y;
            sum.radiance += weight * old.radiance;
            sum.seen += weight * vec4f(old.seen.rgb, old.seen.w / max(old.radiance.w, 1.0));
            sum.albedo += weight * old.albedo;
            sum.normal_depth += weight * vec4f(old.normal_depth.xyz, depth);
            total += weight;
        }
    }
    let share = select(0.0, 1.0 / max(total, 0.01), total > 0.01);
    return Pixel(sum.radiance * share, sum.seen * share, sum.albedo * share, sum.normal_depth * share);
}

fn with_history(pixel: vec2i, now: Pixel, fade: f32) -> Pixel {
    let around = neighbourhood_of(pixel, now.albedo.w);
    let old = history_of(pixel, now, around);
    let count = max(now.radiance.w, 1.0);
    let old_light = illumination(old);
    let old_variance = old.seen.w / squared_modulation(old.albedo.rgb);

    // Light that has changed by more than its noise, as under a moving shadow, has no history.
    let noise = sqrt(max(old_variance, around.variance) * (1.0 / 9.0 + 1.0 / max(old.radiance.w, 1.0)));
    let change = abs(luminance(old_light) - around.mean) / (noise + 0.02 * around.mean + 1e-20);
    let tolerance = select(2.0, 1.0, views.motion_count > 1u);
    let constancy = 1.0 - smoothstep(tolerance, tolerance + 1.5, change);
    let weight = min(old.radiance.w * views.trust, select(LIGHT_MEMORY, DETAIL_MEMORY, around.is_edge)) * fade * constancy;
    if weight < 0.01 {
        return now;
    }

    let share = weight / (weight + count);
    let light = illumination(Pixel(mix(now.radiance, old.radiance, share), mix(now.seen, old.seen, share), mix(now.albedo, old.albedo, share), vec4f(0.0)));
    let difference = luminance(now.radiance.rgb - now.seen.rgb - old.radiance.rgb + old.seen.rgb);
    let squares = now.seen.w + old.seen.w * weight + square(clamp(difference, -1e15, 1e15)) * share * count;

    let detail_share = min(share, DETAIL_MEMORY / (DETAIL_MEMORY + count));
    let albedo = mix(now.albedo.rgb, clamp(old.albedo.rgb, around.least.rgb, around.most.rgb), detail_share);
    let seen = mix(now.seen.rgb, clamp(old.seen.rgb, around.least_seen, around.most_seen), detail_share);
    return Pixel(
        vec4f(light * modulation(albedo) + seen, count + weight),
        vec4f(seen, squares),
        vec4f(albedo, now.albedo.w),
        mix(now.normal_depth, old.normal_depth, detail_share),
    );
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy + vec2u(0u, parameters.first_row));
    if !is_on_film(pixel) {
        return;
    }
    let at = film_index(pixel);
    var result = film_pixel(at);
    let fade = saturate(1.0 - (result.radiance.w - 1.0) / (HANDOVER_SAMPLES - 1.0));
    if views.trust * fade > 0.0 {
        result = with_history(pixel, result, fade);
    }
    blended[at] = result.radiance;
    blended[at + views.plane] = result.seen;
    blended[at + 2u * views.plane] = result.albedo;
    blended[at + 3u * views.plane] = result.normal_depth;
}
