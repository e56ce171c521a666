// Sums the photons whose discs cover each path's hit, and picks one of them for the light's direction.
// The lists are in no fixed order, so neither result may depend on it.
//import state/queues core/exact_sum photons/grid scene/vertex

@group(2) @binding(0) var<storage, read_write> photons: array<Photon>;
@group(2) @binding(1) var<storage, read_write> grid: array<u32>;

// Photons count if their normals are within 60 degrees of the hit's, and they are this share of their
// radius from its plane at most.
const LEAST_ALIGNMENT = 0.5;
const DISC_THICKNESS = 0.35;

struct GatherPoint {
    position: vec3f,
    normal: vec3f,
    is_two_sided: bool,
    spare_bounces: u32,
}

// Epanechnikov's kernel, which integrates to 1 over the disc. Areas are in cells of this level.
fn kernel_weight(number: u32, point: GatherPoint, level: i32) -> f32 {
    let radius = photons[number].radius;
    let offset = (photons[number].position - point.position) / radius;
    let falloff = 1.0 - length_squared(offset);
    if falloff <= 0.0 || level_for(radius) != level || abs(dot(offset, point.normal)) > DISC_THICKNESS {
        return 0.0;
    }
    let alignment = dot(unpack_direction(photons[number].normal), point.normal);
    let counts = select(alignment, abs(alignment), point.is_two_sided) > LEAST_ALIGNMENT && photons[number].bounces <= point.spare_bounces;
    return select(0.0, falloff * 2.0 / (PI * square(ldexp(radius, -level))), counts);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queues.path_count {
        return;
    }
    let path = load_path(queued_path(id.x));
    let hit = load_path_hit(id.x);
    if hit.instance == NONE || path.bounces + 2u > batch.max_bounces {
        return;
    }
    let surface = surface_at(hit.instance, hit.slot, hit.uv, path.origin + path.direction * hit.t);
    if is_caster(surface.flags) {
        return;
    }
    let material = material_at(surface.material);
    let normal = surface.normal * -side(dot(surface.normal, path.direction));
    let point = GatherPoint(surface.position, normal, material.transmission + material.diffuse_transmission > 0.0, batch.max_bounces - path.bounces);
    let subset = (path.sample_index + set_seed(sampler_of(path), SET_PHOTONS, path.bounces)) % PHOTON_SUBSETS;
    let seed = hash(set_seed(sampler_of(path), SET_PHOTONS, path.bounces) + path.sample_index);

    var irradiance = vec3f(0.0);
    var chosen = NONE;
    var least_key = FAR;
    // A photon in reach may be a little nearer to the camera, or further.
    let limits = radius_limits(point.position) * (1.0 + vec2f(-1.2, 1.2) * WIDEST_ANGLE);
    for (var level = level_for(limits.x); level <= level_for(limits.y); level++) {
        let per_cell = square(ldexp(1.0, -level));
        var sum: ExactSum;
        for (var node = grid[head_slot(cell_at(grid_position(point.position, level)), level, subset)]; node != 0u; node = grid[link_slot(node)]) {
            let number = (node - 1u) / 8u;
            let weight = kernel_weight(number, point, level);
            if weight > 0.0 {
                let power = photons[number].power * weight;
                sum = sum_with(sum, power);
                // The least of these exponential keys falls to each photon by its share.
                let key = -log(1.0 - unit_float(hash(seed + number))) / max(mean3(power) * per_cell, 1e-20);
                if key < least_key || (key == least_key && number < chosen) {
                    least_key = key;
                    chosen = number;
                }
            }
        }
        irradiance += total_of(sum) * per_cell;
    }
    if chosen != NONE {
        let wi = unpack_direction(photons[chosen].direction);
        // The BSDF's value has the cosine, and so has the density of photons.
        let cosine = max(abs(dot(wi, unpack_direction(photons[chosen].normal))), 0.02);
        set_path_hit_caustic(id.x, irradiance * (f32(PHOTON_SUBSETS) / (f32(batch.photon_count) * cosine)) * batch.photon_flux);
        set_path_hit_caustic_direction(id.x, wi);
    }
}
