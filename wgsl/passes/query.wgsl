// Answers a batch of ray queries.
//import scene/query

@group(1) @binding(0) var<storage, read> rays: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> hits: array<QueryHit>;

fn start_ray(index: u32) -> Ray {
    return start_query(rays[index * 2u], rays[index * 2u + 1u]);
}

fn finish_ray(index: u32, hit: Hit) {
    hits[index] = query_hit_from(hit);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    // If the driver cuts a loop short, the rays that this invocation has yet to begin keep this mark.
    let range = ray_range(arrayLength(&hits), invocation);
    for (var index = range.x + WORKGROUP_SIZE; index < range.y; index += WORKGROUP_SIZE) {
        hits[index].instance = CUT_SHORT;
    }
    trace_rays(arrayLength(&hits), invocation, FINDS_ANY_HIT);
}
