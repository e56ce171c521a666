// Diffuse reflection, and diffuse transmission (KHR_materials_diffuse_transmission).
//import bsdf/lobe

struct Lambert {
    normal: vec3f,
    reflected: vec3f,
    transmitted: vec3f,
}

fn lambert_albedo(lobe: Lambert) -> vec3f {
    return lobe.reflected + lobe.transmitted;
}

fn lambert_transmitted_share(lobe: Lambert) -> f32 {
    return select(0.0, mean3(lobe.transmitted) / max(mean3(lambert_albedo(lobe)), 1e-20), HAS_DIFFUSE_TRANSMISSION);
}

fn lambert_evaluate(lobe: Lambert, wi: vec3f, transmitted: bool) -> Scattered {
    let density = max(dot(lobe.normal, select(wi, -wi, transmitted)), 0.0) / PI;
    let share = lambert_transmitted_share(lobe);
    return Scattered(select(lobe.reflected, lobe.transmitted, transmitted) * density, select(1.0 - share, share, transmitted) * density);
}

fn lambert_sample(lobe: Lambert, u: vec3f) -> LobeSample {
    let transmitted = u.z < lambert_transmitted_share(lobe);
    let wi = basis_about(lobe.normal) * cosine_direction(u.xy);
    return rough_sample(select(wi, -wi, transmitted), transmitted);
}
