// Takes each camera ray's hit from what was rasterised. A ray is traced only if it passes through
// that triangle, or to find what is in front of it and was not drawn.
//import state/path_ray traversal/traverse

@group(2) @binding(0) var visibility: texture_2d<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) lane: u32) {
    if id.x >= queues.path_count {
        return;
    }
    let seen = textureLoad(visibility, film_pixel(id.x), 0);
    var hit = Hit(FAR, bitcast<vec2f>(seen.zw), seen.x - 1u, 0u, seen.y);
    if HAS_SHAPES || HAS_SOFTWARE_MESHES || HAS_VOLUMES || HAS_GRIDS || HAS_ALPHA || HAS_CULLING || HAS_HIDDEN_OBJECTS || HAS_SOFTBOXES {
        var ray = start_ray(id.x);
        only_shapes = true;
        if hit.instance != NONE {
            let triangle = triangle_at(hit.slot);
            let surface = triangle_surface(instance_at(hit.instance), triangle, hit.uv);
            hit.t = distance(surface.position, ray.origin);
            hit.primitive = triangle.primitive;
            only_shapes = stops_ray(hit, ON_TRIANGLE, dot(surface.normal, ray.direction) > 0.0, material_at(surface.material).flags | instance_at(hit.instance).hidden_from);
            ray.t_max = select(FAR, hit.t, only_shapes);
        }
        if HAS_SHAPES || HAS_SOFTWARE_MESHES || !only_shapes {
            claim_stack(lane);
            var traced = traverse(ray, false);
            traced.instance = counted(traced.instance, TOTAL_PRIMARY, work_done);
            if traced.instance != NONE || !only_shapes {
                hit = traced;
            }
        }
    }
    store_hit(id.x, hit, vec2u(0u));
}
