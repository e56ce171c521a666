// A path's ray, and what stops it. Alpha and back faces are settled during traversal, so that a ray
// which passes through them costs no bounce.
//import state/queues scene/coverage

// Few rays need more of their path than this, so the rest stays in the pool.
var<private> path_slot: u32;
var<private> resume_t: f32;

fn start_ray(place: u32) -> Ray {
    path_slot = queued_path(place);
    resume_t = path_resume_t(path_slot);
    work_done = vec2u(0u);
    // Starting just before the last hidden boundary finds any surface that coincides with it.
    return Ray(path_origin(path_slot), resume_t * (1.0 - 4.0 * ULP), path_direction(path_slot), FAR);
}

fn culls() -> bool {
    return HAS_CULLING && path_bounces(path_slot) == 0u;
}

fn may_pass_opaque() -> bool {
    return culls() || resume_t > 0.0;
}

fn stops_ray(candidate: Hit, back: bool, flags: u32) -> bool {
    if HAS_VOLUMES && candidate.t <= resume_t && (candidate.t < resume_t || candidate.instance <= path_resume_instance(path_slot)) {
        return false;
    }
    let may_be_culled = HAS_CULLING && back && (flags & MATERIAL_CULLED) != 0u && culls();
    if !may_be_culled && !(HAS_ALPHA && (flags & (MATERIAL_MASK | MATERIAL_BLEND)) != 0u) {
        return true;
    }
    let path = load_path(path_slot);
    let surface = surface_of(Ray(path.origin, 0.0, path.direction, FAR), candidate);
    let material = material_at(surface.material);
    if may_be_culled && (material.flags & MATERIAL_CULLED) != 0u {
        return false;
    }
    return !HAS_ALPHA || is_covered(coverage(material, surface), candidate, back, sampler_of(path), path.bounces);
}
