// Ray queries for the nearest hit or for any, which see geometry only.
//import traversal/traverse scene/query_units

// A ray that PICKS finds what the camera sees, apart from alpha.
fn stops_ray(candidate: Hit, kind: u32, back: bool, flags: u32) -> bool {
    if PICKS && (flags & HIDDEN_FROM_CAMERA) != 0u {
        return false;
    }
    let unseen = MATERIAL_FOG_BOUNDARY | select(0u, MATERIAL_CULLED, back);
    if !PICKS || (flags & unseen) == 0u {
        return true;
    }
    let instance = instance_at(candidate.instance);
    let part = part_of(instance, select(0u, part_index_of(triangle_at(candidate.slot)), instance.shape == 0u));
    return (material_at(part.material).flags & unseen) == 0u;
}

fn sorting_t(hit: Hit, part: Part, back: bool, step: f32) -> f32 {
    return ranked_t(hit.t, part, back, step);
}
