// Measures a coarse grid of the film, from which the CPU chooses an exposure and a white point.
//import state/film

// For each cell, the mean luminance of scattered light, of albedo and of all light, and the share of
// its pixels that show a surface. After all cells, for each again: the light that falls on its surfaces,
// summed with more weight for whiter ones, and the sum of those weights.
@group(1) @binding(0) var<storage, read_write> cells: array<vec4f>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var sum = vec4f(0.0);
    var incident = vec4f(0.0);
    for (var i = 0u; i < 64u; i++) {
        let pixel = (id.xy * 8u + vec2u(i % 8u, i / 8u)) * vec2u(parameters.width, parameters.height) / (METER_CELLS * 8u);
        let at = film_index(vec2i(pixel));
        // A shadow catcher has no id, and says nothing about the light.
        let is_surface = f32(film_albedo[at].signed_id != 0.0);
        let lit = vec2f(luminance(scattered_light(at)), luminance(film_albedo[at].mean)) * is_surface;
        sum += vec4f(lit, luminance(film_radiance[at].mean), is_surface);
        let albedo = max(film_albedo[at].mean, vec3f(1e-3));
        let whiteness = square(saturate(min3(albedo))) * f32(film_albedo[at].signed_id > 0.0);
        incident += vec4f(scattered_light(at) / albedo, 1.0) * whiteness;
    }
    cells[id.y * METER_CELLS + id.x] = sum / 64.0;
    cells[(METER_CELLS + id.y) * METER_CELLS + id.x] = incident / 64.0;
}
