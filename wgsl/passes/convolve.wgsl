// A 3x3 convolution and ReLU, with any pooling after it, for 2x2 pixels an invocation.
//import state/convolution

fn row_from(group: u32, x: u32, y: u32) -> Block {
    return Block(input_texel(group, x, y), input_texel(group, x + 1u, y), input_texel(group, x + 2u, y), input_texel(group, x + 3u, y));
}

fn add_rows(at: u32, upper: Block, lower: Block) {
    add_kernel_row(at, Block(upper[0], upper[1], lower[0], lower[1]), Block(upper[1], upper[2], lower[1], lower[2]), Block(upper[2], upper[3], lower[2], lower[3]));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(workgroup_id) workgroup: vec3u) {
    let corner = (layer.output.xy << vec2u(layer.pools)) + 2u * (id.xy + vec2u(0u, parameters.first_row));
    // Going by the workgroup tells a compiler that all its invocations read the same weights.
    var at = layer.first_weight + workgroup.z * (layer.input_groups * 144u + 4u);
    for (var group = 0u; group < layer.input_groups; group++) {
        let top = row_from(group, corner.x - 1u, corner.y - 1u);
        let upper = row_from(group, corner.x - 1u, corner.y);
        add_rows(at, top, upper);
        let lower = row_from(group, corner.x - 1u, corner.y + 1u);
        add_rows(at + 48u, upper, lower);
        add_rows(at + 96u, lower, row_from(group, corner.x - 1u, corner.y + 2u));
        at += 144u;
    }
    store_sums(4u * workgroup.z, corner, 1u, at);
}
