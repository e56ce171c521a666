// A path's ray, and what stops it. Alpha and back faces are settled during traversal, so that a ray
// which passes through them costs no bounce.
//import state/queues state/ray_kind scene/coverage scene/coincidence

// Few rays need more of their path than this, so the rest stays in the pool.
var<private> path_slot: u32;
var<private> resume_t: f32;
// The ray's two nearest different boundaries of media, and the least ranked t that each coincides with.
var<private> boundaries: vec2u;
var<private> boundaries_t: vec2f;

fn start_ray(place: u32) -> Ray {
    path_slot = queued_path(place);
    resume_t = path_resume_t(path_slot);
    ray_time = path_time(path_slot);
    work_done = vec2u(0u);
    boundaries = vec2u(0u);
    boundaries_t = vec2f(FAR);
    // A surface that comes after the last hidden boundary may have the same t or, by its rank, a lower one.
    let t_min = select(resume_t * (1.0 - 4.0 * ULP), 0.0, HAS_COINCIDENT_FACES);
    return Ray(path_origin(path_slot), t_min, path_direction(path_slot), FAR);
}

// Whether the hit is the last hidden boundary, or comes before it.
fn is_crossed(hit: Hit) -> bool {
    if !HAS_VOLUMES || hit.t != resume_t {
        return HAS_VOLUMES && hit.t < resume_t;
    }
    let instance = path_resume_instance(path_slot);
    let is_later_primitive = HAS_COINCIDENT_FACES && hit.primitive > path_resume_primitive(path_slot);
    return hit.instance < instance || (hit.instance == instance && !is_later_primitive);
}

fn sorting_t(hit: Hit, part: Part, back: bool, step: f32) -> f32 {
    var ranked = hit;
    ranked.t = ranked_t(hit.t, part, back, step);
    if HAS_VOLUMES && part.medium != 0u && !is_crossed(ranked) {
        note_boundary(boundary_of(part.medium, back), hit.t + f32(RANK_ENTERING_SOLID - 1u) * step);
    }
    return ranked.t;
}

// What it keeps does not depend on the order of the calls.
fn note_boundary(boundary: u32, t: f32) {
    let is_before = (vec2f(t) < boundaries_t) | ((vec2f(t) == boundaries_t) & (vec2u(boundary) < boundaries));
    if boundary == boundaries.x {
        boundaries_t.x = min(boundaries_t.x, t);
    } else if is_before.x {
        boundaries = vec2u(boundary, boundaries.x);
        boundaries_t = vec2f(t, boundaries_t.x);
    } else if is_before.y {
        boundaries.y = boundary;
        boundaries_t.y = t;
    }
}

// The boundaries that coincide with the hit, which may be one of them; 0 for none.
fn boundaries_at(hit: Hit) -> vec2u {
    return select(vec2u(0u), boundaries, boundaries_t <= vec2f(hit.t));
}

// What later passes add to the record starts as zero.
fn store_hit(place: u32, hit: Hit, coinciding: vec2u) {
    var record: PathHit;
    record.instance = hit.instance;
    record.slot = hit.slot;
    record.uv = hit.uv;
    record.t = hit.t;
    record.boundaries = coinciding;
    store_path_hit(place, record);
}

fn culls() -> bool {
    return HAS_CULLING && path_bounces(path_slot) == 0u;
}

fn may_pass_opaque() -> bool {
    return culls() || resume_t > 0.0 || HAS_HIDDEN_OBJECTS;
}

fn stops_ray(candidate: Hit, kind: u32, back: bool, flags: u32) -> bool {
    if is_crossed(candidate) || is_hidden_from_path(path_slot, candidate, flags) {
        return false;
    }
    let may_be_culled = HAS_CULLING && back && (flags & MATERIAL_CULLED) != 0u && culls();
    let see_through = select(0u, MATERIAL_MASK | MATERIAL_BLEND, HAS_ALPHA) | select(0u, MATERIAL_FOG_BOUNDARY, IS_ID_PASS);
    if !may_be_culled && (flags & see_through) == 0u {
        return true;
    }
    let path = load_path(path_slot);
    let surface = surface_of(Ray(path.origin, 0.0, path.direction, FAR), candidate, kind);
    let material = material_at(surface.material);
    if may_be_culled && (material.flags & MATERIAL_CULLED) != 0u {
        return false;
    }
    let alpha = coverage_from(material, surface, back);
    // A random choice would give neighbouring pixels different surfaces.
    if IS_ID_PASS {
        return alpha >= 0.5 && (material.flags & MATERIAL_FOG_BOUNDARY) == 0u;
    }
    return !HAS_ALPHA || is_covered(alpha, candidate, back, sampler_of(path), path.bounces);
}
