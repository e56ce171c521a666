// Adds each stored photon's weight to its cell, at every level that its radius may come from.
//import photons/grid

@group(2) @binding(0) var<storage, read_write> photons: array<Photon>;
@group(2) @binding(1) var<storage, read_write> grid: array<atomic<u32>>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= batch.photon_count || photons[id.x].bounces == 0u {
        return;
    }
    let photon = photons[id.x];
    let limits = radius_limits(photon.position);
    for (var level = level_for(limits.x); level <= level_for(limits.y); level++) {
        atomicAdd(&grid[weight_slot(photon.position, level)], photon_weight(photon));
    }
}
