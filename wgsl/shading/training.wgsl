// Keeps the vertices of a training path for `passes/train_guide.wgsl`. While training, a result's `seen`
// gets all that the path's own rays find, and its `scattered` all that is found at the vertices.
//import shading/allocation

// Returns whether there is room for another.
fn record_vertex(path: Path, bsdf: Bsdf, key: u32) -> bool {
    let count = path_result_training_vertices(path.result);
    if !TRAINS || bsdf_rough_share(bsdf) <= 0.0 {
        return true;
    }
    let found = vec2f(luminance(path_result_scattered(path.result)), luminance(path_result_seen(path.result)));
    store_training_vertex(path.result * TRAINING_VERTICES + count, TrainingVertex(key, response_of(path, bsdf), found, vec3f(0.0), 0.0));
    set_path_result_training_vertices(path.result, count + 1u);
    return count + 1u < TRAINING_VERTICES;
}

fn record_sample(path: Path, bsdf: Bsdf, sample: BsdfSample) {
    if TRAINS && bsdf_rough_share(bsdf) > 0.0 {
        let slot = path.result * TRAINING_VERTICES + path_result_training_vertices(path.result) - 1u;
        set_training_vertex_direction(slot, sample.wi);
        let is_guidable = sample.pdf > 0.0 && !sample.transmitted;
        set_training_vertex_weight(slot, select(0.0, luminance(sample.weight) / max(luminance(bsdf.albedo), 1e-20), is_guidable));
    }
}
