// Shows the background through glass. A path that only glass has scattered is still a view from the
// camera: it finds the background in place of the sky, and a shadow catcher as the camera would.
//import state/paths scene/vertex

// The cosines of the turns between which the background gives way to the environment, as a backdrop of
// limited size does. That gives glass its outline, and leaves gems their sparkle.
const BACKDROP_EDGE = vec2f(0.26, 0.71);

fn is_glass(vertex: Vertex) -> bool {
    return HAS_SEE_THROUGH_GLASS && vertex.layers.transmission * (1.0 - vertex.layers.metallic) > 0.0;
}

// Whether nothing but glass lies between the path and the camera.
fn is_camera_view(path: Path) -> bool {
    return path.bounces == 0u || (HAS_SEE_THROUGH_GLASS && !path.has_left_glass && !path.was_caught);
}

fn record_glass(path: Path, vertex: Vertex) {
    if path.bounces == 0u && !path.was_caught && is_glass(vertex) {
        set_path_result_met_glass(path.result, true);
        set_path_result_view(path.result, path.direction);
    }
}

// Whether the path still counts as scattered only by glass after this sample. A reflection counts only once the path
// has gone through a surface, and then only if no diffuse lobe can have made it.
fn stays_with_glass(path: Path, vertex: Vertex, sample: BsdfSample) -> bool {
    let is_inner = path.bounces > path.caught_at + u32(path.was_caught) && (sample.pdf == 0.0 || (vertex.layers.solid && !vertex.front));
    return is_glass(vertex) && (sample.transmitted || is_inner);
}

// How much of the sky in this direction the background hides from a path that has come through glass.
fn background_share(path: Path, direction: vec3f) -> f32 {
    if !HAS_SEE_THROUGH_GLASS || batch.is_transparent == 0u || !is_camera_view(path) {
        return 0.0;
    }
    return smoothstep(BACKDROP_EDGE.x, BACKDROP_EDGE.y, dot(direction, path_result_view(path.result)));
}
