// Ambient occlusion: sends one short shadow ray from each path's hit, to a white sky.
//import state/queues scene/materials

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queues.path_count {
        return;
    }
    let path = open_path(id.x);
    let hit = load_path_hit(id.x);
    if hit.instance == NONE {
        add_seen(path.result, vec3f(1.0));
        set_path_result_met_sky(path.result, true);
        return;
    }
    let surface = surface_at(hit.instance, hit.slot, hit.uv, path.origin + path.direction * hit.t);
    let facing = -side(dot(surface.normal, path.direction));
    let geometric = surface.normal * facing;
    let normal = surface.shading_normal * facing;
    set_path_result_albedo(path.result, vec3f(1.0));
    set_path_result_normal(path.result, normal);
    set_path_result_depth(path.result, distance(surface.position, path.origin));
    set_path_result_id(path.result, hit.instance + 1u);

    var direction = basis_about(normal) * cosine_direction(sample_set(sampler_of(path), SET_SCATTER, 0u).xy);
    // A shading normal may send the ray into its own triangle, which hides nothing.
    direction -= 2.0 * min(dot(direction, geometric), 0.0) * geometric;
    let origin = surface.position + geometric * (surface.offset + max(surface.bulge * facing, 0.0));
    push_shadow_ray(shadow_ray_for(path, origin, direction, batch.occlusion_distance, vec3f(1.0)));
}
