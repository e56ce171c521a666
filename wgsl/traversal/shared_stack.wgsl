// A traversal stack whose first entries are in workgroup memory. Indexing a private array costs a
// GPU a test for each of its elements, and a CPU a step for each lane, so only deep rays do that.

var<workgroup> shared_stack: array<vec2u, SHARED_STACK * WORKGROUP_SIZE>;
var<private> deep_stack: array<vec2u, max(STACK_SIZE - SHARED_STACK, 1u)>;
var<private> stack_lane: u32;

// `lane` is the invocation's index in its workgroup.
fn claim_stack(lane: u32) {
    stack_lane = lane;
}

fn stack_entry(height: u32) -> vec2u {
    if STACK_SIZE > SHARED_STACK && height >= SHARED_STACK {
        return deep_stack[height - SHARED_STACK];
    }
    return shared_stack[height * WORKGROUP_SIZE + stack_lane];
}

fn set_stack_entry(height: u32, entry: vec2u) {
    if STACK_SIZE > SHARED_STACK && height >= SHARED_STACK {
        deep_stack[height - SHARED_STACK] = entry;
    } else {
        shared_stack[height * WORKGROUP_SIZE + stack_lane] = entry;
    }
}
