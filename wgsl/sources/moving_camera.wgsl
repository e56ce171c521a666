// Rays of a camera that moves while the shutter is open.
//import sources/view state/starts core/keyframes

fn camera_key_at(key: u32) -> mat3x4f {
    let at = 1u + key * TRANSFORM_ROWS;
    return mat3x4f(bitcast<vec4f>(starts_row(at)), bitcast<vec4f>(starts_row(at + 1u)), bitcast<vec4f>(starts_row(at + 2u)));
}

// In place of starts, the table has the number of steps and then the keys. A key holds the camera's turn
// since the shutter opened, and its way since then.
fn start_path(pixel: vec2u, source: Sampler) -> Path {
    var path = sampled_camera_path(pixel, source);
    let key = keyframe_at(path.time, starts_row(0u).x);
    let moved = camera_key_at(key.index) * (1.0 - key.share) + camera_key_at(key.index + 1u) * key.share;
    let turn = mat3x3f(moved[0].xyz, moved[1].xyz, moved[2].xyz);
    path.origin = batch.position + (transpose(moved)[3] + turn * (path.origin - batch.position));
    path.direction = normalize(turn * path.direction);
    return path;
}
