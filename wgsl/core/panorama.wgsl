// Between directions in a camera's axes and a panorama's longitude (rightwards) and latitude (upwards).

// Angles past the picture's edges go on around the sphere, so a pixel filter leaves no seam.
fn panorama_direction(angles: vec2f) -> vec3f {
    return vec3f(sin(angles.x) * cos(angles.y), sin(angles.y), -cos(angles.x) * cos(angles.y));
}

fn panorama_angles(direction: vec3f) -> vec2f {
    // `atan2` is not defined where its second argument is zero.
    let ahead = select(-direction.z, 1e-20, abs(direction.z) < 1e-20);
    return vec2f(atan2(direction.x, ahead), atan2(direction.y, max(length(direction.xz), 1e-20)));
}
