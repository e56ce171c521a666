// Finds the closest hit of every queued ray.
//import state/path_ray core/tone

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queues.ray_count {
        return;
    }
    path_index = queued(queues.ray_queue, id.x);
    path = load_path(path_index);
    let hit = reported(closest_hit(path_ray()), select(TALLY_BOUNCE, TALLY_PRIMARY, path.bounces + path.crossings == 0u));
    store_hit(path_index, PathHit(hit.instance, hit.slot, hit.uv, hit.t));
    if SHOWS_COST {
        // The ramp runs from 4 tests to 256, evenly in their logarithm.
        gather(path_index, heat_colour((log2(f32(work_done.x + work_done.y + 1u)) - 2.0) / 6.0), 0u);
    }
}
