// Separates a sample's own light from the background that shows in it.
//import state/paths

// The pixels along the frame's edge that a fading shadow leaves quite clear.
const CLEAR_PIXELS = 2.0;

// How much of the catchers' shadows shows at a pixel of the frame.
fn shadow_strength_at(pixel: vec2u) -> f32 {
    // A panorama has no edges to fade at.
    if !HAS_CATCHERS || batch.shadow_fade == 0.0 || batch.column_angle != 0.0 {
        return batch.shadow_strength;
    }
    let size = vec2u(batch.frame_width, batch.frame_height);
    let inset = vec2f(min(pixel, size - 1u - pixel)) + 1.0 - CLEAR_PIXELS;
    let x = saturate(inset / (batch.shadow_fade * vec2f(size)));
    // Perlin's quintic has no kink in its slope for the eye to take for an edge.
    let eased = x * x * x * (x * (6.0 * x - 15.0) + 10.0);
    return batch.shadow_strength * eased.x * eased.y;
}

// What a catcher leaves of the background: the share of its light that is not lost. Dividing by the
// running mean of that light, and not by the sample's own, converges to the ratio of the means.
fn catcher_ratio(result: PathResult, matte: ptr<function, FilmMatte>, strength: f32) -> vec3f {
    (*matte).unshadowed += result.unshadowed;
    (*matte).caught_samples += 1.0;
    let unshadowed = (*matte).unshadowed / (*matte).caught_samples;
    let change = luminance(result.scattered) - result.unshadowed + result.tint;
    return 1.0 + strength * select(vec3f(0.0), change / unshadowed, unshadowed > 1e-20);
}

// Takes the background out of a result, where that is asked for. Returns the share of it that shows.
fn apply_matte(result: ptr<function, PathResult>, matte: ptr<function, FilmMatte>, strength: f32) -> vec3f {
    if !KEEPS_MATTE || !((*result).met_sky || (*result).met_catcher || (*result).met_glass) {
        return vec3f(0.0);
    }
    let uncovered = f32(batch.is_transparent != 0u);
    var ratio = vec3f(1.0);
    // Where no shadow shows, a catcher that counted would be denoised, and not stay exactly clear.
    if (*result).met_catcher && strength > 0.0 {
        ratio = catcher_ratio(*result, matte, strength);
    }
    if (*result).met_glass {
        let transmitted = select(vec3f(0.0), (*result).transmitted, is_finite((*result).transmitted));
        if (*result).met_catcher {
            (*result).scattered = (*result).before_catcher + transmitted * ratio * (1.0 - uncovered);
            (*result).albedo = min(transmitted * (1.0 - uncovered), vec3f(3.0));
        }
        return transmitted * ratio * uncovered;
    }
    (*result).seen *= 1.0 - uncovered;
    if (*result).met_catcher {
        (*result).scattered = (*result).seen * ratio + select(vec3f(0.0), (*result).before_catcher, HAS_GLOW);
        (*result).albedo = min((*result).seen, vec3f(3.0));
        (*result).seen = vec3f(0.0);
        (*result).id = 0u;
    }
    return ratio * uncovered;
}
