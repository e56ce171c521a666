// The hashed grid that photons are found by. At level n its cells are 2^n wide, and a photon lies in
// the finest level whose cells are as wide as its disc.
//
// Its buffer holds three tables: the weight of the photons in each cell, from which they choose their
// radii; the head of a list for each cell and subset; and eight links for each photon.
//import state/batch core/sampler

// A sample gathers from one subset, and a run of this many samples from each subset once.
const PHOTON_SUBSETS = 8u;
// The widest disc over the narrowest.
const RADIUS_RANGE = 32.0;
// A disc's radius is at most this share of its distance from the camera.
const WIDEST_ANGLE = 0.1;

fn table_slots() -> u32 {
    return 2u * batch.photon_count;
}

// The least and the greatest radius of a photon there. The least is a pixel's width at first.
fn radius_limits(position: vec3f) -> vec2f {
    let reach = select(max(distance(position, batch.position), 1e-7), 1.0, batch.orthographic != 0u);
    let widest = select(WIDEST_ANGLE, FAR, batch.orthographic != 0u);
    return min(batch.pixel_size * vec2f(1.0, RADIUS_RANGE), vec2f(widest)) * (reach * batch.photon_scale);
}

fn level_for(radius: f32) -> i32 {
    return frexp(2.0 * radius).exp;
}

// In cells of this level. Each map has another offset, so that no seams add up.
fn grid_position(position: vec3f, level: i32) -> vec3f {
    let offset = vec3f(vec3u(hash(batch.photon_seed + 2u)) >> vec3u(0u, 10u, 20u) & vec3u(1023u)) / 1024.0;
    return position * ldexp(1.0, -level) + offset;
}

fn cell_at(in_cells: vec3f) -> vec3i {
    return vec3i(floor(clamp(in_cells, vec3f(-1e9), vec3f(1e9))));
}

fn cell_hash(cell: vec3i, level: i32) -> u32 {
    return hash(dot(bitcast<vec3u>(cell), vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu)) + bitcast<u32>(level) * 0x9e3779b9u);
}

fn weight_slot(position: vec3f, level: i32) -> u32 {
    return cell_hash(cell_at(grid_position(position, level)), level) % table_slots();
}

// The square root keeps the sums of very unequal photons within a word.
fn photon_weight(photon: Photon) -> u32 {
    return u32(clamp(16.0 * sqrt(mean3(photon.power)), 1.0, 2048.0));
}

// The eight cells around a corner differ in this, so a photon is in no list twice.
fn parity(cell: vec3i) -> u32 {
    return dot(bitcast<vec3u>(cell) & vec3u(1u), vec3u(1u, 2u, 4u));
}

fn head_slot(cell: vec3i, level: i32, subset: u32) -> u32 {
    let mixed = (cell_hash(cell, level) * PHOTON_SUBSETS + subset) * 8u + parity(cell);
    return table_slots() + mixed % table_slots();
}

// A node is a photon's number times eight, plus a cell's parity, plus one. 0 ends a list.
fn link_slot(node: u32) -> u32 {
    return 2u * table_slots() + node - 1u;
}
