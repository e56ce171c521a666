// Scattering inside a medium, by Henyey and Greenstein's phase function.
//import bsdf/lobe

struct Phase {
    // The way that the ray was going.
    forward: vec3f,
    g: f32,
}

fn phase_evaluate(lobe: Phase, wi: vec3f) -> Scattered {
    let x = max(1.0 + lobe.g * lobe.g - 2.0 * lobe.g * dot(lobe.forward, wi), 1e-6);
    let density = (1.0 - lobe.g * lobe.g) / (4.0 * PI * x * sqrt(x));
    return Scattered(vec3f(density), density);
}

fn phase_sample(lobe: Phase, u: vec2f) -> LobeSample {
    // The inverse distribution, arranged so that nothing divides by g.
    let s = 2.0 * u.x - 1.0;
    let g = lobe.g;
    let even = (s + g) / (1.0 + g * s);
    let cosine = clamp(even + 0.5 * g * (1.0 - even * even), -1.0, 1.0);
    return rough_sample(basis_about(lobe.forward) * vec3f(on_circle(u.y) * sine_from_cosine(cosine), cosine), false);
}
