// Decides whether each point is inside a solid, by a vote of lines through it (after Nooruddin and Turk
// 2003). Each half of a line gives a winding number: the faces by which it leaves, less those by which it
// enters. The two are equal unless the line has met a hole, an open sheet or a face that is wound wrongly.
//import scene/shapes traversal/crossing traversal/loop_limit traversal/ray_range traversal/repeats traversal/walk

// In render space.
@group(1) @binding(0) var<storage, read> points: array<vec4f>;
@group(1) @binding(1) var<storage, read_write> answers: array<u32>;

const MOST_LINES = 16u;
const VOTE_INSIDE = 3;
const VOTE_OUTSIDE = -3;
// Above an open floor no line can vote outside, so doubt must outweigh the odd line that errs.
const VOTE_UNSURE = -1;
// The sums of votes that end the count.
const SURELY_INSIDE = 3 * VOTE_INSIDE;
const SURELY_OUTSIDE = 2 * VOTE_OUTSIDE;

// Each pair holds the winding numbers ahead of the point and behind it.
struct Windings {
    instance: u32,
    of_instance: vec2i,
    // Of the instances that are open along this line. Together they may still be closed.
    of_open: vec2i,
    is_in_closed: bool,
}

var<private> windings: Windings;

fn sorting_t(hit: Hit, part: Part, back: bool, step: f32) -> f32 {
    return hit.t;
}

// Each instance is judged alone, so that one that is inside out cannot cancel another.
fn turn_to_instance(next: u32) {
    let own = windings.of_instance;
    let is_closed = own.x == own.y;
    let of_open = windings.of_open + select(own, vec2i(0), is_closed);
    windings = Windings(next, vec2i(0), of_open, windings.is_in_closed || (is_closed && own.x != 0));
}

fn test_triangle(triangle: Triangle, slot: u32, tree: u32) {
    let local = walk.local;
    let found = cross_triangle(local.origin, local.direction, triangle.a, triangle.b, triangle.c);
    if found.is_hit && is_new_crossing(local.instance, triangle.primitive) {
        if local.instance != windings.instance {
            turn_to_instance(local.instance);
        }
        let leaving = select(-1, 1, found.back);
        let is_ahead = precise_t(walk.ray, local, triangle, found.t) > 0.0;
        windings.of_instance += select(vec2i(0, -leaving), vec2i(leaving, 0), is_ahead);
    }
}

// A point, a curve or a shape needs no vote, so it ends the walk as any hit would.
fn test_point(stored: Triangle, slot: u32) {
    let point = point_in(stored);
    if length(walk.local.origin - point.centre) < point.radius {
        nearest.instance = walk.local.instance;
    }
}

fn test_curve(curve: Curve, stored: Triangle, slot: u32) {
    let ball = nearest_sphere(curve, walk.local.origin).sphere;
    if distance(walk.local.origin, ball.xyz) < ball.w {
        nearest.instance = walk.local.instance;
    }
}

fn intersect_shape(local: LocalRay) {
    let shape = tlas_instance_at(local.tlas_instance).shape;
    let span = shape_span(shape, instance_at(local.instance).size, local.origin, local.direction);
    // A line that is parallel to a plane has no span.
    if select(span.found && span.t.x < 0.0 && span.t.y > 0.0, local.origin.y < 0.0, shape == SHAPE_PLANE) {
        nearest.instance = local.instance;
    }
}

// A spherical Fibonacci set on the upper half, in an order that spreads its first few lines too. None
// lies in a plane of the axes, as the seams of models and the points of grids do.
fn line_direction(nth: u32) -> vec3f {
    let height = (f32(reverseBits(nth) >> 28u) + 0.5) / f32(MOST_LINES);
    let azimuth = TAU * (fract(0.53 + 0.618034 * f32(nth)) - 0.5);
    let across = sine_from_cosine(height);
    return vec3f(across * cos(azimuth), height, across * sin(azimuth));
}

fn vote_of_line() -> i32 {
    turn_to_instance(NONE);
    let open = windings.of_open;
    if windings.is_in_closed || (open.x == open.y && open.x != 0) {
        return VOTE_INSIDE;
    }
    // Parity does not depend on how faces are wound.
    let odd_halves = (open.x & 1) + (open.y & 1);
    return select(select(VOTE_UNSURE, VOTE_INSIDE, odd_halves == 2), VOTE_OUTSIDE, odd_halves == 0);
}

fn is_decided(votes: i32, lines: u32) -> bool {
    let left = i32(MOST_LINES - lines);
    return votes >= SURELY_INSIDE || votes <= SURELY_OUTSIDE || votes + left * VOTE_OUTSIDE > 0 || votes + left * VOTE_INSIDE <= 0;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    claim_stack(invocation.lane);
    let zero = scene.zero;
    let range = ray_range(arrayLength(&points), invocation);
    for (var index = range.x; index < range.y; index += WORKGROUP_SIZE) {
        var votes = 0;
        for (var lines = 0u; !is_decided(votes, lines); lines++) {
            windings = Windings(NONE, vec2i(0), vec2i(0), false);
            forget_crossings(NONE);
            let solid = traverse(Ray(points[index].xyz, -FAR, line_direction(lines), FAR), HAS_SHAPES || HAS_POINTS || HAS_CURVES).instance;
            votes = select(SURELY_INSIDE, votes + vote_of_line(), solid == NONE);
        }
        answers[index] = select(0u, ANSWERED | u32(votes > 0), has_iterations_left(zero));
    }
}
