// Dispersion (KHR_materials_dispersion). A path takes one wavelength at its first dispersive surface.
//import core/math

// In nanometres.
fn wavelength_from(u: f32) -> f32 {
    return mix(420.0, 660.0, u);
}

// Overlapping red, green and blue bands, each of which averages 1 over u in [0, 1].
fn wavelength_colour(u: f32) -> vec3f {
    let red = saturate(3.0 * u - 1.5);
    let blue = saturate(1.5 - 3.0 * u);
    return 3.0 * vec3f(red, 1.0 - red - blue, blue);
}

// Cauchy's equation through the index at the d line, with the Abbe number 20 / dispersion.
fn dispersed_ior(ior: f32, dispersion: f32, wavelength: f32) -> f32 {
    return max(ior + (ior - 1.0) * dispersion / 20.0 * (523655.0 / square(wavelength) - 1.5168), 1.0);
}
