// Picks a path's next ray from a vertex and queues it, unless the path ends there.
//import state/queues shading/emission shading/leave

const ROULETTE_FROM_BOUNCE = 2u;
// Paths are spared until their throughput falls below one over this.
const ROULETTE_GRACE = 4.0;

// `slot` is that of the arriving path.
fn scatter(arriving: Path, slot: u32, vertex: Vertex, bsdf: Bsdf) {
    var path = arriving;
    let u = sample_set(sampler_of(path), SET_SCATTER, path.bounces);
    let sample = bsdf_sample(bsdf, u.xyz);
    let is_straight = passes_pane(vertex, sample);
    if ONLY_DIRECT && path.has_spread && !is_straight {
        return;
    }
    path.throughput *= sample.weight * (vertex.occlusion * select(1.0, vertex.compression, sample.transmitted));
    leave_vertex(&path, vertex, sample);

    // Russian roulette, on the throughput that will be left once the path is out of any glass.
    let strength = max3(path.throughput) * square(medium_ior(innermost_solid(path.media), 0.0));
    let survival = select(f32(strength > 0.0), min(strength * ROULETTE_GRACE, 1.0), path.bounces >= ROULETTE_FROM_BOUNCE);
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
