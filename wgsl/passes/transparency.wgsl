// Writes the share of the background that shows through each pixel: 1 minus its alpha.
//import state/matte

// The denoised shadows on the catchers, if `parameters.has_shadows`.
@group(1) @binding(1) var<storage, read> shadows: array<vec4f>;
@group(1) @binding(2) var<storage, read_write> transparency: array<f32>;

// The mean shadow on the catchers in the 3x3 pixels around one.
fn shadow_around(pixel: vec2i) -> f32 {
    var sum = vec2f(0.0);
    for (var i = 0; i < 9; i++) {
        let other = pixel + vec2i(i % 3 - 1, i / 3 - 1);
        if is_on_film(other) {
            let coverage = catcher_coverage(film_index(other));
            sum += vec2f(shadows[film_index(other)].g, coverage) * coverage;
        }
    }
    return sum.x / sum.y;
}

fn transparency_at(pixel: vec2i) -> f32 {
    let at = film_index(pixel);
    let matte = film_matte[at];
    if parameters.has_shadows == 0u || matte.caught_samples == 0.0 {
        return matte.uncovered;
    }
    if matte.caught_samples == film_radiance[at].samples {
        return 1.0 - shadows[at].g;
    }
    // On an outline the pixel keeps its own coverage, and takes its shadow from its neighbours. The
    // rest of it may be sky, at the horizon.
    let coverage = catcher_coverage(at);
    return max(matte.uncovered - coverage, 0.0) + coverage * (1.0 - min(shadow_around(pixel), 1.0));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy + vec2u(0u, parameters.first_row));
    if is_on_film(pixel) {
        transparency[film_index(pixel)] = transparency_at(pixel);
    }
}
