// The path pool. `src/layout/pool.rs` declares its records, `Path`, `PathHit`, `ShadowRay` and
// `PathResult`, and generates their accessors for each variant.
//import state/batch core/math core/sampler

@group(1) @binding(1) var<storage, read_write> pool: array<u32>;

// Where on the film one of the batch's pixels is. Adaptive sampling lists them at the pool's start.
fn film_pixel(nth: u32) -> vec2u {
    if batch.is_listed != 0u {
        return vec2u(pool[nth] & 0xffffu, pool[nth] >> 16u);
    }
    return pixel_of(batch.first_pixel + nth);
}

fn batch_paths() -> u32 {
    return batch.pixel_count * batch.sample_count;
}

// A sample has a result for each branch that its path may split into. They lie `batch_paths()` apart.
const RESULT_SLOTS = select(1u, MOST_BRANCHES, IS_GUIDED);

// All that the branches of a sample have found.
fn load_sample(slot: u32) -> PathResult {
    var result = load_path_result(slot);
    for (var branch = 1u; branch < RESULT_SLOTS; branch++) {
        result.scattered += path_result_scattered(slot + branch * batch_paths());
        result.unshadowed += path_result_unshadowed(slot + branch * batch_paths());
        if HAS_SEE_THROUGH_GLASS {
            result.tint += path_result_tint(slot + branch * batch_paths());
        }
    }
    return result;
}

fn sampler_of(path: Path) -> Sampler {
    return Sampler(path.sample_seed, path.sample_index);
}

// From 0, when the shutter opens, to below 1.
fn shutter_time(source: Sampler) -> f32 {
    if !(HAS_MOTION || HAS_CAMERA_MOTION) {
        return 0.0;
    }
    return sample_set(source, SET_CAMERA, 1u).x;
}

// The step of `SET_MEDIUM` for grids. No path has as many bounces, so uniform media never take it.
fn grid_step(path: Path) -> u32 {
    return path.bounces + 0x800u + (path.crossings << 12u);
}

// Starts a stream of plain random numbers, for a walk that takes any number of them. Each `usage` has its own.
fn random_seed(path: Path, usage: u32) -> u32 {
    return hash(hash(set_seed(sampler_of(path), SET_MEDIUM, grid_step(path)) + usage) + path.sample_index);
}

// Adds light that came straight from an emitter or the sky.
fn add_seen(result: u32, light: vec3f) {
    if is_finite(light) && max3(light) > 0.0 {
        set_path_result_seen(result, path_result_seen(result) + max(light, vec3f(0.0)));
    }
}

// The firefly clamp spares direct light.
fn add_scattered(result: u32, light: vec3f, is_indirect: bool) {
    let brightest = max3(light);
    if is_finite(light) && brightest > 0.0 {
        let kept = select(1.0, min(batch.clamp, brightest) / brightest, is_indirect && brightest > batch.clamp);
        set_path_result_scattered(result, path_result_scattered(result) + max(light, vec3f(0.0)) * kept);
    }
}

// Adds the radiance that the path's ray has found.
fn add_radiance(path: Path, radiance: vec3f) {
    if path.bounces == 0u || TRAINS {
        add_seen(path.result, path.throughput * radiance);
    } else {
        add_scattered(path.result, path.throughput * radiance, path.bounces > 1u);
    }
}
