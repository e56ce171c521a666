// Starts a camera ray for every path of the batch, and fills the first ray queue.
//import state/paths state/queues core/warp

@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = id.x;
    let count = batch.pixel_count * batch.sample_count;
    if index >= count {
        return;
    }
    let u = sample_set(sampler_of_path(index), SET_CAMERA, 0u);
    let jitter = select(filter_offset(select(u.xy, batch.shared_jitter, RASTERISES)), vec2f(0.0), batch.is_survey != 0u);
    let from_centre = vec2f(image_pixel_of_path(index)) + 0.5 - vec2f(batch.centre_x, batch.centre_y) + jitter;
    let on_film = vec3f(from_centre * vec2f(batch.pixel_size, -batch.pixel_size), 0.0);
    let on_lens = vec3f(in_disc(u.zw) * batch.aperture_radius, 0.0);
    let orthographic = batch.orthographic != 0u;
    let through_centre = select(on_film, vec3f(0.0), orthographic) - vec3f(0.0, 0.0, 1.0);
    let axes = mat3x3f(batch.right, batch.up, batch.back);

    var path: Path;
    path.origin = batch.position + axes * (on_lens + select(vec3f(0.0), on_film, orthographic));
    path.direction = normalize(axes * (through_centre - on_lens / batch.focus_distance));
    path.throughput = vec3f(1.0);
    // Half a pixel: the samples themselves average the texture over the whole one.
    path.cone = 0.5 * batch.pixel_size * select(vec2f(0.0, 1.0), vec2f(1.0, 0.0), orthographic);
    path.media = batch.media;
    store_path(index, path);
    store_plane(PLANE_SCATTERED, index, vec4u(0u));
    store_plane(PLANE_SEEN, index, vec4u(0u));
    if KEEPS_GUIDES {
        store_plane(PLANE_ALBEDO, index, vec4u(0u));
        store_plane(PLANE_NORMAL_DEPTH, index, vec4u(0u));
    }

    queues.entries[index] = index;
    if index == 0u {
        queues.ray_queue = 0u;
        queues.ray_count = count;
        tally(TALLY_PRIMARY, count);
    }
}
