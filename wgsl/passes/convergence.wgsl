// Says which pixels need more samples. An image's error is least when samples are spent in
// proportion to each pixel's standard deviation, and not to its variance.
//import state/film

@group(1) @binding(0) var<storage, read> film_matte: array<FilmMatte>;
@group(1) @binding(1) var<storage, read_write> is_noisy: array<u32>;

// A pixel whose samples have this relative deviation ends with just the threshold's error.
const TYPICAL_DEVIATION = 0.5;
// After exposure, the eye judges noise in anything darker as if it were this bright.
const DARK = 0.1;
// Neighbours vouch for a pixel whose own samples have missed a rare light so far.
const REACH = 2;

fn relative_variance(at: u32) -> f32 {
    let level = length(vec2f(luminance(film_radiance[at].mean) + film_matte[at].uncovered, DARK / parameters.gain));
    return film_matte[at].squares / (max(film_radiance[at].samples - 1.0, 1.0) * level * level);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy + vec2u(0u, parameters.first_row));
    if !is_on_film(pixel) {
        return;
    }
    var sum = vec2f(0.0);
    for (var y = -REACH; y <= REACH; y++) {
        for (var x = -REACH; x <= REACH; x++) {
            let other = pixel + vec2i(x, y);
            if is_on_film(other) {
                sum += vec2f(relative_variance(film_index(other)), 1.0) * exp2(-f32(abs(x) + abs(y)));
            }
        }
    }
    let at = film_index(pixel);
    is_noisy[at] = u32(sqrt(sum.x / sum.y) * TYPICAL_DEVIATION > square(parameters.threshold) * film_radiance[at].samples);
}
