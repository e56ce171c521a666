// The one material: coat over sheen over microfacets over a diffuse base. Each layer passes on
// exactly what it does not reflect towards the viewer, so white materials keep all their energy.
//
// A lobe decides which side of the surface its ray leaves from. If a shading normal sends the ray
// into the surface, it meets that surface again and scatters once more: nothing leaks or is lost.
//import bsdf/albedo bsdf/lambert bsdf/specular bsdf/coat bsdf/sheen bsdf/iridescence bsdf/hair bsdf/phase

const HAS_PHASE = HAS_SCATTERING || HAS_GRIDS;

// A material's values at one point. Normals are on the viewer's side.
struct Layers {
    geometric_normal: vec3f,
    normal: vec3f,
    tangent: vec3f,
    base_colour: vec3f,
    metallic: f32,
    roughness: f32,
    specular: f32,
    specular_colour: vec3f,
    // The index of refraction beyond the surface over that before it.
    eta: f32,
    solid: bool,
    transmission: f32,
    diffuse_transmission: f32,
    diffuse_transmission_colour: vec3f,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal: vec3f,
    sheen_colour: vec3f,
    sheen_roughness: f32,
    anisotropy: f32,
    iridescence: f32,
    film_ior: f32,
    film_thickness: f32,
    // A fibre has only these, its tangent, colour and roughness, and `eta`. The vector holds the
    // material's radial roughness, tilt and depth.
    is_hair: bool,
    hair: vec3f,
}

struct Bsdf {
    geometric_normal: vec3f,
    lambert: Lambert,
    specular: Specular,
    sheen: Sheen,
    coat: Coat,
    // The chance of sampling each of those four.
    chances: vec4f,
    albedo: vec3f,
    // If one of these is set, its lobe stands in for all of the above.
    in_medium: bool,
    phase: Phase,
    is_hair: bool,
    hair: Hair,
}

// The next two functions need only the layers, so they can run before the BSDF is built.
fn may_transmit(layers: Layers) -> bool {
    return (HAS_HAIR && layers.is_hair) || (layers.metallic < 1.0 && (layers.transmission > 0.0 || (layers.diffuse_transmission > 0.0 && max3(layers.diffuse_transmission_colour) > 0.0)));
}

fn is_only_smooth(layers: Layers) -> bool {
    let has_no_diffuse = HAS_SPECULAR && max(layers.metallic, layers.transmission) >= 1.0;
    let has_more = layers.anisotropy > 0.0 || layers.clearcoat > 0.0 || max3(layers.sheen_colour) > 0.0;
    return has_no_diffuse && !has_more && square(layers.roughness) < SMOOTH_ALPHA;
}

// Tilts a shading normal just enough that a mirror reflection clears the true surface.
fn clear_of_surface(normal: vec3f, geometric: vec3f, wo: vec3f) -> vec3f {
    let mirrored = reflect(-wo, normal);
    let least = min(0.9 * dot(wo, geometric), 0.01);
    let rise = dot(mirrored, geometric);
    let level = normalize_or(mirrored - rise * geometric, vec3f(0.0));
    let tilted = normalize_or(wo + level * sine_from_cosine(least) + least * geometric, geometric);
    return select(tilted, normal, rise >= least && dot(wo, normal) > 0.0);
}

fn base_facets(layers: Layers, wo: vec3f) -> Microfacets {
    let n = clear_of_surface(layers.normal, layers.geometric_normal, wo);
    var frame = basis_about(n);
    var alpha = vec2f(square(layers.roughness));
    if HAS_ANISOTROPY {
        let across = cross(n, layers.tangent);
        if length_squared(across) > 1e-8 {
            frame = mat3x3f(cross(normalize(across), n), normalize(across), n);
        }
        alpha.x = mix(alpha.x, 1.0, square(layers.anisotropy));
    }
    return microfacets_for(frame, alpha, wo);
}

fn bsdf_for(layers: Layers, wo: vec3f) -> Bsdf {
    var bsdf: Bsdf;
    bsdf.geometric_normal = layers.geometric_normal;
    // The share of the light that reaches the next layer down.
    var passing = 1.0;
    var coat_albedo = 0.0;
    var sheen_albedo = vec3f(0.0);
    var specular_albedo = vec3f(0.0);

    if HAS_CLEARCOAT && layers.clearcoat > 0.0 {
        let frame = basis_about(clear_of_surface(layers.clearcoat_normal, layers.geometric_normal, wo));
        let facets = microfacets_for(frame, vec2f(square(layers.clearcoat_roughness)), wo);
        let albedo = facet_albedo(facets, COAT_IOR);
        let single = mix(fresnel_head_on(COAT_IOR) * albedo.mirror, albedo.mirror, albedo.rise / albedo.mirror);
        bsdf.coat = Coat(facets, layers.clearcoat * multiple_scattering(albedo, vec3f(single / albedo.mirror)).x);
        coat_albedo = single * bsdf.coat.weight;
        passing = max(1.0 - coat_albedo, 0.0);
    }

    if HAS_SHEEN && max3(layers.sheen_colour) > 0.0 {
        let normal = clear_of_surface(layers.normal, layers.geometric_normal, wo);
        let albedo = sheen_table(saturate(dot(normal, wo)), layers.sheen_roughness);
        // At grazing views the model returns more than it receives.
        bsdf.sheen = Sheen(normal, wo, layers.sheen_colour * (passing / max(albedo, 1.0)), layers.sheen_roughness);
        sheen_albedo = bsdf.sheen.colour * albedo;
        passing = max(passing - max3(sheen_albedo), 0.0);
    }

    if HAS_SPECULAR {
        var lobe: Specular;
        lobe.facets = base_facets(layers, wo);
        lobe.colour = layers.base_colour;
        lobe.eta = layers.eta;
        lobe.solid = layers.solid;
        lobe.head_on = min(fresnel_head_on(layers.eta) * layers.specular_colour, vec3f(1.0)) * layers.specular;
        lobe.grazing = layers.specular;
        let cosine = lobe.facets.wo.z;
        if HAS_IRIDESCENCE && layers.iridescence > 0.0 && layers.film_thickness > 0.0 {
            lobe.film = layers.iridescence;
            lobe.film_on_metal = film_reflectance(cosine, layers.film_ior, layers.film_thickness, lobe.colour);
            lobe.film_on_dielectric = film_reflectance(cosine, layers.film_ior, layers.film_thickness, lobe.head_on);
        }

        let albedo = facet_albedo(lobe.facets, layers.eta);
        let metal = passing * layers.metallic;
        let glass = (passing - metal) * layers.transmission;
        let opaque = passing - metal - glass;
        let reflectance = dielectric_reflectance(lobe, albedo.rise / albedo.mirror);
        let opaque_boost = multiple_scattering(albedo, reflectance);
        let opaque_albedo = reflectance * albedo.mirror * opaque_boost;
        lobe.metal_weight = metal * multiple_scattering(albedo, metal_reflectance(lobe, 1.0));
        lobe.opaque_weight = opaque * opaque_boost;
        lobe.glass_weight = glass / select(select(albedo.mirror, albedo.glass, lobe.solid), 1.0, is_index_matched(lobe));
        bsdf.specular = lobe;

        // Inside solid glass any facet may reflect totally, whatever the tint.
        let glass_albedo = mix(lobe.colour, vec3f(1.0), select(max3(reflectance), 0.5, lobe.solid && lobe.eta < 1.0));
        // Rough metal has grazing facets even head on, so it is never quite black.
        let metal_albedo = lobe.metal_weight * albedo.mirror * metal_reflectance(lobe, min(cosine, 0.7));
        specular_albedo = metal_albedo + opaque * opaque_albedo + glass * glass_albedo;
        passing = max(opaque * (1.0 - max3(opaque_albedo)), 0.0);
    }

    let through = passing * layers.diffuse_transmission;
    bsdf.lambert = Lambert(layers.normal, (passing - through) * layers.base_colour, through * layers.diffuse_transmission_colour);

    bsdf.albedo = lambert_albedo(bsdf.lambert) + specular_albedo + sheen_albedo + coat_albedo;
    let weights = vec4f(mean3(lambert_albedo(bsdf.lambert)), mean3(specular_albedo), mean3(sheen_albedo), coat_albedo);
    bsdf.chances = weights / max(dot(weights, vec4f(1.0)), 1e-20);
    return bsdf;
}

fn bsdf_in_medium(forward: vec3f, g: f32) -> Bsdf {
    var bsdf: Bsdf;
    bsdf.in_medium = true;
    bsdf.phase = Phase(forward, g);
    bsdf.albedo = vec3f(1.0);
    bsdf.chances.x = 1.0;
    return bsdf;
}

// Like a phase function, it sends light every way, and none of that counts as transmitted.
fn bsdf_of_hair(layers: Layers, wo: vec3f) -> Bsdf {
    var bsdf: Bsdf;
    bsdf.is_hair = true;
    bsdf.hair = hair_for(layers.tangent, layers.normal, wo, layers.base_colour, layers.hair.z, vec2f(layers.roughness, layers.hair.x), layers.hair.y, layers.eta);
    bsdf.geometric_normal = layers.geometric_normal;
    // This guides the denoisers, for which a normal that turns across each fibre would only be noise.
    bsdf.lambert.normal = bsdf.hair.facing;
    bsdf.albedo = mix(layers.base_colour, vec3f(1.0), fresnel_head_on(layers.eta));
    bsdf.chances.y = 1.0;
    return bsdf;
}

fn bsdf_transmits(bsdf: Bsdf) -> bool {
    return (HAS_TRANSMISSION && bsdf.specular.glass_weight > 0.0) || (HAS_DIFFUSE_TRANSMISSION && max3(bsdf.lambert.transmitted) > 0.0);
}

// The share of the scattered light that is spread out, and so can be found by light sampling.
fn bsdf_rough_share(bsdf: Bsdf) -> f32 {
    return dot(bsdf.chances, vec4f(1.0, f32(!bsdf.specular.facets.is_smooth), 1.0, f32(!bsdf.coat.facets.is_smooth)));
}

fn with_lobe(sum: Scattered, lobe: Scattered, chance: f32) -> Scattered {
    return Scattered(sum.value + lobe.value, sum.pdf + chance * lobe.pdf);
}

// Sums the lobes that leave from one side of the surface.
fn bsdf_evaluate(bsdf: Bsdf, wi: vec3f, transmitted: bool) -> Scattered {
    if HAS_PHASE && bsdf.in_medium {
        return phase_evaluate(bsdf.phase, wi);
    }
    if HAS_HAIR && bsdf.is_hair {
        return hair_evaluate(bsdf.hair, wi);
    }
    var sum = with_lobe(Scattered(), lambert_evaluate(bsdf.lambert, wi, transmitted), bsdf.chances.x);
    if HAS_SPECULAR && bsdf.chances.y > 0.0 {
        sum = with_lobe(sum, specular_evaluate(bsdf.specular, wi, transmitted), bsdf.chances.y);
    }
    if HAS_SHEEN && bsdf.chances.z > 0.0 && !transmitted {
        sum = with_lobe(sum, sheen_evaluate(bsdf.sheen, wi), bsdf.chances.z);
    }
    if HAS_CLEARCOAT && bsdf.chances.w > 0.0 && !transmitted {
        sum = with_lobe(sum, coat_evaluate(bsdf.coat, wi), bsdf.chances.w);
    }
    return sum;
}

struct BsdfSample {
    wi: vec3f,
    transmitted: bool,
    // The value over the density; zero if the path ends.
    weight: vec3f,
    // 0 for a smooth lobe.
    pdf: f32,
}

// A smooth lobe's weight includes the chance of choosing it.
fn bsdf_sample_lobe(bsdf: Bsdf, u: vec3f) -> LobeSample {
    let chances = bsdf.chances;
    var pick = u.z;
    var chance = 1.0;
    var sample: LobeSample;
    if HAS_PHASE && bsdf.in_medium {
        sample = phase_sample(bsdf.phase, u.xy);
    } else if HAS_HAIR && bsdf.is_hair {
        sample = hair_sample(bsdf.hair, u);
    } else if HAS_CLEARCOAT && decide(&pick, chances.w) {
        sample = coat_sample(bsdf.coat, u.xy);
        chance = chances.w;
    } else if HAS_SHEEN && decide(&pick, chances.z / max(chances.x + chances.y + chances.z, 1e-20)) {
        sample = sheen_sample(bsdf.sheen, u.xy);
    } else if HAS_SPECULAR && decide(&pick, chances.y / max(chances.x + chances.y, 1e-20)) {
        sample = specular_sample(bsdf.specular, vec3f(u.xy, pick));
        chance = chances.y;
    } else {
        sample = lambert_sample(bsdf.lambert, vec3f(u.xy, pick));
    }
    sample.weight /= chance;
    return sample;
}

fn rough_bsdf_sample(sample: LobeSample, all_lobes: Scattered) -> BsdfSample {
    let weight = select(vec3f(0.0), all_lobes.value / max(all_lobes.pdf, 1e-18), all_lobes.pdf > 1e-18);
    return BsdfSample(sample.wi, sample.transmitted, weight, all_lobes.pdf);
}

fn bsdf_sample(bsdf: Bsdf, u: vec3f) -> BsdfSample {
    let sample = bsdf_sample_lobe(bsdf, u);
    if sample.is_delta {
        return BsdfSample(sample.wi, sample.transmitted, sample.weight, 0.0);
    }
    return rough_bsdf_sample(sample, bsdf_evaluate(bsdf, sample.wi, sample.transmitted));
}
