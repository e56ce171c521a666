// For each of a batch's pixels, writes the mean and the variance of the luminance that has scattered, and
// the mean that is seen directly.
//import state/paths

@group(2) @binding(0) var<storage, read_write> noise: array<vec4f>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= batch.pixel_count {
        return;
    }
    var sums = vec3f(0.0);
    for (var slot = id.x * batch.sample_count; slot < (id.x + 1u) * batch.sample_count; slot++) {
        let result = load_sample(slot);
        let scattered = min(luminance(result.scattered), 1e15);
        sums += vec3f(scattered, square(scattered), min(luminance(result.seen), 1e15));
    }
    let means = sums / f32(batch.sample_count);
    noise[batch.first_pixel + id.x] = vec4f(means.x, max(means.y - square(means.x), 0.0), means.z, 0.0);
}
