// The shader library that `RayCaster::wgsl` returns. Names that begin with `rayfront` are public API.
//import scene/query traversal/loop_limit traversal/private_stack

struct RayfrontRay {
    origin: vec3f,
    t_min: f32,
    direction: vec3f,
    t_max: f32,
}

struct RayfrontHit {
    t: f32,
    u: f32,
    v: f32,
    primitive: u32,
    instance: u32,
}

const RAYFRONT_MISS = NONE;

fn rayfront_closest_hit(ray: RayfrontRay) -> RayfrontHit {
    let found = trace_query(ray, false);
    let t = select(found.t, bitcast<u32>(ray.t_max), found.instance == NONE);
    return RayfrontHit(bitcast<f32>(t), found.u, found.v, found.primitive, found.instance);
}

fn rayfront_any_hit(ray: RayfrontRay) -> bool {
    return trace_query(ray, true).instance != NONE;
}

fn trace_query(ray: RayfrontRay, any_hit: bool) -> QueryHit {
    let zero = scene.zero;
    let asked = start_query(bitcast<vec4u>(vec4f(ray.origin, ray.t_min)), bitcast<vec4u>(vec4f(ray.direction, ray.t_max)));
    var hit = traverse(asked, any_hit);
    hit.instance = select(CUT_SHORT, hit.instance, has_iterations_left(zero));
    return query_hit_from(hit);
}
