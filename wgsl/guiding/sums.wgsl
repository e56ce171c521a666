// What a round of training adds up, in integers, so that the order of the additions cannot matter.
//
// Each slot has a key that claims it, two counts, and sums of light in two words each. After the
// last slot come the rays that the foci are fitted to.
//import guiding/cells guiding/foci

@group(2) @binding(0) var<storage, read_write> field: array<u32>;
@group(2) @binding(1) var<uniform> foci: array<Focus, MOST_FOCI>;
@group(2) @binding(2) var<storage, read_write> sums: array<atomic<u32>>;

const CLAIM = 0u;
const SAMPLE_COUNT = 1u;
const LIT_COUNT = 2u;
const DIRECT_SUM = 4u;
const SCATTERED_SUM = 6u;
const FIRST_FOCUS_SUM = 8u;

// The light that the upper word counts in. Sums hold from 1e-9 to 1e10.
const LIGHT_UNIT = 4.0;

fn sum_at(slot: u32, which: u32) -> u32 {
    return slot * GUIDE_SUM_WORDS + which;
}

fn keep_ray(number: u32, ray: TrainingRay) {
    var words = array(
        bitcast<vec4u>(vec4f(ray.origin, ray.length)), bitcast<vec4u>(vec4f(ray.direction, ray.bsdf_pdf)),
        bitcast<vec4u>(vec4f(ray.unused, ray.light, ray.pixel_light)));
    for (var word = 0u; word < 12u; word++) {
        atomicStore(&sums[sum_at(GUIDE_SLOTS, 12u * number + word)], words[word / 4u][word % 4u]);
    }
}

fn add_light(at: u32, light: f32) {
    if !(light > 0.0) {
        return;
    }
    let units = min(light / LIGHT_UNIT, 1e8);
    let low = u32(fract(units) * 0x1p31f) * 2u;
    let high = u32(units) + u32(atomicAdd(&sums[at], low) > ~low);
    if high > 0u {
        atomicAdd(&sums[at + 1u], high);
    }
}

// Also sets the sum to 0.
fn take_light(at: u32) -> f32 {
    return (f32(atomicExchange(&sums[at], 0u)) * 0x1p-32f + f32(atomicExchange(&sums[at + 1u], 0u))) * LIGHT_UNIT;
}
