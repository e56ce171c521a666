// Starts a batch of photons, as `generate` starts paths. A photon's `result` is its number in the map.
//import state/queues photons/emission

// 2^32 over the golden ratio.
const GOLDEN_STEP = 0x9e3779b9u;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= batch.pixel_count {
        return;
    }
    let number = batch.first_pixel + id.x;
    let source = sampler_for(batch.photon_seed, vec2u(0u), number);
    // A shifted Fibonacci lattice covers each target more evenly than the sampler's blocks would.
    let shift = vec2u(hash(batch.photon_seed), hash(batch.photon_seed + 1u));
    let lattice = vec2f((f32(number) + unit_float(shift.x)) / f32(batch.photon_count), unit_float(number * GOLDEN_STEP + shift.y));
    ray_time = shutter_time(source);
    let emission = emit_photon(min(lattice, vec2f(BELOW_ONE)), sample_set(source, SET_LIGHT, 0u));

    var path: Path;
    path.origin = emission.origin;
    path.direction = emission.direction;
    path.throughput = emission.power / batch.photon_flux;
    path.media = emission.media;
    path.time = ray_time;
    path.result = number;
    path.sample_seed = source.seed;
    path.sample_index = source.index;
    // This counts the vertex that will gather it.
    path.bounces = 1u;
    store_path(id.x, path);
    if id.x == 0u {
        start_queues(batch.pixel_count);
    }
}
