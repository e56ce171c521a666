// A path that goes straight through a pane is still the ray that left the vertex before it, so that it
// can be weighed against the shadow rays that pass panes too.
//import state/paths scene/panes scene/vertex

fn passes_pane(vertex: Vertex, sample: BsdfSample) -> bool {
    return is_pane(vertex.flags) && sample.transmitted && sample.pdf == 0.0;
}

// The path's balance once it has passed this face and leaves along `wi`.
fn balance_beyond(path: Path, vertex: Vertex, wi: vec3f) -> f32 {
    let cosine = -dot(vertex.layers.normal, select(wi, vertex.wo, vertex.front));
    return path.pane_balance + balance_at(vertex.flags, vertex.layers.solid, cosine);
}

// Whether glass or a mirror has turned the path, since the last vertex that is neither.
fn has_turned(path: Path) -> bool {
    return path.is_turned || !is_balanced(path.pane_balance);
}

// The density of its direction, or 0 if no shadow ray could have come this way.
fn direction_pdf(path: Path) -> f32 {
    return select(0.0, path.pdf, is_balanced(path.pane_balance));
}
