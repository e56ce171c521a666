// The hashed grid that photons are found by. At level n its cells are 2^n wide, and a photon lies in
// the finest level whose cells are as wide as its disc.
//
// Its buffer holds three tables: the weight of the photons in each cell, from which they choose their
// radii; the head of a list for each cell and subset; and eight nodes for each photon.
//import state/batch core/sampler

// A gather reads only some subsets, so that its lists are short.
const PHOTON_SUBSETS = 32u;
// A photon counts up to this share of its radius from a surface's plane.
const DISC_THICKNESS = 0.3;
// The widest disc over the narrowest.
const RADIUS_RANGE = 32.0;
// A disc's radius is at most this share of its distance from the camera.
const WIDEST_ANGLE = 0.1;

// Both are powers of two.
fn weight_slots() -> u32 {
    return 2u * batch.photon_count;
}

fn head_slots() -> u32 {
    return 8u * batch.photon_count;
}

// The least and the greatest radius of a photon there. The least is a pixel's width at first.
fn radius_limits(position: vec3f) -> vec2f {
    let reach = select(max(distance(position, batch.position), 1e-7), 1.0, batch.orthographic != 0u);
    let widest = select(WIDEST_ANGLE, FAR, batch.orthographic != 0u);
    return min(batch.pixel_size * vec2f(1.0, RADIUS_RANGE), vec2f(widest)) * (reach * batch.photon_scale);
}

fn level_for(radius: f32) -> i32 {
    return floor_log2(2.0 * radius) + 1;
}

// In cells of this level. Each map has another offset, so that no seams add up.
fn grid_position(position: vec3f, level: i32) -> vec3f {
    let offset = vec3f((vec3u(hash(batch.photon_seed + 2u)) >> vec3u(0u, 10u, 20u)) & vec3u(1023u)) / 1024.0;
    return position * power_of_two(-level) + offset;
}

fn cell_at(in_cells: vec3f) -> vec3i {
    return vec3i(floor(clamp(in_cells, vec3f(-1e9), vec3f(1e9))));
}

fn cell_hash(cell: vec3i, level: i32) -> u32 {
    return hash(dot(bitcast<vec3u>(cell), vec3u(0x8da6b343u, 0xd8163841u, 0xcb1ab31fu)) + bitcast<u32>(level) * 0x9e3779b9u);
}

fn weight_slot(position: vec3f, level: i32) -> u32 {
    return cell_hash(cell_at(grid_position(position, level)), level) & (weight_slots() - 1u);
}

// The square root keeps the sums of very unequal photons within a word.
fn photon_weight(photon: Photon) -> u32 {
    return u32(clamp(16.0 * sqrt(mean3(photon.power)), 1.0, 2048.0));
}

// The eight cells around a corner differ in this, so a photon is in no list twice.
fn parity(cell: vec3i) -> u32 {
    return dot(bitcast<vec3u>(cell) & vec3u(1u), vec3u(1u, 2u, 4u));
}

// The heads of a cell's lists, one for each subset.
fn heads_of(cell: vec3i, level: i32) -> u32 {
    return weight_slots() + (((cell_hash(cell, level) * 8u + parity(cell)) * PHOTON_SUBSETS) & (head_slots() - 1u));
}

// A node is a photon's number times eight, plus a cell's parity, plus one. 0 ends a list.
fn link_slot(node: u32) -> u32 {
    return weight_slots() + head_slots() + 2u * (node - 1u);
}

// After its link, a node has a ball around its photon's disc, so that most are passed over with one load.
// The centre is in cells, from the cell's middle, and the radius is rounded up past the centre's error.
fn packed_ball(centre: vec3f, radius: f32) -> u32 {
    return pack4x8snorm(vec4f(centre, radius + 0.02));
}

fn is_in_ball(packed: u32, point: vec3f) -> bool {
    let ball = unpack4x8snorm(packed);
    return length_squared(ball.xyz - point) < square(ball.w);
}
