// The points of clouds: spheres that take the place of triangles in a mesh's tree.
//import scene/shapes scene/tables core/math

struct CloudPoint {
    centre: vec3f,
    radius: f32,
    uv: vec2f,
    colour: vec4f,
}

fn is_point(stored: Triangle) -> bool {
    return HAS_POINTS && stored.vertices >= POINT_MARK;
}

// As `src/pack/points.rs` stores it.
fn point_in(stored: Triangle) -> CloudPoint {
    return CloudPoint(stored.a, stored.b.x, stored.b.yz, vec4f(stored.c, unpack2x16unorm(stored.vertices).x));
}

// The normal where a line goes into or out of a sphere at the origin. It comes from the line's nearest
// point and not from t, whose rounding could carry it round the back of a small, distant sphere.
fn sphere_normal(radius: f32, origin: vec3f, direction: vec3f, leaves: bool) -> vec3f {
    let along = normalize(direction);
    let roughly = (origin - dot(origin, along) * along) / radius;
    let across = roughly - dot(roughly, along) * along;
    // The floor keeps a grazing ray on its own side of the surface.
    let depth = sqrt(max(1.0 - length_squared(across), 1e-8));
    return across + along * select(-depth, depth, leaves);
}
