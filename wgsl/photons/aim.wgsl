// Aims photons at the spheres around glass and mirrors. Spheres may overlap, so the density of a ray
// is summed over all that it meets. The including shader declares `targets` and `batch`.
//import core/sampler core/warp

struct Aim {
    origin: vec3f,
    direction: vec3f,
    // By solid angle from a point, and by area for parallel rays.
    pdf: f32,
}

// The height of the cap of directions from `position` to the target, widened by `margin`.
fn cap_height(sphere: PhotonTarget, position: vec3f, margin: f32) -> f32 {
    let sine_squared = square(sphere.radius + margin) / max(length_squared(sphere.centre - position), 1e-30);
    return select(2.0, sine_squared / (1.0 + safe_sqrt(1.0 - sine_squared)), sine_squared < 1.0);
}

// The solid angle of a target from `position` or, for parallel rays, the area of its disc.
fn target_size(sphere: PhotonTarget, is_parallel: bool, position: vec3f, margin: f32) -> f32 {
    return select(TAU * cap_height(sphere, position, margin), PI * square(sphere.radius), is_parallel);
}

fn meets_target(sphere: PhotonTarget, is_parallel: bool, aim: Aim, margin: f32) -> bool {
    let towards = sphere.centre - aim.origin;
    if is_parallel {
        return length_squared(cross(towards, aim.direction)) <= square(sphere.radius);
    }
    return 0.5 * length_squared(normalize_or(towards, aim.direction) - aim.direction) <= cap_height(sphere, aim.origin, margin);
}

// A ray from the point `start` or, if `is_parallel`, one along the direction `start` from beside a
// target's centre. `u.x` chooses the target, and what is left of it the distance from its axis.
fn aim_photon(is_parallel: bool, start: vec3f, margin: f32, u: vec2f) -> Aim {
    var total = 0.0;
    for (var i = 0u; i < batch.photon_targets; i++) {
        total += targets[i].importance * target_size(targets[i], is_parallel, start, margin);
    }
    var chosen = 0u;
    var left = u.x * total;
    var radial = 0.0;
    for (; chosen < batch.photon_targets; chosen++) {
        let weight = targets[chosen].importance * target_size(targets[chosen], is_parallel, start, margin);
        radial = saturate(left / max(weight, 1e-36));
        left -= weight;
        if left < 0.0 || chosen + 1u == batch.photon_targets {
            break;
        }
    }

    let sphere = targets[chosen];
    var aim = Aim(sphere.centre, start, 0.0);
    if is_parallel {
        aim.origin += basis_about(start) * vec3f(on_circle(u.y) * (sqrt(radial) * sphere.radius), 0.0);
    } else {
        let axis = normalize_or(sphere.centre - start, vec3f(0.0, 1.0, 0.0));
        aim = Aim(start, normalize(basis_about(axis) * cap_direction(vec2f(radial, u.y), cap_height(sphere, start, margin))), 0.0);
    }
    for (var i = 0u; i < batch.photon_targets; i++) {
        aim.pdf += select(0.0, targets[i].importance, i == chosen || meets_target(targets[i], is_parallel, aim, margin));
    }
    aim.pdf /= max(total, 1e-36);
    return aim;
}
