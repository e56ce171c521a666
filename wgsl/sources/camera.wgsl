// Rays of a camera that stands still.
//import sources/view

fn start_path(pixel: vec2u, source: Sampler) -> Path {
    return sampled_camera_path(pixel, source);
}
