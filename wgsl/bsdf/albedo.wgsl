// Directional albedos, which let layers share the light exactly and give back what single
// scattering loses (Turquin 2019). `tools/albedo_table.wgsl` computes the table.
// The including shader defines `fn albedo_texel(at: vec3f) -> vec4f`, a trilinear look-up.
//import bsdf/ggx bsdf/fresnel

struct FacetAlbedo {
    // What facets that reflect everything return.
    mirror: f32,
    // The same, weighted by `fresnel_rise`.
    rise: f32,
    // Reflected plus refracted light.
    glass: f32,
}

// The axes are the root of the cosine, the roughness and a slice. The first slices run over the
// index of refraction.
fn albedo_entry(cosine: f32, roughness: f32, slice: f32) -> vec4f {
    let last = f32(ALBEDO_STEPS - 1u);
    return albedo_texel((vec3f(sqrt(cosine) * last, roughness * last, slice) + 0.5) / vec3f(vec3u(ALBEDO_STEPS, ALBEDO_STEPS, ALBEDO_SLICES)));
}

fn facet_albedo(facets: Microfacets, eta: f32) -> FacetAlbedo {
    let denser = max(eta, 1.0 / eta);
    if facets.is_smooth {
        return FacetAlbedo(1.0, fresnel_rise(facets.wo.z, denser), 1.0);
    }
    let alpha = sqrt(0.5 * dot(facets.alpha, facets.alpha));
    var entry = albedo_entry(facets.wo.z, sqrt(alpha), sqrt((denser - 1.0) / (denser + 1.0)) * f32(ALBEDO_IORS - 1u));
    if HAS_ANISOTROPY && facets.alpha.x > facets.alpha.y {
        // Glass is taken to lose light in the same proportion as a mirror.
        let mirror = anisotropic_mirror(facets);
        entry = vec4f(mirror, entry.y * mirror / entry.x, 1.0 - (1.0 - entry.zw) * min((1.0 - mirror) / max(1.0 - entry.x, 1e-3), 1.0));
    }
    return FacetAlbedo(entry.x, entry.y, select(entry.z, entry.w, eta < 1.0));
}

// These slices run over the anisotropy. Their four channels are views turned so that the alpha
// along them rises evenly from the lesser to the greater.
fn anisotropic_mirror(facets: Microfacets) -> f32 {
    let excess = facets.alpha.x - facets.alpha.y;
    let anisotropy = sqrt(saturate(excess / max(1.0 - facets.alpha.y, 1e-6)));
    let entry = albedo_entry(facets.wo.z, sqrt(facets.alpha.y), f32(ALBEDO_IORS + 1u) + anisotropy * f32(ALBEDO_ANISOTROPIES - 1u));
    let along_view = length(facets.wo.xy * facets.alpha) / max(length(facets.wo.xy), 1e-10);
    let turn = 3.0 * saturate((along_view - facets.alpha.y) / excess);
    return dot(entry, saturate(1.0 - abs(turn - vec4f(0.0, 1.0, 2.0, 3.0))));
}

// One slice belongs to the sheen lobe.
fn sheen_table(cosine: f32, roughness: f32) -> f32 {
    return albedo_entry(cosine, roughness, f32(ALBEDO_IORS)).x;
}

// Scales a lobe whose facets reflect about `reflectance` by the light that further bounces return.
fn multiple_scattering(albedo: FacetAlbedo, reflectance: vec3f) -> vec3f {
    return 1.0 + reflectance * (1.0 / albedo.mirror - 1.0);
}
