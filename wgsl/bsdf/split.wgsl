// Tells a BSDF's matte lobes from its glossy ones, where different things are hidden from the two.
//import bsdf/layered core/sampler

struct LobeChoice {
    is_glossy: bool,
    // The chosen lobes' share of the BSDF's value, over the probability of choosing them.
    weight: vec3f,
}

// `value` is that of the whole BSDF.
fn matte_share(bsdf: Bsdf, wi: vec3f, transmitted: bool, value: vec3f) -> vec3f {
    if !(HAS_SPECULAR || HAS_CLEARCOAT) || (HAS_PHASE && bsdf.in_medium) || (HAS_HAIR && bsdf.is_hair) {
        return vec3f(1.0);
    }
    var matte = lambert_evaluate(bsdf.lambert, wi, transmitted).value;
    if HAS_SHEEN && bsdf.chances.z > 0.0 && !transmitted {
        matte += sheen_evaluate(bsdf.sheen, wi).value;
    }
    return saturate(matte / max(value, vec3f(1e-30)));
}

// Chooses by the value for this direction, whatever found it, so that shadow rays and scattered rays
// estimate the same two integrals. `u` is any of the vertex's random numbers.
fn choose_lobes(bsdf: Bsdf, wi: vec3f, transmitted: bool, value: vec3f, only_matte: bool, u: f32) -> LobeChoice {
    if !SPLITS_LOBES {
        return LobeChoice(false, vec3f(1.0));
    }
    let share = matte_share(bsdf, wi, transmitted, value);
    let chance = select(mean3(share * value) / max(mean3(value), 1e-30), 1.0, only_matte);
    if unit_float(hash(bitcast<u32>(u))) < chance {
        return LobeChoice(false, share / chance);
    }
    return LobeChoice(true, (1.0 - share) / max(1.0 - chance, ULP));
}
