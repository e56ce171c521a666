// Adds the light of every queued shadow ray that arrives. Blended surfaces, panes and fog dim it on the way.
//import state/queues state/ray_kind core/exact_sum scene/coverage scene/materials scene/medium_stack scene/panes scene/sky_walls shading/catcher

// Traversal meets surfaces in any order, so every sum here is of quantised terms. Such a sum is exact
// below this.
const MOST_HALVINGS = 64.0;

var<private> shadow_slot: u32;
// How many times blended surfaces have halved the light.
var<private> halvings: f32;
// The same for panes, by colour; how many of their faces it has crossed; and its balance.
var<private> pane_halvings: vec3f;
var<private> pane_faces: u32;
var<private> pane_balance: f32;
// Each boundary of fog adds its own term: to the optical depth up to the last one, and to the
// extinction that is left at the ray's end.
var<private> optical_depth: ExactSum;
var<private> final_extinction: ExactSum;

fn start_ray(slot: u32) -> Ray {
    shadow_slot = slot;
    ray_time = shadow_ray_time(slot);
    halvings = 0.0;
    pane_halvings = vec3f(0.0);
    pane_faces = 0u;
    pane_balance = 0.0;
    optical_depth = ExactSum();
    final_extinction = ExactSum();
    work_done = vec2u(0u);
    return Ray(shadow_ray_origin(slot), 0.0, shadow_ray_direction(slot), shadow_ray_length(slot));
}

fn may_pass_opaque() -> bool {
    return SKY_PASSES_BACKS || HAS_HIDDEN_OBJECTS;
}

// The ends of a shadow ray are clear of coincident faces, and the order of the others does not matter.
fn sorting_t(hit: Hit, part: Part, back: bool, step: f32) -> f32 {
    return hit.t;
}

// Returns whether the ray goes on.
fn cross_pane(shadow: ShadowRay, surface: Surface, material: Material, t: f32, back: bool) -> bool {
    if is_twinned(surface) && back {
        return true;
    }
    var layers = layers_at(material, surface, sharp_lookup(surface), select(1.0, -1.0, back));
    layers.solid = HAS_VOLUMES && material.medium != 0u && !is_twinned(surface);
    layers.eta = material.ior / select(1.0, medium_at(shadow.solid).ior, HAS_VOLUMES);
    let cosine = dot(clear_of_surface(layers.normal, layers.geometric_normal, -shadow.direction), -shadow.direction);
    let passing = mix(vec3f(1.0), face_transmittance(layers, cosine), coverage(material, surface));
    pane_halvings -= quantised(log2(max(passing, vec3f(1e-30))));
    pane_faces += 1u;
    if layers.solid {
        let outward = select(-1.0, 1.0, back);
        pane_balance += quantised(vec3f(balance_at(surface.flags, true, outward * cosine))).x;
        // A shell's faces are not parallel, and its depth is a small difference of the two terms.
        let stretch = select(refracted_length(layers.eta, cosine), 1.0, (surface.flags & PART_SHELL) != 0u);
        optical_depth = sum_with(optical_depth, medium_at(material.medium).extinction * (outward * stretch * t));
    }
    let starts_inside = layers.solid && material.medium == shadow.solid;
    return !starts_inside && pane_faces <= shadow.spare_bounces && min3(pane_halvings) < MOST_HALVINGS;
}

fn stops_ray(candidate: Hit, kind: u32, back: bool, flags: u32) -> bool {
    if is_hidden_from_shadow_ray(shadow_slot, candidate, flags) {
        return false;
    }
    let see_through = select(0u, MATERIAL_MASK | MATERIAL_BLEND, HAS_ALPHA) | select(0u, MATERIAL_FOG_BOUNDARY, HAS_SCATTERING) | select(0u, MATERIAL_PANE, HAS_PANES);
    let may_pass = SKY_PASSES_BACKS && !back && (flags & MATERIAL_CULLED) != 0u && shadow_ray_is_sky(shadow_slot);
    if (flags & see_through) == 0u && !may_pass {
        return true;
    }
    let shadow = load_shadow_ray(shadow_slot);
    let surface = surface_of(Ray(shadow.origin, 0.0, shadow.direction, shadow.length), candidate, kind);
    let material = material_at(surface.material);
    if may_pass && lets_sky_through(material, shadow.direction, back) {
        return false;
    }
    if HAS_SCATTERING && (material.flags & MATERIAL_FOG_BOUNDARY) != 0u {
        if admits_fog(shadow.solid) && !is_on_curve(surface) {
            let change = medium_at(material.medium).extinction * select(1.0, -1.0, back);
            optical_depth = sum_with(optical_depth, -change * candidate.t);
            final_extinction = sum_with(final_extinction, change);
        }
        return false;
    }
    if is_pane(surface.flags) && coverage(material, surface) > 0.0 {
        return !cross_pane(shadow, surface, material, candidate.t, back);
    }
    let clear = 1.0 - coverage_from(material, surface, back);
    halvings -= quantised(vec3f(log2(max(clear, 1e-30)))).x;
    return clear <= 0.0 || halvings >= MOST_HALVINGS;
}

fn finish_ray(slot: u32, hit: Hit) {
    if counted(hit.instance, TOTAL_SHADOW, work_done) != NONE || !is_balanced(pane_balance) {
        return;
    }
    let shadow = load_shadow_ray(slot);
    var light = shadow.light * select(1.0, exp2(-halvings), halvings > 0.0);
    if HAS_PANES && pane_faces > 0u {
        light *= select(exp2(-pane_halvings), vec3f(0.0), pane_halvings >= vec3f(MOST_HALVINGS));
    }
    if HAS_VOLUMES {
        // A medium that the ray never leaves is taken to reach across the scene.
        let length = select(shadow.length, scene.diameter, shadow.length >= FAR);
        // Rounding must leave nothing of a fog that the ray has left.
        let fog = total_of(final_extinction) + shadow.fog_extinction * (1.0 - 8.0 * ULP);
        let extinction = max(fog, vec3f(0.0)) + medium_at(shadow.solid).extinction;
        light *= transmittance(total_of(optical_depth) + extinction * length);
    }
    add_scattered(shadow.result, light, shadow.is_indirect);
    if HAS_CATCHERS && HAS_PANES && pane_faces > 0u && !shadow.is_indirect {
        add_tint(shadow.result, luminance(shadow.light) * light / max(shadow.light, vec3f(1e-30)) - luminance(light));
    }
    // A wall that both let the sky in and reflected it would trap the light, and wash out all shadows.
    if SKY_PASSES_BACKS && shadow.is_past_wall && halvings < 1.0 {
        set_path_result_has_left_for_sky(shadow.result, true);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    trace_rays(queues.shadow_count, invocation, true);
}
