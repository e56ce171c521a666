// Picks a path's next rays from a vertex and queues them: one, none if the path ends there, or several
// if it splits.
//import state/queues shading/emission shading/kinds shading/leave shading/see_through shading/training

const ROULETTE_FROM_BOUNCE = 2u;
// Paths are spared until their throughput falls below one over this.
const ROULETTE_GRACE = 4.0;

// `slot` is that of the arriving path.
fn scatter(arriving: Path, slot: u32, vertex: Vertex, bsdf: Bsdf, allocation: Allocation) {
    var u = sample_set(sampler_of(arriving), SET_SCATTER, arriving.bounces);
    var path = arriving;
    var branches = 1u;
    if IS_GUIDED && allocation.scattered_rays > 0.0 {
        branches = min(u32(allocation.scattered_rays + u.w), arriving.spare_slots + 1u);
        path.throughput /= allocation.scattered_rays;
    }
    let plays_roulette = allocation.scattered_rays == 0.0 && !TRAINS;
    // The branches share the path's result slots, so that no two ever add to the same.
    var slots_left = arriving.spare_slots + 1u;
    for (var left = branches; left > 0u; left--) {
        let slots = (slots_left + left - 1u) / left;
        path.spare_slots = slots - 1u;
        scatter_ray(path, slot, vertex, bsdf, allocation.guide, plays_roulette, u);
        slots_left -= slots;
        if left > 1u {
            branch_off(&path, slots);
            u = vec4f(fract(u.xyz + vec3f(0.618034, 0.414214, 1.0 / f32(branches))), u.w);
        }
        // A compiler that cannot see that this is no loop spills registers for it.
        if !IS_GUIDED {
            break;
        }
    }
}

// Makes the path into its next branch, whose result is this many slots on.
fn branch_off(path: ptr<function, Path>, slots: u32) {
    let result = (*path).result + slots * batch_paths();
    set_path_result_has_left_for_sky(result, path_result_has_left_for_sky((*path).result));
    (*path).result = result;
    (*path).sample_seed = hash((*path).sample_seed + (*path).bounces + 1u);
}

fn scatter_ray(arriving: Path, slot: u32, vertex: Vertex, bsdf: Bsdf, guide: Guide, plays_roulette: bool, u: vec4f) {
    var path = arriving;
    let sample = guided_sample(guide, bsdf, u.xyz);
    record_sample(path, bsdf, sample);
    let is_straight = passes_pane(vertex, sample);
    if ONLY_DIRECT && path.has_spread && !is_straight {
        return;
    }
    path.throughput *= sample.weight * (vertex.occlusion * select(1.0, vertex.compression, sample.transmitted));
    path.has_left_glass = path.has_left_glass || !(is_catcher_at(path, 0u) || stays_with_glass(path, vertex, sample));
    choose_kind(&path, vertex, bsdf, sample, u.z);
    leave_vertex(&path, vertex, sample);

    // Russian roulette, on the throughput that will be left once the path is out of any glass.
    let strength = max3(path.throughput) * square(medium_ior(innermost_solid(path.media), 0.0));
    let survival = select(f32(strength > 0.0), min(strength * ROULETTE_GRACE, 1.0), plays_roulette && path.bounces >= ROULETTE_FROM_BOUNCE);
    if u.w >= survival {
        return;
    }
    path.throughput /= survival;

    let receiver = receiver_at(vertex);
    path.pdf = sample.pdf;
    path.normal = receiver.normal;
    path.is_one_sided = is_one_sided(receiver);
    path.leaves_catcher = is_catcher_at(path, 1u);
    path.is_turned = is_caster(vertex.flags);
    path.follows_gather = select(sample.pdf > 0.0 && !vertex.in_medium, path.follows_gather, path.is_turned);
    path.pane_distance = 0.0;
    path.pane_balance = 0.0;
    if is_straight {
        // Reading these again is cheaper than keeping them in registers.
        let before = load_path(slot);
        path.pdf = before.pdf;
        path.normal = before.normal;
        path.is_one_sided = before.is_one_sided;
        path.leaves_catcher = before.leaves_catcher;
        path.is_turned = before.is_turned;
        path.pane_distance = before.pane_distance + distance(before.origin, path.origin);
        path.pane_balance = balance_beyond(before, vertex, sample.wi);
    }
    if sample.pdf > 0.0 {
        path.has_spread = true;
        // A small fraction of the lobe's width, so that coarser textures never show.
        path.cone.y = max(path.cone.y, 0.02 * inverseSqrt(max(sample.pdf, 0.1)));
    }
    if is_catcher_at(path, 1u) {
        add_unshadowed(path, path.throughput * distant_light_along(path));
    }
    push_path(path);
}
