// Keeps the vertices of a training path for `passes/train_guide.wgsl`. While training, a result's `seen`
// gets all that the path's own rays find, and its `scattered` all that is found at the vertices.
//import shading/allocation

// Where the path's latest vertex is kept, if it has any.
fn latest_vertex(path: Path) -> u32 {
    return path.result * TRAINING_VERTICES + max(path_result_training_vertices(path.result), 1u) - 1u;
}

// The path's ray has come this far.
fn record_length(path: Path, length: f32) {
    if TRAINS && path.bounces > 0u && training_vertex_length(latest_vertex(path)) == 0.0 {
        set_training_vertex_length(latest_vertex(path), length);
    }
}

// Returns whether there is room for another.
fn record_vertex(path: Path, vertex: Vertex, bsdf: Bsdf, key: u32) -> bool {
    if !TRAINS || bsdf_rough_share(bsdf) <= 0.0 {
        return true;
    }
    let count = path_result_training_vertices(path.result) + 1u;
    let found = vec2f(luminance(path_result_scattered(path.result)), luminance(path_result_seen(path.result)));
    set_path_result_training_vertices(path.result, count);
    store_training_vertex(latest_vertex(path), TrainingVertex(key, response_of(path, bsdf), found, vertex.position, vec3f(0.0), 0.0, 0.0));
    return count < TRAINING_VERTICES;
}

fn record_sample(path: Path, bsdf: Bsdf, sample: BsdfSample) {
    if TRAINS && sample.pdf > 0.0 && !sample.transmitted {
        set_training_vertex_direction(latest_vertex(path), sample.wi);
        // Nearly a matte surface's, since no other is guided.
        set_training_vertex_bsdf_pdf(latest_vertex(path), max(dot(bsdf.lambert.normal, sample.wi), 0.05) / PI);
    }
}
