// Starts a path and an empty result for every sample of the batch. A module of `sources/` defines
// `fn start_path(pixel: vec2u, source: Sampler) -> Path`, with the ray, its throughput and its media.
//import state/queues

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let count = batch.pixel_count * batch.sample_count;
    if id.x >= count {
        return;
    }
    let pixel = film_pixel(id.x / batch.sample_count) + vec2u(batch.film_left, batch.film_top);
    let source = sampler_for(batch.seed, pixel, batch.first_sample + id.x % batch.sample_count);
    var path = start_path(pixel, source);
    path.result = id.x;
    path.sample_seed = source.seed;
    path.sample_index = source.index;
    store_path(id.x, path);
    store_path_result(id.x, PathResult());

    if id.x == 0u {
        start_queues(count);
    }
}
