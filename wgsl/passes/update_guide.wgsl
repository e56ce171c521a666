// Ends a round of training: blends each slot's sums into its cell, or gives a free slot to the key that
// claimed it.
//import guiding/sums

// What earlier rounds still count for. They knew less of the light that has bounced many times.
const MEMORY = 0.8;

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
    for (var word = 0u; word < GUIDE_SUMMARY_WORDS; word++) {
        field[summary_at(slot) + word] = summary[word];
    }
    var running = 0.0;
    for (var bin = 0u; bin < GUIDE_BINS; bin++) {
        running += take_light(sum_at(slot, FIRST_BIN_SUM + 2u * bin));
        let at = histogram_at(slot) + bin;
        field[at] = bitcast<u32>(kept * bitcast<f32>(field[at]) + running / samples);
    }
}
