// Writes the share of the background that shows in each pixel, by colour, and then the share of the
// pixel that its own light comes from.
//import state/matte

// What shadows and glass take from the background, denoised, if `parameters.has_shadows`.
@group(1) @binding(2) var<storage, read> shadows: array<vec4f>;
@group(1) @binding(3) var<storage, read_write> transparency: array<vec4f>;

// The network may give a grey shadow a slight colour.
fn shadow_at(at: u32) -> vec3f {
    return max(select(shadows[at].ggg, shadows[at].rgb, parameters.has_glass != 0u), vec3f(0.0));
}

// The mean shadow on the catchers in the 3x3 pixels around one.
fn shadow_around(pixel: vec2i) -> vec3f {
    var sum = vec4f(0.0);
    for (var i = 0; i < 9; i++) {
        let other = pixel + vec2i(i % 3 - 1, i / 3 - 1);
        if is_on_film(other) {
            let veiled = matte_at(film_index(other)).veiled;
            sum += vec4f(shadow_at(film_index(other)), veiled) * veiled;
        }
    }
    return sum.rgb / sum.w;
}

fn shown_at(pixel: vec2i, matte: Matte) -> vec3f {
    if parameters.has_shadows == 0u || matte.veiled == 0.0 {
        return matte.shown;
    }
    if matte.veiled == 1.0 || matte.glass > 0.0 {
        return matte.open - min(shadow_at(film_index(pixel)), vec3f(matte.veiled));
    }
    // On an outline the pixel keeps its own coverage, and takes its shadow from its neighbours. The
    // rest of it may be sky, at the horizon.
    return matte.open - matte.veiled * min(shadow_around(pixel), vec3f(1.0));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy + vec2u(0u, parameters.first_row));
    if is_on_film(pixel) {
        let at = film_index(pixel);
        let shown = saturate(shown_at(pixel, matte_at(at)));
        var coverage = 1.0 - shown.g;
        if parameters.has_glass != 0u {
            coverage = film_glass[at].coverage;
        }
        transparency[at] = vec4f(shown, coverage);
    }
}
