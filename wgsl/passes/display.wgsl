// Writes one channel of the film to a texture, as sRGB bytes, and its radiance to another.
// Both are premultiplied by alpha.
//import state/film core/tone

// The radiance, denoised or not.
@group(1) @binding(0) var<storage, read> colours: array<vec4f>;
@group(1) @binding(1) var<storage, read> transparency: array<f32>;
@group(1) @binding(2) var srgb_output: texture_storage_2d<rgba8unorm, write>;
@group(1) @binding(3) var linear_output: texture_storage_2d<rgba16float, write>;

const LARGEST_F16 = 65504.0;

fn tone_mapped(radiance: vec3f) -> vec3f {
    let exposed = min(radiance * parameters.gain, vec3f(1e9));
    switch parameters.tone {
        case TONE_NEUTRAL: {
            return neutral_curve(exposed);
        }
        case TONE_AGX: {
            return agx_curve(exposed);
        }
        default: {
            return exposed;
        }
    }
}

fn channel_at(at: u32, alpha: f32) -> vec3f {
    let surface = film_surface[at];
    let is_surface = f32(surface.depth > 0.0);
    switch parameters.channel {
        case CHANNEL_ALBEDO: {
            return film_albedo[at].mean;
        }
        case CHANNEL_NORMAL: {
            return pow(saturate(0.5 + 0.5 * surface.normal) + 1e-6, vec3f(2.2)) * is_surface;
        }
        case CHANNEL_DEPTH: {
            return vec3f(square(is_surface / (1.0 + square(surface.depth * parameters.gain))));
        }
        case CHANNEL_VARIANCE: {
            // The pixel's relative standard error, from 0.1% to 100%.
            let error = sqrt(film_seen[at].scattered_squares) / (max(film_radiance[at].samples, 1.0) * (luminance(film_radiance[at].mean) + 1e-20));
            return heat_colour(1.0 + log2(max(error, 1e-6)) / 10.0);
        }
        default: {
            return tone_mapped(max(colours[at].rgb, vec3f(0.0)) / max(alpha, 1.0 / 255.0));
        }
    }
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy + vec2u(0u, parameters.first_row));
    if is_on_film(pixel) {
        let at = film_index(pixel);
        var alpha = 1.0;
        if parameters.has_alpha != 0u {
            alpha = saturate(1.0 - transparency[at]);
        }
        let texel = pixel + vec2i(vec2u(parameters.left, parameters.top));
        textureStore(linear_output, texel, vec4f(clamp(colours[at].rgb, vec3f(0.0), vec3f(LARGEST_F16)), alpha));
        // Under half a step of dither breaks up bands and leaves exact values alone.
        let dither = (fract(dot(vec2f(texel), vec2f(0.7548777, 0.5698403))) - 0.5) * (0.98 / 255.0);
        let encoded = srgb_encoded(saturate(channel_at(at, alpha))) + dither;
        textureStore(srgb_output, texel, vec4f(encoded, 1.0) * select(1.0, alpha, parameters.channel == CHANNEL_COLOUR));
    }
}
