// Counts the surfaces that each ray crosses, and lists them if there is room.
//import scene/query_units scene/shapes traversal/crossing traversal/loop_limit traversal/ray_range traversal/repeats traversal/walk

// These two are as in `src/query/crossings.rs`.
struct ListedRay {
    start: vec4u,
    heading: vec4u,
    // Where its first crossing goes. It wraps if that one was in an earlier dispatch's list.
    first: u32,
}

struct Crossing {
    hit: QueryHit,
    back: u32,
}

@group(1) @binding(0) var<storage, read> rays: array<ListedRay>;
@group(1) @binding(1) var<storage, read_write> answers: array<u32>;
@group(1) @binding(2) var<storage, read_write> crossings: array<Crossing>;

var<private> first_crossing: u32;
var<private> crossing_count: u32;
var<private> answer_flags: u32;

fn sorting_t(hit: Hit, part: Part, back: bool, step: f32) -> f32 {
    return hit.t;
}

fn is_on_ray(t: f32) -> bool {
    return t > walk.ray.t_min && t <= walk.ray.t_max && t < FAR;
}

fn add_crossing(t: f32, uv: vec2f, instance: u32, primitive: u32, back: bool) {
    let place = first_crossing + crossing_count;
    if place < arrayLength(&crossings) {
        crossings[place] = Crossing(QueryHit(query_t(t), uv.x, uv.y, primitive, instance), u32(back));
    }
    crossing_count += 1u;
}

fn add_span(span: Span, instance: u32, primitive: u32) {
    if span.found && is_on_ray(span.t.x) {
        add_crossing(span.t.x, vec2f(0.0), instance, primitive, false);
    }
    if span.found && is_on_ray(span.t.y) {
        add_crossing(span.t.y, vec2f(0.0), instance, primitive, true);
    }
}

fn test_triangle(triangle: Triangle, slot: u32, tree: u32) {
    let local = walk.local;
    var found = cross_triangle(local.origin, local.direction, triangle.a, triangle.b, triangle.c);
    if !found.is_hit {
        return;
    }
    // So that a hit has the numbers that a query for the nearest gives it.
    let usual = intersect_triangle(local.origin, local.direction, triangle.a, triangle.b, triangle.c);
    if usual.is_hit {
        found = usual;
    }
    let t = precise_t(walk.ray, local, triangle, found.t);
    if is_on_ray(t) && is_new_crossing(local.instance, triangle.primitive) {
        add_crossing(t, found.uv, local.instance, triangle.primitive, found.back);
        answer_flags |= select(0u, MAY_HAVE_REPEATS, may_be_repeat());
    }
}

fn test_point(stored: Triangle, slot: u32) {
    let point = point_in(stored);
    add_span(sphere_span(point.radius, walk.local.origin - point.centre, walk.local.direction), walk.local.instance, stored.primitive);
}

fn test_curve(curve: Curve, stored: Triangle, slot: u32) {
    let found = intersect_curve(curve, walk.local.origin, walk.local.direction, walk.ray.t_min);
    if found.is_hit && is_on_ray(found.t) {
        add_crossing(found.t, vec2f(found.uv.x, 0.0), walk.local.instance, stored.primitive, false);
    }
}

fn intersect_shape(local: LocalRay) {
    let shape = tlas_instance_at(local.tlas_instance).shape;
    add_span(shape_span(shape, instance_at(local.instance).size, local.origin, local.direction), local.instance, 0u);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    claim_stack(invocation.lane);
    let zero = scene.zero;
    let range = ray_range(arrayLength(&rays), invocation);
    for (var index = range.x; index < range.y; index += WORKGROUP_SIZE) {
        let ray = rays[index];
        first_crossing = ray.first;
        crossing_count = 0u;
        answer_flags = ANSWERED;
        forget_crossings(NONE);
        traverse(start_query(ray.start, ray.heading), false);
        answers[index] = select(0u, answer_flags | crossing_count, has_iterations_left(zero));
    }
}
