// Writes one plane of a film whose light is what shadows and glass take from the background, so that a
// denoiser can clean that. A pixel with no shadow is black in it, and so stays exactly transparent.
//import state/matte

@group(1) @binding(2) var<storage, read_write> plane: array<vec4f>;

// Shadows and glass have no texture to lose, so the filter is told that their variance is this much
// higher. Glass has edges to keep.
const VARIANCE_FACTORS = vec2f(9.0, 4.0);

fn value_at(at: u32) -> vec4f {
    let matte = matte_at(at);
    switch parameters.channel {
        case CHANNEL_COLOUR: {
            return vec4f(max(matte.open - matte.shown, vec3f(0.0)), film_radiance[at].samples);
        }
        case CHANNEL_VARIANCE: {
            return vec4f(vec3f(0.0), film_matte[at].squares * mix(VARIANCE_FACTORS.x, VARIANCE_FACTORS.y, matte.glass));
        }
        default: {
            return vec4f(matte.veiled);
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
