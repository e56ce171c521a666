// Queues a shadow ray from a vertex towards a light.
//import state/queues shading/allocation shading/catcher shading/see_through lights/direct

fn connect(path: Path, vertex: Vertex, bsdf: Bsdf, allocation: Allocation, local_lights: LocalLights, numbers: vec4f) {
    var u = numbers;
    if IS_GUIDED {
        var pick = u.w;
        if !decide(&pick, allocation.shadow_rays) {
            return;
        }
        u.w = pick;
    }
    let direct = choose_direct_light(receiver_at(vertex), bsdf, allocation.guide, local_lights, vertex.occlusion, is_catcher_at(path, 0u), u);
    let origin = spawn_origin(vertex, direct.direction, direct.transmitted);
    var ray = shadow_ray_for(path, origin, direct.direction, FAR, path.throughput * direct.light / allocation.shadow_rays);
    ray.is_sky = direct.is_sky;
    if max3(ray.light) <= 0.0 {
        return;
    }
    if direct.transmitted {
        ray.light *= vertex.compression;
        if direct.is_distant && is_glass(vertex) {
            ray.light *= 1.0 - background_share(path, direct.direction);
        }
    }
    let media = select(vertex.media, vertex.media_beyond, direct.transmitted);
    ray.solid = innermost_solid(media);
    ray.fog_extinction = fog_extinction(media);
    if !direct.is_distant {
        ray.direction = normalize_or(direct.end - origin, direct.direction);
        ray.length = length(direct.end - origin) * (1.0 - 16.0 * ULP);
    }
    ray.is_glossy = direct.is_glossy;
    ray.lamp = direct.lamp;
    ray.meets_catchers = path.was_caught || (direct.transmitted && is_glass(vertex) && is_camera_view(path));
    ray.length = select(ray.length, 0.0, direct.is_unblocked);
    if is_catcher_at(path, 0u) {
        add_unshadowed(path, ray.light);
    }
    push_shadow_ray(ray);
}
