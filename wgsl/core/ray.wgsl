// Rays, and what they hit.

// Hits lie in (t_min, t_max], and t counts lengths of the direction.
struct Ray {
    origin: vec3f,
    t_min: f32,
    direction: vec3f,
    t_max: f32,
}

struct Hit {
    t: f32,
    // A triangle's barycentrics. On a point of a cloud, the normal in the octahedral map. On a curve,
    // as in `CurveHit`.
    uv: vec2f,
    // NONE for a miss.
    instance: u32,
    primitive: u32,
    // Where the triangle is stored, or the face of a shape.
    slot: u32,
}

// The kind of primitive that a hit is on.
const ON_TRIANGLE = 0u;
const ON_POINT = 1u;
const ON_CURVE = 2u;
const ON_SHAPE = 3u;
// For a caller that does not know.
const ON_ANY = 4u;
