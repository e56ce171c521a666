// A clear layer over everything else (KHR_materials_clearcoat).
//import bsdf/lobe bsdf/ggx bsdf/fresnel

const COAT_IOR = 1.5;

struct Coat {
    facets: Microfacets,
    weight: f32,
}

fn coat_evaluate(lobe: Coat, world_wi: vec3f) -> Scattered {
    let wi = world_wi * lobe.facets.frame;
    let turn = ggx_reflection(lobe.facets, wi);
    return Scattered(vec3f(lobe.weight * fresnel(turn.cosine, COAT_IOR) * turn.pdf * ggx_unshadowed(lobe.facets, wi)), turn.pdf);
}

fn coat_sample(lobe: Coat, u: vec2f) -> LobeSample {
    let wi = reflect(-lobe.facets.wo, ggx_sample_visible(lobe.facets, u));
    if wi.z <= 0.0 {
        return absorbed();
    }
    let weight = vec3f(lobe.weight * fresnel(lobe.facets.wo.z, COAT_IOR));
    return LobeSample(normalize(lobe.facets.frame * wi), false, lobe.facets.is_smooth, weight);
}
