// Ambient occlusion: sends one short shadow ray from each camera ray's hit, to a white sky.
//import state/paths state/queues scene/materials

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x;
    if index >= queues.ray_count {
        return;
    }
    let hit = load_hit(index);
    if hit.instance == NONE {
        store_floats(PLANE_SEEN, index, vec4f(vec3f(1.0), MET_SKY));
        return;
    }
    let path = load_path(index);
    let surface = surface_at(hit.instance, hit.slot, hit.uv, path.origin + path.direction * hit.t);
    let facing = -side(dot(surface.normal, path.direction));
    let geometric = surface.normal * facing;
    let normal = surface.shading_normal * facing;
    if KEEPS_GUIDES {
        store_floats(PLANE_ALBEDO, index, vec4f(vec3f(1.0), f32(hit.instance + 1u)));
        store_floats(PLANE_NORMAL_DEPTH, index, vec4f(normal, distance(surface.position, path.origin)));
    }

    var direction = basis_about(normal) * cosine_direction(sample_set(sampler_of_path(index), SET_SCATTER, 0u).xy);
    // A shading normal may send the ray into its own triangle, which hides nothing.
    direction -= 2.0 * min(dot(direction, geometric), 0.0) * geometric;
    let origin = surface.position + geometric * (surface.offset + max(surface.bulge * facing, 0.0));
    store_shadow_ray(index, ShadowRay(origin, direction, batch.occlusion_distance, vec3f(1.0), 0u, 1u));
    push_shadow(index);
}
