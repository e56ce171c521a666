// Ray queries by our own traversal. `scene/hardware.wgsl` offers the same two.
//import scene/traverse

fn closest_hit(ray: Ray) -> Hit {
    return traverse(ray, false);
}

fn any_hit(ray: Ray) -> Hit {
    return traverse(ray, true);
}
