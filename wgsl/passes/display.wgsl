// Writes one channel of the film to a texture, as sRGB bytes, and its radiance to another.
// Both are premultiplied by alpha.
//import state/film core/tone

// The radiance, denoised or not.
@group(1) @binding(0) var<storage, read> colours: array<vec4f>;
@group(1) @binding(1) var<storage, read> transparency: array<vec4f>;
// Linear colours, `parameters.background_size` across and down.
@group(1) @binding(2) var<storage, read> background: array<vec4f>;
@group(1) @binding(3) var srgb_output: texture_storage_2d<rgba8unorm, write>;
@group(1) @binding(4) var linear_output: texture_storage_2d<rgba16float, write>;
// Feature edges in sRGB, with their coverage in alpha. Without any it has one clear texel.
@group(1) @binding(5) var edge_overlay: texture_2d<f32>;

const LARGEST_F16 = 65504.0;

fn tone_mapped(radiance: vec3f) -> vec3f {
    let balanced = mat3x3f(parameters.balanced_red, parameters.balanced_green, parameters.balanced_blue) * radiance;
    let exposed = clamp(balanced * parameters.gain, vec3f(0.0), vec3f(1e9));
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

fn background_texel(texel: vec2f) -> vec3f {
    let within = vec2u(clamp(texel, vec2f(0.0), parameters.background_size - 1.0));
    return background[within.y * u32(parameters.background_size.x) + within.x].rgb;
}

fn background_at(pixel: vec2i) -> vec3f {
    let point = (vec2f(pixel) + 0.5) * parameters.background_scale + parameters.background_offset - 0.5;
    let corner = floor(point);
    let top = mix(background_texel(corner), background_texel(corner + vec2f(1.0, 0.0)), point.x - corner.x);
    let bottom = mix(background_texel(corner + vec2f(0.0, 1.0)), background_texel(corner + 1.0), point.x - corner.x);
    return mix(top, bottom, point.y - corner.y);
}

// Linear colour and straight alpha, as `src/image/display.rs` works them out.
fn picture_at(radiance: vec3f, matte: vec4f, pixel: vec2i) -> vec4f {
    let own = saturate(tone_mapped(radiance / max(matte.w, 1.0 / 255.0))) * matte.w;
    if parameters.background_size.x > 0.0 {
        return vec4f(own + matte.rgb * background_at(pixel), 1.0);
    }
    let clear = min3(matte.rgb);
    let colour = own + (matte.rgb - clear);
    let alpha = saturate(max(1.0 - clear, max3(colour)));
    return vec4f(colour / max(alpha, 1e-6), alpha);
}

fn layer_at(at: u32) -> vec3f {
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
        default: {
            // The pixel's relative standard error, from 0.1% to 100%.
            let error = sqrt(film_seen[at].scattered_squares) / (max(film_radiance[at].samples, 1.0) * (luminance(film_radiance[at].mean) + 1e-20));
            return heat_colour(1.0 + log2(max(error, 1e-6)) / 10.0);
        }
    }
}

// `colour` and the result are premultiplied sRGB.
fn with_edges(colour: vec4f, pixel: vec2i) -> vec4f {
    let line = textureLoad(edge_overlay, min(vec2u(pixel), textureDimensions(edge_overlay) - 1u), 0);
    return mix(colour, vec4f(line.rgb, 1.0), line.a * f32(parameters.channel == CHANNEL_COLOUR));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let pixel = vec2i(id.xy + vec2u(0u, parameters.first_row));
    if is_on_film(pixel) {
        let at = film_index(pixel);
        var matte = vec4f(0.0, 0.0, 0.0, 1.0);
        if parameters.has_alpha != 0u {
            matte = transparency[at];
        }
        let alpha = 1.0 - (matte.g + luminance(matte.rgb - matte.g));
        let texel = pixel + vec2i(vec2u(parameters.left, parameters.top));
        textureStore(linear_output, texel, vec4f(clamp(colours[at].rgb, vec3f(0.0), vec3f(LARGEST_F16)), alpha));
        // Under half a step of dither breaks up bands and leaves exact values alone.
        let dither = (fract(dot(vec2f(texel), vec2f(0.7548777, 0.5698403))) - 0.5) * (0.98 / 255.0);
        var shown = picture_at(max(colours[at].rgb, vec3f(0.0)), matte, texel);
        if parameters.channel != CHANNEL_COLOUR {
            shown = vec4f(layer_at(at), 1.0);
        }
        let encoded = vec4f(srgb_encoded(saturate(shown.rgb)) + dither, 1.0) * shown.a;
        textureStore(srgb_output, texel, with_edges(encoded, pixel));
    }
}
