// A path's ray, and what stops it. Alpha and back faces are settled during traversal, so that a ray
// which passes through them costs no bounce.
//import state/paths state/work scene/coverage

var<private> path_index: u32;
var<private> path: Path;

fn path_ray() -> Ray {
    // Starting just before the last hidden boundary finds any surface that coincides with it.
    return Ray(path.origin, path.resume_t * (1.0 - 4.0 * ULP), path.direction, FAR);
}

fn stops_ray(candidate: Hit, back: bool, flags: u32) -> bool {
    if HAS_VOLUMES && (candidate.t < path.resume_t || (candidate.t == path.resume_t && candidate.instance <= path.resume_instance)) {
        return false;
    }
    let culled = select(0u, MATERIAL_CULLED, HAS_CULLING && back && path.bounces == 0u);
    if (flags & (culled | select(0u, MATERIAL_MASK | MATERIAL_BLEND, HAS_ALPHA))) == 0u {
        return true;
    }
    let surface = surface_of(path_ray(), candidate);
    let material = material_at(surface.material);
    if (material.flags & culled) != 0u {
        return false;
    }
    return !HAS_ALPHA || is_covered(coverage(material, surface), candidate, back, sampler_of_path(path_index), path.bounces);
}
