// Finds the closest hit of every queued path's ray.
//import state/path_ray core/tone

fn finish_ray(place: u32, hit: Hit) {
    var trusted = hit;
    trusted.instance = counted(hit.instance, kind_of_rays(), work_done);
    store_hit(place, trusted, boundaries_at(hit));
    if SHOWS_COST {
        // The ramp runs from 4 tests to 256, evenly in their logarithm.
        add_radiance(load_path(path_slot), heat_colour((log2(f32(work_done.x + work_done.y + 1u)) - 2.0) / 6.0));
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    trace_rays(queues.path_count, invocation, false);
}
