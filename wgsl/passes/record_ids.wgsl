// Records the id of the first surface that each path sees, and its depth along the view in metres.
//import shading/boundaries

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queues.path_count {
        return;
    }
    let path = open_path(id.x);
    let hit = load_path_hit(id.x);
    if hit.instance == NONE {
        return;
    }
    let surface = surface_at(hit.instance, hit.slot, hit.uv, path.origin + path.direction * hit.t);
    if !pass_hidden_boundary(path, hit, surface, material_of(surface)) {
        // A panorama has no one axis to measure along.
        let away = batch.position - surface.position;
        let depth = select(dot(away, batch.back), length(away), batch.column_angle != 0.0);
        set_path_result_depth(path.result, depth * scene.metres_per_unit);
        set_path_result_id(path.result, hit.instance + 1u);
    }
}
