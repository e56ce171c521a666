// Finds the point of the scene's surfaces that is closest to a given one, by branch and bound. Distances
// are measured in render space, so any transform is allowed. A ray caster has no merged tree to search.
//import scene/closest_point scene/curves scene/points scene/shapes scene/tables traversal/node_distances

struct Search {
    point: vec3f,
    // Its point is relative to `point`.
    closest: Closest,
    instance: u32,
    primitive: u32,
    // No closest point is further than this.
    radius: f32,
}

var<private> search: Search;

// The slack keeps the boxes that may hold a tie, so the answer does not depend on the order of the
// search. `reach` is the largest coordinate that went into their distances.
fn search_limit(reach: f32) -> u32 {
    return key_within(search.radius + scene.box_slack * (search.radius + reach));
}

// At equal distances the lowest (instance, primitive) wins.
fn consider(found: Closest, instance: u32, primitive: u32) {
    let least = search.closest.squared_distance;
    let lower_id = instance < search.instance || (instance == search.instance && primitive < search.primitive);
    if found.squared_distance < least || (found.squared_distance == least && lower_id) {
        search = Search(search.point, found, instance, primitive, min(search.radius, sqrt(found.squared_distance)));
    }
}

fn search_instance(index: u32) {
    let placed = tlas_instance_at(index);
    let instance = instance_at(placed.instance);
    let axes = mat3x3f(instance.x_axis, instance.y_axis, instance.z_axis);
    let origin = instance.position - search.point;
    var ellipsoid: Ellipsoid;
    if (HAS_SHAPES && placed.shape == SHAPE_SPHERE) || ((HAS_POINTS || HAS_CURVES) && (placed.flags & INSTANCE_NEEDS_SOFTWARE) != 0u) {
        ellipsoid = ellipsoid_of(axes);
    }
    if HAS_SHAPES && placed.shape != 0u {
        consider(closest_on_shape(placed, instance.size, axes, origin, ellipsoid), placed.instance, 0u);
        return;
    }

    let metric = metric_of(axes, origin, mat3x3f(placed.row_x, placed.row_y, placed.row_z));
    let reach = max3(abs(origin));
    let floor = stack_height;
    var node = placed.root;
    while node != NONE {
        var children = children_of(node_at(node), metric);
        var items = take_leaf(&children, search_limit(reach));
        while items.x < items.y {
            let stored = triangle_at(items.x);
            let a = axes * stored.a + origin;
            var found: Closest;
            if is_curve(stored) {
                found = closest_on_curve(curve_in(stored), axes, a, ellipsoid);
            } else if is_point(stored) {
                found = closest_on_ellipsoid(a, ellipsoid, point_in(stored).radius);
            } else {
                found = closest_on_triangle(a, axes * (stored.b - stored.a), axes * (stored.c - stored.a));
                found.normal *= side(instance.inverse_determinant);
            }
            consider(found, placed.instance, stored.primitive);
            items.x += 1u;
            if items.x == items.y {
                items = take_leaf(&children, search_limit(reach));
            }
        }
        node = next_node(children, search_limit(reach), floor);
    }
}

// `start` is the curve's in render space, from the point. Under an uneven scale, the sphere is chosen as if
// the curve were still round.
fn closest_on_curve(curve: Curve, axes: mat3x3f, start: vec3f, ellipsoid: Ellipsoid) -> Closest {
    let scale = mean3(ellipsoid.radii);
    let placed = Curve(start, axes * curve.chord, axes * curve.first_bend, axes * curve.second_bend, curve.radii * scale, curve.pieces);
    let nearest = nearest_sphere(placed, vec3f(0.0));
    var found = closest_on_ellipsoid(nearest.sphere.xyz, ellipsoid, nearest.sphere.w / scale);
    found.uv.x = nearest.u;
    return found;
}

fn closest_on_shape(placed: TlasInstance, size: vec3f, axes: mat3x3f, origin: vec3f, ellipsoid: Ellipsoid) -> Closest {
    switch placed.shape {
        case SHAPE_SPHERE: { return closest_on_ellipsoid(origin, ellipsoid, size.x); }
        case SHAPE_PLANE: {
            let normal = normalize(placed.row_y / max3(abs(placed.row_y)));
            let height = dot(origin, normal);
            return Closest(height * height, height * normal, normal, vec2f(0.0));
        }
        default: { return closest_on_parallelepiped(origin, mat3x3f(axes[0] * size.x, axes[1] * size.y, axes[2] * size.z)); }
    }
}

// Leaves its answer in `search`. Some surface must be within `radius`.
fn find_closest(point: vec3f, radius: f32) {
    search = Search(point, Closest(FAR, vec3f(0.0), vec3f(0.0), vec2f(0.0)), NONE, NONE, radius);
    stack_height = 0u;
    let reach = max3(abs(point));
    // The instances that are in no tree come first, as if they were the leaf of a node above the root.
    var items = vec2u(scene.first_loose_shape, scene.loose_shapes_end + u32(scene.only_mesh != NONE));
    var children = Children(no_keys(), no_keys(), 0u, scene.top_root, 0u);
    children.inner.low.x = select(0u, NONE, scene.top_root == NONE);
    loop {
        if items.x < items.y {
            search_instance(items.x);
            items.x += 1u;
        } else if HAS_TOP_LEVEL {
            let node = next_node(children, search_limit(reach), 0u);
            if node == NONE {
                break;
            }
            children = children_of(node_at(node), Metric(point, vec3f(1.0), false, mat3x3f(), vec3f()));
        } else {
            break;
        }
        if HAS_TOP_LEVEL && items.x == items.y {
            items = take_leaf(&children, search_limit(reach));
        }
    }
}
