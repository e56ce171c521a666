// Softboxes: rectangles and discs that shine from one face. They are in no BVH, and block no ray.
//import lights/light scene/tables core/sampler core/warp

// A ray to a softbox stops just short of it, so that one that lies on a ceiling shines.
const SOFTBOX_REACH = 0.9999;

fn is_softbox(light: Light) -> bool {
    return HAS_SOFTBOXES && (light.flags & (LIGHT_RECTANGLE | LIGHT_DISC)) != 0u;
}

fn is_disc(light: Light) -> bool {
    return (light.flags & LIGHT_DISC) != 0u;
}

// From its centre to the middles of its right and top edges.
fn softbox_axes(light: Light) -> mat2x3f {
    return mat2x3f(light.right * light.half_size.x, cross(light.right, light.direction) * light.half_size.y);
}

fn softbox_area(light: Light) -> f32 {
    return select(4.0, PI, is_disc(light)) * light.half_size.x * light.half_size.y;
}

// A uniform point, relative to its centre.
fn on_softbox(light: Light, u: vec2f) -> vec3f {
    return softbox_axes(light) * select(2.0 * u - 1.0, in_disc(u), is_disc(light));
}

// How far the point is in front of its plane.
fn height_over(light: Light, position: vec3f) -> f32 {
    return dot(position - light.position, light.direction);
}

// The distance along a ray to its face, or FAR.
fn softbox_distance(light: Light, origin: vec3f, direction: vec3f) -> f32 {
    let height = height_over(light, origin);
    let approach = -dot(direction, light.direction);
    let t = height / max(approach, 1e-12);
    let offset = origin - light.position + direction * t;
    let place = abs(vec2f(dot(offset, light.right), dot(offset, cross(light.right, light.direction))));
    let unit = min(place, 2.0 * light.half_size) / light.half_size;
    let is_inside = select(max(unit.x, unit.y), dot(unit, unit), is_disc(light)) <= 1.0;
    return select(FAR, t, height > 0.0 && approach > 1e-12 && is_inside);
}

// A rectangle as two spherical triangles that share a diagonal.
struct SphericalRectangle {
    diagonal: mat2x3f,
    others: mat2x3f,
    solid_angles: vec2f,
    // As for triangles. A disc is always sampled by area.
    by_area: bool,
}

fn project_softbox(light: Light, position: vec3f) -> SphericalRectangle {
    let axes = softbox_axes(light);
    let centre = light.position - position;
    let a = normalize_or(centre - axes[0] - axes[1], light.right);
    let b = normalize_or(centre + axes[0] - axes[1], light.right);
    let c = normalize_or(centre + axes[0] + axes[1], light.right);
    let d = normalize_or(centre - axes[0] + axes[1], light.right);
    let solid_angles = vec2f(spherical_triangle_area(a, b, c), spherical_triangle_area(a, d, c));
    let total = solid_angles.x + solid_angles.y;
    return SphericalRectangle(mat2x3f(a, c), mat2x3f(b, d), solid_angles, is_disc(light) || total < 4e-3 || total > 6.2);
}

// The density by solid angle of a point this far from a receiver at this height.
fn softbox_density(light: Light, seen: SphericalRectangle, height: f32, distance: f32) -> f32 {
    let projected = softbox_area(light) * (height / max(distance, 1e-18)) / max(distance * distance, 1e-30);
    return 1.0 / max(select(seen.solid_angles.x + seen.solid_angles.y, projected, seen.by_area), 1e-18);
}

fn softbox_pdf(light: Light, position: vec3f, point: vec3f) -> f32 {
    return softbox_density(light, project_softbox(light, position), height_over(light, position), distance(position, point));
}

fn sample_softbox(light: Light, position: vec3f, u: vec2f) -> LightSample {
    let height = height_over(light, position);
    let seen = project_softbox(light, position);
    var towards = light.position - position + on_softbox(light, u);
    if !seen.by_area {
        var pick = u.x;
        let is_first = decide(&pick, seen.solid_angles.x / (seen.solid_angles.x + seen.solid_angles.y));
        // Both halves fan out from one end of the diagonal, and meet along it, which keeps strata whole.
        let corner = select(seen.others[1], seen.others[0], is_first);
        let area = select(seen.solid_angles.y, seen.solid_angles.x, is_first);
        let direction = spherical_triangle_direction(corner, seen.diagonal[0], seen.diagonal[1], area, vec2f(select(1.0 - pick, pick, is_first), u.y));
        towards = direction * (height / max(-dot(direction, light.direction), 1e-9));
    }
    let pdf = softbox_density(light, seen, height, length(towards));
    let weight = select(vec3f(0.0), light.intensity / pdf, height > 0.0);
    return light_sample(normalize_or(towards, -light.direction), position + towards * SOFTBOX_REACH, weight, pdf);
}
