// Next-event estimation. The sky, each directional light and a few draws from the light tree are
// candidates. One gets the shadow ray, chosen by what it would add (Talbot et al. 2005).
//import lights/environment lights/punctual lights/area lights/softbox lights/tree bsdf/split guiding/sampling

struct DirectLight {
    direction: vec3f,
    end: vec3f,
    is_distant: bool,
    is_sky: bool,
    // Whether it lies behind the surface.
    transmitted: bool,
    // What it adds if nothing is in the way.
    light: vec3f,
    // The kind of its shadow ray, whether nothing can stop that, and the sample's `lamp`.
    is_glossy: bool,
    is_unblocked: bool,
    lamp: u32,
}

// See `has_left_for_sky` in the path's result.
var<private> ignores_sky: bool;

fn far_candidate_count() -> u32 {
    return u32(HAS_SKY) + select(0u, scene.sun_count, HAS_SUNS);
}

// A light that `passes/resample_lights.wgsl` has chosen in place of the tree's draws, if its weight is above 0.
struct Resampled {
    trail: u32,
    weight: f32,
}

fn sample_local_light(receiver: Receiver, resampled: Resampled, u: vec3f) -> LightSample {
    var pick = u.z;
    let choice = choose_emitter(receiver, select(NONE, resampled.trail, resampled.weight > 0.0), &pick);
    var sample: LightSample;
    if choice.probability <= 1e-20 {
        return sample;
    }
    let emitter = emitter_at(choice.emitter);
    if HAS_POINT_LIGHTS && (!HAS_AREA_LIGHTS || emitter.instance == NONE) {
        let light = light_at(emitter.slot);
        if is_softbox(light) {
            sample = sample_softbox(light, receiver.position, u.xy);
        } else {
            sample = sample_point_light(light, receiver.position, u.xy);
        }
        sample.weight *= f32(!is_light_left_to_photons(light));
        sample.hidden_from = light_hidden_from(light);
    } else {
        sample = sample_area_light(emitter, receiver.position, vec3f(u.xy, pick));
    }
    let rate = choice.probability * f32(TREE_DRAWS);
    sample.weight = select(sample.weight / rate, sample.weight * resampled.weight, resampled.weight > 0.0);
    sample.pdf *= rate;
    return sample;
}

// Up to three draws from the light tree. Each new one shifts the others, since a dynamic index would be slow.
alias LocalLights = array<LightSample, 3>;

fn local_draws() -> u32 {
    return select(0u, TREE_DRAWS, HAS_AREA_LIGHTS || HAS_POINT_LIGHTS);
}

fn sample_local_lights(receiver: Receiver, resampled: Resampled, u: vec3f) -> LocalLights {
    var samples: LocalLights;
    for (var left = select(local_draws(), 1u, resampled.weight > 0.0); left > 0u; left--) {
        let pick = select(min((f32(left - 1u) + u.z) / f32(TREE_DRAWS), BELOW_ONE), u.z, resampled.weight > 0.0);
        samples = LocalLights(sample_local_light(receiver, resampled, vec3f(u.xy, pick)), samples[0], samples[1]);
    }
    return samples;
}

// The density with which light sampling finds this point on an emitter.
fn local_light_pdf(receiver: Receiver, surface: Surface) -> f32 {
    if !HAS_AREA_LIGHTS || surface.emitter == NONE {
        return 0.0;
    }
    let emitter = emitter_at(surface.emitter);
    let rate = emitter_probability(receiver, surface.emitter) * f32(TREE_DRAWS);
    return rate * area_light_pdf(emitter, receiver.position, surface.position);
}

// The MIS weight of a scattered ray that found a light. A `scatter_pdf` of 0 is a mirror's or the camera's.
fn scatter_weight(scatter_pdf: f32, light_pdf: f32) -> f32 {
    if scatter_pdf == 0.0 || light_pdf == 0.0 || !SAMPLES_LIGHTS {
        return 1.0;
    }
    return select(0.0, mis_weight(scatter_pdf, light_pdf), SAMPLES_BSDFS);
}

// What a ray that leaves the scene finds. It misses the lights that have any of the flags `hiding`.
fn distant_light(receiver: Receiver, direction: vec3f, scatter_pdf: f32, hiding: u32) -> vec3f {
    var light = vec3f(0.0);
    if HAS_SKY && !(SKY_PASSES_BACKS && ignores_sky) {
        let sky = sky_towards(receiver, direction);
        light = sky.rgb * select(scatter_weight(scatter_pdf, sky.a), 0.0, is_sky_left_to_photons(sky.a));
    }
    for (var i = 0u; HAS_SUNS && i < scene.sun_count; i++) {
        let sun = sun_towards(light_at(i), direction);
        let is_hidden = (light_hidden_from(light_at(i)) & hiding) != 0u;
        light += sun.rgb * select(scatter_weight(scatter_pdf, sun.a), 0.0, is_hidden || is_sun_left_to_photons(sun.a));
    }
    return light;
}

// `occlusion` dims only the lights that scattered rays can also find. With `owns_lamps`, those rays
// will ignore the local ones.
fn choose_direct_light(receiver: Receiver, bsdf: Bsdf, guide: Guide, local_lights: LocalLights, occlusion: f32, owns_lamps: bool, u: vec4f) -> DirectLight {
    let far_count = far_candidate_count();
    var waiting = local_lights;
    var pick = u.w;
    // One reservoir for distant lights and one for local ones.
    var far: DirectLight;
    var near: DirectLight;
    var totals = vec2f(0.0);
    for (var i = 0u; i < far_count + local_draws(); i++) {
        let is_distant = i < far_count;
        var sample: LightSample;
        if HAS_SKY && i == 0u {
            sample = sample_sky(receiver, u.xy);
            sample.weight *= f32(!(SKY_PASSES_BACKS && ignores_sky) && !is_sky_left_to_photons(sample.pdf));
        } else if HAS_SUNS && is_distant {
            let sun = light_at(i - u32(HAS_SKY));
            sample = sample_sun(sun, u.xy);
            sample.weight *= f32(!is_sun_left_to_photons(sample.pdf));
            sample.hidden_from = light_hidden_from(sun);
            // A scattered ray cannot find it behind an object.
            sample.pdf = select(sample.pdf, 0.0, (sample.hidden_from & HIDDEN_FROM_SHADOWS) != 0u);
        } else {
            sample = waiting[0];
            if TREE_DRAWS > 1u {
                waiting = LocalLights(waiting[1], waiting[2], waiting[2]);
            }
        }
        let transmitted = bsdf_transmits(bsdf) && dot(sample.direction, bsdf.geometric_normal) < 0.0;
        let scattered = bsdf_evaluate(bsdf, sample.direction, transmitted);
        let only_matte = (sample.hidden_from & HIDDEN_FROM_REFLECTIONS) != 0u;
        var lobes = LobeChoice(false, vec3f(1.0));
        // With no scattered ray to agree with, a light's shadows are the same for every lobe.
        if sample.pdf > 0.0 || only_matte {
            lobes = choose_lobes(bsdf, sample.direction, transmitted, scattered.value, only_matte, u.w);
        }
        let casts_no_shadows = (sample.hidden_from & HIDDEN_FROM_SHADOWS) != 0u;
        var light = sample.weight * scattered.value * lobes.weight;
        if sample.pdf > 0.0 {
            let scatter_pdf = guided_pdf(guide, scattered.pdf, sample.direction, transmitted);
            // Matte rays pass through an emissive object that casts no shadows.
            let is_passed = casts_no_shadows && sample.lamp != 0u && !lobes.is_glossy;
            let has_rival = SAMPLES_BSDFS && (is_distant || !owns_lamps) && !is_passed;
            light *= occlusion * select(1.0, mis_weight(sample.pdf, scatter_pdf), has_rival) * f32(SAMPLES_LIGHTS);
        }
        let worth = mean3(light);
        if worth > 1e-30 {
            totals += select(vec2f(0.0, worth), vec2f(worth, 0.0), is_distant);
            if decide(&pick, worth / select(totals.y, totals.x, is_distant)) {
                let candidate = DirectLight(sample.direction, sample.end, is_distant, SKY_PASSES_BACKS && i == 0u, transmitted, light / worth, lobes.is_glossy, casts_no_shadows && sample.lamp == 0u, sample.lamp);
                if is_distant {
                    far = candidate;
                } else {
                    near = candidate;
                }
            }
        }
    }

    // Each kind keeps a share of the shadow rays, so that lamps still get some when a roof blocks the sun.
    var far_share = f32(totals.x > 0.0);
    if totals.x > 0.0 && totals.y > 0.0 {
        far_share = clamp(totals.x / (totals.x + totals.y), 0.1, 0.8);
    }
    if pick < far_share {
        far.light *= totals.x / far_share;
        return far;
    }
    near.light *= totals.y / (1.0 - far_share);
    return near;
}
