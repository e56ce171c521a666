// The film's matte: how much of the background shows in each pixel, and through what.
//import state/film

@group(1) @binding(0) var<storage, read> film_matte: array<FilmMatte>;
// Only if `parameters.has_glass`.
@group(1) @binding(1) var<storage, read> film_glass: array<FilmGlass>;

struct Matte {
    // The share of the background that shows, and the share that would with no shadows and no glass.
    shown: vec3f,
    open: f32,
    // The share of the samples that met glass, and of those that met glass or a catcher.
    glass: f32,
    veiled: f32,
}

fn matte_at(at: u32) -> Matte {
    let uncovered = film_matte[at].uncovered;
    let caught = film_matte[at].caught_samples / max(film_radiance[at].samples, 1.0);
    if parameters.has_glass == 0u {
        // Noise can take `uncovered` above 1, which would come back as specks in a denoised shadow.
        return Matte(vec3f(uncovered), max(min(uncovered, 1.0), caught), 0.0, caught);
    }
    let glass = film_glass[at];
    let chroma = vec3f(glass.chroma.x, 0.0, glass.chroma.y);
    let open = 1.0 - (glass.coverage - glass.glass_coverage);
    // A catcher behind glass counts twice.
    return Matte(uncovered + (chroma - luminance(chroma)), open, glass.glass_coverage, min(caught + glass.glass_coverage, open));
}
