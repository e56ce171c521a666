// Reflectance at an interface. `eta` is the far index of refraction over the near one.
//import core/math

fn fresnel(cosine: f32, eta: f32) -> f32 {
    let g_squared = eta * eta - 1.0 + cosine * cosine;
    let g = sqrt(max(g_squared, 1e-20));
    let s = (g - cosine) / (g + cosine);
    let p = (g - eta * eta * cosine) / (g + eta * eta * cosine);
    return select(1.0, 0.5 * (s * s + p * p), g_squared > 0.0 || eta == 1.0);
}

fn fresnel_head_on(eta: f32) -> f32 {
    return square((eta - 1.0) / (eta + 1.0));
}

// How far the true curve has risen from its head-on value towards 1. It takes the place of
// Schlick's fifth power for dielectrics, whose two end values glTF lets a material change.
fn fresnel_rise(cosine: f32, eta: f32) -> f32 {
    let head_on = fresnel_head_on(eta);
    return saturate((fresnel(cosine, eta) - head_on) / (1.0 - head_on));
}

fn schlick(head_on: vec3f, cosine: f32) -> vec3f {
    let x = saturate(1.0 - cosine);
    return mix(head_on, vec3f(1.0), square(x * x) * x);
}
