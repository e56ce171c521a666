// The tests that make a walk find a ray's nearest hit.
//
// The including shader defines `fn stops_ray(candidate: Hit, kind: u32, back: bool, flags: u32) -> bool`,
// which may let a ray through. `flags` joins the flags of the instance's materials. Compilers copy it into every
// call, so calls are few and each gives a constant `kind`: SwiftShader crashes on a shader that grows too large.
//import traversal/walk traversal/triangle traversal/refine scene/points scene/shapes

// At equal t the lowest (instance, primitive) wins.
fn is_nearer(candidate: Hit) -> bool {
    let lower_id = candidate.instance < nearest.instance || (candidate.instance == nearest.instance && candidate.primitive < nearest.primitive);
    return candidate.t > walk.ray.t_min && (candidate.t < nearest.t || (candidate.t == nearest.t && lower_id));
}

fn test_triangle(triangle: Triangle, slot: u32, tree: u32) {
    if HAS_MERGED && tree == IN_MERGED && member_of(triangle) != walk.local.tlas_instance {
        walk.local = into_space_of(walk.ray, tlas_instance_at(member_of(triangle)), member_of(triangle));
    }
    let found = intersect_triangle(walk.local.origin, walk.local.direction, triangle.a, triangle.b, triangle.c);
    var candidate = Hit(found.t, found.uv, walk.local.instance, triangle.primitive, slot);
    // Most rays meet the triangle that they left, just behind them.
    if (HAS_HUGE_TRIANGLES || (HAS_COINCIDENT_FACES && found.t > walk.ray.t_min)) && found.is_hit {
        candidate.t = refined_triangle_t(walk.ray, walk.local, triangle, candidate, found.back);
    }
    if found.is_hit && is_nearer(candidate) && stops_ray(candidate, ON_TRIANGLE, found.back, walk.local.flags) {
        nearest = candidate;
    }
    work_done.y += u32(COUNTS_WORK || SHOWS_COST);
}

// No point is in the merged tree.
fn test_point(stored: Triangle, slot: u32) {
    let point = point_in(stored);
    let origin = walk.local.origin - point.centre;
    let span = sphere_span(point.radius, origin, walk.local.direction);
    for (var face = 0u; span.found && face < 2u; face++) {
        let leaves = face == 1u;
        var candidate = Hit(select(span.t.x, span.t.y, leaves), vec2f(0.0), walk.local.instance, stored.primitive, slot);
        if HAS_COINCIDENT_FACES {
            candidate.t = face_t(walk.ray, candidate, stored.part, leaves, walk.ray.direction);
        }
        if is_nearer(candidate) {
            candidate.uv = to_octahedral(sphere_normal(point.radius, origin, walk.local.direction, leaves));
            if stops_ray(candidate, ON_POINT, leaves, walk.local.flags) {
                nearest = candidate;
                break;
            }
        }
    }
    work_done.y += u32(COUNTS_WORK || SHOWS_COST);
}

fn test_curve(curve: Curve, stored: Triangle, slot: u32) {
    let found = intersect_curve(curve, walk.local.origin, walk.local.direction, walk.ray.t_min);
    let candidate = Hit(found.t, found.uv, walk.local.instance, stored.primitive, slot);
    if found.is_hit && is_nearer(candidate) && stops_ray(candidate, ON_CURVE, false, walk.local.flags) {
        nearest = candidate;
    }
    work_done.y += u32(COUNTS_WORK || SHOWS_COST);
}

fn intersect_shape(local: LocalRay) {
    let span = shape_span(tlas_instance_at(local.tlas_instance).shape, resting_instance_at(local.instance).size, local.origin, local.direction);
    var entering = Hit(span.t.x, vec2f(0.0), local.instance, 0u, span.faces.x);
    var leaving = Hit(span.t.y, vec2f(0.0), local.instance, 0u, span.faces.y);
    if HAS_COINCIDENT_FACES && span.found {
        entering.t = refined_shape_t(walk.ray, local, entering, false);
        leaving.t = max(refined_shape_t(walk.ray, local, leaving, true), entering.t);
    }
    // A loop takes more registers than two calls, so only the largest shaders have it.
    if HAS_ALPHA && (HAS_CURVES || HAS_MOTION) {
        var candidate = entering;
        for (var face = 0u; span.found && face < 2u; face++) {
            let leaves = face == 1u;
            if (!leaves || candidate.t < FAR) && is_nearer(candidate) && stops_ray(candidate, ON_SHAPE, leaves, local.flags) {
                nearest = candidate;
                break;
            }
            candidate = leaving;
        }
    } else if span.found && is_nearer(entering) && stops_ray(entering, ON_SHAPE, false, local.flags) {
        nearest = entering;
    } else if span.found && leaving.t < FAR && is_nearer(leaving) && stops_ray(leaving, ON_SHAPE, true, local.flags) {
        nearest = leaving;
    }
}
