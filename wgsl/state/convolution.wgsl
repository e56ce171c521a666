// What the convolutions share. An invocation makes 16 channels of four pixels, so that each value
// that it loads is used many times. Weights lie in the order in which they are read.
//import state/network

@group(1) @binding(4) var<storage, read_write> output: array<vec4<Real>>;

// Four channels of four pixels, a pixel to a column.
alias Block = mat4x4<Real>;

// A block for each four output channels.
var<private> sums: array<mat4x4f, 4>;

// These two give 0 outside their tensor.
fn input_texel(group: u32, x: u32, y: u32) -> vec4<Real> {
    return select(vec4<Real>(), input[tensor_index(layer.input, group, vec2u(x, y))], is_within(layer.input, vec2u(x, y)));
}

fn skipped_texel(group: u32, x: u32, y: u32) -> vec4<Real> {
    return select(vec4<Real>(), skipped[tensor_index(layer.skipped, group, vec2u(x, y))], is_within(layer.skipped, vec2u(x, y)));
}

fn plus_product(sum: vec4<Real>, w: Block, pixel: vec4<Real>) -> vec4<Real> {
    return fma(w[3], pixel.wwww, fma(w[2], pixel.zzzz, fma(w[1], pixel.yyyy, fma(w[0], pixel.xxxx, sum))));
}

// One tap of the kernel, from four channels to four.
fn plus_tap(sum: Block, at: u32, pixels: Block) -> Block {
    let w = Block(weights[at], weights[at + 1u], weights[at + 2u], weights[at + 3u]);
    return Block(plus_product(sum[0], w, pixels[0]), plus_product(sum[1], w, pixels[1]), plus_product(sum[2], w, pixels[2]), plus_product(sum[3], w, pixels[3]));
}

// Longer sums would lose too much in f16.
fn three_taps(at: u32, a: Block, b: Block, c: Block) -> mat4x4f {
    return mat4x4f(plus_tap(plus_tap(plus_tap(Block(), at, a), at + 4u, b), at + 8u, c));
}

// One row of a 3x3 kernel, which has 48 weights. A loop would index the sums, which is slow.
fn add_kernel_row(at: u32, a: Block, b: Block, c: Block) {
    sums[0] += three_taps(at, a, b, c);
    sums[1] += three_taps(at + 12u, a, b, c);
    sums[2] += three_taps(at + 24u, a, b, c);
    sums[3] += three_taps(at + 36u, a, b, c);
}

fn store(group: u32, pixel: vec2u, sum: vec4f, bias: vec4f) {
    if group < layer.output_groups && is_within(layer.output, pixel) {
        output[tensor_index(layer.output, group, pixel)] = vec4<Real>(clamp(sum + bias, vec4f(0.0), vec4f(6e4)));
    }
}

fn store_group(group: u32, corner: vec2u, spacing: u32, sum: mat4x4f, bias_at: u32) {
    let bias = vec4f(weights[bias_at]);
    if layer.pools != 0u {
        store(group, corner / 2u, max(max(sum[0], sum[1]), max(sum[2], sum[3])), bias);
        return;
    }
    store(group, corner, sum[0], bias);
    store(group, corner + vec2u(spacing, 0u), sum[1], bias);
    store(group, corner + vec2u(0u, spacing), sum[2], bias);
    store(group, corner + spacing, sum[3], bias);
}

// Adds the biases, and applies the ReLU and any pooling. The four pixels lie `spacing` apart.
fn store_sums(first_group: u32, corner: vec2u, spacing: u32, bias_at: u32) {
    store_group(first_group, corner, spacing, sums[0], bias_at);
    store_group(first_group + 1u, corner, spacing, sums[1], bias_at + 1u);
    store_group(first_group + 2u, corner, spacing, sums[2], bias_at + 2u);
    store_group(first_group + 3u, corner, spacing, sums[3], bias_at + 3u);
}
