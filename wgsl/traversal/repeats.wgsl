// Spatial splits put a triangle in several leaves, so a ray remembers the last few that it has crossed.
// A walk finishes one instance before the next, as a ray caster has no merged tree.

const REMEMBERED = 8u;

struct Crossed {
    instance: u32,
    count: u32,
    newer: vec4u,
    older: vec4u,
}

var<private> crossed: Crossed;

fn forget_crossings(instance: u32) {
    crossed = Crossed(instance, 0u, vec4u(NONE), vec4u(NONE));
}

// Whether the triangle is not among those remembered, which it then joins.
fn is_new_crossing(instance: u32, primitive: u32) -> bool {
    if instance != crossed.instance {
        forget_crossings(instance);
    }
    let is_new = all(crossed.newer != vec4u(primitive)) && all(crossed.older != vec4u(primitive));
    if is_new {
        crossed = Crossed(instance, crossed.count + 1u, vec4u(primitive, crossed.newer.xyz), vec4u(crossed.newer.w, crossed.older.xyz));
    }
    return is_new;
}

// Whether the last new crossing may be a repeat of one that had been forgotten.
fn may_be_repeat() -> bool {
    return crossed.count > REMEMBERED + 1u;
}
