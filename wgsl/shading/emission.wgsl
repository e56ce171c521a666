// The light that a path's own ray finds, weighed against light sampling.
//import shading/catcher lights/direct

fn previous_receiver(path: Path) -> Receiver {
    return Receiver(path.origin, select(vec3f(0.0), path.normal, path.is_one_sided));
}

fn distant_light_along(path: Path) -> vec3f {
    return distant_light(previous_receiver(path), path.direction, path.pdf);
}

fn add_emission(path: Path, surface: Surface, material: Material) {
    let radiance = emitted(material, surface, -path.direction);
    if max3(radiance) > 0.0 {
        var light_pdf = 0.0;
        if path.pdf > 0.0 {
            light_pdf = local_light_pdf(previous_receiver(path), surface);
        }
        // Only sampling a lamp can tell a catcher what it would get unshadowed.
        if !is_catcher_at(path, 1u) || light_pdf == 0.0 {
            add_radiance(path, radiance * scatter_weight(path.pdf, light_pdf));
        }
    }
}
