// Gives each stored photon a disc that holds a set number of its neighbours, and links it into every
// cell that the disc reaches. Where even the least disc would hold too many, roulette thins them.
//import photons/grid

@group(2) @binding(0) var<storage, read_write> photons: array<Photon>;
@group(2) @binding(1) var<storage, read_write> grid: array<atomic<u32>>;

// In the first map, over all its subsets.
const NEIGHBOURS = 40.0;
const MOST_NEIGHBOURS = 96.0;

// How many photons like this one there are on a unit of area. It is measured in the finest cell that has enough.
fn density_around(photon: Photon, limits: vec2f) -> f32 {
    var count = FAR;
    var density = 0.0;
    for (var level = level_for(limits.y); level >= level_for(limits.x); level--) {
        // More than the parent cell has can only come from a collision.
        count = min(count, f32(atomicLoad(&grid[weight_slot(photon.position, level)])) / f32(photon_weight(photon)));
        if count < 0.5 * NEIGHBOURS && density > 0.0 {
            break;
        }
        density = count * square(power_of_two(-level));
    }
    return density;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= batch.photon_count || photons[id.x].bounces == 0u {
        return;
    }
    let photon = photons[id.x];
    let limits = radius_limits(photon.position);
    let per_radius_squared = PI * density_around(photon, limits);
    let radius = clamp(batch.photon_scale * sqrt(NEIGHBOURS / per_radius_squared), limits.x, limits.y);
    let survival = min(MOST_NEIGHBOURS / (per_radius_squared * square(radius)), 1.0);
    if unit_float(hash(hash(batch.photon_seed) ^ id.x)) >= survival {
        return;
    }
    photons[id.x].radius = radius;
    photons[id.x].power = photon.power / survival;

    let level = level_for(radius);
    let centre = grid_position(photon.position, level);
    let in_cells = radius * power_of_two(-level);
    let normal = unpack_direction(photon.normal);
    let reach = in_cells * min(sqrt(saturate(1.0 - normal * normal)) + DISC_THICKNESS * abs(normal), vec3f(1.0));
    let low = cell_at(centre - reach);
    for (var corner = 0u; corner < 8u; corner++) {
        let cell = low + vec3i((vec3u(corner) >> vec3u(0u, 1u, 2u)) & vec3u(1u));
        let from_middle = centre - (vec3f(cell) + 0.5);
        if all(cell <= cell_at(centre + reach)) && length(max(abs(from_middle) - 0.5, vec3f(0.0))) < in_cells {
            let node = id.x * 8u + parity(cell) + 1u;
            atomicStore(&grid[link_slot(node)], atomicExchange(&grid[heads_of(cell, level) + id.x % PHOTON_SUBSETS], node));
            atomicStore(&grid[link_slot(node) + 1u], packed_ball(from_middle, in_cells));
        }
    }
}
