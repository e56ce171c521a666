// Sums the photons whose discs cover each path's hit, and picks one of them for the light's direction.
// The lists are in no fixed order, so neither result may depend on it.
//import state/queues core/exact_sum photons/grid scene/vertex

@group(2) @binding(0) var<storage, read_write> photons: array<Photon>;
@group(2) @binding(1) var<storage, read_write> grid: array<u32>;

// Photons count if their normals are within 60 degrees of the hit's.
const LEAST_ALIGNMENT = 0.5;

// What the camera sees gathers from this many subsets, so eight samples read the whole map.
const SEEN_SUBSETS = PHOTON_SUBSETS / 8u;

struct GatherPoint {
    position: vec3f,
    normal: vec3f,
    is_two_sided: bool,
    spare_bounces: u32,
    // The length that areas are measured in, which keeps the sum in its exact range.
    unit: f32,
    seed: u32,
}

struct Gathered {
    sum: ExactSum,
    chosen: u32,
    least_key: f32,
}

// A list may also hold photons of other cells and levels.
fn gather(gathered: ptr<function, Gathered>, point: GatherPoint, number: u32, level: i32) {
    let photon = photons[number];
    let offset = (photon.position - point.position) / photon.radius;
    let normal = unpack_direction(photon.normal);
    let alignment = dot(normal, point.normal);
    let is_on_disc = length_squared(offset) < 1.0 && abs(dot(offset, normal)) < DISC_THICKNESS;
    let is_aligned = select(alignment, abs(alignment), point.is_two_sided) > LEAST_ALIGNMENT;
    if !is_on_disc || !is_aligned || level_for(photon.radius) != level || photon.bounces > point.spare_bounces {
        return;
    }
    // Epanechnikov's kernel, which integrates to 1 over the disc.
    let power = photon.power * ((1.0 - length_squared(offset)) * (2.0 / PI) * square(point.unit / photon.radius));
    (*gathered).sum = sum_with((*gathered).sum, power);
    // The least of these exponential keys falls to each photon by its share.
    let key = -log(1.0 - unit_float(hash(point.seed + number))) / max(mean3(power), 1e-20);
    if key < (*gathered).least_key || (key == (*gathered).least_key && number < (*gathered).chosen) {
        (*gathered).least_key = key;
        (*gathered).chosen = number;
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queues.path_count {
        return;
    }
    let path = open_path(id.x);
    let hit = load_path_hit(id.x);
    if hit.instance == NONE || hit.is_in_volume || path.bounces + 2u > batch.max_bounces {
        return;
    }
    let surface = surface_at(hit.instance, hit.slot, hit.uv, path.origin + path.direction * hit.t);
    if is_caster(surface.flags) {
        return;
    }
    let material = material_at(surface.material);
    let normal = surface.normal * -side(dot(surface.normal, path.direction));
    // Light that has spread on its way needs less detail.
    let subsets = select(SEEN_SUBSETS, 1u, path.has_spread);
    let seed = set_seed(sampler_of(path), SET_PHOTONS, path.bounces);
    let first_subset = (path.sample_index + seed) * subsets % PHOTON_SUBSETS;
    // A photon in reach may be a little nearer to the camera, or further.
    let limits = radius_limits(surface.position) * (1.0 + vec2f(-1.2, 1.2) * WIDEST_ANGLE);
    let is_two_sided = material.transmission + material.diffuse_transmission > 0.0;
    let point = GatherPoint(surface.position, normal, is_two_sided, batch.max_bounces - path.bounces, 8.0 * limits.x, hash(seed + path.sample_index));

    var gathered = Gathered(ExactSum(), NONE, FAR);
    for (var level = level_for(limits.x); level <= level_for(limits.y); level++) {
        let in_cells = grid_position(point.position, level);
        let in_cell = fract(in_cells) - 0.5;
        let heads = heads_of(cell_at(in_cells), level);
        for (var subset = first_subset; subset < first_subset + subsets; subset++) {
            for (var node = grid[heads + subset]; node != 0u; node = grid[link_slot(node)]) {
                if is_in_ball(grid[link_slot(node) + 1u], in_cell) {
                    gather(&gathered, point, (node - 1u) / 8u, level);
                }
            }
        }
    }
    let chosen = gathered.chosen;
    if chosen != NONE {
        let wi = unpack_direction(photons[chosen].direction);
        // The BSDF's value has the cosine, and so has the density of photons.
        let cosine = max(abs(dot(wi, unpack_direction(photons[chosen].normal))), 0.02);
        let photons_read = f32(batch.photon_count / PHOTON_SUBSETS * subsets);
        set_path_hit_caustic(id.x, total_of(gathered.sum) / (photons_read * cosine) * (batch.photon_flux / square(point.unit)));
        set_path_hit_caustic_direction(id.x, wi);
    }
}
