// A traversal stack that an invocation keeps to itself, which needs nothing of its workgroup.
// STACK_SIZE comes from the depths of the scene's trees, so it cannot overflow.

var<private> stack: array<vec2u, STACK_SIZE>;

fn claim_stack(lane: u32) {}

fn stack_entry(height: u32) -> vec2u {
    return stack[height];
}

fn set_stack_entry(height: u32, entry: vec2u) {
    stack[height] = entry;
}
