// Maps from the unit square to discs, spheres, cones and spherical triangles.
//import core/math

// The angle stays in [-pi, pi], the only range in which WGSL bounds the error of sin and cos.
fn on_circle(u: f32) -> vec2f {
    let angle = (u - 0.5) * TAU;
    return normalize(vec2f(cos(angle), sin(angle)));
}

// Shirley and Chiu's concentric map.
fn in_disc(u: vec2f) -> vec2f {
    let p = 2.0 * u - 1.0;
    let wide = abs(p.x) > abs(p.y);
    let major = select(p.yx, p, wide);
    let angle = (PI / 4.0) * major.y / select(major.x, 1.0, major.x == 0.0);
    let point = major.x * vec2f(cos(angle), sin(angle));
    return select(point.yx, point, wide);
}

// Uniform barycentrics, by Heitz's low-distortion map.
fn in_triangle(u: vec2f) -> vec2f {
    return select(vec2f(u.x - 0.5 * u.y, 0.5 * u.y), vec2f(0.5 * u.x, u.y - 0.5 * u.x), u.y > u.x);
}

fn cosine_direction(u: vec2f) -> vec3f {
    let p = in_disc(u);
    return normalize(vec3f(p, sqrt(max(1.0 - dot(p, p), 1e-8))));
}

// Uniform in the cap about +z of this height, which is 1 - cos: 1 is a hemisphere, 2 the sphere.
// Its density is 1 / (2 pi height).
fn cap_direction(u: vec2f, height: f32) -> vec3f {
    let drop = u.x * height;
    return vec3f(on_circle(u.y) * safe_sqrt(drop * (2.0 - drop)), 1.0 - drop);
}

// The solid angle between three unit vectors (Van Oosterom and Strackee 1983).
fn spherical_triangle_area(a: vec3f, b: vec3f, c: vec3f) -> f32 {
    let volume = abs(dot(a, cross(b - a, c - a)));
    return 2.0 * atan2(max(volume, 1e-30), 1.0 + dot(a, b) + dot(b, c) + dot(c, a));
}

// Uniform between three unit vectors (Arvo 1995). The cut is found by solving the formula above
// for the half-angle tangent along the arc from a to c, which stays accurate for small triangles.
fn spherical_triangle_direction(a: vec3f, b: vec3f, c: vec3f, area: f32, u: vec2f) -> vec3f {
    let along = normalize_or(c - dot(a, c) * a, c);
    let half_area = 0.5 * u.x * area;
    let s = sin(half_area);
    let x = cos(half_area) * abs(dot(a, cross(b, along))) - s * dot(b, along);
    let y = s * (1.0 + dot(a, b));
    let cut = normalize_or((x * x - y * y) * a + 2.0 * x * y * along, a);
    let drop = u.y * 0.5 * length_squared(cut - b);
    return normalize((1.0 - drop) * b + safe_sqrt(drop * (2.0 - drop)) * normalize_or(cut - dot(b, cut) * b, b));
}
