// Finds the media that each path start is inside: those that a ray from it leaves without having entered.
//import traversal/traverse traversal/private_stack scene/medium_stack scene/visibility

@group(1) @binding(0) var<storage, read_write> starts: array<PathStart>;

// Along no edge or face that a model is likely to have.
const PROBE_DIRECTION = vec3f(0.3711, 0.8573, 0.3569);
const MOST_BOUNDARIES = 32u;

// Stacks of media, with the outermost on top.
struct Exits {
    all: vec4u,
    of_shapes: vec4u,
}

var<private> is_leaving: bool;

fn stops_ray(candidate: Hit, kind: u32, back: bool, flags: u32) -> bool {
    let part = part_at(candidate.instance, candidate.slot);
    let stops = part.medium != 0u && (part.flags & PART_TWINNED) == 0u;
    is_leaving = select(is_leaving, back, stops);
    return stops;
}

fn sorting_t(hit: Hit, part: Part, back: bool, step: f32) -> f32 {
    return hit.t;
}

fn holds(stack: vec4u, id: u32) -> bool {
    return any(media_leaving(stack, id) != stack);
}

fn exits_along(origin: vec3f, direction: vec3f) -> Exits {
    var exits: Exits;
    var entered = vec4u(0u);
    var t_min = 0.0;
    for (var count = 0u; count < MOST_BOUNDARIES; count++) {
        let hit = traverse(Ray(origin, t_min, direction, FAR), false);
        if hit.instance >= CUT_SHORT {
            break;
        }
        let id = part_at(hit.instance, hit.slot).medium;
        if is_leaving && !holds(entered, id) {
            exits.all = media_entering(exits.all, id);
            exits.of_shapes = media_crossing(exits.of_shapes, select(0u, id, instance_at(hit.instance).shape != 0u), true);
        }
        entered = media_crossing(entered, id, !is_leaving);
        // Past the neighbour too, if the hit was on an edge.
        t_min = hit.t * (1.0 + 16.0 * ULP);
    }
    return exits;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&starts) {
        return;
    }
    var exits: array<Exits, 2>;
    for (var way = 0u; way < 2u; way++) {
        exits[way] = exits_along(starts[id.x].origin, select(PROBE_DIRECTION, -PROBE_DIRECTION, way == 1u));
    }
    // A mesh may be an open sheet, so both rays must leave it. A shape may be a half-space, which only one does.
    var media = vec4u(0u);
    for (var rest = exits[1].of_shapes; rest.x != 0u; rest = without_top(rest)) {
        media = select(media_entering(media, top_medium(rest)), media, holds(exits[0].all, top_medium(rest)));
    }
    for (var rest = exits[0].all; rest.x != 0u; rest = without_top(rest)) {
        let is_inside = holds(exits[1].all, top_medium(rest)) || holds(exits[0].of_shapes, top_medium(rest));
        media = select(media, media_entering(media, top_medium(rest)), is_inside);
    }
    starts[id.x].media = media;
}
