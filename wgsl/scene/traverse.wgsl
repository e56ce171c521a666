// Walks the two-level BVH in one loop, one node and one item at a time.
//
// The including shader defines `fn stops_ray(candidate: Hit, back: bool, flags: u32) -> bool`,
// which may let a ray through. `flags` joins the flags of the instance's materials.
//import core/ray scene/tables scene/node scene/triangle scene/shapes

// Nodes visited and triangles tested, if COUNTS_WORK or SHOWS_COST.
var<private> work_done: vec2u;
// For a ray whose nearest triangle is known.
var<private> only_shapes: bool;

// At equal t the lowest (instance, primitive) wins.
fn is_nearer(candidate: Hit, best: Hit, t_min: f32) -> bool {
    let lower_id = candidate.instance < best.instance || (candidate.instance == best.instance && candidate.primitive < best.primitive);
    return candidate.t > t_min && (candidate.t < best.t || (candidate.t == best.t && lower_id));
}

fn into_placement(placement: Placement, v: vec3f) -> vec3f {
    return vec3f(dot(placement.row_x, v), dot(placement.row_y, v), dot(placement.row_z, v));
}

fn traverse(ray: Ray, first_will_do: bool) -> Hit {
    var best = Hit(ray.t_max, vec2f(0.0), NONE, NONE, 0u);
    // STACK_SIZE comes from the depths of the scene's trees, so the stack cannot overflow.
    var stack: array<vec2u, STACK_SIZE>;
    var height = 0u;
    // Infinite shapes are in no tree: they are the first items.
    var waiting = NodeHits(vec2u(scene.top_root, select(0u, 0x80000000u, scene.top_root != NONE)), vec2u(0u, scene.loose_placements));

    let world_slabs = slabs_for(ray.direction);
    var origin = ray.origin;
    var direction = ray.direction;
    var slabs = world_slabs;
    var instance = NONE;
    var flags = 0u;
    var height_at_entry = 0u;

    loop {
        if waiting.items.y == 0u && waiting.children.y < FIRST_CHILD_BIT {
            if height == 0u {
                break;
            }
            if height == height_at_entry {
                origin = ray.origin;
                slabs = world_slabs;
                instance = NONE;
                height_at_entry = 0u;
            }
            height -= 1u;
            let entry = stack[height];
            let is_children = entry.y >= FIRST_CHILD_BIT;
            waiting = NodeHits(select(vec2u(0u), entry, is_children), select(entry, vec2u(0u), is_children));
        }

        if waiting.items.y == 0u {
            let bit = firstLeadingBit(waiting.children.y);
            let slot = (bit - 24u) ^ slabs.octant;
            let node = waiting.children.x + countOneBits(waiting.children.y & ((1u << slot) - 1u));
            waiting.children.y ^= 1u << bit;
            if waiting.children.y >= FIRST_CHILD_BIT {
                stack[height] = waiting.children;
                height += 1u;
            }
            // The slack keeps boxes that may hold a tie.
            waiting = cross_node(node, origin, slabs, ray.t_min, best.t + abs(best.t) * 0x1p-16f);
            work_done.x += u32(COUNTS_WORK || SHOWS_COST);
        }

        if waiting.items.y != 0u {
            let item = waiting.items.x + firstTrailingBit(waiting.items.y);
            waiting.items.y &= waiting.items.y - 1u;
            if instance != NONE {
                let triangle = triangle_at(item);
                let crossing = cross_triangle(origin, direction, triangle.a, triangle.b, triangle.c);
                let candidate = Hit(crossing.t, crossing.uv, instance, triangle.primitive, item);
                if crossing.found && is_nearer(candidate, best, ray.t_min) && stops_ray(candidate, crossing.back, flags) {
                    best = candidate;
                }
                work_done.y += u32(COUNTS_WORK || SHOWS_COST);
            } else {
                let placement = placement_at(item);
                let local_origin = into_placement(placement, ray.origin - placement.position);
                direction = into_placement(placement, ray.direction);
                if HAS_SHAPES && placement.shape != 0u {
                    best = nearer_shape_hit(placement, local_origin, direction, ray.t_min, best);
                } else if !only_shapes {
                    if waiting.children.y >= FIRST_CHILD_BIT {
                        stack[height] = waiting.children;
                        height += 1u;
                    }
                    if waiting.items.y != 0u {
                        stack[height] = waiting.items;
                        height += 1u;
                    }
                    waiting = NodeHits(vec2u(placement.root, 0x80000000u), vec2u(0u));
                    origin = local_origin;
                    slabs = slabs_for(direction);
                    instance = placement.instance;
                    flags = placement.flags;
                    height_at_entry = height;
                }
            }
            if first_will_do && best.instance != NONE {
                break;
            }
        }
    }

    let work_left = height != 0u || waiting.items.y != 0u || waiting.children.y >= FIRST_CHILD_BIT;
    if work_left && !(first_will_do && best.instance != NONE) {
        best.instance = CUT_SHORT;
    }
    return best;
}

fn nearer_shape_hit(placement: Placement, origin: vec3f, direction: vec3f, t_min: f32, best: Hit) -> Hit {
    let span = shape_span(placement.shape, instance_at(placement.instance).size, origin, direction);
    let entering = Hit(span.t.x, vec2f(0.0), placement.instance, 0u, span.faces.x);
    let leaving = Hit(span.t.y, vec2f(0.0), placement.instance, 0u, span.faces.y);
    if span.found && is_nearer(entering, best, t_min) && stops_ray(entering, false, placement.flags) {
        return entering;
    }
    if span.found && leaving.t < FAR && is_nearer(leaving, best, t_min) && stops_ray(leaving, true, placement.flags) {
        return leaving;
    }
    return best;
}
