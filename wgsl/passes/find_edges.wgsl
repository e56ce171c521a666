// Finds the feature edges that the camera sees. Where the rays at the two ends of a link meet unlike
// surfaces, it bisects the link. A difference that comes from curvature fades as the rays close in,
// and one that stays is an edge. No random number is used.
//import state/edges sources/view scene/coverage traversal/traverse traversal/private_stack

// No link ends at the ninth node.
const NODES = 8u;
const BISECTIONS = 6u;
// A step in depth of this many pixels is a silhouette.
const LEAST_STEP = 0.25;
// In a cloud, it must be this many radii more.
const LEAST_CLOUD_STEP = 8.0;

// What a ray meets first.
struct Probe {
    position: vec3f,
    // NONE for the background.
    instance: u32,
    // Both normals face the camera.
    normal: vec3f,
    part: u32,
    shading_normal: vec3f,
    least_step: f32,
}

// As in the id pass, a surface is there if at least half of it is.
fn stops_ray(candidate: Hit, kind: u32, back: bool, flags: u32) -> bool {
    let unseen = MATERIAL_FOG_BOUNDARY | select(0u, MATERIAL_CULLED, back);
    if !(HAS_ALPHA || HAS_CULLING || HAS_VOLUMES) || (flags & (unseen | MATERIAL_MASK | MATERIAL_BLEND)) == 0u {
        return true;
    }
    let surface = surface_of(walk.ray, candidate, kind);
    let material = material_at(surface.material);
    return (material.flags & unseen) == 0u && coverage_from(material, surface, back) >= 0.5;
}

// Of two objects' faces in one plane the same must always win, or they would be covered in edges.
fn sorting_t(hit: Hit, part: Part, back: bool, step: f32) -> f32 {
    return ranked_t(hit.t, part, back, step) + 0.4 * step * f32(hit.instance % 8u);
}

// `pixel` is in the whole picture, and may lie outside it.
fn probe(pixel: vec2i, offset: vec2f) -> Probe {
    let inside = max(pixel, vec2i(0));
    let path = camera_path(vec2u(inside), offset + vec2f(pixel - inside), vec2f(0.0));
    let ray = Ray(path.origin, 0.0, path.direction, FAR);
    let hit = traverse(ray, false);
    var found = Probe(vec3f(0.0), NONE, vec3f(0.0), 0u, vec3f(0.0), 1.0);
    if hit.instance == NONE || hit.instance == CUT_SHORT {
        return found;
    }
    let surface = surface_of(ray, hit, ON_ANY);
    let shape = instance_at(hit.instance).shape;
    // A floor is background, so that no line runs along the horizon.
    if shape == SHAPE_PLANE || (HAS_CATCHERS && (material_at(surface.material).flags & MATERIAL_CATCHER) != 0u) {
        return found;
    }
    var part = 0u;
    if shape == 0u {
        part = part_index_of(triangle_at(hit.slot));
    }
    let facing = -side(dot(surface.normal, ray.direction));
    // A path's cone is half a pixel wide.
    let pixel_width = 2.0 * (path.cone.x + path.cone.y * hit.t);
    let least_step = LEAST_STEP * pixel_width + 4.0 * surface.offset;
    // A cloud gets its silhouettes, and no line around each of its points. So do curves.
    if (HAS_POINTS && shape == 0u && is_point(triangle_at(hit.slot))) || is_on_curve(surface) {
        let towards = -normalize(ray.direction);
        return Probe(surface.position, hit.instance, towards, part, towards, least_step + LEAST_CLOUD_STEP * surface.size);
    }
    return Probe(surface.position, hit.instance, surface.normal * facing, part, surface.shading_normal * facing, least_step);
}

// Above 1 if there may be an edge between them. Creases are judged by shading normals, so a mesh that
// is shaded smoothly has none.
fn contrast(a: Probe, b: Probe) -> f32 {
    if a.instance != b.instance || a.part != b.part {
        return FAR;
    }
    let apart = b.position - a.position;
    let step = max(abs(dot(apart, a.normal)), abs(dot(apart, b.normal)));
    return max(step / min(a.least_step, b.least_step), distance(a.shading_normal, b.shading_normal) / edges.crease_chord);
}

// A link's ends as they close in on an edge, and their shares of the way along it.
struct Bracket {
    first: Probe,
    last: Probe,
    span: vec2f,
}

fn has_edge(bracket: Bracket) -> bool {
    return contrast(bracket.first, bracket.last) > 1.0;
}

fn middle_of(bracket: Bracket) -> f32 {
    return 0.5 * (bracket.span.x + bracket.span.y);
}

// The half with more contrast.
fn halved(bracket: Bracket, middle: Probe) -> Bracket {
    if contrast(bracket.first, middle) >= contrast(middle, bracket.last) {
        return Bracket(bracket.first, middle, vec2f(bracket.span.x, middle_of(bracket)));
    }
    return Bracket(middle, bracket.last, vec2f(middle_of(bracket), bracket.span.y));
}

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let cell = id.xy + vec2u(0u, edges.first_row);
    if any(cell >= grid_size()) {
        return;
    }
    let pixel = vec2i(cell + vec2u(batch.film_left, batch.film_top)) - i32(edges.apron);
    var probes: array<Probe, NODES>;
    var found = vec2u(0u);
    // The nodes and then the links share one call of `probe`. Each call is a whole traversal to compile,
    // and SwiftShader crashes on a shader that grows too large.
    for (var task = 0u; task < NODES + LINKS; task++) {
        let is_node = task < NODES;
        let link = max(task, NODES) - NODES;
        let nodes = link_nodes(link);
        var bracket = Bracket(probes[nodes.x], probes[nodes.y], vec2f(0.0, 1.0));
        for (var step = 0u; select((step < BISECTIONS) && has_edge(bracket), step == 0u, is_node); step++) {
            let probed = probe(pixel, select(link_offset(link, middle_of(bracket)), node_offset(task), is_node));
            if is_node {
                probes[task] = probed;
            } else {
                bracket = halved(bracket, probed);
            }
        }
        if !is_node && has_edge(bracket) {
            let byte = u32(256.0 * middle_of(bracket)) << (8u * (link % 4u));
            found |= select(vec2u(byte, 0u), vec2u(0u, byte), link >= 4u);
        }
    }
    crossings[cell.y * grid_size().x + cell.x] = found;
}
