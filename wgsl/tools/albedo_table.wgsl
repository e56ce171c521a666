// Integrates the shipped lobes into the table that `bsdf/albedo.wgsl` reads, one entry an invocation.
//import bsdf/ggx bsdf/fresnel bsdf/sheen core/sampler

const SAMPLES = 4096u;

fn facet_entry(wo: vec3f, roughness: f32, ior: f32, u: vec2f) -> vec4f {
    let facets = microfacets_for(basis_about(vec3f(0.0, 0.0, 1.0)), vec2f(square(roughness)), wo);
    let h = ggx_sample_visible(facets, u);
    let cosine = max(dot(facets.wo, h), 1e-6);
    let wi = reflect(-facets.wo, h);
    let mirror = select(0.0, select(ggx_unshadowed(facets, wi), 1.0, facets.is_smooth), wi.z > 0.0);
    return vec4f(mirror, mirror * fresnel_rise(cosine, ior), glass_entry(facets, h, mirror, ior), glass_entry(facets, h, mirror, 1.0 / ior));
}

fn glass_entry(facets: Microfacets, h: vec3f, mirror: f32, eta: f32) -> f32 {
    let wi = refract(-facets.wo, h, 1.0 / eta);
    let through = select(0.0, select(ggx_unshadowed(facets, wi), 1.0, facets.is_smooth), wi.z < 0.0);
    return mix(through, mirror, fresnel(max(dot(facets.wo, h), 1e-6), eta));
}

fn turned_mirror(wo: vec3f, alpha: vec2f, turn: f32, u: vec2f) -> f32 {
    let cosine = sqrt(saturate(turn * (mix(alpha.y, alpha.x, turn) + alpha.y) / (alpha.x + alpha.y)));
    let facets = microfacets_for(basis_about(vec3f(0.0, 0.0, 1.0)), alpha, vec3f(wo.x * cosine, wo.x * sine_from_cosine(cosine), wo.z));
    let wi = reflect(-facets.wo, ggx_sample_visible(facets, u));
    return select(0.0, ggx_unshadowed(facets, wi), wi.z > 0.0);
}

fn compute(index: u32) -> vec4f {
    let steps = vec2f(vec2u(index, index / ALBEDO_STEPS) % ALBEDO_STEPS) / f32(ALBEDO_STEPS - 1u);
    let slice = index / (ALBEDO_STEPS * ALBEDO_STEPS);
    let cosine = max(square(steps.x), 1e-4);
    let wo = vec3f(sine_from_cosine(cosine), 0.0, cosine);
    let contrast = clamp(square(f32(slice) / f32(ALBEDO_IORS - 1u)), 1e-4, 0.998);
    var sum = vec4f(0.0);
    for (var i = 0u; i < SAMPLES; i++) {
        let u = vec2f((f32(i) + 0.5) / f32(SAMPLES), unit_float(i * 0x9e3779b9u));
        if slice < ALBEDO_IORS {
            sum += facet_entry(wo, steps.y, (1.0 + contrast) / (1.0 - contrast), u);
        } else if slice > ALBEDO_IORS {
            let anisotropy = f32(slice - ALBEDO_IORS - 1u) / f32(ALBEDO_ANISOTROPIES - 1u);
            let across = max(square(steps.y), SMOOTH_ALPHA);
            let alpha = vec2f(mix(across, 1.0, square(anisotropy)), across);
            sum += vec4f(turned_mirror(wo, alpha, 0.0, u), turned_mirror(wo, alpha, 1.0 / 3.0, u), turned_mirror(wo, alpha, 2.0 / 3.0, u), turned_mirror(wo, alpha, 1.0, u));
        } else {
            let lobe = Sheen(vec3f(0.0, 0.0, 1.0), wo, vec3f(1.0), steps.y);
            sum.x += sheen_evaluate(lobe, sheen_sample(lobe, u).wi).value.x * TAU;
        }
    }
    return sum / f32(SAMPLES);
}
