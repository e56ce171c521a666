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
    trace_rays(arrayLength(&answers), invocation, FINDS_ANY_HIT);
}
