// Folds a batch's results into the film's running means. One invocation a pixel takes its samples in
// order, so the film needs no atomics and does not depend on how samples were batched.
//import state/paths

@group(1) @binding(2) var<storage, read_write> film_radiance: array<FilmRadiance>;
@group(1) @binding(3) var<storage, read_write> film_seen: array<FilmSeen>;
@group(1) @binding(4) var<storage, read_write> film_albedo: array<FilmAlbedo>;
@group(1) @binding(5) var<storage, read_write> film_surface: array<FilmSurface>;
@group(1) @binding(6) var<storage, read_write> film_matte: array<FilmMatte>;

// Takes the background out of a result, where that is asked for. Returns the share that is left
// uncovered.
//
// A catcher shows the background, dimmed by the share of its light that is lost. Dividing by the
// running mean of that light, and not by the sample's own, converges to the ratio of the means.
fn apply_matte(result: ptr<function, PathResult>, matte: ptr<function, FilmMatte>) -> f32 {
    if !KEEPS_MATTE || !((*result).met_sky || (*result).met_catcher) {
        return 0.0;
    }
    let uncovered = f32(batch.is_transparent != 0u);
    (*result).seen *= 1.0 - uncovered;
    if !(*result).met_catcher {
        return uncovered;
    }
    (*matte).unshadowed += (*result).unshadowed;
    (*matte).caught_samples += 1.0;
    let unshadowed = (*matte).unshadowed / (*matte).caught_samples;
    let lit = 1.0 + select(0.0, (luminance((*result).scattered) - (*result).unshadowed) / unshadowed, unshadowed > 1e-20);
    (*result).scattered = (*result).seen * (lit + select(vec3f(0.0), (*result).tint / unshadowed, unshadowed > 1e-20));
    (*result).albedo = min((*result).seen, vec3f(3.0));
    (*result).seen = vec3f(0.0);
    (*result).id = 0u;
    return uncovered * lit;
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
    var seen: FilmSeen;
    var albedo: FilmAlbedo;
    var surface: FilmSurface;
    var matte: FilmMatte;
    if KEEPS_GUIDES {
        seen = film_seen[at];
        albedo = film_albedo[at];
        surface = film_surface[at];
    }
    if KEEPS_MATTE {
        matte = film_matte[at];
    }

    for (var slot = id.x * batch.sample_count; slot < (id.x + 1u) * batch.sample_count; slot++) {
        var result = load_sample(slot);
        let uncovered = apply_matte(&result, &matte);
        radiance.samples += 1.0;
        let share = 1.0 / radiance.samples;
        let change = result.scattered + result.seen - radiance.mean;
        if KEEPS_GUIDES {
            seen.scattered_squares += welford_term(luminance(result.scattered - (radiance.mean - seen.mean)), share);
            seen.mean += (result.seen - seen.mean) * share;
            albedo.mean += (result.albedo - albedo.mean) * share;
            surface.normal += (result.normal - surface.normal) * share;
            surface.depth += (result.depth - surface.depth) * share;
            if radiance.samples == 1.0 {
                albedo.signed_id = select(f32(result.id), -f32(result.id), result.is_specular && result.id != 0u);
            }
        }
        if KEEPS_MATTE {
            let uncovering = uncovered - matte.uncovered;
            matte.uncovered += uncovering * share;
            matte.squares += welford_term(luminance(change) + uncovering, share);
        }
        radiance.mean += change * share;
    }

    film_radiance[at] = radiance;
    if KEEPS_GUIDES {
        film_seen[at] = seen;
        film_albedo[at] = albedo;
        film_surface[at] = surface;
    }
    if KEEPS_MATTE {
        film_matte[at] = matte;
    }
}
