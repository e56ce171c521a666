// A 3x3 convolution and ReLU, with the upsampling and concatenation before it and the pooling after.
// An invocation makes 16 channels of 2x2 pixels, so that each value it loads is used many times.
//import state/network

@group(1) @binding(4) var<storage, read_write> output: array<vec4<Real>>;

// A column for each of four pixels, or for each of four input channels.
alias Block = mat4x4<Real>;

fn texel(group: u32, pixel: vec2u) -> vec4<Real> {
    var value = vec4<Real>(0.0);
    if group < layer.input_groups {
        let coarse = pixel >> vec2u(u32(layer.skipped_groups != 0u));
        if is_within(layer.input, coarse) {
            value = input[tensor_index(layer.input, group, coarse)];
        }
    } else if is_within(layer.skipped, pixel) {
        value = skipped[tensor_index(layer.skipped, group - layer.input_groups, pixel)];
    }
    return value;
}

fn row_from(group: u32, left: vec2u) -> Block {
    return Block(texel(group, left), texel(group, left + vec2u(1u, 0u)), texel(group, left + vec2u(2u, 0u)), texel(group, left + vec2u(3u, 0u)));
}

fn weights_at(at: u32) -> Block {
    return Block(weights[at], weights[at + 1u], weights[at + 2u], weights[at + 3u]);
}

// One row of the kernel, for four channels. Longer sums would lose too much in f16.
fn across(at: u32, upper: Block, lower: Block) -> mat4x4f {
    return mat4x4f(weights_at(at) * Block(upper[0], upper[1], lower[0], lower[1])
        + weights_at(at + 4u) * Block(upper[1], upper[2], lower[1], lower[2])
        + weights_at(at + 8u) * Block(upper[2], upper[3], lower[2], lower[3]));
}

fn store(group: u32, pixel: vec2u, sum: vec4f, bias: vec4f) {
    if group < layer.output_groups && is_within(layer.output, pixel) {
        output[tensor_index(layer.output, group, pixel)] = vec4<Real>(clamp(sum + bias, vec4f(0.0), vec4f(6e4)));
    }
}

fn finish(group: u32, corner: vec2u, sums: mat4x4f, bias_at: u32) {
    let bias = vec4f(weights[bias_at]);
    if layer.pools != 0u {
        store(group, corner / 2u, max(max(sums[0], sums[1]), max(sums[2], sums[3])), bias);
        return;
    }
    store(group, corner, sums[0], bias);
    store(group, corner + vec2u(1u, 0u), sums[1], bias);
    store(group, corner + vec2u(0u, 1u), sums[2], bias);
    store(group, corner + vec2u(1u, 1u), sums[3], bias);
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) workgroup: vec3u) {
    let corner = (layer.output.xy << vec2u(layer.pools)) + 2u * (id.xy + vec2u(0u, job.first_row));
    let groups = layer.input_groups + layer.skipped_groups;
    // Weights come in the order that they are read, and then the biases. Going by the workgroup
    // tells a compiler that all its invocations read the same ones.
    var at = layer.first_weight + workgroup.z * (groups * 144u + 4u);
    var first: mat4x4f;
    var second: mat4x4f;
    var third: mat4x4f;
    var fourth: mat4x4f;
    for (var group = 0u; group < groups; group++) {
        var upper = row_from(group, corner - 1u);
        for (var row = 0u; row < 3u; row++) {
            let lower = row_from(group, vec2u(corner.x - 1u, corner.y + row));
            first += across(at, upper, lower);
            second += across(at + 12u, upper, lower);
            third += across(at + 24u, upper, lower);
            fourth += across(at + 36u, upper, lower);
            upper = lower;
            at += 48u;
        }
    }
    finish(4u * workgroup.z, corner, first, at);
    finish(4u * workgroup.z + 1u, corner, second, at + 1u);
    finish(4u * workgroup.z + 2u, corner, third, at + 2u);
    finish(4u * workgroup.z + 3u, corner, fourth, at + 3u);
}
