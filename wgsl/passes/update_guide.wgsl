// Ends a round of training: blends each slot's sums into its cell, or gives a free slot to the key that
// claimed it.
//import guiding/sums

// What earlier rounds still count for. They knew less of the light that has bounced many times.
const MEMORY = 0.7;
// The BSDF keeps the rest of the rays, and so finds whatever training has missed.
const MOST_GUIDED = 0.7;
// A focus gets this many times its share of the light, since its light is the noisier.
const RAYS_PER_SHARE = 1.4;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let slot = id.x;
    if field[slot] == NO_KEY {
        field[slot] = atomicLoad(&sums[sum_at(slot, CLAIM)]);
        return;
    }
    let count = f32(atomicExchange(&sums[sum_at(slot, SAMPLE_COUNT)], 0u));
    if count == 0.0 {
        return;
    }
    let old = cell_in(slot);
    let samples = MEMORY * old.samples + count;
    let kept = MEMORY * old.samples / samples;
    let lit = f32(atomicExchange(&sums[sum_at(slot, LIT_COUNT)], 0u));
    let means = kept * vec3f(old.direct, old.visibility, old.scattered) + vec3f(take_light(sum_at(slot, DIRECT_SUM)), lit, take_light(sum_at(slot, SCATTERED_SUM))) / samples;
    let summary = bitcast<vec4u>(vec4f(samples, means));
    for (var word = 0u; word < 4u; word++) {
        field[cell_at(slot) + word] = summary[word];
    }

    var total = 0.0;
    for (var i = 0u; i < batch.focus_count; i++) {
        let light = kept * bitcast<f32>(field[focus_light_at(slot, i)]) + take_light(sum_at(slot, FIRST_FOCUS_SUM + 2u * i)) / samples;
        field[focus_light_at(slot, i)] = bitcast<u32>(light);
        total += light;
    }
    let bytes_per_light = 256.0 / max(max(means.z / RAYS_PER_SHARE, total / MOST_GUIDED), 1e-30);
    for (var word = 0u; word < MOST_FOCI / 4u; word++) {
        let bytes = vec4u(bitcast<vec4f>(four_words(focus_light_at(slot, 4u * word))) * bytes_per_light + 0.5);
        field[chances_at(slot) + word] = dot(bytes, vec4u(1u, 1u << 8u, 1u << 16u, 1u << 24u));
    }
}
