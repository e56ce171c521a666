// The film as the passes after accumulation read it; `passes/accumulate.wgsl` describes the planes.
//import core/math

@group(0) @binding(0) var<uniform> job: FilmJob;
@group(0) @binding(1) var<storage, read> film_radiance: array<vec4f>;
@group(0) @binding(2) var<storage, read> film_seen: array<vec4f>;
@group(0) @binding(3) var<storage, read> film_albedo: array<vec4f>;
@group(0) @binding(4) var<storage, read> film_normal_depth: array<vec4f>;

// Keeps black surfaces from dividing by zero.
const ALBEDO_FLOOR = 0.01;

fn is_on_film(pixel: vec2i) -> bool {
    return all(vec2u(pixel) < vec2u(job.width, job.height));
}

fn film_index(pixel: vec2i) -> u32 {
    return u32(pixel.y) * job.width + u32(pixel.x);
}

fn scattered_light(at: u32) -> vec3f {
    return max(film_radiance[at].rgb - film_seen[at].rgb, vec3f(0.0));
}

// What scattered light is divided by to leave the illumination, which is smooth across textures.
fn modulation(at: u32) -> vec3f {
    return film_albedo[at].rgb + ALBEDO_FLOOR;
}
