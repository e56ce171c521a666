// Takes every queued path through one event: it adds the emission that the ray found, scatters, and
// queues a shadow ray towards a light.
//
// The order spares registers. Local lights are sampled before the BSDF is built, and most of the path
// is done with before the lights are weighed.
//import shading/next_vertex shading/caustics shading/connect shading/guides shading/scatter shading/softboxes

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queues.path_count {
        return;
    }
    var path = open_path(id.x);
    if SKY_PASSES_BACKS {
        ignores_sky = path_result_has_left_for_sky(path.result);
        if ignores_sky && !(HAS_SUNS || HAS_POINT_LIGHTS || HAS_EMISSION || HAS_UNLIT || HAS_GLOW) {
            return;
        }
    }
    if add_softboxes(&path, load_path_hit(id.x)) {
        return;
    }
    var vertex: Vertex;
    if !find_next_vertex(&path, load_path_hit(id.x), &vertex) {
        return;
    }
    let distance = length(vertex.position - path.origin);
    path.cone.x += path.cone.y * distance;
    record_first_hit(path, id.x, distance);
    record_glass(path, vertex);
    record_length(path, distance);

    leaves_to_photons = path.follows_gather && is_caster(vertex.flags);
    let connects = !is_at_max_depth(path, 0u);
    let u = sample_set(sampler_of(path), SET_LIGHT, path.bounces);
    var local_lights: LocalLights;
    if may_be_rough(vertex) && connects {
        let resampled = Resampled(path_hit_light_trail(id.x), select(path_hit_light_weight(id.x), 0.0, vertex.in_medium));
        local_lights = sample_local_lights(receiver_at(vertex), resampled, u.xyz);
    }
    let bsdf = bsdf_at(vertex);
    record_guides(&path, bsdf);
    if is_at_max_depth(path, vertex.flags) {
        return;
    }
    let allocation = allocate(&path, vertex, bsdf);
    if record_vertex(path, vertex, bsdf, allocation.key) {
        scatter(path, queued_path(id.x), vertex, bsdf, allocation);
    }
    if bsdf_rough_share(bsdf) > 0.0 && connects {
        add_caustic(path, id.x, vertex, bsdf);
        connect(path, vertex, bsdf, allocation, local_lights, u);
    }
}
