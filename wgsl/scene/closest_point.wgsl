// The point of a triangle, a parallelepiped or an ellipsoid that is closest to the origin.
//import core/math

struct Closest {
    squared_distance: f32,
    point: vec3f,
    // Of unit length, on the front.
    normal: vec3f,
    // A triangle's barycentrics.
    uv: vec2f,
}

// How far along a segment from the origin its closest point to `p` is, and the squared distance.
fn closest_on_segment(p: vec2f, end: vec2f) -> vec2f {
    let along = saturate(dot(p, end) / max(dot(end, end), 1e-37));
    let gap = p - along * end;
    return vec2f(along, dot(gap, gap));
}

// It is solved in the triangle's plane (Jones 1995). That frame stays orthonormal however thin the
// triangle is, and the height above it does not suffer from the size of a large one.
fn closest_on_triangle(a: vec3f, ab: vec3f, ac: vec3f) -> Closest {
    let x = normalize_or(ab, vec3f(1.0, 0.0, 0.0));
    let normal = normalize_or(cross(x, ac - dot(ac, x) * x), basis_about(x)[0]);
    let y = cross(normal, x);
    let b = vec2f(dot(ab, x), 0.0);
    let c = vec2f(dot(ac, x), dot(ac, y));
    let p = -vec2f(dot(a, x), dot(a, y));

    let on_ab = closest_on_segment(p, b);
    let on_ac = closest_on_segment(p, c);
    let on_bc = closest_on_segment(p - b, c - b);
    var uv = select(vec2f(on_ab.x, 0.0), vec2f(0.0, on_ac.x), on_ac.y < on_ab.y);
    uv = select(uv, vec2f(1.0 - on_bc.x, on_bc.x), on_bc.y < min(on_ab.y, on_ac.y));
    var gap = uv.x * b + uv.y * c - p;

    let area = b.x * c.y;
    let scaled_uv = vec2f(p.x * c.y - p.y * c.x, p.y * b.x);
    // The range of x rules out a point that only lines up with a sliver.
    let is_beside = p.x >= min(c.x, 0.0) && p.x <= max(b.x, c.x);
    if is_beside && min(scaled_uv.x, scaled_uv.y) > 0.0 && scaled_uv.x + scaled_uv.y < area {
        uv = scaled_uv / area;
        gap = vec2f(0.0);
    }
    let height = dot(a, normal);
    return Closest(height * height + dot(gap, gap), gap.x * x + gap.y * y + height * normal, normal, uv);
}

// The columns of `axes` lead from its centre to those of three faces.
fn closest_on_parallelepiped(centre: vec3f, axes: mat3x3f) -> Closest {
    var best = Closest(FAR, vec3f(0.0), vec3f(0.0), vec2f(0.0));
    var turned = axes;
    for (var half = 0u; half < 12u; half++) {
        let outward = turned[0] * select(1.0, -1.0, (half & 1u) != 0u);
        let corner = select(1.0, -1.0, (half & 2u) != 0u);
        let found = closest_on_triangle(centre + outward - corner * (turned[1] + turned[2]), 2.0 * corner * turned[1], 2.0 * corner * turned[2]);
        if found.squared_distance < best.squared_distance {
            best = Closest(found.squared_distance, found.point, found.normal * side(dot(found.normal, outward)), vec2f(0.0));
        }
        if (half & 3u) == 3u {
            turned = mat3x3f(turned[1], turned[2], turned[0]);
        }
    }
    return best;
}

// What a matrix makes of the unit sphere.
struct Ellipsoid {
    // Orthonormal.
    axes: mat3x3f,
    radii: vec3f,
}

// Turns pairs of columns until all are orthogonal (Hestenes 1958).
fn ellipsoid_of(matrix: mat3x3f) -> Ellipsoid {
    let size = max3(abs(matrix[0]) + abs(matrix[1]) + abs(matrix[2]));
    var m = matrix * (1.0 / size);
    var settled = 0u;
    for (var turn = 0u; turn < 24u && settled < 3u; turn++) {
        let product = dot(m[0], m[1]);
        let squares = vec2f(length_squared(m[0]), length_squared(m[1]));
        var tangent = 0.0;
        settled += 1u;
        if abs(product) > 2.0 * ULP * sqrt(squares.x * squares.y) {
            let spread = 0.5 * (squares.y - squares.x);
            tangent = side(spread) * product / max(abs(spread) + length(vec2f(spread, product)), 1e-30);
            settled = 0u;
        }
        let cosine = inverseSqrt(1.0 + tangent * tangent);
        m = mat3x3f(cosine * (m[1] + tangent * m[0]), m[2], cosine * (m[0] - tangent * m[1]));
    }
    let radii = max(vec3f(length(m[0]), length(m[1]), length(m[2])), vec3f(1e-18));
    return Ellipsoid(mat3x3f(m[0] / radii.x, m[1] / radii.y, m[2] / radii.z), radii * size);
}

fn closest_on_ellipsoid(centre: vec3f, ellipsoid: Ellipsoid, scale: f32) -> Closest {
    let largest = scale * max3(ellipsoid.radii);
    let radii = ellipsoid.radii / max3(ellipsoid.radii);
    var normal = normalize_or(-centre, vec3f(0.0, 1.0, 0.0));
    var point = centre + largest * normal;
    // Otherwise it is a sphere, or too small for its form to count.
    if min3(radii) < 1.0 - 8.0 * ULP && largest > ULP * max3(abs(centre)) {
        let unit_normal = ellipsoid_normal(radii, (-centre / largest) * ellipsoid.axes);
        normal = normalize(ellipsoid.axes * (unit_normal / max3(abs(unit_normal))));
        point = centre + ellipsoid.axes * (largest * radii * radii * unit_normal);
    }
    return Closest(length_squared(point), point, normal, vec2f(0.0));
}

// The normal at the closest point to `p`, of such a length that the point is that times the squared
// radii. It bisects for the Lagrange multiplier (Eberly 2013), by bits, so a tiny root is found too.
fn ellipsoid_normal(radii: vec3f, p: vec3f) -> vec3f {
    // On a plane of symmetry there may be no root, but next to it there is.
    let moved = select(p, vec3f(1e-9), abs(p) < vec3f(1e-9));
    let pull = abs(radii * moved);
    let excess = (radii - min3(radii)) * (radii + min3(radii));
    var low = bitcast<u32>(max(max3(pull - excess), 1e-30));
    var high = max(bitcast<u32>(pull.x + pull.y + pull.z), low);
    while high - low > 1u {
        let middle = low + (high - low) / 2u;
        if length_squared(pull / (bitcast<f32>(middle) + excess)) > 1.0 {
            low = middle;
        } else {
            high = middle;
        }
    }
    return moved / (bitcast<f32>(high) + excess);
}
