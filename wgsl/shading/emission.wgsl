// The light that a path's own ray finds, weighed against light sampling.
//import shading/catcher shading/panes lights/direct state/ray_kind

fn previous_receiver(path: Path) -> Receiver {
    return Receiver(path.origin - path.direction * path.pane_distance, select(vec3f(0.0), path.normal, path.is_one_sided));
}

// The flags that hide a light from the path's ray. One that casts no shadows has already lit what lies
// behind glass, so it shows only until the path has spread.
fn light_hiding_flags(path: Path) -> u32 {
    return (hiding_flag(kind_of(path)) & ~HIDDEN_FROM_SHADOWS) | select(0u, HIDDEN_FROM_SHADOWS, path.has_spread);
}

fn distant_light_along(path: Path) -> vec3f {
    return distant_light(previous_receiver(path), path.direction, direction_pdf(path), light_hiding_flags(path));
}

fn add_emission(path: Path, surface: Surface, material: Material) {
    let radiance = emitted(material, surface, -path.direction);
    if max3(radiance) > 0.0 && !is_lamp_left_to_photons(surface) {
        var light_pdf = 0.0;
        if direction_pdf(path) > 0.0 {
            light_pdf = local_light_pdf(previous_receiver(path), surface);
        }
        // Only sampling a lamp can tell a catcher what it would get unshadowed.
        if !path.leaves_catcher || light_pdf == 0.0 {
            add_radiance(path, radiance * scatter_weight(path.pdf, light_pdf));
        }
    }
}
