// Ends a round: what shade pushed becomes the work of the next passes, and sizes their dispatches.
//import state/queues

// Two indirect dispatches: rays, then shadow rays.
@group(2) @binding(0) var<storage, read_write> dispatches: array<vec4u, 2>;

fn dispatch_for(count: u32) -> vec4u {
    return vec4u((count + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE, 1u, 1u, 0u);
}

@compute @workgroup_size(1)
fn main() {
    queues.ray_count = atomicExchange(&queues.pushed_rays, 0u);
    queues.shadow_count = atomicExchange(&queues.pushed_shadows, 0u);
    queues.ray_queue ^= 1u;
    dispatches[0] = dispatch_for(queues.ray_count);
    dispatches[1] = dispatch_for(queues.shadow_count);
    tally(TALLY_BOUNCE, queues.ray_count);
    tally(TALLY_SHADOW, queues.shadow_count);
}
