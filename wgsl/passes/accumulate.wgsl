// Folds a batch's results into the film's running means. One invocation a pixel takes its samples in
// order, so the film needs no atomics and does not depend on how samples were batched.
//import shading/matte

@group(1) @binding(2) var<storage, read_write> film_radiance: array<FilmRadiance>;
@group(1) @binding(3) var<storage, read_write> film_seen: array<FilmSeen>;
@group(1) @binding(4) var<storage, read_write> film_albedo: array<FilmAlbedo>;
@group(1) @binding(5) var<storage, read_write> film_surface: array<FilmSurface>;
@group(1) @binding(6) var<storage, read_write> film_matte: array<FilmMatte>;
@group(1) @binding(7) var<storage, read_write> film_glass: array<FilmGlass>;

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
    var glass: FilmGlass;
    if KEEPS_GUIDES {
        seen = film_seen[at];
        albedo = film_albedo[at];
        surface = film_surface[at];
    }
    if KEEPS_MATTE {
        matte = film_matte[at];
    }
    if KEEPS_GLASS {
        glass = film_glass[at];
    }
    let strength = shadow_strength_at(pixel + vec2u(batch.film_left, batch.film_top));

    for (var slot = id.x * batch.sample_count; slot < (id.x + 1u) * batch.sample_count; slot++) {
        var result = load_sample(slot);
        let shown = apply_matte(&result, &matte, strength);
        // Not `luminance`, whose weights need not sum to exactly 1.
        let uncovered = shown.g + luminance(shown - shown.g);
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
        if KEEPS_GLASS {
            let is_open = result.met_sky || result.met_catcher;
            // A flame counts as glass, since it too has light of its own and lets the background show.
            let is_glass = result.met_glass || (HAS_GLOW && is_open && max3(result.scattered) > 0.0);
            let is_covered = is_glass || !is_open;
            glass.chroma += (shown.rb - shown.g - glass.chroma) * share;
            glass.coverage += (f32(is_covered) - glass.coverage) * share;
            glass.glass_coverage += (f32(is_glass) - glass.glass_coverage) * share;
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
    if KEEPS_GLASS {
        film_glass[at] = glass;
    }
}
