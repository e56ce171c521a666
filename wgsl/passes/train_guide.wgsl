// Adds what each vertex of a batch's paths has found to the sums of its cell. What lies two or more
// bounces on is taken from the field, which is far less noisy than one path (Dahm and Keller 2017).
//import state/paths guiding/sums

// A ray adds to its bin only what it finds beyond this share of the cell's mean, since the BSDF finds
// even light well enough (as Karlík et al. 2019 do for a sky).
const COMPENSATION = 1.0;

// The highest of the keys that ask for a free slot gets it when the round is over.
fn claim_slot(key: u32) {
    for (var way = 0u; way < WAYS; way++) {
        if field[slot_for(key, way)] == NO_KEY {
            atomicMax(&sums[sum_at(slot_for(key, way), CLAIM)], key);
            return;
        }
    }
}

fn learn(slot: u32, vertex: TrainingVertex, direct: f32, scattered: f32, u: vec2f) {
    atomicAdd(&sums[sum_at(slot, SAMPLE_COUNT)], 1u);
    atomicAdd(&sums[sum_at(slot, LIT_COUNT)], u32(direct > 0.0));
    add_light(sum_at(slot, DIRECT_SUM), direct);
    add_light(sum_at(slot, SCATTERED_SUM), scattered);
    if vertex.weight > 0.0 {
        // The jitter spreads what is found to the neighbouring bins, which are then explored too.
        let bin = bin_at(bin_position(vertex.direction) + (u - 0.5) * 1.0);
        add_light(sum_at(slot, FIRST_BIN_SUM + 2u * bin), scattered - COMPENSATION * cell_in(slot).scattered * vertex.weight);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= batch_paths() {
        return;
    }
    let result = load_path_result(id.x);
    var later = vec2f(luminance(result.scattered), luminance(result.seen));
    // What the next vertex adds to the result.
    var beyond = 0.0;
    for (var left = result.training_vertices; left > 0u; left--) {
        let vertex = load_training_vertex(id.x * TRAINING_VERTICES + left - 1u);
        let gained = max(later - vertex.found, vec2f(0.0));
        later = vertex.found;
        var onward = gained.y + beyond;
        if vertex.key != NO_KEY && vertex.response > 1e-30 {
            let slot = find_slot(vertex.key);
            let random = hash(hash(batch.seed + left) + batch.first_pixel + id.x);
            if slot == NONE {
                claim_slot(vertex.key);
            } else {
                if left < TRAINING_VERTICES {
                    learn(slot, vertex, gained.x / vertex.response, onward / vertex.response, unpack2x16unorm(random));
                }
                if cell_in(slot).samples >= TRUSTED_SAMPLES {
                    onward = vertex.response * cell_in(slot).scattered;
                }
            }
        }
        beyond = gained.x + onward;
    }
}
