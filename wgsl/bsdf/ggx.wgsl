// The GGX distribution with height-correlated Smith masking (Walter et al. 2007; Heitz 2014).
//import core/math core/warp

// Below this alpha a surface is perfectly smooth: f32 could not resolve its highlight.
const SMOOTH_ALPHA = 1e-3;

// A microsurface and the way to the viewer, which like all vectors here is in its frame.
struct Microfacets {
    frame: mat3x3f,
    alpha: vec2f,
    wo: vec3f,
    is_smooth: bool,
}

fn microfacets_for(frame: mat3x3f, alpha: vec2f, wo: vec3f) -> Microfacets {
    let local = wo * frame;
    return Microfacets(frame, max(alpha, vec2f(SMOOTH_ALPHA)), normalize(vec3f(local.xy, max(local.z, 1e-4))), alpha.x < SMOOTH_ALPHA);
}

fn ggx_distribution(facets: Microfacets, h: vec3f) -> f32 {
    return 1.0 / (PI * facets.alpha.x * facets.alpha.y * square(length_squared(vec3f(h.xy / facets.alpha, h.z))));
}

fn ggx_lambda(facets: Microfacets, w: vec3f) -> f32 {
    return 0.5 * (length(vec3f(w.xy * facets.alpha, w.z)) / max(abs(w.z), 1e-8) - 1.0);
}

// The density of the normals that the viewer sees.
fn ggx_visible_pdf(facets: Microfacets, h: vec3f) -> f32 {
    return ggx_distribution(facets, h) * max(dot(facets.wo, h), 0.0) / (facets.wo.z * (1.0 + ggx_lambda(facets, facets.wo)));
}

// The share of those that the light sees too: G2 / G1.
fn ggx_unshadowed(facets: Microfacets, wi: vec3f) -> f32 {
    let seen = 1.0 + ggx_lambda(facets, facets.wo);
    return seen / (seen + ggx_lambda(facets, wi));
}

// Visible normals by spherical caps (Dupuy and Benyoub 2023).
fn ggx_sample_visible(facets: Microfacets, u: vec2f) -> vec3f {
    if facets.is_smooth {
        return vec3f(0.0, 0.0, 1.0);
    }
    let stretched = normalize(vec3f(facets.wo.xy * facets.alpha, facets.wo.z));
    let h = cap_direction(u, 1.0 + stretched.z) + stretched;
    return normalize(vec3f(h.xy * facets.alpha, max(h.z, 1e-8)));
}

// The facet that turns the view into some `wi`, and the density of that `wi`; 0 if there is none.
struct HalfVector {
    cosine: f32,
    pdf: f32,
}

fn ggx_reflection(facets: Microfacets, wi: vec3f) -> HalfVector {
    let h = normalize_or(facets.wo + wi, vec3f(0.0, 0.0, 1.0));
    let cosine = max(dot(facets.wo, h), 1e-6);
    return HalfVector(cosine, select(0.0, ggx_visible_pdf(facets, h) / (4.0 * cosine), wi.z > 0.0 && !facets.is_smooth));
}

fn ggx_refraction(facets: Microfacets, wi: vec3f, eta: f32) -> HalfVector {
    let sum = facets.wo + eta * wi;
    let h = normalize_or(sum, vec3f(0.0, 0.0, 1.0)) * side(sum.z);
    let cosines = vec2f(dot(facets.wo, h), -dot(wi, h));
    let jacobian = eta * eta * cosines.y / max(length_squared(sum), 1e-12);
    let possible = wi.z < 0.0 && all(cosines > vec2f(0.0)) && !facets.is_smooth;
    return HalfVector(max(cosines.x, 1e-6), select(0.0, ggx_visible_pdf(facets, h) * jacobian, possible));
}
