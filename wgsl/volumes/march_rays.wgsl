// Marches a list of rays through every volume, one volume after another.
//
// The including shader defines `fn start_ray(index: u32)` and `fn finish_ray(index: u32)`. Between those,
// its `fn enter_volume(volume: GridVolume)` may begin a march, after which it gets
// `fn leave_volume(number: u32)`.
//import volumes/march state/queues traversal/ray_range

// As in `traversal/software.wgsl`.
const STEPS_PER_REFILL = 8u;

fn march_rays(count: u32, invocation: Invocation) {
    let range = ray_range(count, invocation);
    var index = range.x;
    var next_volume = 0u;
    while index < range.y {
        if next_volume == 0u {
            start_ray(index);
        }
        while !is_marching() && next_volume < volume_count() {
            if volume_at(next_volume).density != NONE {
                enter_volume(volume_at(next_volume));
            }
            next_volume += 1u;
        }
        let was_marching = is_marching();
        for (var step = 0u; step < STEPS_PER_REFILL && is_marching(); step++) {
            step_march();
        }
        if was_marching && !is_marching() {
            leave_volume(next_volume - 1u);
        }
        if !is_marching() && next_volume == volume_count() {
            finish_ray(index);
            index += WORKGROUP_SIZE;
            next_volume = 0u;
        }
    }
    if index < range.y {
        add_to_total(TOTAL_CUT_SHORT, 1u);
    }
}
