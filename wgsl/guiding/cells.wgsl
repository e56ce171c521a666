// The guiding field: a hashed grid over surfaces, whose cells each know how much light arrives and from
// where (after Müller et al. 2017). The including shader declares `field: array<u32>`.
//
// It holds a key for each cell, then the cells' summaries, then their histograms as running sums.
//import state/batch core/sampler

// Light is luminance, as a white matte surface in the cell would reflect it.
struct Cell {
    // The vertices that it has learnt from.
    samples: f32,
    // What light sampling finds, and how often that finds any.
    direct: f32,
    visibility: f32,
    // What scattered rays find.
    scattered: f32,
}

const NO_KEY = 0u;
// A key may lie in any of this many slots side by side.
const WAYS = 4u;
// With fewer samples, a cell is not used.
const TRUSTED_SAMPLES = 24.0;

// Cells grow with their distance from the camera, and each side of a thin wall has its own.
fn cell_key(position: vec3f, normal: vec3f) -> u32 {
    let reach = select(max(distance(position, batch.position), 1e-7), 1.0, batch.orthographic != 0u);
    let level = frexp(batch.guide_cell_size * reach).exp;
    // Walls are seldom built at these offsets, where rounding would scatter their points over two cells.
    let cell = vec3i(floor(clamp(position * ldexp(1.0, -level) + vec3f(0.37, 0.43, 0.61), vec3f(-1e9), vec3f(1e9))));
    let facing = u32(dot(round(normal * 0.8) + 1.0, vec3f(1.0, 3.0, 9.0)));
    return max(hash(dot(bitcast<vec3u>(cell), vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu)) + (bitcast<u32>(level) * 27u + facing) * 0x9e3779b9u), 1u);
}

fn slot_for(key: u32, way: u32) -> u32 {
    return (key + way) % GUIDE_SLOTS;
}

// NONE if the key has no cell.
fn find_slot(key: u32) -> u32 {
    var found = NONE;
    for (var way = 0u; way < WAYS; way++) {
        found = select(found, slot_for(key, way), field[slot_for(key, way)] == key);
    }
    return found;
}

fn summary_at(slot: u32) -> u32 {
    return GUIDE_SLOTS + GUIDE_SUMMARY_WORDS * slot;
}

fn cell_in(slot: u32) -> Cell {
    let at = summary_at(slot);
    let values = bitcast<vec4f>(vec4u(field[at], field[at + 1u], field[at + 2u], field[at + 3u]));
    return Cell(values.x, values.y, values.z, values.w);
}

fn histogram_at(slot: u32) -> u32 {
    return GUIDE_SLOTS * (1u + GUIDE_SUMMARY_WORDS) + GUIDE_BINS * slot;
}

// The light in the bins before this one.
fn light_before(slot: u32, bin: u32) -> f32 {
    return select(0.0, bitcast<f32>(field[histogram_at(slot) + max(bin, 1u) - 1u]), bin > 0u);
}

// Bins have equal solid angles. This is the direction's place among them, in columns and rows.
fn bin_position(direction: vec3f) -> vec2f {
    let azimuth = atan2(direction.z, select(direction.x, 1.0, all(direction.xz == vec2f(0.0))));
    return vec2f(azimuth / TAU + 0.5, 0.5 * direction.y + 0.5) * vec2f(vec2u(GUIDE_COLUMNS, GUIDE_ROWS));
}

fn bin_at(position: vec2f) -> u32 {
    return u32(position.x + f32(GUIDE_COLUMNS)) % GUIDE_COLUMNS + u32(clamp(position.y, 0.0, f32(GUIDE_ROWS) - 0.5)) * GUIDE_COLUMNS;
}
