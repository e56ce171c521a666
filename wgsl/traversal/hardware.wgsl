// Traces a list of rays by the device's ray tracing units, which know only triangles that stand still.
//
// The including shader defines what `traversal/software.wgsl` needs, and `fn may_pass_opaque() -> bool`:
// whether `stops_ray` could let this ray through a mesh that has no alpha and bounds no fog.
//import traversal/traverse traversal/ray_range

@group(2) @binding(0) var meshes: acceleration_structure;

fn trace_rays(count: u32, invocation: Invocation, any_hit: bool) {
    claim_stack(invocation.lane);
    let range = ray_range(count, invocation);
    for (var index = range.x; index < range.y; index += WORKGROUP_SIZE) {
        var ray = start_ray(index);
        var best = search(ray, any_hit, false);
        let is_passed = may_pass_opaque() && best.hit.instance != NONE && !stops_ray(best.hit, ON_TRIANGLE, best.back, best.flags);
        if best.is_false || is_passed {
            best = search(start_ray(index), any_hit, true);
        }
        if HAS_COINCIDENT_FACES && !any_hit && (best.hit.instance != NONE || may_pass_opaque()) {
            best.hit = first_by_rank(ray, best.hit);
        }
        if (HAS_SHAPES || HAS_SOFTWARE_MESHES) && !(any_hit && best.hit.instance != NONE) {
            only_shapes = true;
            ray.t_max = best.hit.t;
            let shape = traverse(ray, any_hit);
            if shape.instance != NONE {
                best.hit = shape;
            }
        }
        finish_ray(index, best.hit);
    }
}

struct DeviceHit {
    hit: Hit,
    back: bool,
    flags: u32,
    is_false: bool,
}

// A root's items start at its mesh's first triangle.
fn slot_of(found: RayIntersection) -> u32 {
    return node_at(tlas_instance_at(found.instance_custom_data).root).links.y + found.primitive_index;
}

// The ends of a ray are clear of their surfaces by our own test's error, and the device's may be
// larger. So near either end, our test of that one triangle has the last word.
fn checked_hit(ray: Ray, found: RayIntersection) -> DeviceHit {
    let tlas_instance = tlas_instance_at(found.instance_custom_data);
    let slot = slot_of(found);
    let triangle = triangle_at(slot);
    var checked = DeviceHit(Hit(found.t, found.barycentrics, tlas_instance.instance, triangle.primitive, slot), !found.front_face, tlas_instance.flags, false);
    if min(found.t, ray.t_max - found.t) < 0x1p-8f {
        let local = into_instance_space(ray, found.instance_custom_data);
        let ours = intersect_triangle(local.origin, local.direction, triangle.a, triangle.b, triangle.c);
        // Past the triangle's edge by our test, it is still a hit if its plane is ahead.
        let normal = cross(triangle.b - triangle.a, triangle.c - triangle.a);
        let is_ahead = dot(normal, triangle.a - local.origin) * dot(normal, local.direction) > 0.0;
        let t = precise_t(ray, local, triangle, ours.t);
        checked.is_false = !select(is_ahead, t > ray.t_min && t <= ray.t_max, ours.is_hit);
    }
    return checked;
}

// Unless `tests_all`, the device takes a triangle of an opaque mesh as a hit without asking.
fn search(ray: Ray, any_hit: bool, tests_all: bool) -> DeviceHit {
    let flags = select(0u, RAY_FLAG_FORCE_NO_OPAQUE, tests_all) | select(0u, RAY_FLAG_TERMINATE_ON_FIRST_HIT, any_hit);
    var state: ray_query;
    rayQueryInitialize(&state, meshes, RayDesc(flags, 0xffu, ray.t_min, ray.t_max, ray.origin, ray.direction));
    while rayQueryProceed(&state) {
        let candidate = checked_hit(ray, rayQueryGetCandidateIntersection(&state));
        if !candidate.is_false && stops_ray(candidate.hit, ON_TRIANGLE, candidate.back, candidate.flags) {
            rayQueryConfirmIntersection(&state);
        }
    }
    let found = rayQueryGetCommittedIntersection(&state);
    if found.kind == RAY_QUERY_INTERSECTION_NONE {
        return DeviceHit(Hit(ray.t_max, vec2f(0.0), NONE, NONE, 0u), false, 0u, false);
    }
    return checked_hit(ray, found);
}

// The device knows no ranks, so it lists every triangle up to a little beyond its own nearest hit.
fn first_by_rank(ray: Ray, unranked: Hit) -> Hit {
    walk.ray = ray;
    nearest = Hit(ray.t_max, vec2f(0.0), NONE, NONE, 0u);
    let longest_step = coincidence_step(2.0 * max3(abs(ray.origin)) + unranked.t) / LEAST_COSINE;
    rank_triangles(min(unranked.t + f32(LAST_RANK + 1u) * longest_step, ray.t_max));
    // The device's hit may be a boundary that the ray has crossed already.
    if nearest.instance == NONE && unranked.instance != NONE {
        rank_triangles(ray.t_max);
    }
    return nearest;
}

fn rank_triangles(t_max: f32) {
    let ray = walk.ray;
    var state: ray_query;
    rayQueryInitialize(&state, meshes, RayDesc(RAY_FLAG_FORCE_NO_OPAQUE, 0xffu, ray.t_min, t_max, ray.origin, ray.direction));
    while rayQueryProceed(&state) {
        let found = rayQueryGetCandidateIntersection(&state);
        let local = into_instance_space(ray, found.instance_custom_data);
        let triangle = triangle_at(slot_of(found));
        var candidate = Hit(found.t, found.barycentrics, local.instance, triangle.primitive, slot_of(found));
        candidate.t = refined_triangle_t(ray, local, triangle, candidate, !found.front_face);
        if is_nearer(candidate) && stops_ray(candidate, ON_TRIANGLE, !found.front_face, local.flags) {
            nearest = candidate;
        }
    }
}
