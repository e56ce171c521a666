// A watertight ray-triangle test. Möller and Trumbore (1997) decide every ray that is clear of the
// edges by more than their rounding error. The rest go to the sheared edge functions of Woop,
// Benthin and Wald (2013), on which neighbouring triangles cannot disagree.
//import core/math

struct Crossing {
    found: bool,
    // Whether the ray arrives at the back.
    back: bool,
    t: f32,
    uv: vec2f,
}

fn cross_triangle(origin: vec3f, direction: vec3f, a: vec3f, b: vec3f, c: vec3f) -> Crossing {
    let ab = b - a;
    let ac = c - a;
    let from_a = origin - a;
    let p = cross(direction, ac);
    let q = cross(from_a, ab);
    let determinant = dot(ab, p);
    let flip = side(determinant);
    let area = abs(determinant);
    let uv = flip * vec2f(dot(from_a, p), dot(direction, q));
    let clearance = min(min(uv.x, uv.y), area - uv.x - uv.y);

    // Covers this test's error and that of the edge functions, so that a miss here is one there.
    let size = max3(max(abs(ab), abs(ac)));
    let doubt = (32.0 * ULP) * max3(abs(direction)) * size * (max3(abs(from_a)) + size);
    var crossing = Crossing(clearance > doubt, determinant < 0.0, 0.0, vec2f(0.0));
    if clearance >= -doubt {
        let depth = flip * dot(ac, q);
        if crossing.found {
            crossing.t = depth / area;
            crossing.uv = uv / area;
        } else {
            crossing = cross_near_edge(direction, a - origin, b - origin, c - origin, depth, area);
        }
    }
    return crossing;
}

// Corners are relative to the ray's origin; `depth / area` is Möller and Trumbore's t.
fn cross_near_edge(direction: vec3f, a: vec3f, b: vec3f, c: vec3f, depth: f32, area: f32) -> Crossing {
    let d = longest_axis_last(direction, direction);
    let pa = longest_axis_last(a, direction);
    let pb = longest_axis_last(b, direction);
    let pc = longest_axis_last(c, direction);
    let z = vec3f(pa.z, pb.z, pc.z);
    let x = fma(vec3f(-d.x / d.z), z, vec3f(pa.x, pb.x, pc.x));
    let y = fma(vec3f(-d.y / d.z), z, vec3f(pa.y, pb.y, pc.y));

    // Each edge function is the difference of two products. Comparing them, and not subtracting,
    // leaves a compiler nothing to fuse: a neighbour sees the same two numbers, swapped.
    let left = x.yzx * y.zxy;
    let right = y.yzx * x.zxy;
    let clockwise = any(left < right);
    // The box rules out a ray that only lines up with an edge-on triangle.
    let in_box = min3(x) <= 0.0 && max3(x) >= 0.0 && min3(y) <= 0.0 && max3(y) >= 0.0;
    var crossing = Crossing(in_box && clockwise != any(left > right), clockwise == (d.z < 0.0), 0.0, vec2f(0.0));

    let weights = abs(left - right);
    let barycentrics = weights / max(weights.x + weights.y + weights.z, 1e-37);
    crossing.uv = barycentrics.yz;
    let corner_t = z / d.z;
    crossing.t = dot(barycentrics, corner_t);
    // Offset origins are safe against the rounding of `depth` alone, so prefer it where it is usable.
    if abs(depth) < area * 2.0 * max3(abs(corner_t)) {
        crossing.t = clamp(depth / area, min3(corner_t), max3(corner_t));
    }
    return crossing;
}

fn longest_axis_last(v: vec3f, direction: vec3f) -> vec3f {
    let size = abs(direction);
    return select(select(v, v.zxy, size.y > size.z), v.yzx, size.x > max(size.y, size.z));
}
