// Live paths and shadow rays lie packed in queues. Two queues of paths take turns, so that a pass
// can fill one while it reads the other. `passes/advance.wgsl` turns them over.
//import state/paths core/time

struct Queues {
    // What this round's passes read.
    path_count: u32,
    // The rounds that have had paths, with this one. Rust's `Counters` reads these two words.
    rounds: u32,
    shadow_count: u32,
    // What has been pushed for the next.
    pushed_paths: atomic<u32>,
    pushed_shadows: atomic<u32>,
    // Of 64 bits each, since the film was cleared.
    totals: array<atomic<u32>, TOTAL_WORDS>,
}

@group(1) @binding(2) var<storage, read_write> queues: Queues;

// The slot of the path at this place in the round's queue.
fn queued_path(place: u32) -> u32 {
    return (~queues.rounds & 1u) * batch.capacity + place;
}

// Loads that path, and has the scene read at its time.
fn open_path(place: u32) -> Path {
    let path = load_path(queued_path(place));
    ray_time = path.time;
    return path;
}

fn push_path(path: Path) {
    store_path((queues.rounds & 1u) * batch.capacity + atomicAdd(&queues.pushed_paths, 1u), path);
}

// A shadow ray from the vertex that the path has reached, in no medium.
fn shadow_ray_for(path: Path, origin: vec3f, direction: vec3f, length: f32, light: vec3f) -> ShadowRay {
    var ray: ShadowRay;
    ray.origin = origin;
    ray.direction = direction;
    ray.length = length;
    ray.light = light;
    ray.result = path.result;
    ray.time = path.time;
    ray.seed = random_seed(path, 1u);
    ray.is_indirect = path.bounces > 0u;
    ray.spare_bounces = min(batch.max_bounces - min(path.bounces + 1u, batch.max_bounces), 63u);
    return ray;
}

// Begins a batch whose first paths are in the first slots.
fn start_queues(path_count: u32) {
    queues.rounds = 0u;
    atomicStore(&queues.pushed_paths, path_count);
    atomicStore(&queues.pushed_shadows, 0u);
}

fn push_shadow_ray(ray: ShadowRay) {
    store_shadow_ray(atomicAdd(&queues.pushed_shadows, 1u), ray);
}

fn add_to_total(total: u32, amount: u32) {
    if atomicAdd(&queues.totals[2u * total], amount) > 0xffffffffu - amount {
        atomicAdd(&queues.totals[2u * total + 1u], 1u);
    }
}

// TOTAL_PRIMARY or TOTAL_BOUNCE.
fn kind_of_rays() -> u32 {
    return select(TOTAL_BOUNCE, TOTAL_PRIMARY, queues.rounds == 1u && batch.kind == BATCH_CAMERA);
}

// Counts a finished traversal of this kind of ray, with its nodes and triangles. Returns the
// instance that it hit, or none if that cannot be trusted.
fn counted(instance: u32, kind: u32, work: vec2u) -> u32 {
    if COUNTS_WORK {
        add_to_total(TOTAL_NODES + kind, work.x);
        add_to_total(TOTAL_TRIANGLES + kind, work.y);
    }
    if instance == CUT_SHORT {
        add_to_total(TOTAL_CUT_SHORT, 1u);
    }
    return select(instance, NONE, instance == CUT_SHORT);
}
