// With SKY_PASSES_BACKS: a scattered ray that has met a one-sided wall gets the sky behind it, just
// as light sampling does. This queues the shadow ray that looks for that sky.
//import shading/emission state/queues scene/medium_stack scene/sky_walls

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queues.path_count {
        return;
    }
    let path = open_path(id.x);
    let hit = load_path_hit(id.x);
    // The camera and mirrors show the wall alone.
    if direction_pdf(path) == 0.0 || hit.instance == NONE || hit.is_in_volume || path_result_has_left_for_sky(path.result) {
        return;
    }
    let surface = surface_at(hit.instance, hit.slot, hit.uv, path.origin + path.direction * hit.t);
    if !lets_sky_through(material_at(surface.material), path.direction, dot(surface.normal, path.direction) > 0.0) {
        return;
    }
    var ray: ShadowRay;
    // It starts before the wall, so that it finds a second face that lies back to back with it.
    ray.origin = surface.position + surface.normal * surface.offset;
    ray.direction = path.direction;
    ray.length = FAR;
    let sky = sky_towards(previous_receiver(path), path.direction);
    ray.light = path.throughput * sky.rgb * scatter_weight(path.pdf, sky.a);
    ray.result = path.result;
    ray.time = path.time;
    ray.seed = random_seed(path, NONE);
    ray.is_indirect = path.bounces > 1u;
    ray.spare_bounces = min(batch.max_bounces - path.bounces, 63u);
    ray.is_sky = true;
    ray.is_glossy = path.kind == RAY_GLOSSY;
    ray.is_past_wall = true;
    if HAS_VOLUMES {
        ray.solid = innermost_solid(path.media);
        ray.fog_extinction = fog_extinction(path.media);
        ray.light *= transmittance((medium_at(ray.solid).extinction + ray.fog_extinction) * (hit.t - path.resume_t));
    }
    push_shadow_ray(ray);
}
