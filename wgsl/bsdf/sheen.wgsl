// A layer of fibres (KHR_materials_sheen), by Conty Estevez and Kulla's "Charlie" model (2017).
//import bsdf/lobe

struct Sheen {
    normal: vec3f,
    wo: vec3f,
    colour: vec3f,
    roughness: f32,
}

// The paper's fit of the logarithm of Smith's lambda.
fn sheen_fit(cosine: f32, alpha: f32) -> f32 {
    let t = square(1.0 - alpha);
    let k = mix(vec4f(21.5473, 3.82987, 0.19823, -1.97760), vec4f(25.3245, 3.32435, 0.16801, -1.27393), t);
    return k.x / (1.0 + k.y * pow(max(cosine, 1e-6), k.z)) + k.w * cosine + mix(-4.32054, -4.85967, t);
}

fn sheen_lambda(cosine: f32, alpha: f32) -> f32 {
    let fit = sheen_fit(min(cosine, 1.0 - cosine), alpha);
    return exp(select(2.0 * sheen_fit(0.5, alpha) - fit, fit, cosine < 0.5));
}

// Fibres that are any smoother shine only within a sliver of the horizon.
const SHEEN_LEAST_ROUGHNESS = 0.1;
// The lobe grows without bound towards grazing views.
const SHEEN_LEAST_COSINE = 0.02;

fn sheen_evaluate(lobe: Sheen, wi: vec3f) -> Scattered {
    let cos_i = dot(lobe.normal, wi);
    if cos_i <= 0.0 {
        return Scattered();
    }
    let alpha = square(max(lobe.roughness, SHEEN_LEAST_ROUGHNESS));
    let cos_o = max(dot(lobe.normal, lobe.wo), SHEEN_LEAST_COSINE);
    let sine_squared = 1.0 - square(dot(lobe.normal, normalize_or(lobe.wo + wi, lobe.normal)));
    let distribution = (2.0 + 1.0 / alpha) / TAU * exp(max(log(max(sine_squared, 1e-12)) * 0.5 / alpha, -80.0));
    let unshadowed = 1.0 / (1.0 + sheen_lambda(cos_o, alpha) + sheen_lambda(cos_i, alpha));
    return Scattered(lobe.colour * (distribution * unshadowed / (4.0 * cos_o)), 1.0 / TAU);
}

fn sheen_sample(lobe: Sheen, u: vec2f) -> LobeSample {
    return rough_sample(basis_about(lobe.normal) * cap_direction(u, 1.0), false);
}
