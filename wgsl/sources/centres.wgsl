// Camera rays through the centre of the lens and of each pixel.
//import sources/view

fn start_path(pixel: vec2u, source: Sampler) -> Path {
    return camera_path(pixel, vec2f(0.0), vec2f(0.0));
}
