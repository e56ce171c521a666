// Adds the light that volumes emit along each queued path's ray, up to the hit that `track` left it.
// Stratified lookups find a flame however little it absorbs.
//import volumes/grid volumes/blackbody state/queues state/ray_kind

const VOXELS_PER_LOOKUP = 3.0;
// For a camera ray, and for one that has scattered, whose noise is spread over many others.
const MOST_LOOKUPS = vec2f(64.0, 16.0);

// `offset` places the lookups within their steps.
fn glow_along(ray: Ray, volume: GridVolume, path: Path, offset: f32, seed: u32) -> vec3f {
    let has_emission = volume.emission_grid != NONE;
    let has_temperature = volume.temperature_grid != NONE;
    let grid = grid_at(select(volume.temperature_grid, volume.emission_grid, has_emission));
    let heat = grid_at(select(volume.emission_grid, volume.temperature_grid, has_temperature));
    let local = into_voxels(ray, volume, grid);
    let in_heat = into_voxels(ray, volume, heat);
    let span = span_in(grid, local);
    let most = select(MOST_LOOKUPS.y, MOST_LOOKUPS.x, path.bounces == 0u);
    let count = ceil(clamp(select(0.0, span.y - span.x, span.x < span.y) * length(local.direction) / VOXELS_PER_LOOKUP, 0.0, most));
    let step = select(0.0, span.y - span.x, count > 0.0) / max(count, 1.0);
    var fog = vec3f(0.0);
    if HAS_VOLUMES && path.media.x != 0u {
        fog = mixed_medium(path.media, 0.0).extinction;
    }
    var sum = vec3f(0.0);
    for (var index = 0u; index < u32(count); index++) {
        let t = span.x + (f32(index) + offset) * step;
        let random = hash(seed + index);
        let value = random_value(grid, local.origin + t * local.direction, random);
        var light = vec3f(value);
        if has_temperature && value > 0.0 {
            var kelvin = value;
            if has_emission {
                kelvin = random_value(heat, in_heat.origin + t * in_heat.direction, random);
            }
            kelvin = min(kelvin, 1e18) * volume.temperature;
            light = blackbody_colour(kelvin) * select(blackbody_brightness(kelvin), value, has_emission);
        }
        sum += min(light, vec3f(1e15)) * select(vec3f(1.0), transmittance(fog * (t - ray.t_min)), HAS_VOLUMES);
    }
    return sum * step * volume.emission;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queues.path_count {
        return;
    }
    let path = open_path(id.x);
    let ray = Ray(path.origin, path.resume_t, path.direction, select(path_hit_t(id.x), FAR, path_hit_instance(id.x) == NONE));
    let offset = sample_set(sampler_of(path), SET_MEDIUM, grid_step(path)).z;
    var light = vec3f(0.0);
    for (var index = 0u; index < volume_count(); index++) {
        let volume = volume_at(index);
        if max3(volume.emission) > 0.0 && !is_volume_hidden(volume, hiding_flag(kind_of(path))) {
            light += glow_along(ray, volume, path, offset, random_seed(path, 2u + index));
        }
    }
    // Unlike a lamp that the camera sees, a flame is noisy, and is no part of the background.
    if path.bounces == 0u {
        add_scattered(path.result, path.throughput * light, false);
        // It is its own guide until the ray meets something. The meter would otherwise take it for very
        // bright light on thin smoke.
        if KEEPS_GUIDES && !path.has_guides {
            set_path_result_albedo(path.result, min(path_result_scattered(path.result), vec3f(1.0)));
        }
    } else {
        add_radiance(path, light);
    }
}
