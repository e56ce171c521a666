// Answers a batch of ray queries.
//import scene/query

@group(1) @binding(0) var<storage, read> rays: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> answers: array<Answer>;

fn start_ray(index: u32) -> Ray {
    return start_query(rays[index * 2u], rays[index * 2u + 1u]);
}

fn finish_ray(index: u32, hit: Hit) {
    answers[index] = answer_for(hit);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    // If the driver cuts a loop short, the rays that this invocation has yet to begin keep this mark.
    let share = share_of(arrayLength(&answers), invocation);
    for (var index = share.x + WORKGROUP_SIZE; index < share.y; index += WORKGROUP_SIZE) {
        answers[index].instance = CUT_SHORT;
    }
    trace_rays(arrayLength(&answers), invocation, FINDS_ANY_HIT);
}
