// What every lobe gives. `wi` points towards the light, and the way to the viewer is part of the lobe.
//import core/math core/warp

struct Scattered {
    // The BSDF times the cosine.
    value: vec3f,
    pdf: f32,
}

struct LobeSample {
    wi: vec3f,
    // Whether the ray goes on from the far side of the surface.
    transmitted: bool,
    // Whether this is the one direction of a smooth lobe. Only then is `weight` set.
    is_delta: bool,
    weight: vec3f,
}

fn rough_sample(wi: vec3f, transmitted: bool) -> LobeSample {
    return LobeSample(wi, transmitted, false, vec3f(0.0));
}

// For a sample that has no direction to go.
fn absorbed() -> LobeSample {
    return LobeSample(vec3f(0.0, 0.0, 1.0), false, true, vec3f(0.0));
}
