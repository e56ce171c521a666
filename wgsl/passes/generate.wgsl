// Starts a path and an empty result for every sample of the batch. A module of `sources/` defines
// `fn start_path(pixel: vec2u, source: Sampler) -> Path`, with the ray, its throughput and its media.
//import state/queues

// A source whose paths start on surfaces sets this.
var<private> first_hit: PathHit;

// Spreads numbered pixels evenly over the whole frame, by Roberts's R2 sequence.
fn frame_pixel(number: u32) -> vec2u {
    let unit = vec2f(unit_float(number * 0xc13fa9a9u + batch.seed), unit_float(number * 0x91e10da5u + hash(batch.seed)));
    return vec2u(unit * vec2f(vec2u(batch.frame_width, batch.frame_height)));
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let count = batch_paths();
    if id.x == 0u {
        start_queues(count);
    }
    if id.x >= count {
        return;
    }
    let nth = id.x / batch.sample_count;
    var pixel = frame_pixel(batch.first_pixel + nth);
    if batch.kind == BATCH_CAMERA {
        pixel = film_pixel(nth) + vec2u(batch.film_left, batch.film_top);
        // A panorama's film may run past the edge, so that the denoisers see what lies across it.
        pixel.x %= batch.frame_width;
    }
    let source = sampler_for(batch.seed, pixel, batch.first_sample + id.x % batch.sample_count);
    var path = start_path(pixel, source);
    path.result = id.x;
    path.sample_seed = source.seed;
    path.sample_index = source.index;
    path.spare_slots = RESULT_SLOTS - 1u;
    store_path(id.x, path);
    if STARTS_ON_SURFACES {
        store_path_hit(id.x, first_hit);
    }
    for (var branch = 0u; branch < RESULT_SLOTS; branch++) {
        store_path_result(id.x + branch * count, PathResult());
    }
}
