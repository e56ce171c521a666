// The film's matte: how much of each pixel is background, and how much is a shadow catcher.
//import state/film

@group(1) @binding(0) var<storage, read> film_matte: array<FilmMatte>;

// The share of the pixel's samples that hit a shadow catcher.
fn catcher_coverage(at: u32) -> f32 {
    return film_matte[at].caught_samples / max(film_radiance[at].samples, 1.0);
}
