// Ray queries by the device's ray tracing units, which know only the meshes.
//import scene/traverse

@group(2) @binding(0) var meshes: acceleration_structure;

fn closest_hit(ray: Ray) -> Hit {
    return query(ray, false);
}

fn any_hit(ray: Ray) -> Hit {
    return query(ray, true);
}

fn hit_of(found: RayIntersection, placement: Placement) -> Hit {
    // A root's items start at its mesh's first triangle.
    let slot = nodes_row(placement.root * 5u + 1u).y + found.primitive_index;
    return Hit(found.t, found.barycentrics, placement.instance, triangle_at(slot).primitive, slot);
}

// The ends of a ray are clear of their surfaces by our own test's error, and the device's may be
// larger. So our test has the last word on a hit near either end.
fn is_doubtful(ray: Ray, t: f32) -> bool {
    return min(t, ray.t_max - t) < 0x1p-8f;
}

fn is_real(ray: Ray, hit: Hit, placement: Placement) -> bool {
    let triangle = triangle_at(hit.slot);
    let origin = into_placement(placement, ray.origin - placement.position);
    let crossing = cross_triangle(origin, into_placement(placement, ray.direction), triangle.a, triangle.b, triangle.c);
    // Past the triangle's edge by our test, it is still a hit if its plane is ahead.
    let normal = cross(triangle.b - triangle.a, triangle.c - triangle.a);
    let is_ahead = dot(normal, triangle.a - origin) * dot(normal, into_placement(placement, ray.direction)) > 0.0;
    return select(is_ahead, crossing.t > ray.t_min && crossing.t <= ray.t_max, crossing.found);
}

// Unless `asks`, the device takes every triangle that it meets as a hit.
fn search(ray: Ray, first_will_do: bool, asks: bool) -> Hit {
    let flags = select(RAY_FLAG_FORCE_OPAQUE, 0u, asks) | select(0u, RAY_FLAG_TERMINATE_ON_FIRST_HIT, first_will_do);
    var state: ray_query;
    rayQueryInitialize(&state, meshes, RayDesc(flags, 0xffu, ray.t_min, ray.t_max, ray.origin, ray.direction));
    while rayQueryProceed(&state) {
        let found = rayQueryGetCandidateIntersection(&state);
        let placement = placement_at(found.instance_custom_data);
        let hit = hit_of(found, placement);
        if (!is_doubtful(ray, hit.t) || is_real(ray, hit, placement)) && stops_ray(hit, !found.front_face, placement.flags) {
            rayQueryConfirmIntersection(&state);
        }
    }
    let found = rayQueryGetCommittedIntersection(&state);
    if found.kind == RAY_QUERY_INTERSECTION_NONE {
        return Hit(ray.t_max, vec2f(0.0), NONE, NONE, 0u);
    }
    return hit_of(found, placement_at(found.instance_custom_data));
}

fn query(ray: Ray, first_will_do: bool) -> Hit {
    const MAY_PASS = HAS_ALPHA || HAS_CULLING || HAS_VOLUMES;
    var best = search(ray, first_will_do, MAY_PASS);
    if !MAY_PASS && best.instance != NONE && is_doubtful(ray, best.t) {
        best = search(ray, first_will_do, true);
    }
    if HAS_SHAPES && !(first_will_do && best.instance != NONE) {
        only_shapes = true;
        let shape = traverse(Ray(ray.origin, ray.t_min, ray.direction, best.t), first_will_do);
        if shape.instance != NONE {
            best = shape;
        }
    }
    return best;
}
