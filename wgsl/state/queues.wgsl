// Compacted lists of path indices. Two ray queues take turns, so that shade can fill one while it
// reads the other; the third holds shadow rays. `passes/advance.wgsl` turns them over.
//import state/batch

struct Queues {
    // What this round's passes read.
    ray_count: u32,
    shadow_count: u32,
    ray_queue: u32,
    // What shade has pushed so far.
    pushed_rays: atomic<u32>,
    pushed_shadows: atomic<u32>,
    // Running totals since they were last read: see `Tally` in Rust.
    tally: array<atomic<u32>, TALLY_WORDS>,
    entries: array<u32>,
}

@group(1) @binding(2) var<storage, read_write> queues: Queues;

const SHADOW_QUEUE = 2u;

fn queued(queue: u32, position: u32) -> u32 {
    return queues.entries[queue * batch.capacity + position];
}

fn push_ray(path: u32) {
    queues.entries[(queues.ray_queue ^ 1u) * batch.capacity + atomicAdd(&queues.pushed_rays, 1u)] = path;
}

fn push_shadow(path: u32) {
    queues.entries[SHADOW_QUEUE * batch.capacity + atomicAdd(&queues.pushed_shadows, 1u)] = path;
}

// Adds to a 64-bit total.
fn tally(total: u32, amount: u32) {
    if atomicAdd(&queues.tally[2u * total], amount) > 0xffffffffu - amount {
        atomicAdd(&queues.tally[2u * total + 1u], 1u);
    }
}
