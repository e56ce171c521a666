// Writes one plane of a film whose light is the shadows on the catchers, so that a denoiser can clean
// them. A pixel with no shadow is black in it, and so stays exactly transparent.
//import state/matte

@group(1) @binding(1) var<storage, read_write> plane: array<vec4f>;

// Shadows have no texture to lose, so the filter is told that their variance is this much higher.
const VARIANCE_FACTOR = 9.0;

fn value_at(at: u32) -> vec4f {
    switch parameters.channel {
        case CHANNEL_COLOUR: {
            let shadow = max(catcher_coverage(at) - film_matte[at].uncovered, 0.0);
            return vec4f(vec3f(shadow), film_radiance[at].samples);
        }
        case CHANNEL_VARIANCE: {
            return vec4f(vec3f(0.0), film_matte[at].squares * VARIANCE_FACTOR);
        }
        default: {
            return vec4f(catcher_coverage(at));
        }
    }
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy + vec2u(0u, parameters.first_row));
    if is_on_film(pixel) {
        plane[film_index(pixel)] = value_at(film_index(pixel));
    }
}
