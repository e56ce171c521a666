// From values to what a display shows. The tone curves are those of `src/image/tone.rs`.
//import core/math

// Khronos PBR Neutral.
fn neutral_curve(radiance: vec3f) -> vec3f {
    let least = min(min3(radiance), 0.08);
    let colour = radiance - (least - 6.25 * least * least);
    let peak = max3(colour);
    if peak <= 0.76 {
        return colour;
    }
    let new_peak = 1.0 - 0.0576 / (peak - 0.52);
    return mix(vec3f(new_peak), colour * (new_peak / peak), 1.0 / (0.15 * (peak - new_peak) + 1.0));
}

fn agx_curve(radiance: vec3f) -> vec3f {
    const INSET = mat3x3f(0.842479, 0.042328, 0.042376, 0.078434, 0.878469, 0.078434, 0.079224, 0.079166, 0.879143);
    const OUTSET = mat3x3f(1.196879, -0.052897, -0.052972, -0.098021, 1.151903, -0.098043, -0.099030, -0.098961, 1.151074);
    let x = saturate((log2(max(INSET * radiance, vec3f(1e-10))) + 12.47393) / 16.5);
    let curved = (((((15.5 * x - 40.14) * x + 31.96) * x - 6.868) * x + 0.4298) * x + 0.1191) * x - 0.00232;
    return pow(max(OUTSET * curved, vec3f(1e-10)), vec3f(2.2));
}

fn srgb_encoded(linear: vec3f) -> vec3f {
    return select(1.055 * pow(max(linear, vec3f(1e-10)), vec3f(1.0 / 2.4)) - 0.055, 12.92 * linear, linear <= vec3f(0.0031308));
}

// Linear colours that brighten steadily from 0 to 1: black, violet, red, orange, pale yellow.
fn heat_colour(level: f32) -> vec3f {
    let x = saturate(level);
    let shown = vec3f(smoothstep(-0.1, 0.7, x), smoothstep(0.25, 1.05, x), 0.05 + 0.5 * square(sin(PI * min(x / 0.7, 1.0))) + 0.65 * smoothstep(0.75, 1.0, x));
    return shown * shown;
}
