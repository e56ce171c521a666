// Adds the light of the softboxes that a path's ray passes on its way to its hit.
//import shading/emission shading/guides scene/medium_stack

fn softbox_node_at(index: u32) -> SoftboxNode {
    return read_softbox_node(scene.softbox_nodes + index * SOFTBOX_NODE_ROWS);
}

fn may_meet(node: SoftboxNode, path: Path) -> bool {
    let towards = node.centre - path.origin;
    let nearest = path.direction * max(dot(towards, path.direction), 0.0);
    return distance(nearest, towards) <= node.radius + 16.0 * ULP * max3(abs(towards));
}

// What the path's media let through from this far along its ray.
fn transmittance_to(path: Path, t: f32) -> vec3f {
    if HAS_VOLUMES && path.media.x != 0u {
        return transmittance(mixed_medium(path.media, 0.0).extinction * (t - path.resume_t));
    }
    return vec3f(1.0);
}

// The MIS weight of finding it this far along the ray.
fn softbox_weight(path: Path, light: Light, t: f32) -> f32 {
    var light_pdf = 0.0;
    if direction_pdf(path) > 0.0 {
        let receiver = previous_receiver(path);
        let rate = emitter_probability(receiver, light.emitter) * f32(TREE_DRAWS);
        light_pdf = rate * softbox_pdf(light, receiver.position, path.origin + path.direction * t);
    }
    // Only sampling a lamp can tell a catcher what it would get unshadowed.
    return select(scatter_weight(path.pdf, light_pdf), 0.0, path.leaves_catcher && light_pdf > 0.0);
}

// Returns whether the path ends on one, as a camera ray does on a softbox that it sees.
fn add_softboxes(path: ptr<function, Path>, hit: PathHit) -> bool {
    if !HAS_SOFTBOXES {
        return false;
    }
    leaves_to_photons = (*path).follows_gather && has_turned(*path);
    let hiding = light_hiding_flags(*path);
    let is_camera_ray = kind_of(*path) == RAY_CAMERA;
    // As nothing stops a shadow ray to a light without shadows, nothing stops the ray that it is weighed against.
    let has_just_spread = (*path).pdf > 0.0 && (*path).pane_distance == 0.0 && (*path).resume_t == 0.0;
    var end = select(hit.t, FAR, hit.instance == NONE);
    var found = vec3f(0.0);
    var index = 0u;
    while index < scene.softbox_node_count {
        let node = softbox_node_at(index);
        let is_met = may_meet(node, *path);
        index = select(node.skip, index + 1u, is_met);
        if !is_met || node.light == NONE {
            continue;
        }
        let light = light_at(node.light);
        let t = softbox_distance(light, (*path).origin, (*path).direction);
        let ignores_hit = HAS_HIDDEN_LIGHTS && has_just_spread && (light.flags & HIDDEN_FROM_SHADOWS) != 0u;
        let is_hidden = (light.flags & hiding & ~select(0u, HIDDEN_FROM_SHADOWS, ignores_hit)) != 0u;
        let reach = t * SOFTBOX_REACH;
        if t >= FAR || is_hidden || is_light_left_to_photons(light) || !(ignores_hit || (reach > (*path).resume_t && reach <= end)) {
            continue;
        }
        let radiance = light.intensity * softbox_weight(*path, light, t) * select(transmittance_to(*path, t), vec3f(1.0), ignores_hit);
        found = select(found + radiance, radiance, is_camera_ray);
        end = select(end, reach, is_camera_ray);
    }
    if max3(found) <= 0.0 {
        return false;
    }
    add_radiance(*path, found);
    // Its outline in a mirror must stay sharp, whatever lies behind it.
    record_last_radiance(*path, found);
    (*path).has_guides = true;
    return is_camera_ray;
}
