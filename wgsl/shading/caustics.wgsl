// Reflects the light of the photons that `passes/gather_photons.wgsl` found around a path's hit.
//import shading/catcher scene/vertex

// `place` is the path's in its queue.
fn add_caustic(path: Path, place: u32, vertex: Vertex, bsdf: Bsdf) {
    let irradiance = path_hit_caustic(place);
    if !HAS_PHOTONS || vertex.in_medium || max3(irradiance) <= 0.0 {
        return;
    }
    let wi = path_hit_caustic_direction(place);
    let transmitted = bsdf_transmits(bsdf) && dot(wi, bsdf.geometric_normal) < 0.0;
    let reflected = irradiance * bsdf_evaluate(bsdf, wi, transmitted).value * select(1.0, vertex.compression, transmitted);
    add_scattered(path.result, path.throughput * reflected, path.bounces > 0u);
    if is_catcher_at(path, 0u) {
        add_tint(path.result, reflected - luminance(reflected));
    }
}
