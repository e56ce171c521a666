// The slab test against the eight quantised children of a node (Ylitie, Karras and Laine 2017).
//import scene/tables core/math

// A ray prepared for slab tests.
struct Slabs {
    reciprocal: vec3f,
    // XORed with a child's slot, it gives the nearest child the highest bit.
    octant: u32,
}

// Work that waits in a node. Inner children have bits 24 to 31 of `children.y`, whose low byte
// marks the inner slots; leaf items have bits 0 to 23 of `items.y`. Each `x` is the first index.
struct NodeHits {
    children: vec2u,
    items: vec2u,
}

// As `src/bvh/node.rs` lays it out. Each of `x`, `y` and `z` holds low planes, then high planes.
struct Node {
    head: vec4u,
    links: vec4u,
    x: vec4u,
    y: vec4u,
    z: vec4u,
}

const FIRST_CHILD_BIT = 0x01000000u;

// Zero and negative zero become a tiny positive component, so that every product stays finite.
fn slabs_for(direction: vec3f) -> Slabs {
    let negative = direction < vec3f(0.0);
    let size = max(abs(direction), vec3f(max3(abs(direction)) * 0x1p-50f));
    let octant = select(vec3u(4u, 2u, 1u), vec3u(0u), negative);
    return Slabs(1.0 / select(size, -size, negative), octant.x | octant.y | octant.z);
}

fn bytes_of(word: u32) -> vec4u {
    return (vec4u(word) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(0xffu);
}

fn node_at(index: u32) -> Node {
    let at = index * 5u;
    return Node(nodes_row(at), nodes_row(at + 1u), nodes_row(at + 2u), nodes_row(at + 3u), nodes_row(at + 4u));
}

fn intersect_node(node: Node, origin: vec3f, slabs: Slabs, t_min: f32, t_max: f32) -> NodeHits {
    let head = node.head;
    let links = node.links;
    // Put the near planes first.
    let negative = slabs.reciprocal < vec3f(0.0);
    let px = select(node.x, node.x.zwxy, negative.x);
    let py = select(node.y, node.y.zwxy, negative.y);
    let pz = select(node.z, node.z.zwxy, negative.z);

    let cell = bitcast<vec3f>(bytes_of(head.w).xyz << vec3u(23u));
    let corner = bitcast<vec3f>(head.xyz) - origin;
    // Boxes grow by the rounding error here and in the triangle test. That also puts an origin
    // which lies on a face strictly inside.
    let pad = scene.box_slack * max3(abs(corner) + 256.0 * cell) * abs(slabs.reciprocal);
    let step = cell * slabs.reciprocal;
    let start = corner * slabs.reciprocal;
    let interval = vec2f(t_min, t_max);
    let low = intersect_four(vec3u(px.x, py.x, pz.x), vec3u(px.z, py.z, pz.z), links.z, step, start - pad, start + pad, interval, slabs.octant);
    let high = intersect_four(vec3u(px.y, py.y, pz.y), vec3u(px.w, py.w, pz.w), links.w, step, start - pad, start + pad, interval, slabs.octant);
    let hits = low | high;
    return NodeHits(vec2u(links.x, (hits & 0xff000000u) | (head.w >> 24u)), vec2u(links.y, hits & 0x00ffffffu));
}

fn planes_t(planes: u32, step: f32, start: f32) -> vec4f {
    return fma(vec4f(vec4i(bytes_of(planes))), vec4f(step), vec4f(start));
}

// A byte of `slots` holds a child's bits (top three) and where they go in the result (low five).
fn intersect_four(near: vec3u, far: vec3u, slots: u32, step: vec3f, near_start: vec3f, far_start: vec3f, interval: vec2f, octant: u32) -> u32 {
    let enter = max(
        max(planes_t(near.x, step.x, near_start.x), planes_t(near.y, step.y, near_start.y)),
        max(planes_t(near.z, step.z, near_start.z), vec4f(interval.x)));
    let leave = min(
        min(planes_t(far.x, step.x, far_start.x), planes_t(far.y, step.y, far_start.y)),
        min(planes_t(far.z, step.z, far_start.z), vec4f(interval.y)));
    let inner = ((slots & (slots << 1u)) >> 4u) & 0x01010101u;
    let ordered = bytes_of(slots ^ (inner * octant));
    let bits = select(vec4u(0u), (ordered >> vec4u(5u)) << (ordered & vec4u(31u)), enter <= leave);
    return bits.x | bits.y | bits.z | bits.w;
}
