// The guiding field: a hashed grid over surfaces, whose cells each know how much light arrives, and how
// much of it by way of each focus. The including shader declares `field: array<u32>`.
//
// It holds a key for each cell, and then the cells.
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
    let level = floor_log2(batch.guide_cell_size * reach) + 1;
    // Walls are seldom built at these offsets, where rounding would scatter their points over two cells.
    let cell = vec3i(floor(clamp(position * power_of_two(-level) + vec3f(0.37, 0.43, 0.61), vec3f(-1e9), vec3f(1e9))));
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

fn cell_at(slot: u32) -> u32 {
    return GUIDE_SLOTS + GUIDE_CELL_WORDS * slot;
}

fn four_words(at: u32) -> vec4u {
    return vec4u(field[at], field[at + 1u], field[at + 2u], field[at + 3u]);
}

fn cell_in(slot: u32) -> Cell {
    let values = bitcast<vec4f>(four_words(cell_at(slot)));
    return Cell(values.x, values.y, values.z, values.w);
}

// The chance of aiming at each focus, in a byte each, out of 256.
fn chances_at(slot: u32) -> u32 {
    return cell_at(slot) + 4u;
}

// The light that comes by way of each focus.
fn focus_light_at(slot: u32, focus: u32) -> u32 {
    return chances_at(slot) + MOST_FOCI / 4u + focus;
}
