// A watertight ray-triangle test. Möller and Trumbore (1997) decide every ray that is clear of the
// edges by more than their rounding error. The rest go to the sheared edge functions of Woop,
// Benthin and Wald (2013), on which neighbouring triangles cannot disagree.
//import core/math scene/tables

struct TriangleHit {
    is_hit: bool,
    // Whether the ray arrives at the back.
    back: bool,
    t: f32,
    uv: vec2f,
}

fn intersect_triangle(origin: vec3f, direction: vec3f, a: vec3f, b: vec3f, c: vec3f) -> TriangleHit {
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
    var hit = TriangleHit(clearance > doubt, determinant < 0.0, 0.0, vec2f(0.0));
    if clearance >= -doubt {
        let depth = flip * dot(ac, q);
        if hit.is_hit {
            hit.t = depth / area;
            hit.uv = uv / area;
        } else {
            hit = intersect_near_edge(direction, rounded(a - origin), rounded(b - origin), rounded(c - origin), depth, area);
        }
    }
    return hit;
}

// Corners are relative to the ray's origin; `depth / area` is Möller and Trumbore's t.
fn intersect_near_edge(direction: vec3f, a: vec3f, b: vec3f, c: vec3f, depth: f32, area: f32) -> TriangleHit {
    let d = longest_axis_last(direction, direction);
    let pa = longest_axis_last(a, direction);
    let pb = longest_axis_last(b, direction);
    let pc = longest_axis_last(c, direction);
    let z = vec3f(pa.z, pb.z, pc.z);
    // Each step is one rounded operation, so a corner comes out alike in every triangle that has it.
    let slope = rounded(-d / d.z);
    let x = rounded(vec3f(pa.x, pb.x, pc.x) + rounded(slope.x * z));
    let y = rounded(vec3f(pa.y, pb.y, pc.y) + rounded(slope.y * z));

    // Each edge function is the difference of two products. A neighbour compares the same two, swapped.
    let left = rounded(x.yzx * y.zxy);
    let right = rounded(y.yzx * x.zxy);
    let clockwise = any(left < right);
    // The box rules out a ray that only lines up with an edge-on triangle.
    let in_box = min3(x) <= 0.0 && max3(x) >= 0.0 && min3(y) <= 0.0 && max3(y) >= 0.0;
    var hit = TriangleHit(in_box && clockwise != any(left > right), clockwise == (d.z < 0.0), 0.0, vec2f(0.0));

    let weights = abs(left - right);
    let barycentrics = weights / max(weights.x + weights.y + weights.z, 1e-37);
    hit.uv = barycentrics.yz;
    let corner_t = z / d.z;
    hit.t = dot(barycentrics, corner_t);
    // Offset origins are safe against the rounding of `depth` alone, so prefer it where it is usable.
    if abs(depth) < area * 2.0 * max3(abs(corner_t)) {
        hit.t = clamp(depth / area, min3(corner_t), max3(corner_t));
    }
    return hit;
}

fn longest_axis_last(v: vec3f, direction: vec3f) -> vec3f {
    let size = abs(direction);
    return select(select(v, v.zxy, size.y > size.z), v.yzx, size.x > max(size.y, size.z));
}
