// Finds each point's distance from the scene, and where there is room its closest point too.
//import traversal/loop_limit traversal/nearest traversal/ray_range

// As in `src/query/points.rs`.
struct Nearest {
    offset: vec3f,
    instance: u32,
    normal: vec3f,
    primitive: u32,
    uv: vec2f,
}

// In render space.
@group(1) @binding(0) var<storage, read> points: array<vec4f>;
@group(1) @binding(1) var<storage, read_write> answers: array<u32>;
@group(1) @binding(2) var<storage, read_write> details: array<Nearest>;

// Above any distance that Rust lets through, and its square is finite.
const NO_RADIUS = 0x1p60f;

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(invocation: Invocation) {
    claim_stack(invocation.lane);
    let zero = scene.zero;
    let range = ray_range(arrayLength(&points), invocation);
    search.instance = NONE;
    for (var index = range.x; index < range.y; index += WORKGROUP_SIZE) {
        let point = points[index].xyz;
        // The last answer is on a surface, and near this one if the points are in order.
        let to_last = length(search.point - point + search.closest.point);
        let margin = 0x1p-16f * (to_last + max3(abs(search.point)) + scene.diameter);
        find_closest(point, select(to_last + margin, NO_RADIUS, search.instance == NONE));
        if !has_iterations_left(zero) {
            return;
        }
        let closest = search.closest;
        answers[index] = ANSWERED | select(bitcast<u32>(sqrt(closest.squared_distance)), 0x7f800000u, search.instance == NONE);
        if index < arrayLength(&details) {
            details[index] = Nearest(closest.point, search.instance, closest.normal, search.primitive, closest.uv);
        }
    }
}
