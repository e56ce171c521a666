// Adds the light of every queued shadow ray that arrives. Blended surfaces and fog dim it on the way.
//import state/paths state/work scene/coverage scene/media

var<private> shadow: ShadowRay;
var<private> unblocked: f32;
// Boundaries come in any order, so each adds its own term: to the optical depth up to the last
// one, and to the extinction that is left at the ray's end.
var<private> optical_depth: vec3f;
var<private> final_extinction: vec3f;

fn shadow_ray() -> Ray {
    return Ray(shadow.origin, 0.0, shadow.direction, shadow.length);
}

fn stops_ray(candidate: Hit, back: bool, flags: u32) -> bool {
    let see_through = select(0u, MATERIAL_MASK | MATERIAL_BLEND, HAS_ALPHA) | select(0u, MATERIAL_FOG_BOUNDARY, HAS_SCATTERING);
    if (flags & see_through) == 0u {
        return true;
    }
    let surface = surface_of(shadow_ray(), candidate);
    let material = material_at(surface.material);
    if HAS_SCATTERING && (material.flags & MATERIAL_FOG_BOUNDARY) != 0u {
        if !is_reentry(shadow.medium, material.medium, !back, candidate.t, dot(surface.normal, shadow.direction)) {
            let change = medium_at(material.medium).extinction * select(1.0, -1.0, back);
            optical_depth -= change * candidate.t;
            final_extinction += change;
        }
        return false;
    }
    unblocked *= 1.0 - coverage(material, surface);
    return unblocked <= 0.0;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queues.shadow_count {
        return;
    }
    let index = queued(SHADOW_QUEUE, id.x);
    shadow = load_shadow_ray(index);
    unblocked = 1.0;
    if reported(any_hit(shadow_ray()), TALLY_SHADOW).instance != NONE {
        return;
    }
    var light = shadow.light * unblocked;
    if HAS_VOLUMES {
        // A medium that the ray never leaves is taken to reach across the scene.
        let length = select(shadow.length, scene.diameter, shadow.length >= FAR);
        light *= transmittance(optical_depth + max(final_extinction + medium_at(shadow.medium).extinction, vec3f(0.0)) * length);
    }
    gather(index, light, shadow.bounces);
}
