// Thin-film interference (KHR_materials_iridescence), after Belcour and Barla (2017).
//import bsdf/fresnel

fn wave(angle: vec4f) -> vec4f {
    return cos((fract(angle / TAU + 0.5) - 0.5) * TAU);
}

// The eye's response, in Rec.709, to a spectrum that oscillates with this path difference in
// nanometres. The paper fits four Gaussians to the CIE curves: x has two, y and z one each.
fn interference_colour(path_difference: f32) -> vec3f {
    let heights = vec4f(5.4856e-13, 4.4201e-13, 5.2481e-13, 9.7470e-14) / 1.0685e-7;
    let centres = vec4f(1.6810e6, 1.7953e6, 2.2084e6, 2.2399e6);
    let variances = vec4f(4.3278e9, 9.3046e9, 6.6121e9, 4.5282e9);
    let phase = TAU * 1e-9 * path_difference;
    let lobes = heights * sqrt(TAU * variances) * wave(centres * phase) * exp(max(-phase * phase * variances, vec4f(-80.0)));
    let xyz_to_rec709 = mat3x3f(3.2404542, -0.9692660, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314, 0.0415560, 1.0572252);
    return xyz_to_rec709 * vec3f(lobes.x + lobes.w, lobes.yz);
}

// The reflectance of a film over a base that, bare, reflects `base_head_on`.
fn film_reflectance(cosine: f32, film_ior: f32, thickness: f32, base_head_on: vec3f) -> vec3f {
    // A film fades into the air as it thins to nothing.
    let ior = mix(1.0, film_ior, smoothstep(0.0, 0.03, thickness));
    let inner_cosine = safe_sqrt(1.0 - (1.0 - cosine * cosine) / (ior * ior));
    let top = schlick(vec3f(fresnel_head_on(ior)), cosine).x;
    let amplitude = sqrt(min(base_head_on, vec3f(0.9998)));
    let base_ior = (1.0 + amplitude) / (1.0 - amplitude);
    let contrast = (base_ior - ior) / (base_ior + ior);
    let bottom = schlick(contrast * contrast, inner_cosine);

    // Airy's sum, to the second order. Each reflection off a denser medium turns the phase by pi.
    let round_trip = min(top * bottom, vec3f(0.9999));
    let from_below = square(1.0 - top) * bottom / (1.0 - round_trip);
    let order = sqrt(round_trip) * select(vec3f(-1.0), vec3f(1.0), contrast < vec3f(0.0));
    let path_difference = 2.0 * ior * thickness * inner_cosine;
    let fringes = order * (interference_colour(path_difference) + order * interference_colour(2.0 * path_difference));
    return saturate(top + from_below + 2.0 * (from_below - (1.0 - top)) * fringes);
}
