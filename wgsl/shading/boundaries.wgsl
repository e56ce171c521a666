// Surfaces that only bound a medium, or lie hidden inside another.
//import state/queues scene/medium_stack scene/surface

// Counts a path that has just entered one medium more than it can hold.
fn count_overflow(before: vec4u, after: vec4u) {
    if HAS_VOLUMES && is_stack_full(before) && is_stack_full(after) {
        add_to_total(TOTAL_TOO_NESTED, 1u);
    }
}

// A face with a twin of its own material encloses nothing, and nor does a curve.
fn material_of(surface: Surface) -> Material {
    var material = material_at(surface.material);
    material.medium = select(material.medium, 0u, is_twinned(surface) || is_on_curve(surface));
    return material;
}

// Queues the path to go on beyond the surface, if it is one of those. Returns whether it is.
fn pass_hidden_boundary(arriving: Path, hit: PathHit, surface: Surface, material: Material) -> bool {
    let front = dot(surface.normal, arriving.direction) <= 0.0;
    if !HAS_VOLUMES || !is_hidden_boundary(arriving.media, material, front) {
        return false;
    }
    var path = arriving;
    path.media = media_crossing(path.media, material.medium, front);
    if front {
        count_overflow(arriving.media, path.media);
    }
    path.resume_t = hit.t;
    path.resume_instance = hit.instance;
    if HAS_COINCIDENT_FACES {
        path.resume_primitive = select(0u, triangle_at(hit.slot).primitive, instance_at(hit.instance).shape == 0u);
    }
    path.crossings += 1u;
    push_path(path);
    return true;
}
