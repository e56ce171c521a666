// Divides a list of rays among the invocations of a dispatch, however many those are.

struct Invocation {
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
}

// The invocation takes every WORKGROUP_SIZE-th ray from x up to y. A workgroup's rays are neighbours.
fn ray_range(count: u32, invocation: Invocation) -> vec2u {
    let width = invocation.groups.x * WORKGROUP_SIZE;
    let per_group = (count + width - 1u) / width * WORKGROUP_SIZE;
    let first = invocation.group.x * per_group;
    return vec2u(first + invocation.lane, min(first + per_group, count));
}
