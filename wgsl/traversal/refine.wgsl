// The t by which hits are ordered, in a scene that has coincident faces or huge triangles.
//
// The including shader defines `fn sorting_t(hit: Hit, part: Part, back: bool, step: f32) -> f32`,
// which is at least the hit's t. Ordering by one number keeps the result independent of the BVH.
//import scene/coincidence scene/huge_triangles scene/instances scene/shapes traversal/triangle

// A ray in a TLAS instance's own space.
struct LocalRay {
    origin: vec3f,
    direction: vec3f,
    tlas_instance: u32,
    instance: u32,
    flags: u32,
}

// A ray that grazes a face is put back no further than one at this cosine.
const LEAST_COSINE = 0x1p-8f;

// The products of the high halves are exact, so a sliver's normal is as good as any other's.
fn precise_cross(a: vec3f, b: vec3f) -> vec3f {
    let a_high = bitcast<vec3f>(bitcast<vec3u>(a) & vec3u(0xfffff000u));
    let b_high = bitcast<vec3f>(bitcast<vec3u>(b) & vec3u(0xfffff000u));
    return rounded(cross(a_high, b_high)) + rounded(cross(a_high, rounded(b - b_high)) + cross(rounded(a - a_high), b));
}

// Its largest component is 1.
fn precise_normal(triangle: Triangle) -> vec3f {
    let normal = precise_cross(triangle.b - triangle.a, triangle.c - triangle.a);
    return normal / max(max3(abs(normal)), 1e-37);
}

// Where the ray meets the plane that is `ahead` of its origin by this many lengths of the normal.
// If the two are nearly parallel, the triangle test's t stands.
fn plane_t(normal: vec3f, ahead: f32, direction: vec3f, tested: f32) -> f32 {
    let approach = dot(normal, direction);
    let is_usable = abs(approach) > 0x1p-16f * max3(abs(direction));
    return select(tested, ahead / select(1.0, approach, is_usable), is_usable);
}

// Improves on the triangle test's t, whose error grows with the triangle's size and thinness.
fn precise_t(ray: Ray, local: LocalRay, triangle: Triangle, tested: f32) -> f32 {
    let index = find_huge_triangle(local.instance, triangle.primitive);
    if index != NONE {
        let huge = huge_triangle_at(index);
        return plane_t(huge.normal, huge.distance - dot(huge.normal, ray.origin), ray.direction, tested);
    } else if HAS_COINCIDENT_FACES {
        let normal = precise_normal(triangle);
        return plane_t(normal, dot(normal, triangle.a - local.origin), local.direction, tested);
    }
    return tested;
}

// `normal` is in render space, and of any length.
fn face_t(ray: Ray, hit: Hit, part_index: u32, back: bool, normal: vec3f) -> f32 {
    if hit.t <= ray.t_min {
        return hit.t;
    }
    let speed = length(ray.direction);
    let approach = abs(dot(normalize_or(normal, vec3f(0.0)), ray.direction));
    let reach = max3(abs(ray.origin)) + max3(abs(ray.origin + hit.t * ray.direction));
    let step = coincidence_step(reach) / max(approach, LEAST_COSINE * speed);
    return sorting_t(hit, part_of(resting_instance_at(hit.instance), part_index), back, step);
}

fn normal_in_render_space(local: LocalRay, normal: vec3f) -> vec3f {
    let tlas_instance = moved_tlas_instance_at(local.tlas_instance);
    return mat3x3f(tlas_instance.row_x, tlas_instance.row_y, tlas_instance.row_z) * normal;
}

fn refined_triangle_t(ray: Ray, local: LocalRay, triangle: Triangle, tested: Hit, back: bool) -> f32 {
    var hit = tested;
    hit.t = precise_t(ray, local, triangle, tested.t);
    if !HAS_COINCIDENT_FACES {
        return hit.t;
    }
    return face_t(ray, hit, part_index_of(triangle), back, normal_in_render_space(local, precise_normal(triangle)));
}

fn refined_shape_t(ray: Ray, local: LocalRay, hit: Hit, back: bool) -> f32 {
    if abs(hit.t) >= FAR {
        return hit.t;
    }
    let shape = tlas_instance_at(local.tlas_instance).shape;
    // A sphere's point is found from t, so the long steps of a grazing ray would carry it round the back.
    var normal = ray.direction;
    if shape != SHAPE_SPHERE {
        normal = normal_in_render_space(local, shape_point(shape, vec3f(1.0), vec3f(0.0), hit.slot, vec3f(0.0)).normal);
    }
    return face_t(ray, hit, 0u, back, normal);
}
