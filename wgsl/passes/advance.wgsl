// Begins a round: what was pushed becomes the work of the next passes, and sizes their dispatches.
//import state/queues

@group(2) @binding(0) var<storage, read_write> dispatches: array<vec4u, DISPATCH_COUNT>;

fn groups_for(count: u32) -> u32 {
    return (count + WORKGROUP_SIZE - 1u) / WORKGROUP_SIZE;
}

// A lane gets several rays only once there are enough workgroups to fill the device.
fn tracing_groups_for(count: u32) -> u32 {
    return max(groups_for((count + RAYS_PER_LANE - 1u) / RAYS_PER_LANE), groups_for(min(count, FILLING_LANES)));
}

@compute @workgroup_size(1)
fn main() {
    queues.path_count = atomicExchange(&queues.pushed_paths, 0u);
    queues.shadow_count = atomicExchange(&queues.pushed_shadows, 0u);
    queues.rounds += u32(queues.path_count > 0u);
    dispatches[DISPATCH_PATHS] = vec4u(groups_for(queues.path_count), 1u, 1u, 0u);
    dispatches[DISPATCH_PATH_RAYS] = vec4u(tracing_groups_for(queues.path_count), 1u, 1u, 0u);
    dispatches[DISPATCH_SHADOW_RAYS] = vec4u(tracing_groups_for(queues.shadow_count), 1u, 1u, 0u);
    add_to_total(kind_of_rays(), queues.path_count);
    add_to_total(TOTAL_SHADOW, queues.shadow_count);
}
