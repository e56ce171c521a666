// Paths that start on the surface that a texel or a vertex covers. Each has already met its point head
// on, so the first round traces no ray.
//import state/starts scene/surface

fn choose_fragment(start: PathStart, u: f32) -> Fragment {
    var range = start.first_fragment + vec2u(0u, start.fragment_count - 1u);
    while range.x < range.y {
        let middle = (range.x + range.y) / 2u;
        range = select(vec2u(middle + 1u, range.y), vec2u(range.x, middle), u < fragment_at(middle).chances.y);
    }
    return fragment_at(range.x);
}

fn start_path(pixel: vec2u, source: Sampler) -> Path {
    let start = path_start_at(pixel);
    var u = sample_set(source, SET_CAMERA, 0u).xy;
    let chosen = choose_fragment(start, u.x);
    // Using the number again keeps the points stratified across fragments.
    u.x = saturate((u.x - chosen.chances.x) / max(chosen.chances.y - chosen.chances.x, 1e-20));
    let within = select(in_triangle(u), u, (chosen.flags & FRAGMENT_IS_PARALLELOGRAM) != 0u);
    first_hit.instance = chosen.instance;
    first_hit.slot = chosen.slot;
    first_hit.uv = chosen.corner + within.x * chosen.first_side + within.y * chosen.second_side;

    var path: Path;
    path.direction = vec3f(0.0, -1.0, 0.0);
    // A triangle that is too small to be stored stays black.
    if chosen.instance != NONE {
        let surface = inset_triangle_surface(instance_at(chosen.instance), triangle_at(chosen.slot), first_hit.uv, 0.0);
        path.origin = surface.position;
        path.direction = -surface.normal;
        path.throughput = vec3f(1.0);
        path.media = start.media;
    }
    return path;
}
