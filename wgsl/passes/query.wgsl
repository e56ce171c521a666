// Answers a batch of ray queries.
//import scene/query

@group(1) @binding(0) var<storage, read> rays: array<vec4u>;
@group(1) @binding(1) var<storage, read_write> answers: array<Answer>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&answers) {
        answers[id.x] = answer_for(rays[id.x * 2u], rays[id.x * 2u + 1u], FIRST_WILL_DO);
    }
}
