// The film as the passes after accumulation read it. `src/layout/records.rs` describes the planes.
//import core/math

@group(0) @binding(0) var<uniform> parameters: FilmParameters;
@group(0) @binding(1) var<storage, read> film_radiance: array<FilmRadiance>;
@group(0) @binding(2) var<storage, read> film_seen: array<FilmSeen>;
@group(0) @binding(3) var<storage, read> film_albedo: array<FilmAlbedo>;
@group(0) @binding(4) var<storage, read> film_surface: array<FilmSurface>;

// Keeps black surfaces from dividing by zero.
const ALBEDO_FLOOR = 0.01;

fn is_on_film(pixel: vec2i) -> bool {
    return all(vec2u(pixel) < vec2u(parameters.width, parameters.height));
}

fn film_index(pixel: vec2i) -> u32 {
    return u32(pixel.y) * parameters.width + u32(pixel.x);
}

fn scattered_light(at: u32) -> vec3f {
    return max(film_radiance[at].mean - film_seen[at].mean, vec3f(0.0));
}

// Whether the pixel's guides are those of something seen in a mirror or through glass.
fn is_seen_indirectly(at: u32) -> bool {
    return film_albedo[at].signed_id < 0.0;
}

// Glass reflects some samples and refracts others, which makes the guides behind it noisy. A
// geometric mean of the neighbours' is little moved by a few bright reflections.
fn steady_albedo(pixel: vec2i) -> vec3f {
    let own = film_albedo[film_index(pixel)];
    if own.signed_id >= 0.0 {
        return own.mean;
    }
    var sum = vec4f(0.0);
    for (var i = 0; i < 9; i++) {
        let other = pixel + vec2i(i % 3 - 1, i / 3 - 1);
        if is_on_film(other) && film_albedo[film_index(other)].signed_id == own.signed_id {
            sum += vec4f(log(film_albedo[film_index(other)].mean + ALBEDO_FLOOR), 1.0);
        }
    }
    return max(exp(sum.rgb / sum.w) - ALBEDO_FLOOR, vec3f(0.0));
}

// What scattered light is divided by to leave the illumination, which is smooth across textures.
fn modulation(albedo: vec3f) -> vec3f {
    return albedo + ALBEDO_FLOOR;
}
