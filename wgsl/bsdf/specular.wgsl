// The base layer's microfacets: metal, the reflection of a dielectric, and thin or solid glass.
//import bsdf/lobe bsdf/ggx bsdf/fresnel core/sampler

struct Specular {
    facets: Microfacets,
    // Each weight includes its multiple scattering.
    metal_weight: vec3f,
    opaque_weight: vec3f,
    glass_weight: f32,
    // A metal's reflectance, and the tint of glass.
    colour: vec3f,
    // A dielectric's reflectance head on and at grazing angles.
    head_on: vec3f,
    grazing: f32,
    eta: f32,
    // Solid glass refracts. A thin sheet sends its reflection lobe on through.
    solid: bool,
    // A thin film's weight, and its reflectance over each base.
    film: f32,
    film_on_metal: vec3f,
    film_on_dielectric: vec3f,
}

// How one facet divides light.
struct Split {
    reflected: vec3f,
    transmitted: vec3f,
}

// Equal indices bend no ray, however rough the boundary.
fn is_index_matched(lobe: Specular) -> bool {
    return lobe.solid && abs(lobe.eta - 1.0) < 2e-3;
}

fn dielectric_reflectance(lobe: Specular, rise: f32) -> vec3f {
    return mix(mix(lobe.head_on, vec3f(lobe.grazing), rise), lobe.film_on_dielectric, lobe.film);
}

fn metal_reflectance(lobe: Specular, cosine: f32) -> vec3f {
    return mix(schlick(lobe.colour, cosine), lobe.film_on_metal, lobe.film);
}

fn specular_split(lobe: Specular, cosine: f32) -> Split {
    var dielectric = dielectric_reflectance(lobe, fresnel_rise(cosine, max(lobe.eta, 1.0 / lobe.eta)));
    var split = Split(lobe.metal_weight * metal_reflectance(lobe, cosine) + lobe.opaque_weight * dielectric, vec3f(0.0));
    if HAS_TRANSMISSION {
        if lobe.solid && lobe.eta < 1.0 {
            let total_reflection = lobe.eta * lobe.eta + cosine * cosine <= 1.0;
            dielectric = select(dielectric_reflectance(lobe, fresnel_rise(cosine, lobe.eta)), vec3f(1.0), total_reflection);
        }
        split.reflected += lobe.glass_weight * dielectric;
        split.transmitted = lobe.glass_weight * (1.0 - max3(dielectric)) * lobe.colour;
    }
    return split;
}

fn transmitted_share(split: Split) -> f32 {
    return select(0.0, mean3(split.transmitted) / max(mean3(split.reflected + split.transmitted), 1e-20), HAS_TRANSMISSION);
}

fn specular_evaluate(lobe: Specular, world_wi: vec3f, transmitted: bool) -> Scattered {
    let wi = world_wi * lobe.facets.frame;
    var turn: HalfVector;
    if HAS_TRANSMISSION && transmitted && lobe.solid {
        turn = ggx_refraction(lobe.facets, wi, lobe.eta);
        turn.pdf *= f32(!is_index_matched(lobe));
    } else {
        turn = ggx_reflection(lobe.facets, vec3f(wi.xy, select(wi.z, -wi.z, transmitted)));
    }
    let split = specular_split(lobe, turn.cosine);
    let share = transmitted_share(split);
    let value = select(split.reflected, split.transmitted, transmitted) * (turn.pdf * ggx_unshadowed(lobe.facets, wi));
    return Scattered(value, turn.pdf * select(1.0 - share, share, transmitted));
}

fn specular_sample(lobe: Specular, u: vec3f) -> LobeSample {
    let wo = lobe.facets.wo;
    let h = ggx_sample_visible(lobe.facets, u.xy);
    let cosine = max(dot(wo, h), 1e-6);
    let split = specular_split(lobe, cosine);
    let share = transmitted_share(split);
    let transmitted = u.z < share;
    var wi = 2.0 * cosine * h - wo;
    var is_delta = lobe.facets.is_smooth;
    if transmitted {
        let refracted = (cosine * h - wo) / lobe.eta - h * safe_sqrt(1.0 - (1.0 - cosine * cosine) / square(lobe.eta));
        wi = select(select(vec3f(wi.xy, -wi.z), refracted, lobe.solid), -wo, is_index_matched(lobe));
        is_delta |= is_index_matched(lobe);
    }
    if (wi.z < 0.0) != transmitted {
        return absorbed();
    }
    let weight = select(split.reflected, split.transmitted, transmitted) / max(select(1.0 - share, share, transmitted), 1e-20);
    return LobeSample(normalize(lobe.facets.frame * wi), transmitted, is_delta, weight);
}
