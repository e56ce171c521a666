// Emissive triangles and shapes, sampled by solid angle.
//import lights/light lights/photon_lights scene/materials scene/coverage scene/shapes

// A triangle's corners as seen from a point, and how to sample it.
struct SphericalTriangle {
    corners: mat3x3f,
    directions: mat3x3f,
    solid_angle: f32,
    // Tiny triangles are sampled by area: it is as good there, and keeps its accuracy.
    by_area: bool,
}

fn project_triangle(instance: Instance, triangle: Triangle, position: vec3f) -> SphericalTriangle {
    let to_world = linear_part(instance);
    let shift = instance.position - position;
    let corners = mat3x3f(to_world * triangle.a + shift, to_world * triangle.b + shift, to_world * triangle.c + shift);
    let up = vec3f(0.0, 1.0, 0.0);
    let directions = mat3x3f(normalize_or(corners[0], up), normalize_or(corners[1], up), normalize_or(corners[2], up));
    let solid_angle = spherical_triangle_area(directions[0], directions[1], directions[2]);
    return SphericalTriangle(corners, directions, solid_angle, solid_angle < 2e-3 || solid_angle > 6.2);
}

// The density by solid angle of the point at `towards` from the receiver.
fn triangle_light_pdf(seen: SphericalTriangle, towards: vec3f) -> f32 {
    let double_area = cross(seen.corners[1] - seen.corners[0], seen.corners[2] - seen.corners[0]);
    let distance_squared = length_squared(towards);
    let by_area = 2.0 * distance_squared / max(abs(dot(double_area, normalize_or(towards, vec3f(0.0)))), 1e-18 * distance_squared + 1e-36);
    return select(1.0 / seen.solid_angle, by_area, seen.by_area);
}

// Returns barycentrics.
fn sample_triangle_light(seen: SphericalTriangle, u: vec2f) -> vec2f {
    if seen.by_area {
        return in_triangle(u);
    }
    let direction = spherical_triangle_direction(seen.directions[0], seen.directions[1], seen.directions[2], seen.solid_angle, u);
    let a = seen.corners[0];
    let ab = seen.corners[1] - a;
    let ac = seen.corners[2] - a;
    let p = cross(direction, ac);
    let determinant = dot(ab, p);
    return saturate(vec2f(dot(-a, p), dot(direction, cross(-a, ab))) / (side(determinant) * max(abs(determinant), 1e-30)));
}

// Shapes are sampled in their own space. The Jacobian of that change of directions is
// |det M| / |M w|^3, so stretched shapes need no case of their own.
fn shape_pdf(instance: Instance, position: vec3f, direction: vec3f) -> f32 {
    let inverse = normal_matrix(instance);
    let solid_angle = shape_solid_angle(instance.shape, instance.size, (position - instance.position) * inverse);
    let stretch = length(direction * inverse);
    let jacobian = abs(instance.inverse_determinant) / (stretch * stretch * stretch);
    return select(0.0, jacobian / max(solid_angle, 1e-18), solid_angle > 0.0);
}

// The density with which `sample_area_light` picks `point` from `position`.
fn area_light_pdf(emitter: Emitter, position: vec3f, point: vec3f) -> f32 {
    let instance = instance_at(emitter.instance);
    if HAS_SHAPE_LIGHTS && instance.shape != 0u {
        return shape_pdf(instance, position, normalize_or(point - position, vec3f(0.0, 1.0, 0.0)));
    }
    return triangle_light_pdf(project_triangle(instance, triangle_of(instance, emitter.slot), position), point - position);
}

fn sample_area_light(emitter: Emitter, position: vec3f, u: vec3f) -> LightSample {
    let instance = instance_at(emitter.instance);
    var surface: Surface;
    var pdf: f32;
    if HAS_SHAPE_LIGHTS && instance.shape != 0u {
        let origin = (position - instance.position) * normal_matrix(instance);
        let local = shape_direction(instance.shape, instance.size, origin, u);
        let span = shape_span(instance.shape, instance.size, origin, local);
        let direction = linear_part(instance) * local;
        surface = shape_surface(instance, position + clamp(span.t.x, 0.0, 1e15) * direction, span.faces.x);
        pdf = shape_pdf(instance, position, normalize(direction));
    } else {
        let triangle = triangle_of(instance, emitter.slot);
        let seen = project_triangle(instance, triangle, position);
        surface = triangle_surface(instance, triangle, sample_triangle_light(seen, u.xy));
        pdf = triangle_light_pdf(seen, surface.position - position);
    }

    let towards = surface.position - position;
    let direction = normalize_or(towards, surface.normal);
    let material = material_at(surface.material);
    let is_behind_twin = is_twinned(surface) && dot(surface.normal, direction) > 0.0;
    let radiance = emitted(material, surface, -direction) * select(coverage(material, surface), 0.0, is_behind_twin || is_lamp_left_to_photons(surface));
    let clearance = surface.offset + surface.offset_per_length * length(towards);
    let end = surface.position - surface.normal * (side(dot(surface.normal, direction)) * clearance);
    let weight = select(vec3f(0.0), radiance / max(pdf, 1e-18), pdf > 0.0);
    if HAS_HIDDEN_OBJECTS {
        return LightSample(direction, end, weight, pdf, instance.hidden_from, emitter.instance + 1u);
    }
    return light_sample(direction, end, weight, pdf);
}
