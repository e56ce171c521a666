// The distances from a point to the eight children of a node, and visiting them nearest first.
//
// The including shader imports a stack. A child's key is its squared distance as bits, with its byte
// of the node's slots in place of the lowest. So keys sort as distances do, and no two are equal.
//import traversal/node

// How to measure, in render space, the distances from a point to the boxes of a tree.
struct Metric {
    // In the tree's space.
    point: vec3f,
    // The least by which a step along each of the tree's axes grows, such that they add up as squares.
    stretch: vec3f,
    is_sheared: bool,
    // From the tree's space to render space, with the point as its origin.
    axes: mat3x3f,
    origin: vec3f,
}

// NONE where there is no child.
struct Keys {
    low: vec4u,
    high: vec4u,
}

struct Children {
    leaves: Keys,
    inner: Keys,
    first_item: u32,
    first_child: u32,
    inner_slots: u32,
}

var<private> stack_height: u32;

// `rows` are those of the inverse of `axes`. The stretch under shear follows from Gershgorin's circles.
fn metric_of(axes: mat3x3f, origin: vec3f, rows: mat3x3f) -> Metric {
    let sizes = vec3f(max3(abs(rows[0])), max3(abs(rows[1])), max3(abs(rows[2])));
    let scaled = mat3x3f(rows[0] / sizes.x, rows[1] / sizes.y, rows[2] / sizes.z);
    let lengths = vec3f(length(scaled[0]), length(scaled[1]), length(scaled[2]));
    let cosines = abs(vec3f(dot(scaled[1], scaled[2]), dot(scaled[2], scaled[0]), dot(scaled[0], scaled[1]))) / (lengths.yzx * lengths.zxy);
    let stretch = inverseSqrt(1.0 + cosines.yzx + cosines.zxy) / (lengths * sizes);
    return Metric(-origin * rows, stretch, max3(cosines) > 0x1p-10f, axes, origin);
}

fn no_keys() -> Keys {
    return Keys(vec4u(NONE), vec4u(NONE));
}

// The highest key of a child within this distance.
fn key_within(distance: f32) -> u32 {
    return bitcast<u32>(distance * distance) | 0xffu;
}

fn gaps_to(low: u32, high: u32, cell: f32, corner: f32) -> vec4f {
    return max(max(planes_t(low, cell, corner), -planes_t(high, cell, corner)), vec4f(0.0));
}

// Lower bounds on the squared distances of four boxes, which are exact unless there is shear.
fn across_slabs(low: vec3u, high: vec3u, cell: vec3f, corner: vec3f, metric: Metric) -> vec4f {
    let step = cell * metric.stretch;
    let start = (corner - metric.point) * metric.stretch;
    let x = gaps_to(low.x, high.x, step.x, start.x);
    let y = gaps_to(low.y, high.y, step.y, start.y);
    let z = gaps_to(low.z, high.z, step.z, start.z);
    return x * x + y * y + z * z;
}

// Lower bounds that stay tight under shear, for boxes that are small beside their distance: how far
// each box begins along the line to its centre.
fn towards_centres(low: vec3u, high: vec3u, cell: vec3f, corner: vec3f, metric: Metric) -> vec4f {
    let lows = mat3x4f(planes_t(low.x, cell.x, corner.x), planes_t(low.y, cell.y, corner.y), planes_t(low.z, cell.z, corner.z));
    let highs = mat3x4f(planes_t(high.x, cell.x, corner.x), planes_t(high.y, cell.y, corner.y), planes_t(high.z, cell.z, corner.z));
    let halves = (highs - lows) * 0.5;
    let centres = (lows + halves) * transpose(metric.axes) + mat3x4f(metric.origin.xxxx, metric.origin.yyyy, metric.origin.zzzz);
    let along = centres * metric.axes;
    let lengths = sqrt(max(centres[0] * centres[0] + centres[1] * centres[1] + centres[2] * centres[2], vec4f(1e-37)));
    let gaps = max(lengths - (halves[0] * abs(along[0]) + halves[1] * abs(along[1]) + halves[2] * abs(along[2])) / lengths, vec4f(0.0));
    return gaps * gaps;
}

fn four_keys(node: Node, low: vec3u, high: vec3u, slots: u32, metric: Metric) -> vec4u {
    let cell = bitcast<vec3f>(bytes_of(node.head.w).xyz << vec3u(23u));
    let corner = bitcast<vec3f>(node.head.xyz);
    var squares = across_slabs(low, high, cell, corner, metric);
    if metric.is_sheared {
        squares = max(squares, towards_centres(low, high, cell, corner, metric));
    }
    let bytes = bytes_of(slots);
    return select((bitcast<vec4u>(squares) & vec4u(~0xffu)) | bytes, vec4u(NONE), bytes == vec4u(0u));
}

fn children_of(node: Node, metric: Metric) -> Children {
    let low = four_keys(node, vec3u(node.x.x, node.y.x, node.z.x), vec3u(node.x.z, node.y.z, node.z.z), node.links.z, metric);
    let high = four_keys(node, vec3u(node.x.y, node.y.y, node.z.y), vec3u(node.x.w, node.y.w, node.z.w), node.links.w, metric);
    let none = vec4u(NONE);
    let is_low_inner = (low & vec4u(24u)) == vec4u(24u);
    let is_high_inner = (high & vec4u(24u)) == vec4u(24u);
    return Children(
        Keys(select(low, none, is_low_inner), select(high, none, is_high_inner)),
        Keys(select(none, low, is_low_inner), select(none, high, is_high_inner)),
        node.links.y,
        node.links.x,
        node.head.w >> 24u);
}

fn least_key(keys: Keys) -> u32 {
    let four = min(keys.low, keys.high);
    return min(min(four.x, four.y), min(four.z, four.w));
}

fn without_key(keys: Keys, key: u32) -> Keys {
    return Keys(select(keys.low, vec4u(NONE), keys.low == vec4u(key)), select(keys.high, vec4u(NONE), keys.high == vec4u(key)));
}

// Takes the nearest leaf, and returns the range of its items. That is empty if its key is over `limit`.
fn take_leaf(children: ptr<function, Children>, limit: u32) -> vec2u {
    let key = least_key((*children).leaves);
    (*children).leaves = without_key((*children).leaves, key);
    let first = (*children).first_item + (key & 31u);
    return vec2u(first, first + select(0u, countOneBits(key & 0xe0u), key <= limit));
}

fn child_in_slot(first_child: u32, inner_slots: u32, slot: u32) -> u32 {
    return first_child + countOneBits(inner_slots & ((1u << slot) - 1u));
}

// The nearest inner child, or else a node from the stack above `floor`, or NONE. The bytes of an entry's
// y hold the slots that wait, the inner slots, and in the top two the least key among those that wait.
fn next_node(children: Children, limit: u32, floor: u32) -> u32 {
    let key = least_key(children.inner);
    if key <= limit {
        let others = without_key(children.inner, key);
        let bits = select(vec4u(0u), vec4u(1u, 2u, 4u, 8u), others.low <= vec4u(limit)) | select(vec4u(0u), vec4u(16u, 32u, 64u, 128u), others.high <= vec4u(limit));
        let waiting = bits.x | bits.y | bits.z | bits.w;
        if waiting != 0u {
            set_stack_entry(stack_height, vec2u(children.first_child, (least_key(others) & 0xffff0000u) | (children.inner_slots << 8u) | waiting));
            stack_height += 1u;
        }
        return child_in_slot(children.first_child, children.inner_slots, key & 7u);
    }
    var node = NONE;
    while node == NONE && stack_height > floor {
        stack_height -= 1u;
        let entry = stack_entry(stack_height);
        if (entry.y & 0xffff0000u) <= limit {
            node = child_in_slot(entry.x, entry.y >> 8u, firstTrailingBit(entry.y));
            let rest = entry.y & (entry.y - 1u);
            if (rest & 0xffu) != 0u {
                set_stack_entry(stack_height, vec2u(entry.x, rest));
                stack_height += 1u;
            }
        }
    }
    return node;
}
