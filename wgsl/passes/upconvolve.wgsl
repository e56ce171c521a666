// Upsamples the input, joins the skipped tensor to it, and applies a 3x3 convolution and ReLU.
//
// Upsampling repeats each texel, so nine taps meet only four texels of the input. Their weights are
// summed beforehand, for each of the four places that a pixel can have in a texel. An invocation
// makes pixels of one such phase.
//import state/convolution

fn four_taps(at: u32, a: Block, b: Block, c: Block, d: Block) -> mat4x4f {
    return mat4x4f(plus_tap(plus_tap(plus_tap(plus_tap(Block(), at, a), at + 4u, b), at + 8u, c), at + 12u, d));
}

fn input_square(group: u32, x: u32, y: u32) -> Block {
    return Block(input_texel(group, x, y), input_texel(group, x + 1u, y), input_texel(group, x, y + 1u), input_texel(group, x + 1u, y + 1u));
}

fn skipped_square(group: u32, x: u32, y: u32) -> Block {
    return Block(skipped_texel(group, x, y), skipped_texel(group, x + 2u, y), skipped_texel(group, x, y + 2u), skipped_texel(group, x + 2u, y + 2u));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) workgroup: vec3u) {
    let phase = vec2u(workgroup.z, workgroup.z >> 1u) & vec2u(1u);
    let texel = layer.output.xy / 2u + 2u * (id.xy + vec2u(0u, parameters.first_row));
    let near = texel + phase - 1u;
    let corner = 2u * texel + phase;
    var at = layer.first_weight + workgroup.z * (layer.input_groups * 64u + layer.skipped_groups * 144u + 4u);
    for (var group = 0u; group < layer.input_groups; group++) {
        let a = input_square(group, near.x, near.y);
        let b = input_square(group, near.x + 1u, near.y);
        let c = input_square(group, near.x, near.y + 1u);
        let d = input_square(group, near.x + 1u, near.y + 1u);
        sums[0] += four_taps(at, a, b, c, d);
        sums[1] += four_taps(at + 16u, a, b, c, d);
        sums[2] += four_taps(at + 32u, a, b, c, d);
        sums[3] += four_taps(at + 48u, a, b, c, d);
        at += 64u;
    }
    // A row at a time: all three at once would take too many registers.
    for (var row = 0u; row < 3u * layer.skipped_groups; row++) {
        let group = row / 3u;
        let y = corner.y + row % 3u - 1u;
        add_kernel_row(at, skipped_square(group, corner.x - 1u, y), skipped_square(group, corner.x, y), skipped_square(group, corner.x + 1u, y));
        at += 48u;
    }
    store_sums(workgroup.z / 4u * 4u, corner, 2u, at);
}
