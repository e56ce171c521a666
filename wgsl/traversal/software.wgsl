// Traces a list of rays by our own traversal. `traversal/hardware.wgsl` defines the same function.
//
// The including shader defines `fn start_ray(index: u32) -> Ray` and
// `fn finish_ray(index: u32, hit: Hit)`.
//import traversal/traverse traversal/ray_range

// A lane whose ray is done takes its next after this many steps at most, while the others go on
// (Aila and Laine 2009). Doing so at once would hold them up too often.
const STEPS_PER_REFILL = 4u;

fn trace_rays(count: u32, invocation: Invocation, any_hit: bool) {
    claim_stack(invocation.lane);
    let range = ray_range(count, invocation);
    var index = range.x;
    var is_idle = true;
    while index < range.y {
        if is_idle {
            begin_traversal(start_ray(index));
        }
        for (var step = 0u; step < STEPS_PER_REFILL && !is_traversal_done(any_hit); step++) {
            step_traversal();
        }
        is_idle = is_traversal_done(any_hit);
        if is_idle {
            finish_ray(index, nearest);
            index += WORKGROUP_SIZE;
        }
    }
    if index < range.y {
        nearest.instance = CUT_SHORT;
        finish_ray(index, nearest);
    }
}
