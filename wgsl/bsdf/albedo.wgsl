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

// The axes are the root of the cosine, the roughness and a slice.
fn albedo_entry(cosine: f32, roughness: f32, slice: f32) -> vec4f {
    let last = f32(ALBEDO_STEPS - 1u);
    return albedo_texel((vec3f(sqrt(cosine) * last, roughness * last, slice) + 0.5) / vec3f(vec3u(ALBEDO_STEPS, ALBEDO_STEPS, ALBEDO_IORS + 1u)));
}

fn facet_albedo(facets: Facets, eta: f32) -> FacetAlbedo {
    let denser = max(eta, 1.0 / eta);
    if facets.is_smooth {
        return FacetAlbedo(1.0, fresnel_rise(facets.wo.z, denser), 1.0);
    }
    var alpha = facets.alpha.x;
    if HAS_ANISOTROPY {
        // One alpha for both axes: their mean head on, and towards grazing the one along the view.
        let along_view = dot(facets.wo.xy * facets.wo.xy, facets.alpha * facets.alpha);
        let mean = 0.5 * dot(facets.alpha, facets.alpha);
        let level = dot(facets.wo.xy, facets.wo.xy);
        alpha = sqrt(mean + ANISOTROPY_VIEW_SHARE * (along_view - level * mean));
    }
    let entry = albedo_entry(facets.wo.z, sqrt(alpha), sqrt((denser - 1.0) / (denser + 1.0)) * f32(ALBEDO_IORS - 1u));
    return FacetAlbedo(entry.x, entry.y, select(entry.z, entry.w, eta < 1.0));
}

const ANISOTROPY_VIEW_SHARE = 0.25;

// The last slice belongs to the sheen lobe.
fn sheen_table(cosine: f32, roughness: f32) -> f32 {
    return albedo_entry(cosine, roughness, f32(ALBEDO_IORS)).x;
}

// Scales a lobe whose facets reflect about `reflectance` by the light that further bounces return.
fn multiple_scattering(albedo: FacetAlbedo, reflectance: vec3f) -> vec3f {
    return 1.0 + reflectance * (1.0 / albedo.mirror - 1.0);
}
