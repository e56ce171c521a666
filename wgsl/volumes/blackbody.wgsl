// The light of hot gas and soot.
//import core/math

// Of luminance 1, from Krystek's (1985) fit to the Planckian locus. Red-hot lies outside Rec.709.
fn blackbody_colour(kelvin: f32) -> vec3f {
    let t = clamp(kelvin, 800.0, 15000.0);
    let u = (0.860117757 + t * (1.54118254e-4 + t * 1.28641212e-7)) / (1.0 + t * (8.42420235e-4 + t * 7.08145163e-7));
    let v = (0.317398726 + t * (4.22806245e-5 + t * 4.20481691e-8)) / (1.0 + t * (-2.89741816e-5 + t * 1.61456053e-7));
    let xyz = vec3f(1.5 * u, v, 2.0 - 0.5 * u - 5.0 * v);
    let to_rgb = mat3x3f(3.2404542, -0.969266, 0.0556434, -1.5371385, 1.8760108, -0.2040259, -0.4985314, 0.041556, 1.0572252);
    let colour = max(to_rgb * xyz, vec3f(0.0));
    return colour / luminance(colour);
}

// Stefan and Boltzmann's law, as 1 at 1000 K. What is cooler than the Draper point soon stops glowing.
fn blackbody_brightness(kelvin: f32) -> f32 {
    return square(square(min(kelvin, 1e6) / 1000.0)) * smoothstep(500.0, 800.0, kelvin);
}
