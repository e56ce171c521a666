// Analytic shapes in their own space: intersection, surface points, and sampling as lights.
// A new shape needs a case in each `shape_` function and a variant of Rust's `Shape`.
//import core/math core/sampler core/warp

const SHAPE_SPHERE = 1u;
const SHAPE_PLANE = 2u;
const SHAPE_BOX = 3u;

// Where a line goes into and out of a shape; -FAR or FAR if it never does.
struct Span {
    found: bool,
    t: vec2f,
    faces: vec2u,
}

struct ShapePoint {
    position: vec3f,
    normal: vec3f,
    tangent: vec3f,
    uv: vec2f,
    // Texture coordinates per unit of length.
    uv_density: f32,
    // Bounds the error, along the normal, of the position and of a test from near it.
    error: f32,
}

fn shape_span(shape: u32, size: vec3f, origin: vec3f, direction: vec3f) -> Span {
    switch shape {
        case SHAPE_SPHERE: { return sphere_span(size.x, origin, direction); }
        case SHAPE_PLANE: { return plane_span(origin, direction); }
        default: { return box_span(size, origin, direction); }
    }
}

// Snaps a point that is nearly on `face` onto it. `inset` keeps it that far from any edge.
fn shape_point(shape: u32, size: vec3f, near: vec3f, face: u32, inset: vec3f) -> ShapePoint {
    switch shape {
        case SHAPE_SPHERE: { return sphere_point(size.x, near); }
        case SHAPE_PLANE: { return ShapePoint(vec3f(near.x, 0.0, near.z), vec3f(0.0, 1.0, 0.0), vec3f(1.0, 0.0, 0.0), near.xz, 1.0, 0.0); }
        default: { return box_point(size, near, face, inset); }
    }
}

// The solid angle over which `shape_direction` is uniform, or 0 where only scattered rays find
// the shape: from inside, and for a plane, which fills half the sky.
fn shape_solid_angle(shape: u32, size: vec3f, origin: vec3f) -> f32 {
    switch shape {
        case SHAPE_SPHERE: { return TAU * sphere_cap_height(size.x, origin); }
        case SHAPE_BOX: { return box_direction(size, origin, vec3f(0.0)).w; }
        default: { return 0.0; }
    }
}

fn shape_direction(shape: u32, size: vec3f, origin: vec3f, u: vec3f) -> vec3f {
    switch shape {
        case SHAPE_SPHERE: { return basis_about(normalize(-origin)) * cap_direction(u.xy, sphere_cap_height(size.x, origin)); }
        default: { return box_direction(size, origin, u).xyz; }
    }
}

struct UniformPoint {
    position: vec3f,
    face: u32,
    // Of the whole shape.
    area: f32,
}

// For a bounded shape.
fn shape_uniform_point(shape: u32, size: vec3f, u: vec3f) -> UniformPoint {
    switch shape {
        case SHAPE_SPHERE: { return UniformPoint(cap_direction(u.xy, 2.0) * size.x, 0u, 2.0 * TAU * square(size.x)); }
        default: { return box_uniform_point(size, u); }
    }
}

// Roots without cancellation (Haines et al., Ray Tracing Gems ch. 7). The discriminant comes from
// the line's nearest point, which keeps small, distant spheres round.
fn sphere_span(radius: f32, origin: vec3f, direction: vec3f) -> Span {
    let a = dot(direction, direction);
    let nearest = -dot(origin, direction) / a;
    let discriminant = radius * radius - length_squared(origin + nearest * direction);
    let far_root = nearest + side(nearest) * safe_sqrt(discriminant / a);
    // |origin|^2 - radius^2, with the two terms that cancel subtracted before they are squared.
    let p = abs(origin);
    let largest = max3(p);
    let others = select(select(p.xy, p.xz, p.y == largest), p.yz, p.x == largest);
    let c = (largest - radius) * (largest + radius) + dot(others, others);
    let near_root = c / (a * side(far_root) * max(abs(far_root), 1e-20));
    return Span(discriminant >= 0.0, vec2f(min(near_root, far_root), max(near_root, far_root)), vec2u(0u));
}

fn sphere_point(radius: f32, near: vec3f) -> ShapePoint {
    let n = normalize_or(near, vec3f(0.0, 1.0, 0.0));
    let tangent = normalize_or(vec3f(n.z, 0.0, -n.x), vec3f(1.0, 0.0, 0.0));
    let uv = vec2f(atan2(-tangent.z, tangent.x) / TAU + 0.5, acos(clamp(n.y, -1.0, 1.0)) / PI);
    return ShapePoint(n * radius, n, tangent, uv, 1.0 / (TAU * radius), 10.0 * ULP * radius);
}

fn sphere_cap_height(radius: f32, origin: vec3f) -> f32 {
    let sine_squared = radius * radius / max(dot(origin, origin), 1e-30);
    return select(0.0, sine_squared / (1.0 + safe_sqrt(1.0 - sine_squared)), sine_squared < 0.9999);
}

fn plane_span(origin: vec3f, direction: vec3f) -> Span {
    let meets = abs(direction.y) > abs(origin.y) * 1e-20;
    let t = -origin.y / select(1.0, direction.y, meets);
    return Span(meets, select(vec2f(-FAR, t), vec2f(t, FAR), direction.y < 0.0), vec2u(0u));
}

// A face is numbered by its axis, plus 4 on the negative side.
fn box_span(half_size: vec3f, origin: vec3f, direction: vec3f) -> Span {
    let parallel = abs(direction) <= vec3f(max3(abs(direction)) * 0x1p-50f);
    let d = select(direction, vec3f(1.0), parallel);
    let ahead = sign(d) * half_size;
    let enter = select((-ahead - origin) / d, vec3f(-FAR), parallel);
    let leave = select((ahead - origin) / d, vec3f(FAR), parallel);
    let t = vec2f(max3(enter), min3(leave));
    let beside = any(select(vec3f(0.0), abs(origin), parallel) > half_size);
    let faces = vec2u(box_face(enter == vec3f(t.x), -d), box_face(leave == vec3f(t.y), d));
    return Span(t.x <= t.y && !beside, t, faces);
}

fn box_face(on_axis: vec3<bool>, outward: vec3f) -> u32 {
    let faces = select(vec3u(0u, 1u, 2u), vec3u(4u, 5u, 6u), outward < vec3f(0.0));
    return select(select(faces.z, faces.y, on_axis.y), faces.x, on_axis.x);
}

fn box_point(half_size: vec3f, near: vec3f, face: u32, inset: vec3f) -> ShapePoint {
    let on_axis = vec3u(face & 3u) == vec3u(0u, 1u, 2u);
    let normal = select(vec3f(0.0), vec3f(select(1.0, -1.0, face >= 4u)), on_axis);
    let within = max(half_size * (1.0 - 8.0 * ULP) - inset, vec3f(0.0));
    let position = select(clamp(near, -within, within), normal * half_size, on_axis);
    let tangent = select(vec3f(normal.z, 0.0, -normal.x), vec3f(1.0, 0.0, 0.0), on_axis.y);
    let unit = position / half_size;
    let uv = 0.5 + 0.5 * vec2f(dot(unit, tangent), dot(unit, cross(tangent, normal)));
    return ShapePoint(position, normal, tangent, uv, 0.5 / max3(half_size), 2.0 * ULP * dot(abs(normal), half_size));
}

fn box_uniform_point(half_size: vec3f, u: vec3f) -> UniformPoint {
    let areas = 8.0 * half_size.yzx * half_size.zxy;
    let total = areas.x + areas.y + areas.z;
    var pick = u.z;
    let is_negative = decide(&pick, 0.5);
    let axis = u32(pick * total >= areas.x) + u32(pick * total >= areas.x + areas.y);
    let unit = vec3f(select(1.0, -1.0, is_negative), 2.0 * u.xy - 1.0);
    return UniformPoint(select(select(unit.yzx, unit.zxy, axis == 1u), unit, axis == 0u) * half_size, axis + 4u * u32(is_negative), total);
}

// A uniform direction to the box (xyz) and the box's solid angle (w). The faces that `origin` sees
// meet at its nearest corner, and each is two spherical triangles.
fn box_direction(half_size: vec3f, origin: vec3f, u: vec3f) -> vec4f {
    let to_corner = select(-half_size, half_size, origin >= vec3f(0.0));
    let corner = to_corner - origin;
    let seen = abs(origin) > half_size;
    let a = normalize_or(corner, vec3f(0.0, 1.0, 0.0));
    var total = 0.0;
    var pick = u.z;
    var chosen = mat2x3f(a, a);
    var chosen_area = 0.0;
    for (var i = 0u; i < 6u; i++) {
        let axis = vec3u(0u, 1u, 2u) == vec3u(i / 2u);
        let edge = vec3u(0u, 1u, 2u) == vec3u((i / 2u + 1u + i % 2u) % 3u);
        if any(select(vec3<bool>(), seen, axis)) {
            let b = normalize(corner - select(vec3f(0.0), 2.0 * to_corner, edge));
            let c = normalize(corner - select(2.0 * to_corner, vec3f(0.0), axis));
            let area = spherical_triangle_area(a, b, c);
            total += area;
            if decide(&pick, area / total) {
                chosen = mat2x3f(b, c);
                chosen_area = area;
            }
        }
    }
    return vec4f(spherical_triangle_direction(a, chosen[0], chosen[1], chosen_area, u.xy), total);
}
