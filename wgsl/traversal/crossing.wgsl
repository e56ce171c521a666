// A ray-triangle test by which exactly one of the triangles round a shared edge or vertex is crossed.
// It takes the sheared edge functions of Woop, Benthin and Wald (2013) with their exact signs, and
// breaks ties by simulation of simplicity (Edelsbrunner and Mücke 1990).
//import core/math traversal/triangle

// Smaller coordinates count as 0, so that no product or difference of products is subnormal.
const LEAST_COORDINATE = 0x1p-50f;

fn cross_triangle(origin: vec3f, direction: vec3f, a: vec3f, b: vec3f, c: vec3f) -> TriangleHit {
    let d = longest_axis_last(direction, direction);
    let pa = longest_axis_last(rounded(a - origin), direction);
    let pb = longest_axis_last(rounded(b - origin), direction);
    let pc = longest_axis_last(rounded(c - origin), direction);
    let z = vec3f(pa.z, pb.z, pc.z);
    let slope = rounded(-d / d.z);
    let x = sheared(vec3f(pa.x, pb.x, pc.x), slope.x, z);
    let y = sheared(vec3f(pa.y, pb.y, pc.y), slope.y, z);

    // Rounding keeps the order of two products, unless it makes them equal.
    var edges = rounded(x.yzx * y.zxy) - rounded(y.yzx * x.zxy);
    var signs = edges;
    if min3(abs(edges)) == 0.0 {
        edges = select(edges, exact_difference(x.yzx, y.zxy, y.yzx, x.zxy), edges == vec3f(0.0));
        // As if the ray had moved along x by next to nothing, and along y by far less.
        let moved = select(y.yzx - y.zxy, x.zxy - x.yzx, y.yzx == y.zxy);
        signs = select(edges, moved, edges == vec3f(0.0));
    }
    let clockwise = max3(signs) < 0.0;
    let weights = abs(edges);
    let barycentrics = weights / max(weights.x + weights.y + weights.z, 0x1p-126f);
    return TriangleHit(clockwise || min3(signs) > 0.0, clockwise == (d.z < 0.0), dot(barycentrics, z) / d.z, barycentrics.yz);
}

// Each step is one rounded operation, so a corner comes out alike in every triangle that has it.
fn sheared(across: vec3f, slope: f32, along: vec3f) -> vec3f {
    let value = rounded(across + rounded(slope * along));
    return select(value, vec3f(0.0), abs(value) < vec3f(LEAST_COORDINATE));
}

// a b - c d with its exact sign, where both products round to the same f32. The products of the
// significands then differ by less than 2^31, so their low words hold the whole difference.
fn exact_difference(a: vec3f, b: vec3f, c: vec3f, d: vec3f) -> vec3f {
    let left_power = biased_exponents(a) + biased_exponents(b);
    let right_power = biased_exponents(c) + biased_exponents(d);
    let power = min(left_power, right_power);
    let left = (significands(a) * significands(b)) << (left_power - power);
    let right = (significands(c) * significands(d)) << (right_power - power);
    // Two biases and two significands' 23 bits come off, and one bias goes back on.
    let unit = bitcast<vec3f>((max(power, vec3u(174u)) - 173u) << vec3u(23u));
    return vec3f(bitcast<vec3i>(left - right)) * unit * sign(a * b);
}

fn biased_exponents(v: vec3f) -> vec3u {
    return (bitcast<vec3u>(v) >> vec3u(23u)) & vec3u(0xffu);
}

fn significands(v: vec3f) -> vec3u {
    return (bitcast<vec3u>(v) & vec3u(0x7fffffu)) | vec3u(0x800000u);
}
