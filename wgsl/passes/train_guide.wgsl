// Adds what each vertex of a batch's paths has found to the sums of its cell. What lies two or more
// bounces on is taken from the field, which is far less noisy than one path (Dahm and Keller 2017).
//import scene/tables state/paths guiding/sums

// The highest of the keys that ask for a free slot gets it when the round is over.
fn claim_slot(key: u32) {
    for (var way = 0u; way < WAYS; way++) {
        if field[slot_for(key, way)] == NO_KEY {
            atomicMax(&sums[sum_at(slot_for(key, way), CLAIM)], key);
            return;
        }
    }
}

fn learn(slot: u32, vertex: TrainingVertex, direct: f32, scattered: f32) {
    atomicAdd(&sums[sum_at(slot, SAMPLE_COUNT)], 1u);
    atomicAdd(&sums[sum_at(slot, LIT_COUNT)], u32(direct > 0.0));
    add_light(sum_at(slot, DIRECT_SUM), direct);
    add_light(sum_at(slot, SCATTERED_SUM), scattered);
    if vertex.bsdf_pdf == 0.0 || scattered <= 0.0 {
        return;
    }
    // A step of expectation maximisation: each focus gets the ray's light by its share of the ray's density.
    let chances = with_exploration(four_words(chances_at(slot)));
    var density = vertex.bsdf_pdf;
    var left = chances;
    for (var i = 0u; i < batch.focus_count; i++) {
        density += first_chance(left) * (focus_pdf(foci[i], vertex.position, vertex.direction) - vertex.bsdf_pdf);
        left = later_chances(left);
    }
    left = chances;
    for (var i = 0u; i < batch.focus_count; i++) {
        let share = first_chance(left) * focus_pdf(foci[i], vertex.position, vertex.direction) / density;
        add_light(sum_at(slot, FIRST_FOCUS_SUM + 2u * i), select(0.0, scattered * share, share > 0.02));
        left = later_chances(left);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= batch_paths() {
        return;
    }
    let number = batch.first_pixel + id.x;
    let result = load_path_result(id.x);
    var later = vec2f(luminance(result.scattered), luminance(result.seen));
    // What the next vertex adds to the result.
    var beyond = 0.0;
    // One of the path's rays stands for all, and is chosen by its light.
    var kept: TrainingRay;
    var pick = unit_float(hash(hash(batch.seed) + number));
    for (var left = result.training_vertices; left > 0u; left--) {
        let vertex = load_training_vertex(id.x * TRAINING_VERTICES + left - 1u);
        let gained = max(later - vertex.found, vec2f(0.0));
        later = vertex.found;
        var onward = gained.y + beyond;
        if vertex.key != NO_KEY && vertex.response > 1e-30 {
            if vertex.bsdf_pdf > 0.0 && onward > 0.0 {
                kept.light += onward;
                if decide(&pick, onward / kept.light) {
                    let length = select(vertex.length, scene.diameter, vertex.length == 0.0);
                    kept = TrainingRay(vertex.position, length, vertex.direction, vertex.bsdf_pdf, vec2f(0.0), kept.light, 0.0);
                }
            }
            let slot = find_slot(vertex.key);
            if slot == NONE {
                claim_slot(vertex.key);
            } else {
                if left < TRAINING_VERTICES {
                    learn(slot, vertex, gained.x / vertex.response, onward / vertex.response);
                }
                let cell = cell_in(slot);
                onward = select(onward, vertex.response * cell.scattered, cell.samples >= TRUSTED_SAMPLES);
                kept.pixel_light = vertex.response * (cell.direct + cell.scattered);
            }
        }
        beyond = gained.x + onward;
    }
    if number < TRAINING_RAYS {
        keep_ray(number, kept);
    }
}
