// Covers all that lies within half a line's width of a crossing. Those are at most 0.7 pixels apart
// along an edge, so the line has the same width in every direction.
//import state/edges

@group(2) @binding(2) var<storage, read_write> edge_coverage: array<f32>;
// The same, with the lines' sRGB colour. A still's is too small to hold anything.
@group(2) @binding(3) var edge_overlay: texture_storage_2d<rgba8unorm, write>;

// A pixel is the mean of four samples, and each of those fades over this many pixels.
const SAMPLE_X = vec4f(-0.125, 0.375, 0.125, -0.375);
const SAMPLE_Y = vec4f(-0.375, -0.125, 0.375, 0.125);
const FADE = 0.6;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = id.xy + vec2u(0u, edges.first_row);
    if pixel.x >= batch.film_width || pixel.y >= batch.film_height {
        return;
    }
    var nearest_squared = vec4f(1e6);
    let across = 2u * edges.apron + 1u;
    for (var neighbour = 0u; neighbour < across * across; neighbour++) {
        let place = vec2u(neighbour % across, neighbour / across);
        let found = crossings[(pixel.y + place.y) * grid_size().x + pixel.x + place.x];
        for (var link = 0u; link < LINKS && (found.x | found.y) != 0u; link++) {
            let byte = (select(found.x, found.y, link >= 4u) >> (8u * (link % 4u))) & 0xffu;
            if byte != 0u {
                let at = vec2f(place) - f32(edges.apron) + link_offset(link, f32(byte) / 256.0);
                let x = SAMPLE_X - at.x;
                let y = SAMPLE_Y - at.y;
                nearest_squared = min(nearest_squared, x * x + y * y);
            }
        }
    }
    let covered = saturate(0.5 + (edges.half_width - sqrt(nearest_squared)) / FADE);
    let coverage = edges.opacity * dot(covered, vec4f(0.25));
    edge_coverage[pixel.y * batch.film_width + pixel.x] = coverage;
    if all(pixel < textureDimensions(edge_overlay)) {
        textureStore(edge_overlay, pixel, vec4f(edges.srgb, coverage));
    }
}
