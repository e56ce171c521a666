// Aims some of a vertex's scattered rays at the foci that its cell gets light from, and draws the rest
// from the BSDF.
//import guiding/cells guiding/foci bsdf/layered

@group(2) @binding(0) var<storage, read> field: array<u32>;
@group(2) @binding(1) var<uniform> foci: array<Focus, MOST_FOCI>;

struct Guide {
    position: vec3f,
    // Each focus's chance is its byte times `scale`, and `chance` is their sum.
    chances: vec4u,
    scale: f32,
    chance: f32,
}

// `diffuse` is the share of the BSDF that the cell's chances suit.
fn guide_from(position: vec3f, chances: vec4u, diffuse: f32) -> Guide {
    var guide = Guide(position, chances, diffuse, 0.0);
    var left = chances;
    for (var i = 0u; i < batch.focus_count; i++) {
        guide.chance += first_chance(left) * diffuse;
        left = later_chances(left);
    }
    return guide;
}

// `u.z` chooses the focus.
fn guide_direction(guide: Guide, u: vec3f) -> vec3f {
    var left = guide.chances;
    var pick = u.z * guide.chance;
    var chosen = 0u;
    for (var i = 0u; i < batch.focus_count; i++) {
        chosen = select(chosen, i, pick >= 0.0 && first_chance(left) > 0.0);
        pick -= first_chance(left) * guide.scale;
        left = later_chances(left);
    }
    return focus_direction(foci[chosen], guide.position, u.xy);
}

// The density of both ways together. Guided rays all leave from the viewer's side.
fn guided_pdf(guide: Guide, bsdf_pdf: f32, direction: vec3f, transmitted: bool) -> f32 {
    if !IS_GUIDED || guide.chance <= 0.0 {
        return bsdf_pdf;
    }
    var left = guide.chances;
    var aimed = 0.0;
    for (var i = 0u; i < batch.focus_count; i++) {
        aimed += first_chance(left) * focus_pdf(foci[i], guide.position, direction);
        left = later_chances(left);
    }
    return (1.0 - guide.chance) * bsdf_pdf + select(aimed * guide.scale, 0.0, transmitted);
}

fn guided_sample(guide: Guide, bsdf: Bsdf, u: vec3f) -> BsdfSample {
    var pick = u.z;
    var sample: LobeSample;
    if IS_GUIDED && decide(&pick, guide.chance) {
        sample = rough_sample(guide_direction(guide, vec3f(u.xy, pick)), false);
    } else {
        sample = bsdf_sample_lobe(bsdf, vec3f(u.xy, pick));
    }
    if sample.is_delta {
        return BsdfSample(sample.wi, sample.transmitted, sample.weight / (1.0 - guide.chance), 0.0);
    }
    let all_lobes = bsdf_evaluate(bsdf, sample.wi, sample.transmitted);
    return rough_bsdf_sample(sample, Scattered(all_lobes.value, guided_pdf(guide, all_lobes.pdf, sample.wi, sample.transmitted)));
}
