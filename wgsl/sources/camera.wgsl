// Camera rays through a lens, spread over each pixel by its filter.
//import sources/view

fn start_path(pixel: vec2u, source: Sampler) -> Path {
    let u = sample_set(source, SET_CAMERA, 0u);
    return camera_path(pixel, filter_offset(select(u.xy, batch.shared_jitter, RASTERISES)), in_disc(u.zw));
}
