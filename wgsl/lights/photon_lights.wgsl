// Which lights send photons: those that are too small for a scattered ray to find. Their light is left to
// the photons if it comes by way of glass or a mirror to a surface that gathers.
//import scene/surface lights/softbox lights/tree

// Whether the light that is being looked for would come that way.
var<private> leaves_to_photons: bool;

// `pdf` is the density with which light sampling finds the light's direction, or 0 for a delta.
fn is_hard(pdf: f32) -> bool {
    return pdf == 0.0 || pdf >= f32(HARD_LIGHT_DENSITY);
}

// Of a point light, a spot light or a softbox.
fn is_light_left_to_photons(light: Light) -> bool {
    return HAS_PHOTONS && leaves_to_photons && (!is_softbox(light) || (light.flags & LIGHT_SMALL) != 0u);
}

fn is_sun_left_to_photons(pdf: f32) -> bool {
    return HAS_PHOTONS && leaves_to_photons && is_hard(pdf);
}

fn is_sky_left_to_photons(pdf: f32) -> bool {
    return HAS_HARD_SKY && pdf > 0.0 && is_sun_left_to_photons(pdf);
}

fn is_lamp_left_to_photons(surface: Surface) -> bool {
    return HAS_PHOTONS && leaves_to_photons && (surface.flags & PART_SMALL_LAMP) != 0u && emitter_at(surface.emitter).trail != NONE;
}
