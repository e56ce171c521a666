// Gives a scattered ray its kind, which says what is hidden from it.
//import shading/panes state/ray_kind bsdf/split

// For a path that has not yet left the vertex.
fn choose_kind(path: ptr<function, Path>, vertex: Vertex, bsdf: Bsdf, sample: BsdfSample, u: f32) {
    let before = kind_of(*path);
    if sample.pdf > 0.0 {
        let lobes = choose_lobes(bsdf, sample.wi, sample.transmitted, sample.weight * sample.pdf, false, u);
        (*path).throughput *= lobes.weight;
        (*path).kind = select(RAY_MATTE, RAY_GLOSSY, lobes.is_glossy);
    } else {
        // The camera looks through a sheet of clear glass whether or not shadow rays pass it.
        let is_seen_through = before == RAY_CAMERA && sample.transmitted && !vertex.layers.solid;
        (*path).kind = select(RAY_GLOSSY, before, is_seen_through || passes_pane(vertex, sample));
    }
}
