// From a hit to a point on a surface, with a bound on its rounding error.
//import scene/attributes scene/coincidence scene/curves scene/huge_triangles scene/instances scene/points scene/shapes core/math core/ray

struct Surface {
    position: vec3f,
    // The geometric normal, on the front.
    normal: vec3f,
    // A ray that starts this far along the normal, either way, cannot hit the surface there.
    offset: f32,
    // How much further a ray must stop short of the surface, per unit of its length.
    offset_per_length: f32,
    shading_normal: vec3f,
    // The bitangent's sign is in w.
    tangent: vec4f,
    // How far the smooth surface that the vertex normals describe rises above the triangle.
    bulge: f32,
    size: f32,
    coordinates: Coordinates,
    // Texture coordinates per unit of length, for each set.
    uv_density: vec2f,
    material: u32,
    emitter: u32,
    // Those of its part.
    flags: u32,
}

// Whether another face lies against its back, and shows that side.
fn is_twinned(surface: Surface) -> bool {
    return HAS_COINCIDENT_FACES && (surface.flags & PART_TWINNED) != 0u;
}

fn is_on_curve(surface: Surface) -> bool {
    return HAS_CURVES && (surface.flags & PART_CURVES) != 0u;
}

// What textures and vertex colours need.
struct Coordinates {
    uv0: vec2f,
    uv1: vec2f,
    colour: vec4f,
}

struct Corner {
    normal: vec3f,
    tangent: vec4f,
    coordinates: Coordinates,
}

fn abs_matrix(m: mat3x3f) -> mat3x3f {
    return mat3x3f(abs(m[0]), abs(m[1]), abs(m[2]));
}

fn pair_at(at: u32) -> vec2f {
    return bitcast<vec2f>(vec2u(attribute_word(at), attribute_word(at + 1u)));
}

// A vertex holds only the attributes in `present`, in the order read here.
fn corner_at(start: u32, present: u32) -> Corner {
    var corner = Corner(vec3f(0.0), vec4f(0.0), Coordinates(vec2f(0.0), vec2f(0.0), vec4f(1.0)));
    var at = start;
    if HAS_VERTEX_NORMALS && (present & VERTEX_NORMAL) != 0u {
        corner.normal = unpack_direction(attribute_word(at));
        at += 1u;
    }
    if HAS_TANGENTS && (present & VERTEX_TANGENT) != 0u {
        corner.tangent = vec4f(unpack_direction(attribute_word(at)), select(1.0, -1.0, (attribute_word(at) & 1u) != 0u));
        at += 1u;
    }
    if HAS_VERTEX_COLOURS && (present & VERTEX_COLOUR) != 0u {
        corner.coordinates.colour = vec4f(unpack2x16unorm(attribute_word(at)), unpack2x16unorm(attribute_word(at + 1u)));
        at += 2u;
    }
    if USED_SLOTS != 0u && (present & VERTEX_UV0) != 0u {
        corner.coordinates.uv0 = pair_at(at);
        at += 2u;
    }
    if HAS_SECOND_UVS && (present & VERTEX_UV1) != 0u {
        corner.coordinates.uv1 = pair_at(at);
    }
    return corner;
}

// Carries a point and its error along `local_normal` into render space. The bound adds the error
// of the transform and of traversal's way back (after van Antwerpen 2023).
fn place_surface(instance: Instance, local: vec3f, local_normal: vec3f, local_error: f32) -> Surface {
    let to_world = linear_part(instance);
    let inverse = normal_matrix(instance);
    let scaled_normal = inverse * local_normal;
    let shrink = inverseSqrt(length_squared(scaled_normal));
    let sensitivity = abs_matrix(inverse) * abs(local_normal) * shrink;

    var surface: Surface;
    surface.position = to_world * local + instance.position;
    surface.normal = scaled_normal * shrink;
    // Traversal inverts a moving transform in f32.
    let transform_error = select(5.0, 12.0, HAS_MOTION && instance.motion != 0u) * ULP * dot(sensitivity, abs_matrix(to_world) * abs(local));
    let sum_error = 2.0 * ULP * dot(abs(surface.normal), abs(surface.position));
    // The floor matters only on a plane through the origin, where every other term is zero.
    surface.offset = local_error * shrink + transform_error + sum_error + 1e-15;
    if HAS_COINCIDENT_FACES {
        surface.offset += coincidence_clearance(surface.position);
    }
    surface.offset_per_length = 16.0 * ULP * (sensitivity.x + sensitivity.y + sensitivity.z);
    surface.shading_normal = surface.normal;
    surface.coordinates.colour = vec4f(1.0);
    return surface;
}

fn triangle_surface(instance: Instance, triangle: Triangle, hit_uv: vec2f) -> Surface {
    return inset_triangle_surface(instance, triangle, hit_uv, 0.1);
}

// No barycentric is raised to more than `widest_margin`.
fn inset_triangle_surface(instance: Instance, triangle: Triangle, hit_uv: vec2f, widest_margin: f32) -> Surface {
    let ab = triangle.b - triangle.a;
    let ac = triangle.c - triangle.a;
    // Working in units of the triangle's size keeps squared areas within range.
    let extent = max(abs(ab), abs(ac));
    let size = max3(extent);
    let e1 = ab / size;
    let e2 = ac / size;
    let area_normal = cross(e1, e2);
    let per_area = inverseSqrt(max(length_squared(area_normal), 1e-30));
    let normal = normalize_or(area_normal, vec3f(0.0, 0.0, 1.0));
    // The triangle test's error in distance from the plane, per unit of distance from corner a.
    let conditioning = (abs(e1.yzx * e2.zxy) + abs(e1.zxy * e2.yzx)) * per_area;

    // Hold the point inside the edges, so that it cannot round to the far side of a neighbour.
    let shift = max3(abs(instance.position * normal_matrix(instance)));
    let slack = 16.0 * ULP * (max3(abs(triangle.a)) + size + shift) / size * per_area;
    let margins = min(slack * vec3f(length(e2 - e1), length(e2), length(e1)), vec3f(widest_margin));
    let held = max(vec3f(1.0 - hit_uv.x - hit_uv.y, hit_uv), margins);
    let weights = held / (held.x + held.y + held.z);
    let local = triangle.a + (weights.y * ab + weights.z * ac);
    let error = ULP * (2.0 * dot(abs(normal), abs(local)) + 8.0 * dot(conditioning, extent));
    var surface = place_surface(instance, local, normal, error);
    surface.offset_per_length *= max(1.0, max3(conditioning));

    let part = part_of(instance, part_index_of(triangle));
    surface.material = part.material;
    surface.flags = part.flags;
    surface.emitter = select(NONE, part.first_emitter + (triangle.primitive - part.first_primitive), part.first_emitter != NONE);
    if (HAS_VERTEX_NORMALS || HAS_TANGENTS || HAS_VERTEX_COLOURS || USED_SLOTS != 0u) && part.attributes != 0u {
        interpolate(&surface, instance, triangle, part.attributes, weights);
    }
    return surface;
}

fn interpolate(surface: ptr<function, Surface>, instance: Instance, triangle: Triangle, present: u32, w: vec3f) {
    let a = corner_at(attribute_word(triangle.vertices), present);
    let b = corner_at(attribute_word(triangle.vertices + 1u), present);
    let c = corner_at(attribute_word(triangle.vertices + 2u), present);
    let to_world = linear_part(instance);
    let ab = to_world * (triangle.b - triangle.a);
    let ac = to_world * (triangle.c - triangle.a);
    let geometric = (*surface).normal;

    if HAS_VERTEX_NORMALS && (present & VERTEX_NORMAL) != 0u {
        let inverse = normal_matrix(instance);
        let smooth_normal = normalize_or(inverse * (mat3x3f(a.normal, b.normal, c.normal) * w), geometric);
        // Files exist whose normals oppose their winding; the winding decides which side is the front.
        let agreement = side(dot(smooth_normal, geometric));
        (*surface).shading_normal = smooth_normal * agreement;
        let na = normalize(inverse * a.normal);
        let nb = normalize(inverse * b.normal);
        let nc = normalize(inverse * c.normal);
        let curvatures = vec3f(dot(nb - na, ab), dot(nc - nb, ac - ab), dot(nc - na, ac));
        (*surface).bulge = 0.5 * agreement * dot(w * w.yzx, curvatures);
        (*surface).size = max(length(ab), length(ac));
    }
    if HAS_TANGENTS {
        let tangent = to_world * (mat3x3f(a.tangent.xyz, b.tangent.xyz, c.tangent.xyz) * w);
        (*surface).tangent = vec4f(tangent, a.tangent.w * side(instance.inverse_determinant));
    }
    let p = a.coordinates;
    let q = b.coordinates;
    let r = c.coordinates;
    (*surface).coordinates = Coordinates(mat3x2f(p.uv0, q.uv0, r.uv0) * w, mat3x2f(p.uv1, q.uv1, r.uv1) * w, mat3x4f(p.colour, q.colour, r.colour) * w);
    let uv_areas = vec2f(determinant(mat2x2f(q.uv0 - p.uv0, r.uv0 - p.uv0)), determinant(mat2x2f(q.uv1 - p.uv1, r.uv1 - p.uv1)));
    (*surface).uv_density = sqrt(abs(uv_areas) / max(abs(dot(cross(ab, ac), geometric)), 1e-24));
}

// `near` is in render space.
fn shape_surface(instance: Instance, near: vec3f, face: u32) -> Surface {
    let inverse = normal_matrix(instance);
    let inset = 16.0 * ULP * (abs(near) + abs(near - instance.position)) * abs_matrix(inverse);
    let point = shape_point(instance.shape, instance.size, (near - instance.position) * inverse, face, inset);
    var surface = place_surface(instance, point.position, point.normal, point.error);
    let tangent = linear_part(instance) * point.tangent;
    surface.tangent = vec4f(tangent, side(instance.inverse_determinant));
    surface.coordinates = Coordinates(point.uv, point.uv, vec4f(1.0));
    surface.uv_density = vec2f(point.uv_density / length(tangent));
    let part = part_of(instance, 0u);
    surface.material = part.material;
    surface.flags = part.flags;
    surface.emitter = part.first_emitter;
    return surface;
}

// The whole sphere has the point's colour and texture coordinates. It is not among the emitters.
fn point_surface(instance: Instance, stored: Triangle, hit_uv: vec2f) -> Surface {
    let point = point_in(stored);
    let on_sphere = sphere_point(1.0, from_octahedral(hit_uv));
    let local = point.centre + point.radius * on_sphere.normal;
    let error = point.radius * on_sphere.error + 2.0 * ULP * dot(abs(on_sphere.normal), abs(local));
    var surface = place_surface(instance, local, on_sphere.normal, error);
    let tangent = linear_part(instance) * on_sphere.tangent;
    surface.tangent = vec4f(tangent, side(instance.inverse_determinant));
    surface.size = point.radius * length(tangent);
    surface.coordinates = Coordinates(point.uv, point.uv, point.colour);
    let part = part_of(instance, stored.part);
    surface.material = part.material;
    surface.flags = part.flags;
    surface.emitter = NONE;
    return surface;
}

// Its `size` is the radius, and its tangent has unit length. It is not among the emitters.
fn curve_surface(instance: Instance, stored: Triangle, curve: Curve, hit_uv: vec2f) -> Surface {
    let place = hit_uv.x * f32(curve.pieces);
    let index = min(u32(place), curve.pieces - 1u);
    let piece = curve_piece(curve, index);
    let ball = piece_sphere(piece, place - f32(index));
    let normal = unpacked_normal(hit_uv.y);
    let error = 8.0 * ULP * (max3(abs(curve.start)) + max3(abs(ball.xyz)) + ball.w);
    var surface = place_surface(instance, ball.xyz + ball.w * normal, normal, error);

    // The shading normal turns with the curve itself, and not with its pieces.
    let axis = normalize_or(piece.axis, basis_about(normal)[0]);
    let tangent = normalize_or(curve_derivative(curve, clamp(hit_uv.x, 0.01, 0.99)), axis);
    surface.shading_normal = normalize(normal_matrix(instance) * (normal + axis * dot(normal, axis - tangent)));
    surface.tangent = vec4f(normalize(linear_part(instance) * tangent), side(instance.inverse_determinant));
    surface.size = ball.w * length(linear_part(instance) * normal);
    let part = part_of(instance, part_index_of(stored));
    surface.material = part.material;
    surface.flags = part.flags;
    surface.emitter = NONE;
    if (HAS_VERTEX_COLOURS || USED_SLOTS != 0u) && part.attributes != 0u {
        // Its two ends follow each other, and each of a curve's attributes takes two words.
        let p = corner_at(stored.vertices, part.attributes).coordinates;
        let q = corner_at(stored.vertices + 2u * countOneBits(part.attributes), part.attributes).coordinates;
        surface.coordinates = Coordinates(mix(p.uv0, q.uv0, hit_uv.x), mix(p.uv1, q.uv1, hit_uv.x), mix(p.colour, q.colour, hit_uv.x));
    }
    return surface;
}

// `near` is the ray's own estimate of the point. Only shapes and huge triangles use it: any other
// point is rebuilt from barycentrics, whose error does not grow with the ray's length.
fn surface_at(instance_index: u32, slot: u32, uv: vec2f, near: vec3f) -> Surface {
    return surface_on(ON_ANY, instance_index, slot, uv, near);
}

// A constant `kind` lets the compiler drop the code for the other kinds.
fn surface_on(kind: u32, instance_index: u32, slot: u32, uv: vec2f, near: vec3f) -> Surface {
    let is_known = kind != ON_ANY;
    let instance = instance_at(instance_index);
    if HAS_SHAPES && select(instance.shape != 0u, kind == ON_SHAPE, is_known) {
        return shape_surface(instance, near, slot);
    }
    let deformation = deformation_of(instance);
    let earlier = triangle_at(slot + deformation.offset);
    if HAS_CURVES && select(is_curve(earlier), kind == ON_CURVE, is_known) {
        return curve_surface(instance, earlier, deformed_curve(earlier, slot, deformation), uv);
    }
    let triangle = deformed(earlier, slot, deformation);
    if HAS_POINTS && select(is_point(triangle), kind == ON_POINT, is_known) {
        return point_surface(instance, triangle, uv);
    }
    let index = find_huge_triangle(instance_index, triangle.primitive);
    var surface = inset_triangle_surface(instance, triangle, uv, select(0.0, 0.1, index == NONE));
    if index != NONE {
        let huge = huge_triangle_at(index);
        surface.position = near - huge.normal * (dot(huge.normal, near) - huge.distance);
        // Beside an edge, the ray may be matched with the neighbour, whose plane differs by the last term.
        surface.offset = 16.0 * ULP * dot(abs(huge.normal), abs(surface.position)) + 8.0 * ULP * ULP;
        surface.offset += select(0.0, coincidence_clearance(surface.position), HAS_COINCIDENT_FACES);
    }
    return surface;
}
