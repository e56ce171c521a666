// The input and output of sampling any kind of light.
//import core/math

// The shading point for which lights are sampled.
struct Receiver {
    position: vec3f,
    // Zero where light counts from every side.
    normal: vec3f,
}

struct LightSample {
    direction: vec3f,
    // Where a shadow ray must end, unless the light is infinitely far away.
    end: vec3f,
    // Radiance divided by the density of the sample; zero for a failed sample.
    weight: vec3f,
    // The density by solid angle, or 0 if no scattered ray can find this light.
    pdf: f32,
    // The light's `HIDDEN_FROM` flags.
    hidden_from: u32,
    // One more than its instance, in a scene with hidden objects; else 0.
    lamp: u32,
}

fn light_sample(direction: vec3f, end: vec3f, weight: vec3f, pdf: f32) -> LightSample {
    return LightSample(direction, end, weight, pdf, 0u, 0u);
}

fn is_one_sided(receiver: Receiver) -> bool {
    return any(receiver.normal != vec3f(0.0));
}
