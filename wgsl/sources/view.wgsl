// The batch's camera.
//import state/paths core/panorama

// `offset` is from the pixel's centre, and `lens` a point in the unit disc.
fn camera_path(pixel: vec2u, offset: vec2f, lens: vec2f) -> Path {
    let from_centre = vec2f(pixel) + 0.5 - vec2f(batch.centre_x, batch.centre_y) + offset;
    let on_film = vec3f(from_centre * vec2f(batch.pixel_size, -batch.pixel_size), 0.0);
    let on_lens = vec3f(lens * batch.aperture_radius, 0.0);
    let orthographic = batch.orthographic != 0u;
    var through_centre = select(on_film, vec3f(0.0), orthographic) - vec3f(0.0, 0.0, 1.0);
    if batch.column_angle != 0.0 {
        through_centre = panorama_direction(vec2f(from_centre.x * batch.column_angle, on_film.y));
    }
    let axes = mat3x3f(batch.right, batch.up, batch.back);

    var path: Path;
    path.origin = batch.position + axes * (on_lens + select(vec3f(0.0), on_film, orthographic));
    path.direction = normalize(axes * (through_centre - on_lens / batch.focus_distance));
    path.throughput = vec3f(1.0);
    // Half a pixel: the samples themselves average the texture over the whole one.
    path.cone = 0.5 * batch.pixel_size * select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), orthographic);
    path.media = batch.media;
    return path;
}

// Through the lens, and spread over the pixel by its filter and over the time that the shutter is open.
fn sampled_camera_path(pixel: vec2u, source: Sampler) -> Path {
    let u = sample_set(source, SET_CAMERA, 0u);
    var path = camera_path(pixel, filter_offset(select(u.xy, batch.shared_jitter, RASTERISES)), in_disc(u.zw));
    path.time = shutter_time(source);
    return path;
}
