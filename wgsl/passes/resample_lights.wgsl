// Chooses the local light for each camera ray's hit, among new draws from the light tree and the choices
// of nearby pixels in the frame before (ReSTIR: Bitterli et al. 2020). The weights are those of Lin et
// al. 2022, and no visibility is reused, so the result is unbiased.
//import state/queues lights/tree scene/surface

@group(2) @binding(0) var<uniform> previous: LaunchParameters;
@group(2) @binding(1) var<storage, read> earlier: array<Reservoir>;
@group(2) @binding(2) var<storage, read_write> reservoirs: array<Reservoir>;

const NEW_DRAWS = 3u;
// The hit's own place in the frame before, and others up to this many pixels from it.
const REUSED = 3u;
const REUSE_RADIUS = 12.0;
// A choice that counted for more frames than this would stay too long for the temporal filter.
const MOST_CONFIDENCE = 4.0;

fn worth(leaf: u32, reservoir: Reservoir) -> f32 {
    return importance(light_node_at(leaf), Receiver(reservoir.position, reservoir.normal));
}

// One of several draws from the tree, by what it is worth.
fn new_reservoir(receiver: Receiver, u: vec2f) -> Reservoir {
    var reservoir = Reservoir(receiver.position, 0u, receiver.normal, 0.0, vec3f(0.0), 1.0);
    var total = 0.0;
    var pick = u.y;
    for (var draw = 0u; draw < NEW_DRAWS; draw++) {
        var stratum = min((f32(draw) + u.x) / f32(NEW_DRAWS), BELOW_ONE);
        let choice = choose_emitter(receiver, NONE, &stratum);
        let weight = select(0.0, worth(choice.leaf, reservoir) / max(choice.probability, 1e-20), choice.probability > 1e-20);
        total += weight;
        if decide(&pick, weight / max(total, 1e-36)) {
            reservoir.leaf = choice.leaf;
        }
    }
    reservoir.weight = total / (f32(NEW_DRAWS) * max(worth(reservoir.leaf, reservoir), 1e-30));
    return reservoir;
}

// The reservoir this far from where the point was in the frame before. It has no confidence unless it is
// on a like surface.
fn earlier_reservoir(own: Reservoir, offset: vec2f) -> Reservoir {
    let seen = (own.position - previous.position) * mat3x3f(previous.right, previous.up, previous.back);
    let depth = select(max(-seen.z, 1e-12), 1.0, previous.orthographic != 0u);
    let in_frame = seen.xy * vec2f(1.0, -1.0) / (depth * previous.pixel_size) + vec2f(previous.centre_x, previous.centre_y);
    let pixel = in_frame + offset - vec2f(vec2u(previous.film_left, previous.film_top));
    if !all((pixel >= vec2f(0.0)) & (pixel < vec2f(vec2u(previous.film_width, previous.film_height)))) {
        return Reservoir();
    }
    var other = earlier[u32(pixel.y) * previous.film_width + u32(pixel.x)];
    let is_near = distance(other.position, own.position) < 4.0 * REUSE_RADIUS * depth * previous.pixel_size;
    other.confidence *= f32(is_near && distance(other.normal, own.normal) < 0.5);
    return other;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= queues.path_count || batch.reuse_frame == 0u {
        return;
    }
    let path = open_path(id.x);
    let hit = load_path_hit(id.x);
    let pixel = film_pixel(path.result / batch.sample_count);
    let at = pixel.y * batch.film_width + pixel.x;
    if hit.instance == NONE || hit.is_in_volume {
        reservoirs[at] = Reservoir();
        return;
    }
    let surface = surface_at(hit.instance, hit.slot, hit.uv, path.origin + path.direction * hit.t);
    let material = material_at(surface.material);
    let facing = select(-side(dot(surface.normal, path.direction)), 0.0, material.transmission + material.diffuse_transmission > 0.0);
    // Frames may share a seed, and must not share these numbers.
    let u = sample_set(sampler_of(path), SET_REUSE, batch.reuse_frame);

    var inputs: array<Reservoir, REUSED + 1u>;
    let own = new_reservoir(Receiver(surface.position, surface.shading_normal * facing), u.xy);
    inputs[REUSED] = own;
    for (var i = 0u; i < REUSED; i++) {
        inputs[i] = earlier_reservoir(own, on_circle(fract(u.z + 0.5 * f32(i))) * (REUSE_RADIUS * f32(i) / f32(REUSED - 1u)));
    }
    var merged = Reservoir(own.position, 0u, own.normal, 0.0, vec3f(0.0), 0.0);
    var total = 0.0;
    var pick = u.w;
    for (var i = 0u; i <= REUSED; i++) {
        let input = inputs[i];
        merged.confidence = min(merged.confidence + input.confidence, MOST_CONFIDENCE);
        if input.confidence * input.weight > 0.0 {
            // The balance heuristic, over every input that could have chosen this light.
            var all_inputs = 0.0;
            for (var j = 0u; j <= REUSED; j++) {
                all_inputs += inputs[j].confidence * worth(input.leaf, inputs[j]);
            }
            let weight = input.confidence * worth(input.leaf, input) / max(all_inputs, 1e-36) * worth(input.leaf, own) * input.weight;
            total += weight;
            if decide(&pick, weight / max(total, 1e-36)) {
                merged.leaf = input.leaf;
            }
        }
    }
    merged.weight = total / max(worth(merged.leaf, own), 1e-30);
    reservoirs[at] = merged;
    // Finding no light is a result too, which new draws must not replace.
    set_path_hit_light_trail(id.x, select(0u, emitter_at(light_node_at(merged.leaf).link & LIGHT_NODE_INDEX).trail, total > 0.0));
    set_path_hit_light_weight(id.x, max(merged.weight, 1e-30));
}
