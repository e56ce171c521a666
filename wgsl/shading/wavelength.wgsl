// Dispersion: the one wavelength that a path or a photon keeps. The including shader defines
// `fn wavelength_number(path: Path) -> f32`, which is the same at every bounce.
//import state/paths scene/media bsdf/dispersion

// Narrows the path to one wavelength at its first dispersive surface. Returns 0 until then.
fn choose_wavelength(path: ptr<function, Path>, material: Material) -> f32 {
    if !HAS_DISPERSION || !((*path).has_wavelength || medium_at(material.medium).dispersion > 0.0) {
        return 0.0;
    }
    let u = wavelength_number(*path);
    if !(*path).has_wavelength {
        (*path).throughput *= wavelength_colour(u);
        (*path).has_wavelength = true;
    }
    return wavelength_from(u);
}
